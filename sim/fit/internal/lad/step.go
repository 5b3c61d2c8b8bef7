package lad

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/internal/basis"
)

// descend steps from vertex to vertex until no edge leads down. With extra
// above 0, real residuals count 1 + extra times, and it stops as soon as the
// fit would really move, which it reports.
func (s *Solver) descend(extra float64) (moved bool, err error) {
	// Typical walks take about p·log n steps.
	for range 1000 + 200*len(s.columns) {
		s.price(extra)
		k := s.steepestEdge()
		if k < 0 {
			return false, nil
		}
		lowest, ok := s.search(k)
		if extra > 0 && (!ok || math.Abs(s.working[lowest.row]) > negligible) {
			return true, nil
		}
		if !ok {
			break
		}
		for i, rate := range s.scratch[:len(s.working)] {
			// Fused, as on arm64, this would leave the ties of the new row just off zero.
			s.working[i] -= float64(lowest.at * rate)
		}
		s.vertex.exchange(k, lowest.row, s.columns)
		s.separateZeros()
	}
	return false, ErrStalled
}

// price finds the pull on every edge.
func (s *Solver) price(extra float64) {
	signs := s.scratch[:len(s.working)]
	for i, r := range s.working {
		signs[i] = math.Copysign(1, r)
		if extra > 0 && math.Abs(r) > negligible {
			signs[i] *= 1 + extra
		}
	}
	for _, i := range s.vertex.rows {
		if i != free {
			signs[i] = 0
		}
	}
	for j, column := range s.columns {
		s.gradient[j] = basis.Dot(column, signs)
	}
	for k := range s.pull {
		s.pull[k] = floats.Dot(s.vertex.edge(k), s.gradient)
	}
}

// descent is how fast the sum falls along edge k, less what rounding could
// account for. The observation that is let go adds to the sum at rate 1.
func (s *Solver) descent(k int) float64 {
	rate := math.Abs(s.pull[k]) - s.tolerance(k)
	if s.vertex.rows[k] != free {
		rate--
	}
	return rate
}

// tolerance bounds the rounding error of pull[k].
func (s *Solver) tolerance(k int) float64 {
	return 1e-12 + 16*epsilon*math.Sqrt(float64(len(s.working)))*s.vertex.length(k)
}

// steepestEdge returns the edge to take, or −1 at an optimal vertex. Free edges
// come first, level or not, since there is no vertex while one is left.
func (s *Solver) steepestEdge() int {
	best, steepest := -1, 0.0
	for k, row := range s.vertex.rows {
		if row == free {
			return k
		}
		if slope := s.descent(k) / s.vertex.length(k); slope > steepest {
			best, steepest = k, slope
		}
	}
	return best
}

// A crossing is the place along an edge where a residual changes sign.
type crossing struct {
	at   float64
	rate float64 // of that residual's change; the slope of the sum rises by twice this
	row  int
}

// search finds the lowest point of edge k, and leaves in s.scratch the rate at
// which each residual falls on the way there.
func (s *Solver) search(k int) (lowest crossing, ok bool) {
	rates := s.scratch[:len(s.working)]
	combine(rates, s.columns, s.vertex.edge(k))
	if s.pull[k] < 0 {
		floats.Scale(-1, rates)
	}
	// A rate that is only rounding error would make a singular vertex.
	least := 64 * epsilon * s.vertex.length(k)
	ahead := s.crossings[:0]
	for i, r := range s.working {
		if at := r / rates[i]; at > 0 && math.Abs(rates[i]) > least {
			ahead = append(ahead, crossing{at, math.Abs(rates[i]), i})
		}
	}
	return s.firstPast(ahead, s.descent(k)/2)
}

// firstPast returns the nearest crossing by which the rates add up to need. It
// is a quickselect, so it takes linear time.
func (s *Solver) firstPast(c []crossing, need float64) (beyond crossing, found bool) {
	for len(c) > 0 {
		last := len(c) - 1
		chosen := int((s.random.Uint64() >> 32) * uint64(len(c)) >> 32)
		pivot := c[chosen]
		c[chosen] = c[last]
		nearer, passed := 0, 0.0
		for i, ci := range c[:last] {
			// Equal places go by row, or many of them would take quadratic time.
			if ci.at < pivot.at || ci.at == pivot.at && ci.row < pivot.row {
				c[i], c[nearer] = c[nearer], ci
				nearer++
				passed += ci.rate
			}
		}
		switch {
		case nearer > 0 && passed >= need:
			c, beyond, found = c[:nearer], pivot, true
		case passed+pivot.rate >= need:
			return pivot, true
		default:
			need -= passed + pivot.rate
			c = c[nearer:last]
		}
	}
	// Summed in another order, rates that were enough can fall just short.
	return beyond, found
}
