package estimatortest

import (
	"cmp"
	"context"
	"time"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/cases"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// rowName is the estimator's name in rows. It is the same for every subject,
// so that the results of two can be compared.
const rowName = "tested"

// runStudy runs layer 3, which is an ordinary study of the subject. It has one
// worker, so the cases and their trials come in order.
func (s *session) runStudy(ctx context.Context) (*experiments.Result, error) {
	relay := &relay{session: s, cases: s.casesIn(cases.Statistics)}
	study := experiments.Study{Trials: s.Trials, Seed: s.Seed, Alpha: s.Alpha, Level: s.Level}
	if s.standard.Family != nil {
		return s.runWithoutStudy(ctx, study)
	}
	study.Engine, study.Estimators = s.Engine, []sim.Estimator{{Name: rowName, Expect: s.Expect, Batcher: relay}}
	for _, c := range relay.cases {
		study.Scenarios = append(study.Scenarios, c.Scenario)
	}
	result, err := experiments.Run(ctx, study, experiments.Options{Workers: 1})
	return result, cmp.Or(ctx.Err(), s.err, err)
}

// runWithoutStudy is for the fits that have no theory but that in their cases' books.
func (s *session) runWithoutStudy(ctx context.Context, study experiments.Study) (*experiments.Result, error) {
	study.Estimators = []sim.Estimator{{Name: rowName}}
	for _, c := range s.casesIn(cases.Statistics) {
		study.Sources = append(study.Sources, result.Source{Scenario: c.Label})
	}
	study, err := study.WithDefaults()
	if err != nil {
		return nil, &experiments.InputError{Err: err}
	}
	started := time.Now()
	s.sendOwn(ctx, s.casesIn(cases.Probe, cases.Statistics))
	s.flush(ctx)
	return result.New("test", study, 1, started), cmp.Or(ctx.Err(), s.err)
}

// A relay is the study's estimator. It passes the study's trials on to the
// subject, so that their replies serve layer 1 too.
type relay struct {
	*session
	cases []*testCase // those of the study
	asked int64       // trials, over all of them
}

func (r *relay) FitBatch(
	ctx context.Context, count int, data func(int) fit.Data, reply func(int, fit.Estimate, error),
) error {
	if r.asked == 0 {
		// These share a batch with the first trials, so that one start of the
		// subject meets data of every size.
		r.sendOwn(ctx, r.casesIn(cases.Probe, cases.Statistics))
	}
	current := r.asked / r.Trials
	c := r.cases[current]
	if r.Expect == standard.Valid {
		// It has no requests of its own, so each start must meet the other sizes here.
		for _, earlier := range r.cases[:current] {
			for _, d := range r.draw(earlier, 1) {
				r.send(ctx, request{of: earlier, data: d, primes: true})
			}
		}
	}
	r.asked += int64(count)
	for i := range count {
		toStudy := func(e fit.Estimate, failure error) { reply(i, e, failure) }
		r.send(ctx, request{of: c, data: c.Request(data(i)), toStudy: toStudy})
	}
	r.flush(ctx)
	return r.err
}

// forStudy adds to a reply what the study must know to pick its theory.
func (s *session) forStudy(r Reply, t *standard.Trial) fit.Estimate {
	e := fit.Estimate{W: r.W, Beta: r.Beta, SE: r.SE, DF: max(r.DF, 0), Lower: r.Lower, Upper: r.Upper}
	switch {
	case t == nil || s.Expect == standard.Valid:
	case s.standard.ByObjective():
		e.Tied = t.Tied
	case s.SEType != "": // the study's theory of intervals is for classical errors
		return fit.Estimate{W: r.W, Beta: r.Beta}
	case !t.Given[standard.Interval]:
	case t.Form.Divisor != s.standard.Divisor(t.N(), t.P()):
		// Exact limits beside the MLE of β. Layer 1 vouches for them.
		e.SE = nil
		e.Lower, e.Upper = nil, nil
	case !t.Wrong[standard.Interval]:
		// The same limits, in a form that tells z from t.
		q := s.standard.CriticalValue(t.Data.Level, t.Form.DF)
		e.SE = make([]float64, len(e.W))
		for j := range e.SE {
			e.SE[j] = (e.Upper[j] - e.Lower[j]) / (2 * q)
		}
		e.DF = t.Form.DF
		e.Lower, e.Upper = nil, nil
	}
	return e
}
