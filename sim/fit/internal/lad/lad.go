// Package lad minimises the sum of absolute residuals of a linear model, exactly.
//
// Some minimiser passes through p of the n observations. The solver walks from
// one such vertex to a better one, as in the simplex method of Barrodale and
// Roberts (1973): it lets go of one observation, and slides along the edge that
// opens, past any number of other vertices, to the lowest point on it.
package lad

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/internal/basis"
)

// ErrStalled means that rounding kept the solver from proving a vertex optimal.
var ErrStalled = errors.New("rounding hides the least sum of absolute deviations; lower the degree or rescale the data")

const (
	epsilon = 0x1p-52
	// Ties put more than p residuals at zero, where a simplex method can cycle.
	// Each surplus zero is therefore given a random value of about this size.
	// That orders the tied steps, and vanishes when added to any real residual.
	infinitesimal = 1e-280
	// negligible divides residuals that stand for zero from real ones.
	negligible = 1e-230
	// maxRefreshes is enough to recover from an outlier of any size: each
	// refresh regains about 15 digits.
	maxRefreshes = 24
)

// A Solution is a minimiser. Its slices belong to the Solver.
type Solution struct {
	// Coords are the coefficients of the columns.
	Coords    []float64
	Residuals []float64
	// Sum is the sum of the absolute residuals.
	Sum float64
	// Rounding is the size up to which a residual cannot be told from zero,
	// and Zeros counts such residuals.
	Rounding float64
	Zeros    int
	// Tied reports that the minimiser is not unique.
	Tied bool
}

// A Solver keeps its memory from one problem to the next. The zero value is ready.
type Solver struct {
	columns [][]float64
	vertex  vertex
	random  rand.PCG

	// working holds the residuals as updated step by step. Exactly those of
	// the vertex are zero.
	working []float64
	// scratch holds the signs of the residuals, then their rates of change.
	scratch   []float64
	crossings []crossing
	gradient  []float64
	// pull[k] is how fast the other residuals shrink along edge k.
	pull []float64

	coords, residuals []float64
}

// Solve fits y by independent columns, which should be about orthonormal. The
// search begins at the fit that has the residuals start. The result depends on
// the arguments alone.
func (s *Solver) Solve(columns [][]float64, y, start []float64) (Solution, error) {
	s.reset(columns, start)
	for refreshes := range maxRefreshes {
		if _, err := s.descend(0); err != nil {
			return Solution{}, err
		}
		if !s.vertex.refactor(columns) {
			return Solution{}, ErrStalled
		}
		// Steps gather rounding error, so the vertex is confirmed from y itself.
		rounding := math.Ldexp(s.interpolate(y), refreshes)
		if !s.signsHold(rounding) {
			s.adopt(s.residuals)
		} else if s.price(0); s.steepestEdge() < 0 {
			return s.finish(rounding)
		}
	}
	return Solution{}, ErrStalled
}

func (s *Solver) reset(columns [][]float64, start []float64) {
	n, p := len(start), len(columns)
	s.columns = columns
	s.random.Seed(1, 1)
	s.vertex.reset(p)
	s.working, s.scratch, s.residuals = basis.Sized(s.working, n), basis.Sized(s.scratch, n), basis.Sized(s.residuals, n)
	s.gradient, s.pull, s.coords = basis.Sized(s.gradient, p), basis.Sized(s.pull, p), basis.Sized(s.coords, p)
	s.crossings = basis.Sized(s.crossings, n)
	s.adopt(start)
}

// adopt makes residuals the working ones.
func (s *Solver) adopt(residuals []float64) {
	copy(s.working, residuals)
	s.separateZeros()
}

// separateZeros leaves exactly the residuals of the vertex at zero.
func (s *Solver) separateZeros() {
	for i, r := range s.working {
		if r == 0 {
			s.working[i] = s.nearZero()
		}
	}
	for _, i := range s.vertex.rows {
		if i != free {
			s.working[i] = 0
		}
	}
}

func (s *Solver) nearZero() float64 {
	return float64(int64(s.random.Uint64()|1)) * 0x1p-63 * infinitesimal
}

// interpolate finds the fit through the vertex and its residuals. It returns
// the size of their rounding errors.
func (s *Solver) interpolate(y []float64) (rounding float64) {
	s.vertex.interpolate(s.coords, s.columns, y)
	fitted := s.scratch
	combine(fitted, s.columns, s.coords)
	floats.SubTo(s.residuals, y, fitted)
	amplification := 1.0
	for k, i := range s.vertex.rows {
		s.residuals[i] = 0
		amplification += s.vertex.length(k) / math.Sqrt(float64(len(y)))
	}
	return 8 * epsilon * amplification * max(floats.Max(fitted), -floats.Min(fitted))
}

// signsHold reports whether the true residuals have the signs of the working ones.
func (s *Solver) signsHold(rounding float64) bool {
	for i, r := range s.residuals {
		if math.Abs(r) > rounding && math.Signbit(r) != math.Signbit(s.working[i]) {
			return false
		}
	}
	return true
}

func (s *Solver) finish(rounding float64) (Solution, error) {
	sol := Solution{Coords: s.coords, Residuals: s.residuals, Rounding: rounding}
	for i, r := range s.residuals {
		s.scratch[i] = math.Copysign(1, r)
		if math.Abs(r) <= rounding {
			sol.Zeros++
		}
	}
	if sol.Zeros == len(s.residuals) {
		return sol, nil
	}
	sol.Sum = basis.Dot(s.scratch, s.residuals)
	var err error
	sol.Tied, err = s.tied(rounding)
	return sol, err
}

// tied reports whether the optimal vertex has equals. A level edge is not proof
// of that, since further zero residuals may block it. But the minimiser is
// unique exactly if it stays put when all other residuals count slightly more.
func (s *Solver) tied(rounding float64) (bool, error) {
	extra, margin := 0.0, 1.0
	for k, pull := range s.pull {
		extra = max(extra, 16*s.tolerance(k))
		margin = min(margin, 1-math.Abs(pull))
	}
	if margin > extra {
		return false, nil
	}
	for i, r := range s.residuals {
		if math.Abs(r) <= rounding {
			r = 0
		}
		s.working[i] = r
	}
	s.separateZeros()
	return s.descend(extra)
}

// combine sets dst to Σ weights[k]·columns[k].
func combine(dst []float64, columns [][]float64, weights []float64) {
	floats.ScaleTo(dst, weights[0], columns[0])
	for k, column := range columns[1:] {
		floats.AddScaled(dst, weights[k+1], column)
	}
}
