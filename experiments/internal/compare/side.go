package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
)

type scenarioKey struct{ claim, scenario string }

type rowKey struct {
	scenarioKey
	estimator, target string
	measure           result.Measure
}

// A side is one of the two results, indexed.
type side struct {
	*result.Result
	study  result.Study // the one that drew the data
	rows   []result.Row
	keys   []rowKey
	index  map[rowKey]int
	trials map[scenarioKey]int64 // drawn, whether or not they gave an estimate
}

func newSide(r *result.Result, which string) (*side, error) {
	s := &side{Result: r, study: r.Study, rows: r.Rows, index: map[rowKey]int{}, trials: map[scenarioKey]int64{}}
	if len(r.Study.Expectations) > 0 {
		s.rows = result.OnTheory(r.Rows)
	}
	if r.Fit != nil {
		s.addFit(r.Fit)
	}
	var label result.Label
	var scenario string
	for i := range s.rows {
		row := &s.rows[i]
		if !slices.Equal(row.Scenario, label) {
			// A tool that rewrites JSON may have sorted the keys.
			label = row.Scenario
			scenario = result.Label(slices.SortedStableFunc(slices.Values(label), byName)).String()
		}
		key := rowKey{scenarioKey{row.Claim, scenario}, row.Estimator, row.Target, row.Measure}
		if first, twice := s.index[key]; twice {
			return nil, &result.InputError{Err: fmt.Errorf("the %s result has one figure twice, in rows %d and %d: %w",
				which, first+1, i+1, result.ErrUnreadable)}
		}
		s.keys, s.index[key] = append(s.keys, key), i
		s.trials[key.scenarioKey] = max(s.trials[key.scenarioKey], row.Trials)
	}
	return s, nil
}

func byName(a, b result.Setting) int { return strings.Compare(a.Name, b.Name) }

// addFit turns a fit's own figures into rows, followed by those of its simulation.
// They have no true value, so Truth carries the scale of their rounding error.
func (s *side) addFit(f *result.CurveFit) {
	s.rows = nil
	add := func(target string, m result.Measure, value result.Number, size result.Number) {
		row := result.NewRow(result.Label{{Name: "model", Value: f.Model}}, f.Estimator, target, m)
		row.Value, row.Truth = value, size
		s.rows = append(s.rows, row)
	}
	at := func(values []result.Number, j int) result.Number {
		if j < len(values) {
			return values[j]
		}
		return rows.Undefined
	}
	for j, w := range f.W {
		target, se := sim.Coefficient(j), at(f.SE, j)
		add(target, "estimate", result.Number(w), se)
		add(target, "se", se, result.Number(w)/1e3)
		add(target, "lower", at(f.Lower, j), se)
		add(target, "upper", at(f.Upper, j), se)
	}
	add(sim.Beta, "estimate", f.BetaMLE, rows.Undefined)
	add("fit", "n", result.Number(f.N), rows.Undefined)
	add("fit", "rss", result.Number(f.RSS), rows.Undefined)
	add("fit", "loglik", f.LogLik, result.Number(f.N))
	if f.Simulation == nil {
		return
	}
	// The simulation's own label spells out the fitted w, which rounding would change.
	s.study = f.Simulation.Study
	for _, row := range f.Simulation.Rows {
		row.Scenario = result.Label{{Name: "simulated_from", Value: f.Model}}
		s.rows = append(s.rows, row)
	}
}

func (s *side) describe() result.ComparedResult {
	return result.ComparedResult{
		Kind: s.Kind, Seed: s.study.Seed, Trials: s.study.Trials, Engine: string(s.study.Engine),
		Version: s.Run.Version, Verdict: s.Verdict,
	}
}

// sharesDraws reports whether both sides computed a row from the same data.
// Where summarised estimates came from is not known.
func (s *side) sharesDraws(other *side, key rowKey) bool {
	return s.Summary == nil && other.Summary == nil && s.study.Seed == other.study.Seed &&
		cmp.Or(s.study.Engine, "fast") == cmp.Or(other.study.Engine, "fast") &&
		s.trials[key.scenarioKey] == other.trials[key.scenarioKey]
}

// withSoundError returns row i, without its Monte Carlo error if a test could not rest on that.
func (s *side) withSoundError(i int) *result.Row {
	row, key := s.rows[i], s.keys[i]
	if row.Reason == result.ReasonUnsettled {
		row.MCSE = rows.Undefined
	}
	switch row.Measure {
	case result.Mean:
		// Where the true values vary, a stored error of the mean may leave out their spread.
		if s.Summary != nil && !row.Truth.Defined() {
			row.MCSE = rows.Undefined
		}
	case result.RelativePrecision, result.RelativeSEError, result.CoverageDebiased:
		// When a few trials make up most of the spread, a ratio of spreads seems far
		// surer than it is, and so does a coverage of their mean. An SD that is known
		// to 5% rules that out.
		isReference := row.Measure == result.RelativePrecision && row.Value == 0
		key.measure = result.SD
		if j, ok := s.index[key]; ok && !isReference && !(s.rows[j].MCSE <= 0.05*s.rows[j].Value) {
			row.MCSE = rows.Undefined
		}
	}
	return &row
}

func (s *side) caveats(after *side) (warnings []string) {
	warn := func(holds bool, format string, args ...any) {
		if holds {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	warn(s.Kind != after.Kind, "The old result is from %q, and the new one from %q.", s.Kind, after.Kind)
	was, is := s.study.Level, after.study.Level
	warn(was != is && was > 0 && is > 0,
		"The level of the intervals went from %g to %g, which moves their coverage.", was, is)
	warn(s.Summary != nil && s.Summary.NormalMCSE || after.Summary != nil && after.Summary.NormalMCSE,
		"Textbook Monte Carlo errors are too small for skewed or heavy-tailed estimates, "+
			"which may then seem to move: summarize without --normal-mcse.")
	warn(s.study.Common != after.study.Common,
		"Only one result is over the trials that all estimators finished, which moves figures wherever fits fail.")
	warn(s.Partial, "The old result is partial: not all its trials were run.")
	warn(after.Partial, "The new result is partial: not all its trials were run.")
	warn(after.Verdict == result.Fail,
		"The new result fails its own checks. This comparison says only whether it has moved.")
	return warnings
}
