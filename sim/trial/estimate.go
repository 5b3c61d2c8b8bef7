package trial

import "math"

// An Estimate is what a method made of one target in one trial. Start with
// [Point], and add what else is known. The zero Estimate is no estimate.
//
// The fields are hidden so that a part which was never given cannot pass for a
// standard error or a p-value of 0.
type Estimate struct {
	value, se, df, lower, upper, p part
}

// A part is a number that may be absent.
type part struct {
	number float64
	given  bool
}

func given(number float64) part { return part{number, true} }

func (p part) orNaN() float64 {
	if p.given {
		return p.number
	}
	return math.NaN()
}

// Point returns an estimate without a standard error, an interval or a p-value.
func Point(value float64) Estimate { return Estimate{value: given(value)} }

// WithSE adds a standard error, and so a t interval on df degrees of freedom.
// A df of 0 or +Inf gives a z interval, and NaN gives none.
func (e Estimate) WithSE(se, df float64) Estimate {
	e.se, e.df = given(se), given(df)
	return e
}

// WithLimits adds an interval, which takes the place of that from a standard error.
func (e Estimate) WithLimits(lower, upper float64) Estimate {
	e.lower, e.upper = given(lower), given(upper)
	return e
}

// WithP adds the p-value of the estimand's Null. Without one, power goes by the interval.
func (e Estimate) WithP(p float64) Estimate {
	e.p = given(p)
	return e
}

// Value returns the estimate itself, or NaN.
func (e Estimate) Value() float64 { return e.value.orNaN() }

// SE returns the standard error and its degrees of freedom, or NaN.
func (e Estimate) SE() (se, df float64) { return e.se.orNaN(), e.df.orNaN() }

// Limits returns the limits that were given, or NaN.
func (e Estimate) Limits() (lower, upper float64) { return e.lower.orNaN(), e.upper.orNaN() }

// P returns the p-value, or NaN.
func (e Estimate) P() float64 { return e.p.orNaN() }
