package diagnose

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

func (q inquiry) divisor() count {
	if q.Expect == standard.MLE {
		return observations
	}
	return residualDF
}

// otherExpectation points out a divisor that is right under another name.
func (q inquiry) otherExpectation(c count) string {
	switch {
	case c == observations && q.Expect != standard.MLE:
		return " (if you mean it, use " + q.names.Expect + " mle)"
	case c == residualDF && q.Expect != standard.Unbiased:
		return " (if you mean it, use " + q.names.Expect + " unbiased)"
	}
	return ""
}

// powers are the forms in which a variance is mistaken for its relatives.
var powers = []struct {
	exponent float64
	format   string
}{
	{1, "%s"},
	{0.5, "√(%s), a standard deviation and not a variance"},
	{-1, "1/(%s), a precision and not a variance"},
	{-0.5, "1/√(%s)"},
	{2, "(%s)², the square of a variance"},
}

// betaFormula solves β = (sum/divisor)^exponent for the divisor.
func betaFormula(q inquiry) string {
	for _, sum := range []struct {
		name  string
		isRSS bool
		of    func(*trial) float64
	}{
		{"RSS", true, func(t *trial) float64 { return t.RSS }},
		{"Σ(y − mean y)²", false, totalSquares},
		{"Σy²", false, func(t *trial) float64 { return floats.Dot(t.Data.Y, t.Data.Y) }},
		{"Σ|residual|", false, func(t *trial) float64 { return floats.Norm(t.Residuals(t.Want.W), 1) }},
	} {
		for _, power := range powers {
			t := q.wrong[0]
			for _, c := range solveCount(t, sum.of(t)/math.Pow(*t.Got.Beta, 1/power.exponent)) {
				right := sum.isRSS && power.exponent == 1 && c == q.divisor()
				if right || !q.predicts(func(t *trial) []float64 {
					return []float64{math.Pow(sum.of(t)/c.at(t), power.exponent)}
				}) {
					continue
				}
				text := "your β is " + fmt.Sprintf(power.format, c.under(sum.name)) +
					"; expected " + q.divisor().under("RSS")
				if sum.isRSS && power.exponent == 1 {
					text += q.otherExpectation(c)
				}
				return text
			}
		}
	}
	return ""
}

// powerOfExpected solves β = factor·expected^exponent for the factor.
func powerOfExpected(q inquiry) string {
	expected, digits := q.divisor().under("RSS"), 8
	if q.ByObjective() {
		expected, digits = "the fitted law's variance", 3
	}
	for _, power := range powers {
		t := q.wrong[0]
		factor := *t.Got.Beta / math.Pow(*t.Want.Beta, power.exponent)
		rule := func(t *trial) []float64 { return []float64{factor * math.Pow(*t.Want.Beta, power.exponent)} }
		// An iterative fit has β to only about four digits.
		nearly := func(t *trial) bool { return !q.tells(t) || q.decides(t, rule(t)) }
		if q.varies() && (q.predicts(rule) || q.ByObjective() && q.always(nearly)) {
			if text := q.scaleForVariance(factor, power.exponent); text != "" {
				return text
			}
			return fmt.Sprintf("your β is %.*g times %s", digits, factor, fmt.Sprintf(power.format, expected))
		}
	}
	return ""
}

// varies reports whether the trials are of several data sets, as it takes to test
// a constant that was solved for in one of them.
func (q inquiry) varies() bool {
	return !q.always(func(t *trial) bool { return !q.tells(t) || t.Objective == q.wrong[0].Objective })
}

// scaleForVariance recognises factor·β^exponent as the law's scale, or its square.
func (q inquiry) scaleForVariance(factor, exponent float64) string {
	ratio, formula := 2.0, "2·scale²"
	if q.Nu > 2 {
		ratio, formula = q.Nu/(q.Nu-2), "scale²·ν/(ν−2)"
	} else if q.Expect != standard.Laplace {
		return ""
	}
	name := map[float64]string{0.5: "scale", 1: "squared scale"}[exponent]
	if name == "" || math.Abs(factor*math.Pow(ratio, exponent)-1) > 1e-3 {
		return ""
	}
	return "your β is the fitted law's " + name + "; expected its variance, " + formula
}

func floorOrOffset(q inquiry) string {
	t := q.wrong[len(q.wrong)-1] // the least noise shows a small offset best
	constant, offset := *t.Got.Beta, *t.Got.Beta-*t.Want.Beta
	switch same := q.always(func(t *trial) bool { return *t.Got.Beta == constant }); {
	case len(q.wrong) < 2 || !q.varies():
	case same && q.always(func(t *trial) bool { return *t.Want.Beta < constant }):
		return fmt.Sprintf("your β never goes below %g", constant)
	case same:
		return fmt.Sprintf("your β is stuck at %g", constant)
	case q.always(func(t *trial) bool { return math.Abs((*t.Got.Beta-*t.Want.Beta)/offset-1) < 0.01 }):
		return fmt.Sprintf("your β has %.3g added to it", offset)
	}
	return ""
}

// cancellation recognises an error in RSS that is the rounding error of yᵀy.
func cancellation(q inquiry) string {
	if q.ByObjective() || q.wrong[0].IllConditioned() || !q.always(func(t *trial) bool {
		return math.Abs(*t.Got.Beta*q.divisor().at(t)-t.RSS) <=
			1e-14*t.Cond*math.Sqrt(float64(t.N()))*floats.Dot(t.Data.Y, t.Data.Y)
	}) {
		return ""
	}
	return "your RSS loses its digits when the noise is small beside y, as yᵀy − wᵀXᵀy does; " +
		"sum the squared residuals instead. " + capital(q.worst())
}

// seFormula solves se = v^a·(RSS/divisor)^b for the divisor, where v is the
// diagonal of (XᵀX)⁻¹.
func seFormula(q inquiry) string {
	if q.predicts(func(t *trial) []float64 { return mapped(t.Variance, math.Sqrt) }) {
		return "your standard errors are √diag (XᵀX)⁻¹, without the factor √β"
	}
	for _, form := range []struct {
		a, b   float64
		format string
	}{
		{0.5, 0.5, "come from %s"},
		{1, 1, "are variances, %s·diag (XᵀX)⁻¹, whose square root is missing"},
		{0.5, 1, "are %s·√diag (XᵀX)⁻¹, with the variance in place of its root"},
		{0.5, 0.25, "come from √(%s), a standard deviation and not a variance"},
		{0, 0.5, "are all √(%s), without the factor √diag (XᵀX)⁻¹"},
	} {
		t := q.wrong[0]
		for _, c := range solveCount(t, t.RSS/math.Pow(t.Got.SE[0]/math.Pow(t.Variance[0], form.a), 1/form.b)) {
			right := form.a == 0.5 && form.b == 0.5 && c == q.divisor()
			if right || !q.predicts(func(t *trial) []float64 {
				return mapped(t.Variance, func(v float64) float64 {
					return math.Pow(v, form.a) * math.Pow(t.RSS/c.at(t), form.b)
				})
			}) {
				continue
			}
			text := "your standard errors " + fmt.Sprintf(form.format, c.under("RSS"))
			if c != q.divisor() {
				text += "; expected " + q.divisor().under("RSS")
			}
			if form.a == 0.5 && form.b == 0.5 && !t.Given[standard.Beta] {
				text += q.otherExpectation(c)
			}
			return text
		}
	}
	return ""
}

func squaredErrors(q inquiry) string {
	if q.predicts(func(t *trial) []float64 { return mapped(q.expected(t), func(v float64) float64 { return v * v }) }) {
		return q.subject() + " variances, whose square root is missing"
	}
	return ""
}

// otherCovariance looks for another matrix in place of (XᵀX)⁻¹, whatever factor
// stands before it.
func otherCovariance(q inquiry) string {
	if !q.someHaveSlopes() {
		return ""
	}
	hasShape := func(of func(*trial) []float64) bool {
		return q.predicts(func(t *trial) []float64 { return scaled(floats.Sum(t.Got.SE)/floats.Sum(of(t)), of(t)) })
	}
	switch {
	case hasShape(func(t *trial) []float64 { return t.Want.SE }):
		return "your standard errors have the right proportions but the wrong size: " + q.worst()
	case hasShape(func(t *trial) []float64 { return mapped(t.Lengths, func(v float64) float64 { return 1 / v }) }):
		return "your standard errors invert only the diagonal of XᵀX; expected the diagonal of its inverse"
	}
	return ""
}
