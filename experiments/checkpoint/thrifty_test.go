package checkpoint

import (
	"testing"
	"time"

	"github.com/mlesim/mlesim/sim/tally"
)

func TestSlowSavesAreSpacedOut(t *testing.T) {
	for _, cost := range []time.Duration{time.Millisecond, time.Second} {
		var clock time.Time
		saves := 0
		save := thrifty(func([]tally.Tree) error { clock, saves = clock.Add(cost), saves+1; return nil }, func() time.Time { return clock })
		for range 1000 {
			clock = clock.Add(3 * time.Second)
			save(nil)
		}
		if share := float64(saves) * cost.Seconds() / 3000; share > 0.021 || share < 0.015 && saves < 1000 {
			t.Errorf("saves of %v were made %d times, in %.3f of the time", cost, saves, share)
		}
	}
}
