// Package divisor defines the least-squares estimators of β, for the vector
// engine and for package fit alike. Theory keeps its own copy, as their check.
package divisor

// A Rule says what RSS is divided by. Its value is the estimator's name.
type Rule string

const (
	MLE      Rule = "mle"      // n, the maximum of the normal likelihood
	Unbiased Rule = "unbiased" // n − p
	MinMSE   Rule = "min-mse"  // n − p + 2, the least mean squared error under normal noise
)

// Known reports whether r is one of the rules.
func (r Rule) Known() bool { return r == MLE || r == Unbiased || r == MinMSE }

// For returns the divisor, and the degrees of freedom of the intervals, which
// are 0 for z intervals.
func (r Rule) For(n, p int) (divisor, df float64) {
	switch r {
	case Unbiased:
		return float64(n - p), float64(n - p)
	case MinMSE:
		return float64(n - p + 2), 0
	}
	return float64(n), 0
}
