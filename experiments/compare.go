package experiments

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Comparison is the part of a Result that [Compare] fills in.
type Comparison struct {
	Old ComparedResult `json:"old"`
	New ComparedResult `json:"new"`
	// Changes has one entry for each row, in the same order.
	Changes []Change `json:"changes"`
}

// A ComparedResult describes one side of a Comparison.
type ComparedResult struct {
	// Name is for the caller to set: a file's, say.
	Name    string  `json:"name"`
	Kind    string  `json:"kind"`
	Seed    uint64  `json:"seed"`
	Trials  int64   `json:"trials"`
	Engine  string  `json:"engine"`
	Version string  `json:"version"`
	Verdict Verdict `json:"verdict"`
}

// A Change says what became of one row.
type Change struct {
	Status ChangeStatus `json:"status"`
	// Exact says that the figure was held to rounding, not to Monte Carlo error.
	Exact bool `json:"exact"`
	// Difference is the new value less the old, and MCSE the Monte Carlo error
	// that it was judged by.
	Difference Number `json:"difference"`
	MCSE       Number `json:"mcse"`
	OldMCSE    Number `json:"old_mcse"`
}

// A ChangeStatus is the kind of a Change. Moved and Lost fail.
type ChangeStatus string

// The kinds of Change.
const (
	Unmoved  ChangeStatus = "unmoved"
	Moved    ChangeStatus = "moved"
	Lost     ChangeStatus = "lost"     // the row, or its value, is in the old result only
	Added    ChangeStatus = "added"    // it is in the new one only
	Unjudged ChangeStatus = "unjudged" // it is undefined in both, or has no Monte Carlo error
)

// Compare says whether any figure has moved between two results. In its rows,
// Value is the new figure and Theory the old.
//
// Figures from the same draws must agree to rounding, and others within Monte
// Carlo error: two runs of the same code fail with probability about alpha at
// most (zero means 1e-6). A lost row fails, and so does having nothing to compare.
// Compare runs nothing that the results name. Its error is an [*InputError].
func Compare(old, new *Result, alpha float64) (*Result, error) {
	started, study := time.Now(), Study{Alpha: alpha}
	if err := study.resolveSettings(); err != nil {
		return nil, &InputError{err}
	}
	before, err := newSide(old, "old")
	if err != nil {
		return nil, err
	}
	after, err := newSide(new, "new")
	if err != nil {
		return nil, err
	}
	result := NewResult("compare", Study{Alpha: study.Alpha}, 1, started)
	c := &Comparison{Old: before.describe(), New: after.describe(), Changes: []Change{}}
	add := func(row Row, change Change) {
		result.Rows, c.Changes = append(result.Rows, row), append(c.Changes, change)
	}
	for i, key := range before.keys {
		switch j, kept := after.index[key]; {
		case !kept:
			add(compareRows(&before.rows[i], nil, false))
		case before.sharesDraws(after, key):
			add(compareRows(&before.rows[i], &after.rows[j], true))
		default:
			add(compareRows(before.withSoundError(i), after.withSoundError(j), false))
		}
	}
	for j, key := range after.keys {
		if _, kept := before.index[key]; !kept {
			add(compareRows(nil, &after.rows[j], false))
		}
	}
	result.Comparison, result.Warnings = c, before.caveats(after)
	result.Judge()
	c.settle(result)
	return result, nil
}

// settle marks the rows that failed their test, and fails a comparison of nothing.
func (c *Comparison) settle(result *Result) {
	compared := 0
	for i := range c.Changes {
		row, change := &result.Rows[i], &c.Changes[i]
		if change.Status == Unmoved && row.Verdict == Fail {
			change.Status, row.Note = Moved, describeMove(row, change)
		}
		if change.Status == Unmoved || change.Status == Moved {
			compared++
		}
	}
	if compared > 0 {
		return
	}
	row := NewRow(Label{}, "all", "all", "figures_compared")
	row.Value, row.Verdict, row.Note = 0, Fail, "the two results have no figure in common that can be compared"
	result.Rows, result.Verdict = append(result.Rows, row), Fail
	c.Changes = append(c.Changes, Change{Status: Unjudged, Difference: undefined, MCSE: undefined, OldMCSE: undefined})
}

type scenarioKey struct{ claim, scenario string }

type rowKey struct {
	scenarioKey
	estimator, target string
	measure           Measure
}

// A side is one of the two results, indexed.
type side struct {
	*Result
	study  Study // the one that drew the data
	rows   []Row
	keys   []rowKey
	index  map[rowKey]int
	trials map[scenarioKey]int64 // drawn, whether or not they gave an estimate
}

func newSide(r *Result, which string) (*side, error) {
	s := &side{Result: r, study: r.Study, rows: r.Rows, index: map[rowKey]int{}, trials: map[scenarioKey]int64{}}
	if r.Fit != nil {
		s.addFit(r.Fit)
	}
	var label Label
	var scenario string
	for i := range s.rows {
		row := &s.rows[i]
		if !slices.Equal(row.Scenario, label) {
			// A tool that rewrites JSON may have sorted the keys.
			label = row.Scenario
			scenario = Label(slices.SortedStableFunc(slices.Values(label), func(a, b Setting) int { return strings.Compare(a.Name, b.Name) })).String()
		}
		key := rowKey{scenarioKey{row.Claim, scenario}, row.Estimator, row.Target, row.Measure}
		if first, twice := s.index[key]; twice {
			return nil, &InputError{fmt.Errorf("the %s result has one figure twice, in rows %d and %d: save it again with --out FILE.json", which, first+1, i+1)}
		}
		s.keys, s.index[key] = append(s.keys, key), i
		s.trials[key.scenarioKey] = max(s.trials[key.scenarioKey], row.Trials)
	}
	return s, nil
}

// addFit turns a fit's own figures into rows, followed by those of its simulation.
// They have no true value, so Truth carries the scale of their rounding error.
func (s *side) addFit(f *CurveFit) {
	s.rows = nil
	add := func(target string, m Measure, value Number, size Number) {
		row := NewRow(Label{{Name: "model", Value: f.Model}}, f.Estimator, target, m)
		row.Value, row.Truth = value, size
		s.rows = append(s.rows, row)
	}
	at := func(values []Number, j int) Number {
		if j < len(values) {
			return values[j]
		}
		return undefined
	}
	for j, w := range f.W {
		target, se := fmt.Sprint("w", j), at(f.SE, j)
		add(target, "estimate", Number(w), se)
		add(target, "se", se, Number(w)/1e3)
		add(target, "lower", at(f.Lower, j), se)
		add(target, "upper", at(f.Upper, j), se)
	}
	add("beta", "estimate", f.BetaMLE, undefined)
	add("fit", "n", Number(f.N), undefined)
	add("fit", "rss", Number(f.RSS), undefined)
	add("fit", "loglik", f.LogLik, Number(f.N))
	if f.Simulation == nil {
		return
	}
	// The simulation's own label spells out the fitted w, which rounding would change.
	s.study = f.Simulation.Study
	for _, row := range f.Simulation.Rows {
		row.Scenario = Label{{Name: "simulated_from", Value: f.Model}}
		s.rows = append(s.rows, row)
	}
}

func (s *side) describe() ComparedResult {
	return ComparedResult{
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
func (s *side) withSoundError(i int) *Row {
	row, key := s.rows[i], s.keys[i]
	switch row.Measure {
	case Mean:
		// Where the true values vary, the error of the mean leaves out their spread.
		if s.Summary != nil && !row.Truth.Defined() {
			row.MCSE = undefined
		}
	case RelativePrecision, RelativeSEError, CoverageDebiased:
		// When a few trials make up most of the spread, a ratio of spreads seems far
		// surer than it is, and so does a coverage of their mean. An SD that is known
		// to 5% rules that out.
		isReference := row.Measure == RelativePrecision && row.Value == 0
		key.measure = SD
		if j, ok := s.index[key]; ok && !isReference && !(s.rows[j].MCSE <= 0.05*s.rows[j].Value) {
			row.MCSE = undefined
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
	warn(was != is && was > 0 && is > 0, "The level of the intervals went from %g to %g, which moves their coverage.", was, is)
	warn(s.Summary != nil && s.Summary.NormalMCSE || after.Summary != nil && after.Summary.NormalMCSE,
		"Textbook Monte Carlo errors are too small for skewed or heavy-tailed estimates, which may then seem to move: summarize without --normal-mcse.")
	warn(s.Partial, "The old result is partial: not all its trials were run.")
	warn(after.Partial, "The new result is partial: not all its trials were run.")
	warn(after.Verdict == Fail, "The new result fails its own checks. This comparison says only whether it has moved.")
	return warnings
}
