package experiments

import (
	"github.com/mlesim/mlesim/experiments/internal/footprint"
	"github.com/mlesim/mlesim/experiments/internal/sequences"
	"github.com/mlesim/mlesim/experiments/internal/simulation"
	"github.com/mlesim/mlesim/sim/memory"
)

// MemoryNeeds estimate the memory of each way to use a study. They include writing
// its result in any format, and leave out what your own sources and estimators take.
type MemoryNeeds struct {
	// Run is that of [Run], which reserves it.
	Run memory.Need
	// Stored is that of a run with a checkpoint, or of a shard and its merging.
	Stored memory.Need
	// Tabulate is that of [Prepare] and [Prepared.Tabulate], for tallies that are at hand.
	Tabulate memory.Need
	// Compare is that of reading two stored results of the study, and of [ComparePacked].
	Compare memory.Need
}

// EstimateMemory is quick, even for a study that is far too large. One with a
// mistake may need nothing, and is left for [Prepare] to describe.
func EstimateMemory(study Study, o Options) MemoryNeeds {
	var e *footprint.Estimate
	if study.Sequence != nil {
		e = sequences.Footprint(study)
	} else {
		e = simulation.Footprint(study, o.ofSimulation())
	}
	if e == nil || o.Workers < 0 || o.Workers > maxWorkers {
		return MemoryNeeds{}
	}
	return MemoryNeeds{Run: e.Run(o.Workers), Stored: e.Stored(o.Workers), Tabulate: e.Tabulate(), Compare: e.Compare()}
}
