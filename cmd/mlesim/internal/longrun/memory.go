package longrun

import (
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/memory"
)

// need returns the memory of the run that the flags describe, or an error if it
// does not fit. A result is saved as JSON only if there is room to compare it later.
func (f *Flags) need(study experiments.Study, o experiments.Options) (memory.Need, error) {
	if f.estimates != "" {
		o.Observe = func(experiments.Truth, sim.Trial) error { return nil } // its trials wait in memory
	}
	needs := experiments.EstimateMemory(study, o)
	need := needs.Run
	if f.checkpoint != "" || f.sharded() {
		need = needs.Stored
	}
	if err := need.Reserve(); err != nil || !f.savesResult() {
		return need, err
	}
	needs.Compare.Fix += ", save it as CSV instead of JSON"
	return need, needs.Compare.Reserve()
}

func (f *Flags) savesResult() bool { return !f.sharded() && f.output.HasJSON() }
