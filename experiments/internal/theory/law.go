package theory

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/sim/process"
)

// A Law is what theory knows of the error of an estimate. What it does not
// know is NaN.
type Law struct {
	Bias, Variance float64
	// Spread is the SD of the error, and SquareSpread that of its squared
	// deviation from Bias, or bounds above them.
	Spread, SquareSpread float64
	// Order is the highest moment, of 0, 2 and 4, that exists, and Heavy says
	// why the next does not.
	Order int
	Heavy string
	// Unknown says why Bias or Variance is NaN although it exists.
	Unknown string
}

// UnknownLaw returns the Law of an error about which nothing is known.
func UnknownLaw(reason string) Law {
	nan := math.NaN()
	return Law{Bias: nan, Variance: nan, Spread: nan, SquareSpread: nan, Order: 4, Unknown: reason}
}

// MSE returns the mean squared error.
func (l Law) MSE() float64 { return l.Variance + l.Bias*l.Bias }

// MSESpread bounds the SD of the squared error, by the triangle inequality.
func (l Law) MSESpread() float64 { return l.SquareSpread + 2*math.Abs(l.Bias)*l.Spread }

// limit lowers the order of the moments that exist.
func (l *Law) limit(order int, reason string) {
	if order >= l.Order {
		return
	}
	l.Order, l.Heavy = order, reason
	l.SquareSpread = math.NaN()
	if order < 2 {
		l.Variance, l.Spread = math.NaN(), math.NaN()
	}
}

// limitByNoise applies the tails of the noise to an estimate that is of the
// given power in it.
func (l *Law) limitByNoise(f *Fit, power int) {
	for _, order := range []int{4, 2} {
		if math.IsInf(f.Noise.Moment(order*power), 1) {
			l.limit(order-2, fmt.Sprintf("%v noise has no moment of order %d", f.Noise, order*power))
		}
	}
	if math.IsInf(f.Noise.Moment(2), 1) {
		l.Bias, l.Heavy = math.NaN(), fmt.Sprintf("%v noise has no variance", f.Noise)
	}
}

const redrawnMisfit = "a misspecified fit has no exact theory when x is redrawn"

// Coefficient returns the law of the least-squares ŵⱼ − w*ⱼ.
func (f *Fit) Coefficient(j int) Law {
	l := UnknownLaw(redrawnMisfit)
	if !math.IsNaN(f.Misfit) {
		l.Bias, l.Variance, l.Unknown = 0, f.variance(j), "the spread of w has no closed form when x is redrawn"
		l.Spread = math.Sqrt(l.Variance)
		if f.bias != nil {
			l.Bias = f.bias[j]
		}
		excess := 0.0
		if f.fourth != nil {
			excess = (f.Noise.Moment(4) - 3) * f.fourth[j]
		}
		l.SquareSpread = l.Variance * math.Sqrt(2+excess)
	}
	l.limitByNoise(f, 1)
	if f.Redrawn && f.regression != nil {
		l.limitByColumns(f)
	}
	if f.Redrawn && f.P > 1 && (f.regression == nil || f.regression.columns == process.PolynomialColumns) {
		// Points that fall close together leave moments only of order below (n−1)/(p−1).
		for _, order := range []int{4, 2} {
			if need := order*(f.P-1) + 2; f.N < need {
				l.limit(order-2, fmt.Sprintf("with x redrawn, w has a moment of order %d only from n = %d",
					order, need))
			}
		}
		if f.N == f.P {
			l.Bias = math.NaN()
		}
	}
	return l
}

// RSSOver returns the law of RSS/divisor − β.
func (f *Fit) RSSOver(divisor float64) Law {
	if f.N == f.P { // RSS is 0, whatever the noise and the curve
		return Law{Bias: -f.Beta, Order: 4}
	}
	if math.IsNaN(f.Misfit) {
		l := UnknownLaw(redrawnMisfit)
		l.limitByNoise(f, 2)
		return l
	}
	m, shift, unit := f.DF(), f.Misfit/f.Beta, f.Beta/divisor
	l := Law{Bias: unit * (m - divisor + shift), Order: 4}
	variance := 2*m + 4*shift // of RSS/β, like all that follows
	fourth := 48*(m+4*shift) + 3*variance*variance
	known := true
	if !f.Noise.IsNormal() {
		excess := f.Noise.Moment(4) - 3
		if known = f.root != nil; known {
			variance += excess * f.free
		} else {
			// Σ(1 − hᵢᵢ)² varies with x, between m²/n and m.
			variance += max(excess*m, excess*m*m/float64(f.N))
			l.Unknown = "with x redrawn, the spread of RSS has a closed form for normal noise only"
		}
		fourth = f.fourthMomentBound(variance-4*shift, shift)
	}
	l.Spread, l.SquareSpread = unit*math.Sqrt(variance), unit*unit*math.Sqrt(fourth-variance*variance)
	if l.Variance = l.Spread * l.Spread; !known {
		l.Variance = math.NaN()
	}
	l.limitByNoise(f, 2)
	return l
}

// fourthMomentBound bounds the fourth central moment of RSS/β, given the
// variance of its part that is quadratic in the noise. Each term in that part's
// fourth cumulant is a product of cumulants of the noise and of a sum over
// entries of the projection I − H, which is at most m in size. The part that is
// linear in the noise joins by Minkowski's inequality.
func (f *Fit) fourthMomentBound(variance, shift float64) float64 {
	m4, m6, m8 := f.Noise.Moment(4), f.Noise.Moment(6), f.Noise.Moment(8)
	k4, k6, k8 := m4-3, m6-15*m4+30, m8-28*m6-35*m4*m4+420*m4-630
	cumulant := f.DF() * (math.Abs(k8) + 24*math.Abs(k6) + 32*k4*k4 + 144*math.Abs(k4) + 48)
	norm := math.Pow(cumulant+3*variance*variance, 0.25) + 2*math.Sqrt(shift)*math.Pow(max(m4, 3), 0.25)
	return norm * norm * norm * norm
}

// CoefficientCoverage returns how often ŵ ± critical·SE holds w*, when the
// standard errors come from RSS/divisor. It is for normal noise and n > p.
func (f *Fit) CoefficientCoverage(critical, divisor float64) float64 {
	return dist.OverNoncentral(f.DF(), f.Misfit/f.Beta, func(df float64) float64 {
		return 1 - 2*dist.Student(critical*math.Sqrt(df/divisor), df).Upper
	})
}

// BetaCoverage returns how often the χ² interval holds β. It is for normal
// noise and n > p.
func (f *Fit) BetaCoverage(level float64) float64 {
	if f.Misfit == 0 {
		return level
	}
	below := func(above float64) float64 {
		return dist.NoncentralChiSquared(dist.ChiSquaredAbove(above, f.DF()), f.DF(), f.Misfit/f.Beta).Lower
	}
	return below((1-level)/2) - below((1+level)/2)
}
