// Package sim draws data sets from a known truth, refits each, and tallies the
// errors. It knows no theory, so it cannot borrow the answers that it is meant
// to check; package experiments supplies those.
package sim

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/suggest"
)

// An Engine is a way to draw data and to do least squares.
type Engine string

const (
	// Fast fits eight trials at a time in vector kernels. It is the default.
	Fast Engine = "fast"
	// Reference is the plain loop on gonum, with one QR factorisation per trial.
	// It has a random stream of its own, and serves as a cross-check.
	Reference Engine = "reference"
)

func (e Engine) check() error {
	if e == "" || e == Fast || e == Reference {
		return nil
	}
	return suggest.Unknown("engine", string(e), []string{string(Fast), string(Reference)})
}

// CPUPath names the kernels that this machine runs: "avx2" or "portable".
// Both give the same bits.
func CPUPath() string { return kernel.Path() }

// A Simulation is one scenario with the estimators to try on it. Its tallies
// hold, for each estimator, the targets "beta", "w0", "w1", ..., and then one
// quantity for each of Statistics.
type Simulation struct {
	Scenario   Scenario
	Estimators []Estimator
	Trials     int64
	Seed       uint64
	// Level is that of confidence intervals. Zero means 0.95.
	Level  float64
	Engine Engine
	// Target holds the coefficients that errors are measured from. The default
	// is the scenario's W, padded with zeros; a misspecified fit must give it.
	Target []float64
	// Keep is the number of leading trials whose estimates the tallies keep.
	Keep int64

	Statistics []Statistic
	// Observe is called with every trial, without its Data, in order and from
	// one goroutine at a time. An error from it ends the run.
	Observe func(Trial) error

	// Timeout and Warn apply to estimators that are programs.
	Timeout time.Duration
	Warn    func(string)
}

// A Trial is one data set and what each estimator made of it. Its slices are
// valid only during the call that receives it.
type Trial struct {
	Number int64
	Data   fit.Data
	// Estimates and Errors follow the order of the estimators. Where a fit
	// failed, the error is not nil.
	Estimates []fit.Estimate
	Errors    []error
}

// A Statistic is a further quantity to tally, under the given names.
type Statistic struct {
	Estimator, Target string
	// Of is called from several goroutines at once. NaN leaves the trial out.
	Of func(Trial) float64
}

// Job checks the simulation, and returns it in the form that the scheduler runs.
func (s Simulation) Job() (schedule.Job, error) {
	var err error
	if s.Scenario, err = s.Scenario.Resolve(); err != nil {
		return nil, err
	}
	s.Level = cmp.Or(s.Level, 0.95)
	if err := cmp.Or(s.Engine.check(), s.checkEstimators(), s.resolveTarget(), s.Scenario.probeRange()); err != nil {
		return nil, err
	}
	if !(s.Level > 0 && s.Level < 1) {
		return nil, fmt.Errorf("level is %g: give a share between 0 and 1, such as 0.95", s.Level)
	}
	if s.Trials < 1 {
		return nil, fmt.Errorf("trials is %d: give a positive number", s.Trials)
	}
	return &job{s}, nil
}

func (s *Simulation) checkEstimators() error {
	if len(s.Estimators) == 0 {
		return errors.New("there is no estimator: name at least one, such as mle")
	}
	for i, e := range s.Estimators {
		if err := e.check(s.Scenario); err != nil {
			return err
		}
		if slices.ContainsFunc(s.Estimators[:i], func(other Estimator) bool { return other.Name == e.Name }) {
			return fmt.Errorf("two estimators are named %q: list each once", e.Name)
		}
	}
	return nil
}

func (s *Simulation) resolveTarget() error {
	p, w := s.Scenario.P(), s.Scenario.W
	if s.Target == nil && len(w) > 0 && len(w) <= p {
		s.Target = append(slices.Clone(w), make([]float64, p-len(w))...)
	}
	if len(s.Target) != p {
		return fmt.Errorf("the target has %d values for %d fitted coefficients: give one for each", len(s.Target), p)
	}
	return nil
}

type job struct{ Simulation }

// usesKernel reports whether the vector kernels do the least squares.
func (j *job) usesKernel() bool {
	s := j.Scenario
	return j.Engine != Reference && s.Model == "" && !(s.Design == model.Uniform && s.NoIntercept) &&
		slices.ContainsFunc(j.Estimators, Estimator.isLeastSquares)
}

// visitsTrials reports whether anything looks at the trials one by one.
func (j *job) visitsTrials() bool {
	return !j.usesKernel() || len(j.Statistics) > 0 || j.Observe != nil ||
		slices.ContainsFunc(j.Estimators, func(e Estimator) bool { return !e.isLeastSquares() })
}

func (j *job) Plan() schedule.Plan {
	n, p := int64(j.Scenario.N), int64(j.Scenario.P())
	plan := schedule.Plan{
		Trials:  j.Trials,
		Block:   blockSize(n, p),
		Cost:    float64(n) * (2 + float64(p)/4),
		Scratch: 8 * (lanes + 1) * n,
		Shared:  8 * n * (p + 2),
		Ordered: j.Observe != nil,
	}
	if j.Scenario.Design == model.Uniform {
		plan.Cost *= 2.5
		plan.Scratch, plan.Shared = 2*plan.Scratch+kernel.RedrawnScratch(int(n), int(p)), 0
	}
	if j.visitsTrials() {
		plan.Scratch = 2*plan.Scratch + 8*n*(2*p+4)*int64(len(j.Estimators))
	}
	if slices.ContainsFunc(j.Estimators, func(e Estimator) bool { return len(e.Command) > 0 }) {
		// Enough to pay for starting an interpreter, and little enough to lose to Ctrl-C.
		plan.Batch = min(1<<14, (1<<22)/n)
	}
	return plan
}

// blockSize aims at a block of some hundred microseconds of least squares.
// Stored checkpoints and shards depend on it.
func blockSize(n, p int64) int64 {
	fitting := min(max((1<<20)/(n*p), lanes), 1024)
	return 1 << (bits.Len64(uint64(fitting)) - 1)
}

// shared is what the workers of an open job have in common.
type shared struct {
	*job
	population *population
	targets    []string
	fixed      *kernel.Fixed
	variance   []float64 // the diagonal of (XᵀX)⁻¹, with fixed
}

func (j *job) Open() (func() schedule.Worker, error) {
	s := j.Scenario
	pop, err := newPopulation(s, j.Seed, j.Engine)
	if err != nil {
		return nil, err
	}
	sh := &shared{job: j, population: pop, targets: []string{"beta"}}
	for k := range s.P() {
		sh.targets = append(sh.targets, fmt.Sprint("w", k))
	}
	if j.usesKernel() && !pop.redrawn() {
		b, err := basis.New(pop.x, *s.Degree, s.MoreX, s.NoIntercept)
		if err != nil {
			return nil, err
		}
		sh.fixed, sh.variance = kernel.NewFixed(b, pop.mean, pop.sigma), b.Variance
	}
	return sh.newWorker, nil
}
