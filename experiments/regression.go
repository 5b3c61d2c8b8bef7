package experiments

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
)

// Tallies keep the estimates of leading trials for plots: in the first few
// scenarios, and no more numbers than a checkpoint can cheaply hold.
const (
	plottedScenarios = 4
	plottedTrials    = 10_000
	plottedNumbers   = 200_000
)

// regression is the plan of a study of curve fitting.
type regression struct {
	study  Study
	labels []Label
	fits   []*theory.Fit
	work   []schedule.Job
}

func planRegression(s Study, o Options) (*regression, error) {
	r := &regression{study: s}
	seen := make(map[string]bool, len(s.Scenarios))
	for i, scenario := range s.Scenarios {
		label := LabelOf(scenario)
		if seen[label.String()] {
			return nil, fmt.Errorf("the scenario %v is listed twice: remove one", label)
		}
		seen[label.String()] = true
		if err := r.add(scenario, label, o); err != nil {
			return nil, s.blame(i, err)
		}
	}
	return r, nil
}

func (r *regression) add(scenario sim.Scenario, label Label, o Options) error {
	s := r.study
	simulation := sim.Simulation{
		Scenario: scenario, Estimators: s.Estimators, Trials: s.Trials, Seed: s.Seed, Level: s.Level, Engine: s.Engine,
		Timeout: o.Timeout, Warn: o.Warn,
	}
	f, err := theory.Of(scenario)
	if err != nil {
		return err
	}
	simulation.Target = f.Target
	if len(r.work) < plottedScenarios {
		simulation.Keep = int64(min(plottedTrials, plottedNumbers/(len(s.Estimators)*(f.P+1))))
	}
	if o.Observe != nil {
		truth := Truth{Scenario: label, Beta: scenario.Beta, W: f.Target}
		simulation.Observe = func(t sim.Trial) error { return o.Observe(truth, t) }
	}
	job, err := simulation.Job()
	r.labels, r.fits, r.work = append(r.labels, label), append(r.fits, f), append(r.work, job)
	return err
}

func (r *regression) jobs() []schedule.Job { return r.work }

func (r *regression) tabulate(result *Result, totals []tally.Set) {
	count := 0
	for _, total := range totals {
		for _, q := range total.Quantities {
			if count += rowsPerTarget; q.Paired != nil {
				count++
			}
		}
	}
	result.Rows = make([]Row, 0, count)
	ends := make([]int, len(totals))
	for i, total := range totals {
		for t := range r.targets(i, total) {
			result.Rows = t.appendRows(result.Rows, r.labels[i])
		}
		ends[i] = len(result.Rows)
	}
	result.Judge()

	start := 0
	for i, end := range ends {
		result.Outcomes = append(result.Outcomes, r.outcome(i, totals[i], result.Rows[start:end], result.threshold()))
		start = end
	}
	result.Warnings = append(result.Warnings, r.warnings(totals)...)
	result.Pictures = r.pictures(totals)
}

// targets yields each estimator's β and coefficients in scenario i.
func (r *regression) targets(i int, total tally.Set) func(func(*target) bool) {
	return func(yield func(*target) bool) {
		f := r.fits[i]
		if total.Trials < minTrials {
			return
		}
		for k := range total.Quantities {
			t := target{Quantity: &total.Quantities[k], fit: f, index: k%(f.P+1) - 1, truth: f.Beta, trials: total.Trials, level: r.study.Level}
			if t.index != betaIndex {
				t.truth = f.Target[t.index]
			}
			t.expectation = expectationOf(r.study.Estimators[k/(f.P+1)], f)
			t.law = t.expectation.law(f, t.index)
			if !yield(&t) {
				return
			}
		}
	}
}

// outcome sums up the judged rows of scenario i.
func (r *regression) outcome(i int, total tally.Set, rows []Row, threshold float64) Outcome {
	o := Outcome{
		Scenario: r.labels[i], Trials: total.Trials, Verdict: overall(rows), Misfit: Number(r.fits[i].Misfit),
		DetectableBeta: undefined, DetectableW: undefined,
	}
	var inBeta, inW []Number
	for t := range r.targets(i, total) {
		detectable := &inW
		if t.index == betaIndex {
			detectable = &inBeta
		}
		if t.Errors.N > 0 && t.law.Order >= 2 && t.obstacle(Bias) == "" && t.testMean().Method != "" {
			*detectable = append(*detectable, Number(t.detectable(threshold)))
		}
	}
	// The largest holds for every estimator, and is undefined if any one is.
	if len(inBeta) > 0 {
		o.DetectableBeta = slices.Max(inBeta)
	}
	if len(inW) > 0 {
		o.DetectableW = slices.Max(inW)
	}
	return o
}

func (r *regression) warnings(totals []tally.Set) []string {
	var spoilt, shifted, boundless, unseen []Label
	for i, f := range r.fits {
		switch means, all := spoiltByRounding(f, totals[i].Trials); {
		case all:
			spoilt = append(spoilt, r.labels[i])
		case means:
			shifted = append(shifted, r.labels[i])
		}
		if math.IsInf(f.Noise.Moment(2), 1) {
			boundless = append(boundless, r.labels[i])
		}
		for t := range r.targets(i, totals[i]) {
			if t.missedTheTail() {
				unseen = append(unseen, r.labels[i])
				break
			}
		}
	}
	var warnings []string
	warn := func(where []Label, text string) {
		switch {
		case len(where) == 0:
			return
		case len(where) == len(r.fits):
		case len(where) == 1:
			text += fmt.Sprintf(" This concerns %v.", where[0])
		default:
			text += fmt.Sprintf(" This concerns %d scenarios, the first of them %v.", len(where), where[0])
		}
		warnings = append(warnings, text)
	}
	const remedy = " Centre x, or choose a smaller true curve, a lower degree or a larger beta."
	warn(spoilt, "Rounding error in float64 may outweigh the Monte Carlo error, so the figures cannot be trusted and have no verdict."+remedy)
	warn(shifted, "Rounding error in float64 may show in the bias of w, which therefore has no verdict."+remedy)
	warn(boundless, "The noise has no variance, so beta is the square of its scale, and least-squares figures do not settle as trials grow.")
	warn(unseen, "The noise has rare large values, and the trials met too few of them: figures may lie many Monte Carlo errors from theory, and a pass rules out little. Use more trials.")
	return warnings
}
