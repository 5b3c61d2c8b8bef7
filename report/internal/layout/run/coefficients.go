package run

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// A contest sets one fit of w beside the first estimator's, in one scenario.
type contest struct {
	ours, theirs string
	// rows holds the rows of both that are about w.
	rows []result.Row
}

// contests returns one for each fit but the first.
func contests(scenario []result.Row) []contest {
	ofW := curve.OneForEachFit(query.Where(scenario, func(r result.Row) bool { return !curve.IsBeta(r) }))
	fits := query.GroupBy(ofW, query.Estimator)
	var all []contest
	for i := 1; i < len(fits); i++ {
		all = append(all, contest{fits[i][0].Estimator, fits[0][0].Estimator, slices.Concat(fits[0], fits[i])})
	}
	return all
}

// A pair is one coefficient's figure by both fits.
type pair struct{ ours, theirs query.Figure }

func (p pair) won() bool      { return p.ours.Below(p.theirs) }
func (p pair) lost() bool     { return p.theirs.Below(p.ours) }
func (p pair) target() string { return p.ours.Target }

// tied reports whether the figures differ only by rounding.
func (p pair) tied() bool {
	return math.Abs(float64(p.ours.Value-p.theirs.Value)) <= 1e-6*float64(p.theirs.Value)
}

// pairs returns the measure for each coefficient that both fits have it for.
func (c contest) pairs(m result.Measure) []pair {
	var pairs []pair
	for _, both := range query.GroupBy(query.Weigh(c.rows, m), func(f query.Figure) string { return f.Target }) {
		if len(both) == 2 {
			pairs = append(pairs, pair{ours: both[1], theirs: both[0]})
		}
	}
	return pairs
}

func every[T any](items []T, holds func(T) bool) bool {
	return len(items) > 0 && len(query.Where(items, holds)) == len(items)
}

// coefficientSentences compares each fit of w with the first.
func coefficientSentences(rows []result.Row) []string {
	var sentences []string
	for _, c := range contests(rows) {
		sentences = append(sentences, c.sentence())
	}
	return sentences
}

// sentence goes by the whole error. A fit that ignores the data has no spread at all.
func (c contest) sentence() string {
	if slices.ContainsFunc(query.Values(c.rows, result.RMSE), query.IsUnsettled) {
		return c.errorSentence(result.MedianAbsError, "")
	}
	errors, gains := c.pairs(result.RMSE), query.Weigh(c.rows, result.RelativePrecision)
	rows := query.Rows(gains)
	narrower := every(gains, query.Figure.Positive)
	switch {
	case every(errors, pair.tied) && every(rows, sameFit):
		return fmt.Sprintf("For w, %s is as precise as %s.", c.ours, c.theirs)
	case every(errors, pair.won) && narrower:
		return fmt.Sprintf("For w, %s is more precise than %s, by %s, and has the smaller RMSE.", c.ours, c.theirs,
			cell.Range(rows))
	case every(errors, pair.lost) && every(gains, query.Figure.Negative):
		for i := range rows {
			rows[i].Value = -rows[i].Value
		}
		return fmt.Sprintf("For w, %s is less precise than %s, by %s, and has the larger RMSE.", c.ours, c.theirs,
			cell.Range(rows))
	case narrower && slices.ContainsFunc(errors, pair.lost):
		return c.errorSentence(result.RMSE, " It spreads less, but its bias outweighs that where its RMSE is larger.")
	}
	return c.errorSentence(result.RMSE, "")
}

// errorSentence names the coefficients in which a measure of error clearly differs.
func (c contest) errorSentence(m result.Measure, comment string) string {
	pairs := c.pairs(m)
	coefficients := len(query.Distinct(c.rows, query.Target))
	clause := func(word string, some []pair) string {
		if len(some) == 0 {
			return ""
		}
		which := "every coefficient"
		if len(some) < coefficients {
			which = phrase.Names(query.Distinct(some, pair.target))
		}
		first := some[0]
		return fmt.Sprintf("%s for %s (%s: %s against %s)", word, which, first.target(),
			simulatedEstimate(first.ours.Row), simulatedEstimate(first.theirs.Row))
	}
	clauses := phrase.Join(", and ", clause("larger", query.Where(pairs, pair.lost)),
		clause("smaller", query.Where(pairs, pair.won)))
	if clauses == "" {
		return ""
	}
	return fmt.Sprintf("Beside that of %s, the %s of %s is %s.%s", c.theirs, phrase.Measure(m), c.ours, clauses,
		comment)
}

// gridSpreadSentence warns where the table's relative precision flatters a fit.
func gridSpreadSentence(rows []result.Row) string {
	var flattered []result.Row
	for _, scenario := range query.ByScenario(rows) {
		ofW0 := query.Where(scenario, func(r result.Row) bool { return r.Target == curve.W0 })
		for _, c := range contests(ofW0) {
			gain := query.Find(c.rows, c.ours, curve.W0, result.RelativePrecision)
			if query.IsPositive(gain) && every(c.pairs(result.RMSE), pair.lost) {
				flattered = append(flattered, gain)
			}
		}
	}
	var sentences []string
	settings := query.Varying(rows)
	for _, own := range query.GroupBy(flattered, query.Estimator) {
		where := phrase.Scenarios(query.Labels(own), settings)
		sentence := fmt.Sprintf("Despite its relative precision, %s has a larger RMSE for w0 than %s %s.",
			own[0].Estimator, curve.FitName(rows[0].Estimator), where)
		sentences = append(sentences, sentence)
	}
	return phrase.Join(" ", sentences...)
}
