package measure

import (
	"math"

	"github.com/mlesim/mlesim/sim/tally"
)

// A Skew bounds the skewness of the terms that a figure is the mean of, to the
// left and to the right. Neither is negative.
type Skew struct{ Left, Right float64 }

// skewOf takes the second and third central sums of n terms.
func skewOf(n int64, second, third float64) Skew {
	if second <= 0 {
		return Skew{}
	}
	skewness := third / second * math.Sqrt(float64(n)/second)
	return Skew{max(0, -skewness), max(0, skewness)}
}

// SkewOf returns that of the values themselves.
func SkewOf(m tally.Moments) Skew { return skewOf(m.N, m.M2, m.M3) }

// SkewOfSquares returns that of (value − centre)².
func SkewOfSquares(m tally.SixMoments, centre float64) Skew {
	// With x the value less its mean, the square is x² + 2dx and a constant.
	d, v := m.Mean-centre, m.M2/float64(m.N)
	second := m.M4 - v*m.M2 + 4*d*(m.M3+d*m.M2)
	third := m.M6 - 3*v*m.M4 + 2*v*v*m.M2 + 6*d*(m.M5-2*v*m.M3) + 12*d*d*(m.M4-v*m.M2) + 8*d*d*d*m.M3
	return skewOf(m.N, second, third)
}

// GuessSkewOfSquares does without the fifth and sixth moments. It takes the
// squares' skewness to be the cube of their coefficient of variation, which is
// exact for normal values and rises steeply with their kurtosis. About a far
// centre, the squares have the skewness of the values.
func GuessSkewOfSquares(m tally.Moments, centre float64) Skew {
	if m.M2 == 0 {
		return Skew{}
	}
	kurtosis := float64(m.N) * (m.M4 / m.M2 / m.M2)
	s := Skew{Right: math.Pow(max(2, kurtosis-1), 1.5)}
	if d := m.Mean - centre; d != 0 {
		return s.Or(SkewOf(m).Times(math.Copysign(1, d)))
	}
	return s
}

// Or returns the larger skewness on each side.
func (s Skew) Or(other Skew) Skew { return Skew{max(s.Left, other.Left), max(s.Right, other.Right)} }

// Times returns what the terms add to the skewness of a sum in which they have
// the given share of the SD. A negative share stands for terms that are taken away.
func (s Skew) Times(share float64) Skew {
	if share < 0 {
		return Skew{s.Right, s.Left}.Times(-share)
	}
	if !(share < 1) {
		return s
	}
	cube := share * share * share
	return Skew{s.Left * cube, s.Right * cube}
}
