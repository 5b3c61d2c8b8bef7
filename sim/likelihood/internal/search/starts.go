package search

import (
	"math"
	"math/rand/v2"

	"github.com/mlesim/mlesim/sim/internal/vec"
)

// The first starts are plain: zeros, and ones. Those that follow are polished,
// and one of them sets out from the Hint.
const plainStarts, hinted, maxStarts = 2, 4, 30

// starts makes the points from which to climb. They depend on the data alone.
type starts struct {
	search *Search
	source *rand.PCG
	random *rand.Rand
	slope  []bool
	theta  []float64
	// scales holds the sizes that a parameter may well have, in these data.
	scales []float64
}

func newStarts(s *Search) starts {
	t := starts{search: s, source: rand.NewPCG(0, 0), theta: make([]float64, s.p)}
	t.random = rand.New(t.source)
	for j := range s.p {
		t.slope = append(t.slope, s.surface.IsSlope(j))
	}
	return t
}

// number returns the k-th start, polished for the given height. It keeps to the values
// that the caller gave, if those were only some, in all but the last third.
func (t *starts) number(k int, heightOf func(theta []float64) float64) []float64 {
	s := t.search
	t.findScales()
	t.source.Seed(uint64(k), 1)
	var kept []float64
	switch {
	case k == hinted && s.Hint != nil:
		kept = s.Hint
	case k < 2*maxStarts/3 && !vec.Finite(s.given):
		kept = s.given
	}
	const tries = 50
	for try := range tries {
		for j := range t.theta {
			switch {
			case keeps(kept, j):
				t.theta[j] = kept[j]
			case try == 0 && k < 2*plainStarts && t.slope[j]:
				t.theta[j] = 0
			case try == 0 && k < 2*plainStarts:
				t.theta[j] = float64(k % 2)
			default:
				t.theta[j] = t.draw(j)
			}
		}
		s.confine(t.theta)
		holds := !math.IsInf(heightOf(t.theta), -1)
		if holds && k < plainStarts || (holds || try%10 == 0) && t.polish(kept, heightOf) {
			break
		}
	}
	return t.theta
}

func keeps(kept []float64, j int) bool { return kept != nil && !math.IsNaN(kept[j]) }

// findScales lists round numbers, and the mean, spread and typical size of each
// column, with their reciprocals.
func (t *starts) findScales() {
	const maxColumns = 4
	t.scales = append(t.scales[:0], 1, 0.5, 2, 0.1, 10, 0.9)
	x, y := t.search.surface.Data()
	t.addScales(y)
	for _, column := range x[:min(len(x), maxColumns)] {
		t.addScales(column)
	}
}

func (t *starts) addScales(column []float64) {
	n := float64(len(column))
	mean := vec.Sum(column) / n
	sd := math.Sqrt(vec.Dot(column, column)/n - float64(mean*mean))
	var largest, exponents, count float64
	for _, v := range column {
		if v != 0 {
			largest = max(largest, math.Abs(v))
			exponents += math.Logb(v) + 0.5
			count++
		}
	}
	for _, size := range [...]float64{math.Abs(mean), sd, largest, vec.ExpOf(math.Ln2 * exponents / count)} {
		if size > 1e-100 && size < 1e100 {
			t.scales = append(t.scales, size, 1/size)
		}
	}
	if size := math.Abs(vec.LogOf(math.Abs(mean))); size > 1 && size < 700 {
		t.scales = append(t.scales, size)
	}
}

// draw returns a value for a parameter: evenly between its bounds, or else near one
// of the scales, and most often positive.
func (t *starts) draw(j int) float64 {
	lower, upper := t.search.lower[j], t.search.upper[j]
	if width := upper - lower; width <= math.MaxFloat64 && t.random.IntN(2) == 0 {
		return math.FMA(width, t.random.Float64(), lower)
	}
	value := t.scales[t.random.IntN(len(t.scales))] * (0.5 + float64(t.random.Float64()))
	if t.random.IntN(4) == 0 {
		return -value
	}
	return value
}

// polish sets one parameter after another to the best of the scales, and reports
// whether the model holds at the end. It takes only clear gains, since the last
// small ones lead to where the surface is flat.
func (t *starts) polish(kept []float64, heightOf func(theta []float64) float64) bool {
	const sweeps, clearGain, few = 2, 1, 12
	s := t.search
	height := heightOf(t.theta)
	for range sweeps {
		for j, best := range t.theta {
			if keeps(kept, j) || t.slope[j] && s.p > few {
				continue
			}
			for _, size := range t.scales {
				for _, value := range [...]float64{size, -size} {
					t.theta[j] = min(max(value, s.lower[j]), s.upper[j])
					if reached := heightOf(t.theta); reached > height+clearGain {
						best, height = t.theta[j], reached
					}
				}
			}
			t.theta[j] = best
		}
	}
	return !math.IsInf(height, -1)
}
