package estimatortest

import (
	"errors"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// rowName is the estimator's name in rows. It is the same for every subject,
// so that the results of two can be compared.
const rowName = "tested"

var errNoReply = errors.New("the study drew a data set that the battery did not; please report this")

// study returns layer 3.
func (s *session) study(replayer fit.Estimator) experiments.Study {
	study := experiments.Study{
		Trials: s.Trials, Seed: s.Seed, Alpha: s.Alpha, Level: s.Level, Engine: s.Engine,
		Estimators: []sim.Estimator{{Name: rowName, Expect: s.Expect, New: func() fit.Estimator { return replayer }}},
	}
	for _, c := range s.casesIn(statistics) {
		study.Scenarios = append(study.Scenarios, c.scenario)
	}
	return study
}

// forStudy adds to a reply what the study must know to pick its theory.
func (s *session) forStudy(e fit.Estimate, t *standard.Trial) fit.Estimate {
	switch {
	case t == nil || s.Expect == standard.Valid:
	case s.standard.ByObjective():
		e.Tied = t.Want.Tied
	case !t.Given[standard.Interval]:
	case t.Form.Divisor != s.standard.Divisor(t.N(), t.P()):
		// Exact limits beside the MLE of β. Layer 1 vouches for them.
		e.SE, e.Lower, e.Upper = nil, nil, nil
	case !t.Wrong[standard.Interval]:
		// The same limits, in a form that tells z from t.
		q := s.standard.CriticalValue(t.Data.Level, t.Form.DF)
		e.SE = make([]float64, len(e.W))
		for j := range e.SE {
			e.SE[j] = (e.Upper[j] - e.Lower[j]) / (2 * q)
		}
		e.DF, e.Lower, e.Upper = t.Form.DF, nil, nil
	}
	return e
}

// A replay holds the replies that the study has yet to ask for.
type replay struct{ waiting map[replayKey][]recorded }

type replayKey struct {
	n, degree   int
	first, last uint64
}

type recorded struct {
	data fit.Data
	answer
}

func keyOf(d fit.Data) replayKey {
	return replayKey{len(d.Y), d.Degree, math.Float64bits(d.Y[0]), math.Float64bits(d.Y[len(d.Y)-1])}
}

func (r *replay) put(d fit.Data, a answer) {
	if r.waiting == nil {
		r.waiting = map[replayKey][]recorded{}
	}
	key := keyOf(d)
	r.waiting[key] = append(r.waiting[key], recorded{d, a})
}

func (r *replay) take(d fit.Data) (answer, bool) {
	key := keyOf(d)
	list := r.waiting[key]
	i := slices.IndexFunc(list, func(r recorded) bool { return slices.Equal(r.data.Y, d.Y) && slices.Equal(r.data.X, d.X) })
	if i < 0 {
		return answer{}, false
	}
	found := list[i].answer
	if list[i] = list[0]; len(list) > 1 {
		r.waiting[key] = list[1:]
	} else {
		delete(r.waiting, key)
	}
	return found, true
}
