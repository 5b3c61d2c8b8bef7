// Package simulation plans a study of curves or of any sources, and turns its
// tallies into a result.
package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/internal/known"
	"github.com/mlesim/mlesim/experiments/internal/limit"
	"github.com/mlesim/mlesim/experiments/internal/plotdata"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
	"github.com/mlesim/mlesim/sim/trial"
)

// Options are those of experiments.Options that reach a job.
type Options struct {
	Observe func(result.Truth, sim.Trial) error
	Timeout time.Duration
	Warn    func(string)
	Detail  bool
}

// medianTrials is the number of leading trials that medians come from. It depends
// on nothing else in a study, so that a larger one changes no figure. It gives a
// median to 3% of the spread, for 16 kB of each quantity's tallies.
const medianTrials = 2000

// A Plan is a checked study.
type Plan struct {
	study     result.Study
	scenarios []scenario
	jobs      []schedule.Job
	answers   []known.Answers
	// draft leaves out the theory, for a plan that only tells its size.
	draft bool
}

// A scenario is what tabulating one job needs.
type scenario struct {
	label result.Label
	// source is nil for a curve, and curve for any other source.
	source trial.Source
	curve  *theory.Oracle
	// regression is the theory of data lines, where they have any.
	regression *theory.Oracle
	// firstOrder is their approximate theory, for what that leaves open.
	firstOrder *theory.FirstOrder
	// medians holds the number of trials to take medians from, for each estimator
	// whose figures may not settle.
	medians map[string]int64
	common  bool
	// simulation is kept only for known answers to find their rows by.
	simulation *sim.Simulation
}

// NewPlan resolves the study in place, and plans it.
func NewPlan(s *result.Study, o Options) (*Plan, error) {
	if err := resolveAll(s, o); err != nil {
		return nil, err
	}
	p, seen := &Plan{study: *s}, map[string]bool{}
	for i := range len(s.Scenarios) + len(s.Sources) {
		sc, err := p.add(i, o)
		if err != nil && len(s.Scenarios)+len(s.Sources) > 1 {
			err = fmt.Errorf("scenario %d (%v): %w", i+1, sc.label, err)
		}
		if err != nil {
			return nil, err
		}
		if seen[sc.label.String()] {
			return nil, fmt.Errorf("the scenario %v is listed twice: remove one", sc.label)
		}
		seen[sc.label.String()] = true
		p.scenarios = append(p.scenarios, sc)
	}
	var err error
	p.answers, err = known.Resolve(s.Expectations, len(p.scenarios), p.outline)
	return p, err
}

func resolveAll(s *result.Study, o Options) error {
	if s.Process != nil {
		if err := useProcess(s, o); err != nil {
			return err
		}
	}
	return resolve(s)
}

func resolve(s *result.Study) (err error) {
	*s, err = s.WithDefaults()
	if err != nil {
		return err
	}
	s.Level = cmp.Or(s.Level, 0.95)
	if err := limit.CheckScenarios(float64(len(s.Scenarios) + len(s.Sources))); err != nil {
		return err
	}
	if len(s.Sources) > 0 {
		return checkSourceStudy(s)
	}
	s.Engine = cmp.Or(s.Engine, sim.Fast)
	if len(s.Estimators) == 0 {
		s.Estimators = []sim.Estimator{{Name: "mle"}, {Name: "unbiased"}}
	}
	if err := checkExpects(s.Estimators); err != nil {
		return err
	}
	s.Scenarios = slices.Clone(s.Scenarios)
	if len(s.Scenarios) == 0 {
		s.Scenarios = []sim.Scenario{{}}
	}
	return nil
}

func checkExpects(estimators []sim.Estimator) error {
	for _, e := range estimators {
		if err := theory.CheckExpect(e); err != nil {
			return err
		}
	}
	return nil
}

func checkSourceStudy(s *result.Study) error {
	switch {
	case slices.ContainsFunc(s.Sources, func(source result.Source) bool { return source.Source == nil }):
		return errors.New("a source of this study is Go code, which a file cannot hold: " +
			"run it from the program that has it")
	case s.Process != nil && s.Engine != "":
		return errors.New("only a curve has a choice of engine, and this study states its own data: leave it out")
	case len(s.Scenarios) > 0 || s.Engine != "":
		return errors.New("a study has either sources, or curves and their engine: split it in two")
	case s.Process != nil:
		return checkExpects(s.Estimators)
	case slices.ContainsFunc(s.Estimators, func(e sim.Estimator) bool { return e.Expect != "" }):
		return errors.New("expect names the theory of a curve, and this study has sources: leave it out")
	}
	return nil
}

// add makes the job of scenario i. Even with an error, the scenario has a label.
func (p *Plan) add(i int, o Options) (sc scenario, err error) {
	s := p.study
	simulation := sim.Simulation{
		Estimators: s.Estimators,
		Trials:     s.Trials,
		Seed:       s.Seed,
		Level:      s.Level,
		Common:     s.Common,
		Timeout:    o.Timeout,
		Warn:       o.Warn,
		Detail:     o.Detail,
	}
	if len(s.Sources) > 0 {
		sc = scenario{label: s.Sources[i].Scenario, source: s.Sources[i].Source}
		simulation.Source = sc.source
		if plotdata.HasZip(i, len(s.Sources)) {
			simulation.Keep = plotdata.ZipTrials
		}
		if source, ok := sc.source.(*process.Source); ok {
			if !p.draft {
				sc.regression = p.theoryOf(source, sc)
				sc.firstOrder = theory.NewFirstOrder(source, s.Estimators, s.Trials, sc.regression)
			}
			err = fromProcess(source, &simulation)
		}
	} else {
		sc, err = p.useCurve(i, &simulation)
	}
	if err != nil {
		return sc, err
	}
	sc.medians, sc.common = map[string]int64{}, s.Common
	for _, e := range s.Estimators {
		if sc.curve == nil || !sc.curve.KnowsMoments(e) {
			for _, name := range e.Names() {
				sc.medians[name] = medianTrials
			}
		}
	}
	simulation.KeepMore = sc.medians
	if o.Observe != nil {
		truth := result.Truth{Scenario: sc.label, Beta: simulation.Scenario.Beta, W: simulation.Target}
		simulation.Observe = func(t sim.Trial) error { return o.Observe(truth, t) }
	}
	if len(s.Expectations) > 0 {
		sc.simulation = &simulation
	}
	job, err := simulation.Job()
	p.jobs = append(p.jobs, job)
	return sc, err
}

// Jobs returns one job for each scenario.
func (p *Plan) Jobs() []schedule.Job { return p.jobs }

// Tabulate fills in and judges the result, given a total for each job.
func (p *Plan) Tabulate(r *result.Result, totals []tally.Set) {
	totals = p.withoutUnreported(totals)
	// Growing the rows of a large study would take several times their memory.
	count := 0
	for i, total := range totals {
		for _, cell := range p.scenarios[i].cells(total) {
			count += len(cell.Measures())
		}
	}
	r.Rows = make([]result.Row, 0, count)
	starts := make([]int, len(totals)+1)
	for i, total := range totals {
		sc := p.scenarios[i]
		cells := sc.cells(total)
		for _, cell := range cells {
			r.Rows = cell.Append(r.Rows, sc.oracle())
		}
		p.answers[i].Check(r, starts[i], sc.label, cells, total.Trials == p.study.Trials)
		starts[i+1] = len(r.Rows)
		if sc.source != nil && plotdata.HasZip(i, len(totals)) && len(cells) > 0 {
			r.Pictures = append(r.Pictures, plotdata.OfSource(cells))
		}
	}
	r.Judge()
	r.Warnings = append(r.Warnings, rows.UnsettledWarning(r.Rows)...)
	r.Warnings = append(r.Warnings, known.Warning(r.Rows)...)
	for i, total := range totals {
		r.Outcomes = append(r.Outcomes, result.Outcome{
			Scenario:       p.scenarios[i].label,
			Trials:         total.Trials,
			Verdict:        result.Overall(r.Rows[starts[i]:starts[i+1]]),
			Misfit:         rows.Undefined,
			DetectableBeta: rows.Undefined,
			DetectableW:    rows.Undefined,
		})
	}
	if len(p.study.Sources) == 0 {
		p.describeCurves(r, totals)
	}
	p.doubtParameters(r)
	p.describeModel(r)
	p.doubtRegressions(r, totals)
	p.doubtTies(r, totals)
}

func (sc scenario) oracle() rows.Oracle {
	if sc.firstOrder != nil {
		return sc.firstOrder
	}
	if oracle := cmp.Or(sc.curve, sc.regression); oracle != nil {
		return oracle
	}
	return rows.NoTheory{}
}

// cells sets each quantity beside its truth. Too few trials give none.
func (sc scenario) cells(total tally.Set) []*rows.Cell {
	if total.Trials < limit.MinTrials {
		return nil
	}
	cells := make([]*rows.Cell, len(total.Quantities))
	for k := range total.Quantities {
		cells[k] = sc.cell(&total.Quantities[k], total.Trials)
		if cells[k].Paired != nil { // the first estimator's come first
			sameTarget := func(c *rows.Cell) bool { return c.Target == cells[k].Target }
			cells[k].Reference = cells[slices.IndexFunc(cells, sameTarget)]
		}
	}
	return cells
}

func (sc scenario) cell(q *tally.Quantity, trials int64) *rows.Cell {
	of := sc.estimand(q.Target)
	c := &rows.Cell{Scenario: sc.label, Quantity: q, Truth: of.Truth, Null: of.Null, Trials: trials, Common: sc.common}
	if source, ok := sc.source.(*process.Source); ok {
		c.Own, c.IsShare = source.Measure(q.Target)
	}
	if c.Own {
		c.MayNotSettle = !c.IsShare
	} else if kept := min(sc.medians[q.Estimator], trials); kept > 0 {
		c.MayNotSettle, c.Leading = true, leadingErrors(c, kept)
	}
	return c
}

// leadingErrors returns the errors of the first trials, or nil if the tallies
// were stored without them.
func leadingErrors(c *rows.Cell, count int64) []float64 {
	if int64(len(c.Sample)) < count {
		return nil
	}
	errs := slices.Clone(c.Sample[:count])
	if !math.IsNaN(c.Truth) { // otherwise the sample holds errors already
		floats.AddConst(-c.Truth, errs)
	}
	return errs
}

func (sc scenario) estimand(target string) trial.Estimand {
	if sc.curve != nil {
		return trial.Estimand{Name: target, Truth: sc.curve.Fit.Truth(target)}
	}
	estimands := sc.source.Estimands()
	if i := slices.IndexFunc(estimands, func(e trial.Estimand) bool { return e.Name == target }); i >= 0 {
		return estimands[i]
	}
	return trial.Estimand{Name: target, Truth: math.NaN()}
}
