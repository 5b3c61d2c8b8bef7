package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/sim/fit/internal/lad"
	"github.com/mlesim/mlesim/sim/internal/basis"
)

// A sparsity estimates 1/f(0), where f is the density of the noise. That is the
// slope of the noise's quantile function at its median, so it takes the
// residuals nearest to 0, and fits a line through them against their ranks. The
// method is that of quantreg's se = "iid". The zero value is ready.
type sparsity struct {
	nearest []float64
	columns [2][]float64
	simplex lad.Solver
}

// hallSheather times n^(2/3) is the number of residuals to take: the bandwidth
// of Hall and Sheather (1988), for a median and 95% intervals.
var hallSheather = math.Cbrt(1.5 / (2 * math.Pi) * math.Pow(distuv.UnitNormal.Quantile(0.975), 2))

// of returns the estimate for a fit of p coefficients. It is 0 without noise.
func (s *sparsity) of(fitted lad.Solution, p int) float64 {
	n := float64(len(fitted.Residuals))
	// The fit goes through some points, whose residuals say nothing of the noise.
	s.nearest = append(s.nearest[:0], fitted.Residuals...)
	s.nearest = slices.DeleteFunc(s.nearest, func(r float64) bool { return math.Abs(r) <= fitted.Rounding })
	if len(s.nearest) == 0 {
		return 0
	}
	slices.SortFunc(s.nearest, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	width := max(p+1, int(math.Ceil(hallSheather*math.Cbrt(n*n))))
	window := s.nearest[:min(width+1, len(s.nearest))]
	reach := math.Abs(window[len(window)-1])
	slices.Sort(window)

	step := s.slope(window)
	if !(step > fitted.Rounding) {
		// One residual, or tied ones, give no slope. The mean spacing of all
		// within their reach of 0 is rougher, but never 0.
		step = 2 * reach / float64(len(window)+max(0, fitted.Zeros-p))
	}
	return step * (n - float64(p))
}

// slope returns the rise per rank of the least-absolute-deviations line through
// sorted values, or NaN.
func (s *sparsity) slope(sorted []float64) float64 {
	count := float64(len(sorted))
	if count < 2 {
		return math.NaN()
	}
	constant, rank := basis.Sized(s.columns[0], len(sorted)), basis.Sized(s.columns[1], len(sorted))
	s.columns = [2][]float64{constant, rank}
	for i := range sorted {
		constant[i], rank[i] = 1/math.Sqrt(count), float64(i)-(count-1)/2
	}
	length := floats.Norm(rank, 2)
	floats.Scale(1/length, rank)
	line, err := s.simplex.Solve(s.columns[:], sorted, sorted)
	if err != nil {
		return math.NaN()
	}
	return line.Coords[1] / length
}
