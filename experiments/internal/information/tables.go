package information

import "math"

// Parameters counts the free probabilities in the model's tables, averaged over orders.
func (m Model) Parameters() (count float64) {
	for _, f := range m.factors() {
		count += f.power * m.countCells(f.set)
	}
	return math.Round(count) // every order has the same number
}

// Excess is the exact expected KL divergence, beyond the floor, of tables fitted
// to n sequences as (count + ½) / (row total + Tokens/2).
//
// The log of that estimate splits into one term for the count and one for the
// total. Each is binomial, so their dependence drops out of the mean.
func (m Model) Excess(n int) (excess float64) {
	for _, f := range m.factors() {
		prior := 0.5
		if f.power < 0 {
			prior *= float64(m.Tokens)
		}
		for _, p := range m.marginal(f.set) {
			if p > 0 {
				excess -= f.power * p * meanLogRatio(n, p, prior)
			}
		}
	}
	return excess
}

// ExcessSpread bounds the SD of that excess from one sample to the next. For
// large n, 2n times a table's error is χ² on its parameters, and the SD of their
// sum is then at most this, however the tables are correlated.
func (m Model) ExcessSpread(n int) float64 {
	return math.Sqrt(float64(len(m.Predicted))*m.Parameters()/2) / float64(n)
}

// meanLogRatio is E log((B + prior) / np), where B is binomial(n, p).
func meanLogRatio(n int, p, prior float64) float64 {
	p = min(p, 1)
	mean := float64(n) * p
	if mean < 2e4 {
		logMean := math.Log(mean)
		return binomialMean(n, p, func(count float64) float64 { return math.Log(count+prior) - logMean })
	}
	// The series in central moments leaves out terms of order mean⁻³.
	c, v := mean+prior, mean*(1-p)
	third, fourth := v*(1-2*p), v*(1+3*float64(n-2)*p*(1-p))
	return math.Log1p(prior/mean) - v/(2*c*c) + third/(3*c*c*c) - fourth/(4*c*c*c*c)
}

// binomialMean is E f(B), summed outwards from the mode until the terms vanish.
func binomialMean(trials int, p float64, f func(count float64) float64) float64 {
	const negligible = 1e-18
	n, odds := float64(trials), p/(1-p)
	mode := min(n, math.Floor((n+1)*p))
	sum, mass := f(mode), 1.0
	for k, w := mode, 1.0; k < n && w > negligible; k++ {
		w *= (n - k) / (k + 1) * odds
		sum, mass = sum+w*f(k+1), mass+w
	}
	for k, w := mode, 1.0; k > 0 && w > negligible; k-- {
		w *= k / (n - k + 1) / odds
		sum, mass = sum+w*f(k-1), mass+w
	}
	return sum / mass
}
