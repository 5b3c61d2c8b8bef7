package sim

import (
	"errors"
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/adapt"
	"github.com/mlesim/mlesim/sim/internal/block"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/tally"
)

// leastSquares is the fast path under a curve's least-squares estimators. It
// fits a block of trials into columns, from which each of them is tallied.
type leastSquares struct {
	*curveSource
	sampler *Sampler
	at      int // the place in the block that the variants read
	out     kernel.Columns
	errs    []error // of trials that were fitted one by one

	// At most one of these is set, and none with a fixed kernel.
	redrawn *kernel.Redrawn
	single  solver

	scratch        kernel.Scratch
	spareX, spareZ []float64

	// RSS/β lies between these when the χ² interval for β holds the truth.
	low, high float64

	// The current block.
	rss     tally.Moments
	w       []tally.Moments
	covered int64
	regular bool // every figure is finite
}

// A solver fits one trial by least squares into place at of the columns.
type solver interface {
	solve(d fit.Data, out *kernel.Columns, at int) error
}

var errSingular = errors.New("the x of this trial lie too close together")

func newLeastSquares(c *curveSource, sampler *Sampler) *leastSquares {
	s, block := c.Scenario, int(c.Plan().Block)
	n, p := s.N, s.P()
	ls := &leastSquares{curveSource: c, sampler: sampler, w: make([]tally.Moments, p)}
	ls.out = kernel.Columns{W: newColumns(p, block), RSS: make([]float64, block)}
	switch {
	case c.fixed != nil:
	case c.usesKernel():
		ls.redrawn = kernel.NewRedrawn(n, p, sampler.width, s.XRange[0], s.XRange[1])
	case c.Engine == Reference && s.Model == "":
		ls.single, ls.errs = qrSolver{}, make([]error, block)
	default:
		mle, _ := fit.ByName("mle")
		ls.single, ls.errs = estimatorSolver{mle}, make([]error, block)
	}
	if c.fixed == nil {
		ls.out.Var = newColumns(p, block)
	}
	if n > p {
		ls.low, ls.high = adapt.VarianceQuantiles(c.Level, n-p)
	}
	return ls
}

// fitBatch draws and fits the batch of trials that starts at first, into place
// at of the columns, if the kernels do the work. They overwrite their input, so
// with keep they get a copy.
func (ls *leastSquares) fitBatch(first int64, at int, keep bool) error {
	if ls.single != nil {
		return nil
	}
	if err := ls.sampler.draw(first); err != nil {
		return err
	}
	x, z := ls.sampler.laneX, ls.sampler.z
	if keep {
		x, z = copyInto(&ls.spareX, x), copyInto(&ls.spareZ, z)
	}
	if ls.redrawn != nil {
		ls.redrawn.Fit(x, z, &ls.out, at)
	} else {
		ls.fixed.Fit(z, &ls.scratch, &ls.out, at)
	}
	return nil
}

// fitTrial fits one trial if the kernels have not.
func (ls *leastSquares) fitTrial(d fit.Data, at int) {
	ls.at = at
	if ls.single == nil {
		return
	}
	ls.errs[at] = ls.single.solve(d, &ls.out, at)
	if ls.errs[at] != nil {
		ls.out.RSS[at] = math.NaN()
		for _, column := range ls.out.W {
			column[at] = math.NaN()
		}
	}
}

// summarise takes the moments that all least-squares estimators share.
func (ls *leastSquares) summarise(count int) {
	rss, beta := ls.out.RSS[:count], ls.Scenario.Beta
	ls.rss, ls.covered = block.Moments(rss, 0), int64(kernel.CountBetween(rss, beta*ls.low, beta*ls.high))
	ls.regular = finite(ls.rss.Mean) && ls.Scenario.N > len(ls.w)
	for j, truth := range ls.Target {
		ls.w[j] = block.Moments(ls.out.W[j][:count], truth)
		ls.regular = ls.regular && finite(ls.w[j].Mean)
		if ls.single != nil {
			ls.regular = ls.regular && !slices.ContainsFunc(ls.out.Var[j][:count], notFinite)
		}
	}
}

// estimatorSolver gets RSS and the variance factors back from the estimator mle.
type estimatorSolver struct{ mle fit.Estimator }

func (s estimatorSolver) solve(d fit.Data, out *kernel.Columns, at int) error {
	e, err := s.mle.Fit(d)
	if err != nil {
		return err
	}
	out.RSS[at] = *e.Beta * float64(len(d.Y))
	for j, w := range e.W {
		out.W[j][at], out.Var[j][at] = w, math.NaN()
		if len(e.SE) > 0 {
			out.Var[j][at] = e.SE[j] * e.SE[j] / *e.Beta
		}
	}
	return nil
}
