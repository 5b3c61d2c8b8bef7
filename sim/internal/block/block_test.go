package block

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mlesim/mlesim/sim/tally"
)

func figuresOf(d tally.Detail) []float64 {
	r := d.Reported
	all := []float64{d.Errors.M5, d.Errors.M6, r.M11, r.M21, r.M12, r.M22}
	for _, m := range []tally.Moments{d.Errors.Moments, d.Estimates, d.Truths, d.Relative, d.Widths, r.A, r.B} {
		all = append(all, float64(m.N), m.Mean, m.M2, m.M3, m.M4)
	}
	return all
}

// Package tally tests its one-at-a-time sums against their definitions.
func TestABlockGivesWhatOneAtATimeDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	orOdd := func(v float64) float64 { return []float64{v, v, v, -1, math.NaN(), math.Inf(1)}[r.IntN(6)] }
	var entries Entries
	for size := range 40 {
		var got, want tally.Detail
		entries.Reset()
		for range size {
			e := Entry{r.ExpFloat64(), float64(r.IntN(3)), orOdd(r.Float64()), orOdd(r.Float64())}
			entries.Add(e)
			e.AddTo(&want)
		}
		entries.Fill(&got)
		for k, v := range figuresOf(want) {
			if !(math.Abs(figuresOf(got)[k]-v) <= 1e-11*max(1, math.Abs(v))) {
				t.Fatalf("%d entries:\n got %+v\nwant %+v", size, got, want)
			}
		}
	}
}

func TestEqualValuesHaveNoSpread(t *testing.T) {
	var entries Entries
	for range 13 {
		entries.Add(Entry{0.1, 0.7, 0.3, 0.9})
	}
	var d tally.Detail
	entries.Fill(&d)
	if d.Truths != (tally.Moments{N: 13, Mean: 0.7}) || d.Errors.M6 != 0 || d.Reported.M22 != 0 {
		t.Errorf("got %+v", d)
	}
}
