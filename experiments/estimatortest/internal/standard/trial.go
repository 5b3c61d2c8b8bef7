package standard

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Trial is one reply beside the right answer.
type Trial struct {
	*Design
	// Asked is the request, and Data its rows that count.
	Asked, Data Request
	Got, Want   Reply
	Failure     error
	// Case names where the request is from.
	Case string
	// Earlier holds requests that came before, and may have left a trace.
	Earlier []Request

	Given, Wrong [Parts]bool
	// Digits is the agreement of w, or of the objective.
	Digits float64
	// Local marks a maximum of the likelihood that is not the highest, and Tied
	// one that other coefficients reach too.
	Local, Tied bool
	// NoiseFree says that the residuals are nothing but rounding error.
	NoiseFree bool
	// Lenient says that lost digits are no fault, since the data are ill-conditioned.
	// Excused marks a w that is right only for that reason.
	Lenient, Excused bool
	// Form is that of the reply's interval, or else of the expected one.
	// PredictionForm is the same for its prediction interval.
	Form, PredictionForm IntervalForm
	// ExactTest says that the p-values are those of the exact t test, beside the MLE of β.
	ExactTest bool

	// RSS is the least sum of squares. Objective is its root, or the like measure
	// of the best fit under another likelihood. Reached is that of the reply's w.
	RSS, Objective, Reached float64
	// Scale is ‖w‖ + ‖y‖/‖X‖, and Precision the share of it by which w may be off.
	Scale, Precision float64
	// TolRoot is how far Objective may be off.
	TolRoot float64

	sizeOfY float64
	// bar parts lost digits from nonsense: it is the most that Xw may be off.
	bar float64
	// gain is how much the standard errors magnify an error in the residuals.
	gain float64
	// errorPrecision is the share by which a standard error may be off, besides.
	errorPrecision float64
}

// An IntervalForm is a t quantile (z if DF is 0) times the standard error that
// comes from RSS/Divisor.
type IntervalForm struct{ Divisor, DF float64 }

// N returns the number of observations that count.
func (t *Trial) N() int { return len(t.Data.Y) }

// P returns the number of coefficients.
func (t *Trial) P() int { return t.Data.P() }

// TolW is how far w may be off, in norm, if it is to have all its digits.
func (t *Trial) TolW() float64 { return t.Precision * t.Scale }

// TolCoefficient is how far coefficient j may be off.
func (t *Trial) TolCoefficient(j int) float64 {
	if t.Lenient {
		return t.bar * math.Sqrt(t.Variance[j])
	}
	return t.TolW()
}

// TolPredicted is how far the prediction at new row k may be off.
func (t *Trial) TolPredicted(k int) float64 {
	if t.Lenient {
		return t.bar * math.Sqrt(t.NewVariance[k])
	}
	return t.TolW() * floats.Norm(Terms(t.Data, t.Data.New[k]), 2)
}

// TolError is how far a standard error may be off, given the variance that it has per unit of β.
func (t *Trial) TolError(se, variance float64) float64 {
	return t.errorPrecision*se + t.gain*t.allowedRoot()*math.Sqrt(variance)
}

// allowedRoot is TolRoot, with what a lenient trial adds to it.
func (t *Trial) allowedRoot() float64 {
	if t.Lenient {
		return math.Hypot(t.Objective, t.bar) - 0.99*t.Objective
	}
	return t.TolRoot
}

// Vagueness is the relative error that is allowed in Objective.
func (t *Trial) Vagueness() float64 { return t.TolRoot / (t.Objective + math.SmallestNonzeroFloat64) }

// Vague reports whether the residuals are too small to show most faults in a variance.
func (t *Trial) Vague() bool { return t.Vagueness() > 0.01 }

// rootMatches reports whether rss is the least sum of squares.
func (t *Trial) rootMatches(rss float64) bool {
	return math.Abs(math.Copysign(math.Sqrt(math.Abs(rss)), rss)-math.Sqrt(t.RSS)) <= t.allowedRoot()
}

// Residuals returns y − Xw, each times the root of its weight.
func (t *Trial) Residuals(w []float64) []float64 {
	r := Curve(t.Data, w)
	floats.SubTo(r, t.Data.Y, r)
	for i, weight := range t.Data.Weights {
		r[i] *= math.Sqrt(weight)
	}
	return r
}

// A Degeneracy is a reason for which a sound routine may refuse data.
type Degeneracy int

// The degeneracies.
const (
	Ordinary Degeneracy = iota
	NoNoise
	FewRows
	BadlyConditioned
	Degeneracies
)

func (d Degeneracy) String() string {
	return [Degeneracies]string{"", "without noise", "with n − p below 2", "that are ill-conditioned"}[d]
}

// Degeneracy says why the data may be refused, if they may.
func (t *Trial) Degeneracy() Degeneracy {
	switch {
	case t.Lenient:
		return BadlyConditioned
	case t.NoiseFree:
		return NoNoise
	case t.N()-t.P() < 2:
		return FewRows
	}
	return Ordinary
}
