package diagnose

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

// traits are what a request has or lacks.
var traits = [...]struct {
	text string
	of   func(*trial) bool
}{
	{"x has repeated values", func(t *trial) bool { return t.Repeated }},
	{"x is not in rising order", func(t *trial) bool { return t.Unsorted }},
	{"some x is negative", func(t *trial) bool { return slices.Min(t.Data.X) < 0 }},
	{"some x is 0", func(t *trial) bool { return slices.Contains(t.Data.X, 0) }},
	{"n is even", func(t *trial) bool { return t.N()%2 == 0 }},
	{"n is odd", func(t *trial) bool { return t.N()%2 == 1 }},
	{"a coefficient is negative", func(t *trial) bool { return slices.Min(t.Want.W) < 0 }},
	{"the level is not 0.95", func(t *trial) bool { return t.Data.Level != 0.95 }},
}

// gauges are what a request has more or less of.
var gauges = [...]struct {
	text string
	of   func(*trial) float64
}{
	{"the degree", func(t *trial) float64 { return float64(t.Data.Degree) }},
	{"n", func(t *trial) float64 { return float64(t.N()) }},
	{"n−p", func(t *trial) float64 { return float64(t.N() - t.P()) }},
	{"the mean squared residual", func(t *trial) float64 { return t.Objective * t.Objective / float64(t.N()) }},
	{"the largest |y|", func(t *trial) float64 { return max(slices.Max(t.Data.Y), -slices.Min(t.Data.Y)) }},
	{"the condition number of X", func(t *trial) float64 { return t.Cond }},
}

// A Pattern learns what sets the wrong trials apart from the right ones. The
// zero value is ready to use.
type Pattern struct{ right, wrong group }

type group struct {
	trials    int
	with      [len(traits)]int
	low, high [len(gauges)]float64
}

// Add enters one trial.
func (p *Pattern) Add(t *standard.Trial, wrong bool) {
	g := &p.right
	if wrong {
		g = &p.wrong
	} else if t.NoiseFree() {
		return // too little noise to show most bugs
	}
	for i, trait := range traits {
		if trait.of(t) {
			g.with[i]++
		}
	}
	for i, gauge := range gauges {
		v := gauge.of(t)
		if g.trials == 0 {
			g.low[i], g.high[i] = v, v
		}
		g.low[i], g.high[i] = min(g.low[i], v), max(g.high[i], v)
	}
	g.trials++
}

// When says under what condition the trials go wrong, or "" if none stands out.
func (p *Pattern) When() string {
	right, wrong := &p.right, &p.wrong
	if right.trials < 10 || wrong.trials < 2 || wrong.trials < 3 && right.trials < 500 {
		return ""
	}
	for i, gauge := range gauges {
		switch {
		case wrong.low[i] > right.high[i]:
			return fmt.Sprintf("only when %s is above %.4g", gauge.text, right.high[i])
		case wrong.high[i] < right.low[i] && wrong.low[i] == wrong.high[i]:
			return fmt.Sprintf("only when %s is %.4g", gauge.text, wrong.low[i])
		case wrong.high[i] < right.low[i]:
			return fmt.Sprintf("only when %s is below %.4g", gauge.text, right.low[i])
		}
	}
	// Of the traits that all wrong trials share, take the rarest among the
	// right ones, unless chance would explain it.
	best, fewest := "", wrong.trials
	for i, trait := range traits {
		share := float64(right.with[i]+wrong.trials) / float64(right.trials+wrong.trials)
		if wrong.with[i] == wrong.trials && right.with[i] < fewest && math.Pow(share, float64(wrong.trials)) < 1e-6 {
			best, fewest = "only when "+trait.text, right.with[i]
		}
	}
	return best
}
