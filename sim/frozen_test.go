package sim

import (
	"math"
	"testing"

	"github.com/mlesim/mlesim/sim/model"
)

// Stored results and checkpoints rest on these draws, so no upgrade of Go or
// gonum may change them. That they follow their laws is tested in package model
// and in the kernels. Only the fast engine's normals promise the last bit.
func TestDrawsAreFrozen(t *testing.T) {
	for _, c := range []struct {
		noise        string
		engine       Engine
		x, y0, y69   float64
		roundingRoom float64
	}{
		{"normal", Fast, 0.8779757248792956, 1.2901544365802857, 0.5153911453567758, 0},
		{"normal", Reference, 0.006794518736698452, -0.09498774833359376, 0.8393286360773047, 1e-14},
		{"uniform", Fast, 0.8779757248792956, 1.6448757666815341, -1.6200255787625912, 1e-14},
		{"laplace", Fast, 0.8779757248792956, -0.088955396542389, -1.3409479497093837, 1e-14},
		{"t:5", Fast, 0.8779757248792956, 0.12417861278111025, -0.43972394734944237, 1e-14},
		{"t:1", Fast, 0.8779757248792956, 0.5190530140690953, 1.400109184418304, 1e-14},
		{"contaminated:0.05:10", Fast, 0.8779757248792956, -0.16271224953797445, 2.3459784024891657, 1e-14},
	} {
		sampler, err := NewSampler(Scenario{N: 70, W: []float64{0}, Beta: 1, Noise: c.noise, Design: model.Uniform}, 1, c.engine)
		if err != nil {
			t.Fatal(err)
		}
		d, err := sampler.Trial(9)
		if err != nil {
			t.Fatal(err)
		}
		if !(max(math.Abs(d.X[0]-c.x), math.Abs(d.Y[0]-c.y0), math.Abs(d.Y[69]-c.y69)) <= c.roundingRoom) {
			t.Errorf("%s noise, %s engine: drew %v, %v and %v", c.noise, c.engine, d.X[0], d.Y[0], d.Y[69])
		}
	}
}

// The order of all sums follows the blocks, so checkpoints and shards rest on these too.
func TestBlockSizesAreFrozen(t *testing.T) {
	for _, c := range [][3]int64{{1, 1, 1024}, {20, 4, 1024}, {200, 6, 512}, {2000, 10, 32}, {1e6, 4, 8}} {
		if got := blockSize(c[0], c[1]); got != c[2] {
			t.Errorf("n = %d, p = %d: blocks of %d trials, want %d", c[0], c[1], got, c[2])
		}
	}
}
