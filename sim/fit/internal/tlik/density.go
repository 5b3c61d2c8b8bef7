package tlik

import "math"

// The t density with η = 1/ν and scale 1 is exp(logConstant(η)) · (1 + ηz²)^(−(1+η)/2η).

// seriesBelow is the η under which the series for logConstant is exact to rounding.
const seriesBelow = 1.0 / 50

// logConstant is log Γ((ν+1)/2) − log Γ(ν/2) − ½·log νπ. For large ν those terms
// cancel, and Stirling's series takes over.
func logConstant(eta float64) float64 {
	if eta < seriesBelow {
		e2 := eta * eta
		return -math.Log(2*math.Pi)/2 + eta*(-1.0/4+e2*(1.0/24+e2*(-1.0/20+e2*17/112)))
	}
	upper, _ := math.Lgamma((1/eta + 1) / 2)
	lower, _ := math.Lgamma(1 / eta / 2)
	return upper - lower - math.Log(math.Pi/eta)/2
}

// logConstantSlopes returns the first two derivatives of logConstant.
func logConstantSlopes(eta float64) (first, second float64) {
	if eta < seriesBelow {
		e2 := eta * eta
		return -1.0/4 + e2*(1.0/8+e2*(-1.0/4+e2*17/16)), eta * (1.0/4 + e2*(-1+e2*51/8))
	}
	// In ν, Γ(x+1) = xΓ(x) carries the derivatives up to where the series holds.
	nu := 1 / eta
	d1, d2 := -1/(2*nu), 1/(2*nu*nu)
	for ; 1/nu >= seriesBelow; nu += 2 {
		term := 1 / (nu * (nu + 1))
		d1, d2 = d1+term, d2-(2*nu+1)*term*term
	}
	e := 1 / nu
	first, second = logConstantSlopes(e)
	d1 += e/2 - first*e*e
	d2 += -e*e/2 + (second*e+2*first)*e*e*e
	nu = 1 / eta
	return -d1 * nu * nu, (d2*nu + 2*d1) * nu * nu * nu
}

// penalty returns Σ (1+η)/2η · log(1 + ηz²).
func penalty(z []float64, eta float64) (sum float64) {
	if eta > 0 {
		return (1 + eta) / (2 * eta) * sumOfLogs(z, eta)
	}
	for _, zi := range z {
		sum += zi * zi
	}
	return sum / 2
}

// sumOfLogs returns Σ log(1 + ηz²). One logarithm serves a run of terms, whose
// product is kept less 1, so that small terms keep their digits.
func sumOfLogs(z []float64, eta float64) (sum float64) {
	product := 0.0
	for _, zi := range z {
		u := eta * zi * zi
		if product > 1e100 || u > 1e100 {
			sum, product = sum+math.Log1p(product), 0
		}
		product += u + u*product
	}
	return sum + math.Log1p(product)
}
