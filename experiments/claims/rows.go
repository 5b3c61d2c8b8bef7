package claims

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/internal/rows"
)

// exactValue is the measure of a figure that is computed, and has no Monte Carlo error.
const exactValue experiments.Measure = "value"

// wholeW is the target of a figure that concerns all the coefficients at once.
const wholeW = "w"

// exact completes a row whose value, from so many trials, must equal theory to
// an absolute tolerance.
func exact(row experiments.Row, trials int64, value, theory, tolerance float64) experiments.Row {
	row.Value, row.Theory = experiments.Number(value), experiments.Number(theory)
	gap := math.Abs(value - theory)
	row.Trials, row.Verdict = trials, rows.PassIf(gap <= tolerance)
	row.Note = fmt.Sprintf("the tolerance is %.1g", tolerance)
	if row.Verdict == experiments.Fail {
		row.Note = fmt.Sprintf("it is %.2g from theory, and may be at most %.2g", gap, tolerance)
	}
	return row
}

// tested completes a row with a figure from so many trials, and its test. The
// verdict comes later, when it is known how many tests share alpha.
func tested(row experiments.Row, f measure.Figure, trials int64, theory float64, test check.Test) experiments.Row {
	row.Trials, row.Theory = trials, experiments.Number(theory)
	rows.SetFigure(&row, f)
	rows.SetTest(&row, fmt.Sprintf("%s %s %s", row.Estimator, row.Target, row.Measure), test)
	return row
}

// testedMean completes a row with a mean over trials, given the SD of one trial.
func testedMean(row experiments.Row, mean measure.Figure, trials int64, theory, spread float64) experiments.Row {
	return tested(row, mean, trials, theory, check.Approximate(mean, trials, theory, spread))
}

// testedShare completes a row with a count of independent events.
func testedShare(row experiments.Row, hits, trials int64, theory float64) experiments.Row {
	return tested(row, measure.Share(hits, trials), trials, theory, check.Binomial(hits, trials, theory))
}

// A table is a list of rows, which are looked up by name.
type table []experiments.Row

func (t table) where(holds func(experiments.Row) bool) table {
	return slices.DeleteFunc(slices.Clone(t), func(row experiments.Row) bool { return !holds(row) })
}

// of returns the rows of a measure: for the given targets, or for all if there are none.
func (t table) of(m experiments.Measure, targets ...string) table {
	return t.where(func(row experiments.Row) bool {
		return row.Measure == m && (len(targets) == 0 || slices.Contains(targets, row.Target))
	})
}

// by returns the rows of an estimator.
func (t table) by(estimator string) table {
	return t.where(func(row experiments.Row) bool { return row.Estimator == estimator })
}

// with returns the rows whose scenario has a setting.
func (t table) with(name, value string) table {
	return t.where(func(row experiments.Row) bool { return row.Scenario.Get(name) == value })
}

// one returns the only row. A claim's rows are the same in every run, so any
// other count is a mistake in the claim, and must not end in a wrong quotation.
func (t table) one() experiments.Row {
	if len(t) != 1 {
		panic(fmt.Sprintf("claims: %d rows have the name that should be of one", len(t)))
	}
	return t[0]
}

// byValue orders rows for [slices.MinFunc] and [slices.MaxFunc].
func byValue(a, b experiments.Row) int { return cmp.Compare(a.Value, b.Value) }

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
