package trial

import "math"

// An Estimate is what a method made of one target in one trial. Start with
// [Point], and add what else is known. The zero Estimate is no estimate.
//
// The fields are hidden so that a part which was never given cannot pass for a
// standard error or a p-value of 0.
type Estimate struct {
	value, se, df, lower, upper, p   float64
	hasValue, hasSE, hasLimits, hasP bool
}

func orNaN(number float64, given bool) float64 {
	if given {
		return number
	}
	return math.NaN()
}

// Point returns an estimate without a standard error, an interval or a p-value.
func Point(value float64) Estimate { return Estimate{value: value, hasValue: true} }

// WithSE adds a standard error, and so a t interval on df degrees of freedom.
// A df of 0 or +Inf gives a z interval, and NaN gives none.
func (e Estimate) WithSE(se, df float64) Estimate {
	e.se, e.df = se, df
	e.hasSE = true
	return e
}

// WithLimits adds an interval, which takes the place of that from a standard error.
func (e Estimate) WithLimits(lower, upper float64) Estimate {
	e.lower, e.upper = lower, upper
	e.hasLimits = true
	return e
}

// WithP adds the p-value of the estimand's Null. Without one, power goes by the interval.
func (e Estimate) WithP(p float64) Estimate {
	e.p, e.hasP = p, true
	return e
}

// Value returns the estimate itself, or NaN.
func (e Estimate) Value() float64 { return orNaN(e.value, e.hasValue) }

// SE returns the standard error and its degrees of freedom, or NaN.
func (e Estimate) SE() (se, df float64) { return orNaN(e.se, e.hasSE), orNaN(e.df, e.hasSE) }

// Limits returns the limits that were given, or NaN.
func (e Estimate) Limits() (lower, upper float64) {
	return orNaN(e.lower, e.hasLimits), orNaN(e.upper, e.hasLimits)
}

// P returns the p-value, or NaN.
func (e Estimate) P() float64 { return orNaN(e.p, e.hasP) }
