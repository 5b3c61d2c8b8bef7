package sim

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/trial"
)

// Beta names the variance of a curve's noise, as a target.
const Beta = "beta"

// Coefficient names coefficient j of a curve, as a target: "w0", "w1", ...
func Coefficient(j int) string { return "w" + strconv.Itoa(j) }

// resolveCurve fills in the defaults of a simulation of a Scenario, and returns
// its estimands.
func (s *Simulation) resolveCurve() (_ []trial.Estimand, err error) {
	s.Scenario, err = s.Scenario.Resolve()
	if err != nil {
		return nil, err
	}
	p, w := s.Scenario.P(), s.Scenario.W
	if s.Target == nil && len(w) > 0 && len(w) <= p {
		s.Target = append(slices.Clone(w), make([]float64, p-len(w))...)
	}
	if len(s.Target) != p {
		return nil, fmt.Errorf("the target has %d values for %d fitted coefficients: give one for each",
			len(s.Target), p)
	}
	return s.curveEstimands(), cmp.Or(s.Engine.check(), s.Scenario.probeRange())
}

func (s *Simulation) curveEstimands() []trial.Estimand {
	estimands := []trial.Estimand{{Name: Beta, Truth: s.Scenario.Beta}}
	for j, truth := range s.Target {
		estimands = append(estimands, trial.Estimand{Name: Coefficient(j), Truth: truth})
	}
	return estimands
}

// usesKernel reports whether the vector kernels do the least squares.
func (j *job) usesKernel() bool {
	s := j.Scenario
	return j.Engine != Reference && s.Model == "" && !(s.Design == model.Uniform && s.NoIntercept) &&
		slices.ContainsFunc(j.Estimators, Estimator.isLeastSquares)
}

// width returns the number of trials that are drawn, and fitted by the kernels, at once.
func (j *job) width() int {
	s := j.Scenario
	// A redrawn formula can fail, and a wider batch would try it further past the last trial.
	if !j.usesKernel() || s.Design == model.Uniform && s.Truth != "" {
		return lanes
	}
	values := s.N
	if s.Design == model.Uniform {
		values *= 2 // x as well
	}
	return min(kernel.Width(values), int(blockSize(int64(s.N), int64(s.P()))))
}

// visitsTrials reports whether anything looks at the trials one by one.
func (j *job) visitsTrials() bool {
	return !j.usesKernel() || j.watched() ||
		slices.ContainsFunc(j.Estimators, func(e Estimator) bool { return !e.isLeastSquares() })
}

func (j *job) curvePlan() schedule.Plan {
	n, p := int64(j.Scenario.N), int64(j.Scenario.P())
	plan := schedule.Plan{
		Trials:  j.Trials,
		Block:   blockSize(n, p),
		Cost:    float64(n) * (2 + float64(p)/4),
		Ordered: j.Observe != nil,
	}
	if j.Scenario.Design == model.Uniform {
		plan.Cost *= 2.5
	}
	plan.Scratch, plan.Shared = j.curveBytes()
	if slices.ContainsFunc(j.Estimators, Estimator.takesBatches) {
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

// A curveSource is a Scenario as a trial.Source. Its columns are x, any further
// predictors x2, x3, ..., and y.
type curveSource struct {
	*job
	population   *population
	columns      []string
	coefficients []string
	fixed        *kernel.Fixed
	variance     []float64 // the diagonal of (XᵀX)⁻¹, with fixed
}

func newCurveSource(j *job) (*curveSource, error) {
	s := j.Scenario
	pop, err := newPopulation(s, j.Seed, j.Engine)
	if err != nil {
		return nil, err
	}
	c := &curveSource{job: j, population: pop, columns: []string{"x"}, coefficients: namesOf(j.curveEstimands()[1:])}
	for k := range s.MoreX {
		c.columns = append(c.columns, fmt.Sprint("x", k+2))
	}
	c.columns = append(c.columns, "y")
	if j.usesKernel() && !pop.redrawn() {
		b, err := basis.New(pop.x, *s.Degree, s.MoreX, s.NoIntercept)
		if err != nil {
			return nil, err
		}
		c.fixed, c.variance = kernel.NewFixed(b, pop.mean, pop.sigma), b.Variance
	}
	return c, nil
}

func (c *curveSource) Estimands() []trial.Estimand { return c.curveEstimands() }

func (c *curveSource) NewDrawer() trial.Drawer {
	return &curveDrawer{source: c, sampler: c.population.newSampler(c.width())}
}

// A curveDrawer draws from the scenario's own frozen streams.
type curveDrawer struct {
	source  *curveSource
	sampler *Sampler
	last    fit.Data
	columns [][]float64
	// leastSquares is nil if no estimator rests on it.
	leastSquares *leastSquares
}

func (c *curveDrawer) Draw(t *trial.Trial) (_ trial.Data, err error) {
	c.last, err = c.sampler.Trial(t.Number)
	c.last.Level = c.source.Level
	c.columns = append(c.columns[:0], c.last.X)
	c.columns = append(append(c.columns, c.last.MoreX...), c.last.Y)
	return trial.Data{Names: c.source.columns, Columns: c.columns}, err
}
