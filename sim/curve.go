package sim

import (
	"fmt"
	"math"
)

// Mean returns the true curve of a resolved scenario at x. With MoreX, x must
// be the scenario's own X. A curve that is undefined, or too large to simulate,
// is returned along with the error.
func (s Scenario) Mean(x []float64) ([]float64, error) {
	formula, err := s.formula()
	if err != nil {
		return nil, err
	}
	mean := make([]float64, len(x))
	if formula != nil {
		formula.NewEvaluator().Values(mean, s.columns(x), s.W)
	} else {
		powers, slopes := s.terms()
		for i := range x {
			mean[i] = horner(powers, x[i])
			for k, slope := range slopes {
				mean[i] = math.FMA(slope, s.MoreX[k][i], mean[i])
			}
		}
	}
	return mean, checkCurve(x, mean)
}

// terms splits W into the coefficients of 1, x, x², ... and those of MoreX.
func (s Scenario) terms() (powers, slopes []float64) {
	split := len(s.W) - len(s.MoreX)
	powers, slopes = s.W[:split], s.W[split:]
	if s.NoIntercept {
		powers = append([]float64{0}, powers...)
	}
	return powers, slopes
}

// maxMean keeps the fourth power of a sum of squares of y within float64.
const maxMean = 1e34

func checkCurve(x, f []float64) error {
	for i, v := range f {
		if !(math.Abs(v) <= maxMean) {
			return fmt.Errorf("the true curve is %g at x = %g: "+
				"change the curve or the x so that it is defined and below %g", v, x[i], maxMean)
		}
	}
	return nil
}

// horner evaluates a polynomial as if in twice the precision, by carrying the
// rounding error of every step (Graillat, Langlois and Louvet, 2005). When x is
// a year or a timestamp, the terms cancel to a small part of their size.
func horner(w []float64, x float64) float64 {
	var sum, carry float64
	for j := len(w) - 1; j >= 0; j-- {
		product := float64(sum * x)
		lost := math.FMA(sum, x, -product)
		sum = product + w[j]
		taken := sum - product
		lost += (product - (sum - taken)) + (w[j] - taken)
		carry = math.FMA(carry, x, lost)
	}
	return sum + carry
}
