package sim

import (
	"unsafe"

	"github.com/mlesim/mlesim/sim/internal/block"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
	"github.com/mlesim/mlesim/sim/trial"
)

// The bytes of a quantity and of what it may point to, with what the allocator adds.
const (
	quantityBytes = int64(unsafe.Sizeof(tally.Quantity{})) * 17 / 16
	pairBytes     = int64(unsafe.Sizeof(tally.Pair{}))
	detailBytes   = int64(unsafe.Sizeof(tally.Detail{})) * 17 / 16
)

// A sizedSource tells the rows of its data, and the bytes of one of its Drawers.
type sizedSource interface{ Size() (rows, bytes int64) }

// countTargets returns the number of targets that a checked estimator has.
func (e Estimator) countTargets(estimands []trial.Estimand) int64 {
	if e.NewMethod != nil {
		return int64(len(e.NewMethod().Targets()))
	}
	return int64(len(estimands))
}

// planTallies adds to a plan the memory of the tallies, and of what a worker gathers for them.
func (j *job) planTallies(plan *schedule.Plan, estimands []trial.Estimand) {
	var rows int64
	if source, ok := j.Source.(sizedSource); ok {
		var bytes int64
		rows, bytes = source.Size()
		plan.Scratch += bytes
	}
	firstIsFast := j.Estimators[0].isLeastSquares()
	for i, e := range j.Estimators {
		targets, size := e.countTargets(estimands), quantityBytes
		fast := e.isLeastSquares() && !j.Detail
		if i > 0 && !(fast && firstIsFast) {
			size += pairBytes
		}
		if j.Source != nil || j.Detail {
			size += detailBytes
			plan.Scratch += targets * block.EntryBytes * plan.Block
		}
		kept := min(j.kept(e.Name), j.Trials)
		plan.Quantities += targets
		plan.TallyBytes += targets * size
		plan.SampleBytes += targets * (17*kept/2 + 20*min(j.Keep, keptIntervals, j.Trials))
		plan.SampledTrials = max(plan.SampledTrials, kept)
		if !fast {
			plan.Scratch += targets * 8 * plan.Block
		}
		if !e.takesBatches() {
			plan.Scratch += 8 * rows * robustColumns(targets)
		} else {
			const replyBytes = 200
			plan.Scratch += min(max(plan.Batch, plan.Block), j.Trials) * (replyBytes + 32*targets)
		}
	}
	plan.Quantities += int64(len(j.Statistics))
	plan.TallyBytes += int64(len(j.Statistics)) * quantityBytes
	// A worker holds a set for each binary digit in the blocks of its stretch.
	plan.Scratch += 4*plan.TallyBytes + 2*plan.SampleBytes
	if j.Observe != nil {
		const entryBytes = 180 // an Entry, and its share of an estimate
		plan.Scratch += min(max(plan.Batch, plan.Block), j.Trials) * plan.Quantities * entryBytes
	}
}

// samplerBytes returns the memory of a Sampler of a resolved scenario, without its population.
func (s Scenario) samplerBytes(engine Engine, width int, visits bool) int64 {
	columns := int64(width)
	if engine == Reference || s.Noise != "normal" {
		columns++
	}
	if visits {
		columns++
	}
	if s.Design == model.Uniform {
		columns *= 2
		if s.Model != "" || s.Truth != "" {
			columns += int64(width)
		}
	}
	return 8 * int64(s.N) * columns
}

// populationBytes returns the memory of the x and the true curve that samplers share.
func (s Scenario) populationBytes() int64 {
	switch s.Design {
	case model.Uniform:
		return 0
	case model.Given:
		return 8 * int64(s.N)
	}
	return 16 * int64(s.N)
}

// curveBytes returns the memory of one worker on a curve, and that of the open job.
func (j *job) curveBytes() (scratch, shared int64) {
	s := j.Scenario
	n, p := int64(s.N), int64(s.P())
	scratch, shared = s.samplerBytes(j.Engine, j.width(), j.visitsTrials()), s.populationBytes()
	var copied int64 // of the lanes, which the kernels overwrite
	switch {
	case j.usesKernel() && s.Design == model.Uniform:
		scratch += kernel.RedrawnScratch(int(n), int(p), j.width())
		copied = 2
	case j.usesKernel():
		shared += 8 * n * p
		copied = 1
	}
	if j.visitsTrials() {
		scratch += copied * 8 * int64(j.width()) * n
	}
	hasSolver := j.usesKernel()
	for _, e := range j.Estimators {
		if !e.isLeastSquares() || !hasSolver {
			scratch += 8 * n * j.fitColumns(e)
		}
		hasSolver = hasSolver || e.isLeastSquares() // one serves all of them
	}
	return scratch, shared
}

// fitColumns returns the memory of an estimator that fits one trial at a time, in
// columns of n numbers. One of the user's own is taken to be like the robust ones.
func (j *job) fitColumns(e Estimator) int64 {
	p, isFormula := int64(j.Scenario.P()), j.Scenario.Model != ""
	switch {
	case e.isLeastSquares() && j.Engine == Reference && !isFormula:
		return 3*p + 4
	case e.isLeastSquares():
		return p + 4
	case isFormula:
		return 5*p + 19
	}
	return robustColumns(p)
}

func robustColumns(p int64) int64 { return p + 14 }
