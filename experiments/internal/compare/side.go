package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
)

type scenarioKey struct{ claim, scenario string }

type figureKey struct {
	estimator, target string
	measure           result.Measure
}

// A rowKey identifies a row by two numbers, since there may be millions.
type rowKey struct{ scenario, figure int32 }

func (k rowKey) compare(other rowKey) int {
	return cmp.Or(cmp.Compare(k.scenario, other.scenario), cmp.Compare(k.figure, other.figure))
}

// A numbering gives both sides the same keys. Its numbers start at 1.
type numbering struct {
	scenarios map[scenarioKey]int32
	figures   map[figureKey]int32
}

func newNumbering() numbering { return numbering{map[scenarioKey]int32{}, map[figureKey]int32{}} }

func number[K comparable](numbers map[K]int32, key K) int32 {
	n := numbers[key]
	if n == 0 {
		n = int32(len(numbers) + 1)
		numbers[key] = n
	}
	return n
}

// A side is one of the two results, indexed.
type side struct {
	*result.Result
	study  result.Study // the one that drew the data
	rows   Rows
	names  numbering
	keys   []rowKey
	sorted []int32         // the places of the rows, in the order of their keys
	trials map[int32]int64 // drawn in each scenario, whether or not they gave an estimate
}

func newSide(in Input, which string, names numbering) (*side, error) {
	s := &side{Result: in.Result, study: in.Study, rows: in.Rows, names: names, trials: map[int32]int64{}}
	if len(in.Study.Expectations) > 0 {
		s.rows = newOnTheory(in.Rows)
	}
	if fits := in.Fits(); len(fits) > 0 {
		var own Slice
		for _, g := range fits {
			own = append(own, s.rowsOfFit(g)...)
		}
		s.rows = own
	}
	s.keys, s.sorted = make([]rowKey, s.rows.Len()), make([]int32, s.rows.Len())
	var label result.Label
	var scenario string
	for i := range s.keys {
		row := s.rows.Row(i)
		if !slices.Equal(row.Scenario, label) {
			// A tool that rewrites JSON may have sorted the keys.
			label = row.Scenario
			scenario = result.Label(slices.SortedStableFunc(slices.Values(label), byName)).String()
		}
		key := rowKey{
			scenario: number(names.scenarios, scenarioKey{row.Claim, scenario}),
			figure:   number(names.figures, figureKey{row.Estimator, row.Target, row.Measure}),
		}
		s.keys[i], s.sorted[i] = key, int32(i)
		s.trials[key.scenario] = max(s.trials[key.scenario], row.Trials)
	}
	slices.SortFunc(s.sorted, func(i, j int32) int { return cmp.Or(s.keys[i].compare(s.keys[j]), cmp.Compare(i, j)) })
	for k := 1; k < len(s.sorted); k++ {
		if first, second := s.sorted[k-1], s.sorted[k]; s.keys[first] == s.keys[second] {
			return nil, &result.InputError{Err: fmt.Errorf("the %s result has one figure twice, in rows %d and %d: %w",
				which, first+1, second+1, result.ErrUnreadable)}
		}
	}
	return s, nil
}

// find returns the place of the row with the given key.
func (s *side) find(key rowKey) (place int, found bool) {
	k, found := slices.BinarySearchFunc(s.sorted, key, func(i int32, key rowKey) int { return s.keys[i].compare(key) })
	if !found {
		return 0, false
	}
	return int(s.sorted[k]), true
}

func (s *side) row(i int) *result.Row { return new(s.rows.Row(i)) }

func byName(a, b result.Setting) int { return strings.Compare(a.Name, b.Name) }

// rowsOfFit turns a fit's own figures into rows, followed by those of its simulation.
// They have no true value, so Truth carries the scale of their rounding error.
func (s *side) rowsOfFit(g result.GroupFit) (own Slice) {
	f := g.CurveFit
	if f == nil {
		return nil
	}
	label := func(name string) result.Label {
		if g.Group == "" {
			return result.Label{{Name: name, Value: f.Model}}
		}
		return result.Label{{Name: name, Value: f.Model}, {Name: "group", Value: g.Group}}
	}
	add := func(target string, m result.Measure, value result.Number, size result.Number) {
		row := result.NewRow(label("model"), f.Estimator, target, m)
		row.Value, row.Truth = value, size
		own = append(own, row)
	}
	at := func(values []result.Number, j int) result.Number {
		if j < len(values) {
			return values[j]
		}
		return rows.Undefined
	}
	for j, w := range f.W {
		target, se := f.Name(j), at(f.SE, j)
		add(target, "estimate", result.Number(w), se)
		add(target, "se", se, result.Number(w)/1e3)
		add(target, "lower", at(f.Lower, j), se)
		add(target, "upper", at(f.Upper, j), se)
	}
	for _, t := range f.Derived {
		add(t.Name, "estimate", t.Value, t.SE)
		add(t.Name, "se", t.SE, t.Value/1e3)
	}
	add(f.NoiseVariance(), "estimate", f.BetaMLE, rows.Undefined)
	add("fit", "n", result.Number(f.N), rows.Undefined)
	add("fit", "rss", result.Number(f.RSS), rows.Undefined)
	add("fit", "loglik", f.LogLik, result.Number(f.N))
	if f.Simulation != nil {
		// The simulation's own label spells out the fitted w, which rounding would change.
		s.study = f.Simulation.Study
		for _, row := range f.Simulation.Rows {
			row.Scenario = label("simulated_from")
			own = append(own, row)
		}
	}
	return own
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
		s.trials[key.scenario] == other.trials[key.scenario]
}

// withSoundError returns row i, without its Monte Carlo error if a test could not rest on that.
func (s *side) withSoundError(i int) *result.Row {
	row, key := s.rows.Row(i), s.keys[i]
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
		key.figure = s.names.figures[figureKey{row.Estimator, row.Target, result.SD}]
		if j, ok := s.find(key); ok && !isReference && !(s.rows.Row(j).MCSE <= 0.05*s.rows.Row(j).Value) {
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
