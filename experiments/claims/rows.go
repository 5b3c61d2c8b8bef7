package claims

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/measure"
)

// exactValue is the measure of a figure that is computed, and has no Monte Carlo error.
const exactValue experiments.Measure = "value"

// exact completes a row whose value must equal theory, to an absolute tolerance.
func exact(row experiments.Row, value, theory, tolerance float64) experiments.Row {
	row.Value, row.Theory, row.Verdict = experiments.Number(value), experiments.Number(theory), experiments.Pass
	if !(math.Abs(value-theory) <= tolerance) {
		row.Verdict = experiments.Fail
		row.Note = fmt.Sprintf("it is %.2g from theory, and may be at most %.2g", math.Abs(value-theory), tolerance)
	}
	return row
}

// tested completes a row with a figure from so many trials, and its test. The
// verdict comes later, when it is known how many tests share alpha.
func tested(row experiments.Row, f measure.Figure, trials int64, theory float64, test check.Test) experiments.Row {
	row.Value, row.MCSE, row.Theory = experiments.Number(f.Value), experiments.Number(f.MCSE), experiments.Number(theory)
	row.Trials, row.PValue, row.Note = trials, experiments.Number(test.P), test.Note
	row.Reason = test.Reason
	if test.Method != "" {
		row.Test = fmt.Sprintf("%s %s %s: %s", row.Estimator, row.Target, row.Measure, test.Method)
	}
	return row
}

// pick returns the rows of one measure whose target starts with the given text.
func pick(rows []experiments.Row, target string, m experiments.Measure) []experiments.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row experiments.Row) bool {
		return row.Measure != m || !strings.HasPrefix(row.Target, target)
	})
}

// quote writes a row's figure for a sentence, as in "−0.79 ± 0.01 (theory −0.8)".
func quote(row experiments.Row) string {
	text := figure(row)
	if row.Theory.Defined() {
		text += fmt.Sprintf(" (theory %s)", number(float64(row.Theory)))
	}
	return text
}

// figure writes a row's value, to the digits that its Monte Carlo error supports.
func figure(row experiments.Row) string {
	value, se := float64(row.Value), float64(row.MCSE)
	if !(se > 1e-12) {
		return number(value)
	}
	// As in the tables, the error keeps two digits up to 35, and one above.
	decimals := max(0, int(math.Floor(math.Log10(35.5/se))))
	return strings.ReplaceAll(fmt.Sprintf("%.*f ± %.*f", decimals, value, decimals, se), "-", "−")
}

func number(v float64) string {
	text := strconv.FormatFloat(v, 'g', 4, 64)
	if v < 0 {
		return "−" + text[1:]
	}
	return text
}
