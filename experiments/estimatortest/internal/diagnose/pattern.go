package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

// traits are what a request has or lacks.
var traits = [...]struct {
	text string
	of   func(*trial) bool
}{
	{"x has repeated values", func(t *trial) bool { return t.Repeated }},
	{"x is not in rising order", func(t *trial) bool { return t.Unsorted }},
	{"some x is negative", func(t *trial) bool { return slices.Min(slices.Concat(standard.Columns(t.Data)...)) < 0 }},
	{"some x is 0", func(t *trial) bool { return slices.Contains(t.Data.X, 0) }},
	{"there is no intercept", func(t *trial) bool { return !standard.HasIntercept(t.Data) }},
	{"there is an intercept", func(t *trial) bool { return standard.HasIntercept(t.Data) }},
	{"some weight is 0", func(t *trial) bool { return slices.Contains(t.Asked.Weights, 0) }},
	{"some weight is not a whole number", func(t *trial) bool {
		return slices.ContainsFunc(t.Data.Weights, func(v float64) bool { return v != math.Trunc(v) })
	}},
	{"the weights differ", func(t *trial) bool { return len(slices.Compact(slices.Clone(t.Data.Weights))) > 1 }},
	{"the clusters are not in order", func(t *trial) bool { return !slices.IsSorted(t.Data.Cluster) }},
	{"the data have no noise", func(t *trial) bool { return t.NoiseFree }},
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
	{"the number of columns", func(t *trial) float64 {
		if t.Data.Matrix == nil {
			return 0
		}
		return float64(len(t.Data.Matrix[0]))
	}},
	{"n", func(t *trial) float64 { return float64(t.N()) }},
	{"n−p", func(t *trial) float64 { return float64(t.N() - t.P()) }},
	{"the mean squared residual", func(t *trial) float64 { return t.Objective * t.Objective / float64(t.N()) }},
	{"the largest |y|", func(t *trial) float64 { return max(slices.Max(t.Data.Y), -slices.Min(t.Data.Y)) }},
	{"the condition number of X", func(t *trial) float64 { return t.Cond }},
}

// A Pattern learns what sets the wrong trials apart from the right ones. The
// zero value is ready to use.
type Pattern struct {
	right, wrong group
	// surelyRight counts the right trials that were held to the full tolerance.
	// The others may only have been let off, so they alone show no pattern.
	surelyRight int
}

type group struct {
	trials    int
	with      [len(traits)]int
	low, high [len(gauges)]float64
}

// Add enters one trial, by what it made of a part.
func (p *Pattern) Add(t *standard.Trial, part standard.Part) {
	g := &p.right
	if t.Wrong[part] {
		g = &p.wrong
	} else if t.NoiseFree && part > standard.W && part != standard.DF {
		return // without noise every variance is 0, by any formula
	} else if !t.Lenient {
		p.surelyRight++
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

// When names the conditions that hold in every wrong trial and in no right one, or returns "".
// The battery cannot tell such conditions apart, so it gives them all.
func (p *Pattern) When() string {
	right, wrong := &p.right, &p.wrong
	if p.surelyRight < 10 || wrong.trials < 2 || wrong.trials < 3 && right.trials < 500 {
		return ""
	}
	var conditions []string
	for i, trait := range traits {
		if wrong.with[i] == wrong.trials && right.with[i] == 0 {
			conditions = append(conditions, trait.text)
		}
	}
	for i, gauge := range gauges {
		switch {
		case wrong.low[i] > right.high[i]:
			conditions = append(conditions, gauge.text+" is above "+between(right.high[i], wrong.low[i]))
		case wrong.high[i] < right.low[i] && wrong.low[i] == wrong.high[i] && wrong.low[i] == math.Trunc(wrong.low[i]):
			conditions = append(conditions, fmt.Sprintf("%s is %v", gauge.text, wrong.low[i]))
		case wrong.high[i] < right.low[i]:
			conditions = append(conditions, gauge.text+" is below "+between(right.low[i], wrong.high[i]))
		}
	}
	switch len(conditions) {
	case 0:
		return ""
	case 1:
		return "only when " + conditions[0]
	}
	return "only when " + conditions[0] + " (in this battery also just when " +
		strings.Join(conditions[1:], ", and when ") + ")"
}

// between returns a short number from the nearest right value up to, but short of, the nearest wrong one.
func between(right, wrong float64) string {
	for digits := 4; digits < 17; digits++ {
		step := math.Copysign(math.Pow10(int(math.Floor(math.Log10(right)))+1-digits)/2, wrong-right)
		for _, near := range []float64{right, right + step} {
			text := strconv.FormatFloat(near, 'g', digits, 64)
			v, _ := strconv.ParseFloat(text, 64)
			if share := (v - right) / (wrong - right); share >= 0 && share < 1 {
				return text
			}
		}
	}
	return fmt.Sprint(right)
}
