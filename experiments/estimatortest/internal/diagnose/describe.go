package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

// Where no hypothesis fits, the diagnosis gives the size of the error.

func (q inquiry) describe() string {
	switch q.part {
	case standard.Fit:
		return "your estimator gave no estimate: " +
			slices.MinFunc(q.wrong, func(a, b *trial) int { return a.N() - b.N() }).Failure.Error()
	case standard.W:
		return q.describeW()
	}
	return q.subject() + " wrong: " + q.worst()
}

// worst quotes the number that is farthest off, as a share of its size.
func (q inquiry) worst() string {
	var text string
	farthest := -1.0
	for _, t := range q.wrong {
		got, want := q.part.Of(t.Got), q.expected(t)
		for j := range got {
			off := math.Abs(got[j]-want[j]) / (floats.Norm(want, math.Inf(1)) + math.SmallestNonzeroFloat64)
			if off > farthest && q.tells(t) {
				farthest = off
				text = fmt.Sprintf("for example %s, in the case %q",
					versus(got[j], want[j], "%s where %s is right"), t.Case)
			}
		}
	}
	return text
}

// versus formats two numbers with the digits that tell them apart.
func versus(got, want float64, format string) string {
	digits := 3
	for digits < 17 && math.Abs(got-want) < math.Abs(want)*math.Pow10(2-digits) {
		digits++
	}
	return fmt.Sprintf(format, fmt.Sprintf("%.*g", digits+1, got), fmt.Sprintf("%.*g", digits+1, want))
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func (q inquiry) describeW() string {
	goal, agrees := "the least-squares solution", "your w agrees"
	if q.ByObjective() {
		goal, agrees = "the maximum of the "+q.Expect+" likelihood", "the objective at your w agrees"
	}
	t := slices.MinFunc(q.wrong, func(a, b *trial) int { return cmp.Compare(a.Digits, b.Digits) })
	worst := slices.MaxFunc(q.wrong, func(a, b *trial) int { return cmp.Compare(shortfall(a), shortfall(b)) })
	if shortfall(worst) > 0.005 && (t.Digits < 2 || t.IllConditioned()) {
		return fmt.Sprintf("your w is not %s: for example %s, in the case %q", goal, q.reached(worst), worst.Case)
	}
	j := floats.MaxIdx(mapped(floats.SubTo(make([]float64, t.P()), t.Got.W, t.Want.W), math.Abs))
	size := fmt.Sprintf("w%d is %s, in the case %q", j, versus(t.Got.W[j], t.Want.W[j], "%s where %s is right"), t.Case)
	if t.Digits < 2 {
		return fmt.Sprintf("your w is not %s: %s", goal, size)
	}
	return fmt.Sprintf("%s with %s to only %.1f digits, as when an iteration stops early or a step loses precision: %s",
		agrees, goal, math.Floor(10*t.Digits)/10, size)
}

// shortfall is the share by which the reply's objective is above the least, where the data have noise.
func shortfall(t *trial) float64 {
	if t.NoiseFree || t.N() == t.P() {
		return 0
	}
	return t.Reached/t.Objective - 1
}

func (q inquiry) reached(t *trial) string {
	const format = "%s where the least is %s"
	switch {
	case q.Family != nil:
		return "its deviance is " + versus(t.Reached*t.Reached-1, t.Objective*t.Objective-1, format)
	case q.Expect == standard.Laplace:
		return "its Σ|residual| is " +
			versus(floats.Norm(t.Residuals(t.Got.W), 1), floats.Norm(t.Residuals(t.Want.W), 1), format)
	case q.ByObjective():
		return fmt.Sprintf("its log-likelihood is %.3g below the highest",
			float64(t.N())*math.Log(t.Reached/t.Objective))
	}
	return "its RSS is " + versus(t.Reached*t.Reached, t.RSS, format)
}

// subject begins a sentence about the part.
func (q inquiry) subject() string {
	return [standard.Parts]string{
		"", "your w is", "your β is", "your standard errors are", "your df is", "your interval limits are",
		"your p-values are", "your predictions are", "your predicted_se are", "your prediction limits are",
	}[q.part]
}
