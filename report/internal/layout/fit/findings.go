package fit

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim/fit"
)

// isOfNoise reports whether a simulated row is about the variance of the noise,
// and not about a parameter or a derived quantity.
func isOfNoise(c *result.CurveFit, r result.Row) bool { return r.Target == c.NoiseVariance() }

// ofCoefficients returns the figures of one measure for all but the noise.
func ofCoefficients(c *result.CurveFit, m result.Measure) []query.Figure {
	return query.Weigh(query.Where(c.Simulation.Rows, func(r result.Row) bool { return !isOfNoise(c, r) }), m)
}

func targetsOf(figures []query.Figure) string {
	return phrase.Names(query.Distinct(figures, func(f query.Figure) string { return f.Target }))
}

// medianFinding speaks for the targets whose mean and SD say nothing.
func medianFinding(rows []result.Row) string {
	unsettled := query.Where(query.Values(rows, result.Bias), query.IsUnsettled)
	if len(unsettled) == 0 {
		return ""
	}
	symbol := func(r result.Row) string { return phrase.Symbol(r.Target) }
	text := "A few trials dominate the estimates of " + phrase.Names(query.Distinct(unsettled, symbol)) +
		", so go by the medians"
	last := unsettled[len(unsettled)-1] // a coefficient, if any is unsettled
	bias := query.Find(rows, last.Estimator, last.Target, result.MedianBias)
	size := query.Find(rows, last.Estimator, last.Target, result.MedianAbsError)
	if !query.HasValue(bias) {
		return text + "."
	}
	return fmt.Sprintf("%s: %s has a median bias of %s and a median absolute error of %s.",
		text, symbol(last), cell.Estimate(bias), cell.Estimate(size))
}

func hasTrustedTheory(f query.Figure) bool {
	return query.HasExactTheory(f.Row) && !query.Failed(f.Row)
}

func coversTooLittle(f query.Figure, level float64) bool {
	return f.High < level && !(hasTrustedTheory(f) && float64(f.Theory) >= level)
}

func coverageRange(c *result.CurveFit, figures []query.Figure) string {
	return fmt.Sprintf("The %s intervals hold the truth in %s of the trials",
		phrase.Level(c.Level), cell.Range(query.Rows(figures)))
}

// coverageFinding goes by the measured coverage. Exact theory can hold it back,
// and is quoted where the trials are too few to show what it knows.
func coverageFinding(c *result.CurveFit) string {
	figures := ofCoefficients(c, result.Coverage)
	if len(figures) == 0 {
		return ""
	}
	const slight = 0.005
	var short, ample, shortInTheory []query.Figure
	for _, f := range figures {
		theory := float64(f.Theory)
		trusted := hasTrustedTheory(f)
		switch {
		case coversTooLittle(f, c.Level):
			short = append(short, f)
		case f.Low > c.Level && !(trusted && theory <= c.Level):
			ample = append(ample, f)
		case trusted && theory < c.Level-slight:
			shortInTheory = append(shortInTheory, f)
		}
	}
	text := coverageRange(c, figures)
	var clauses []string
	if len(short) > 0 {
		clauses = append(clauses, "less often than they claim for "+targetsOf(short))
	}
	if len(ample) > 0 {
		clauses = append(clauses, "more often than they claim for "+targetsOf(ample))
	}
	switch {
	case len(clauses) > 0:
		text += ", which is " + phrase.List(clauses) + "."
	case len(shortInTheory) > 0:
		text += "."
	case figures[0].Trials < query.MinTrials:
		text += ", which are too few to judge them by."
	default:
		text += ", with no clear shortfall."
	}
	if len(shortInTheory) > 0 {
		text += fmt.Sprintf(" For %s, exact theory puts that at %s in the long run.",
			targetsOf(shortInTheory), doc.Percent(shortInTheory[0].Theory, slight))
	}
	return text
}

// biasFinding weighs the largest clear bias against the spread, which is what makes it matter.
func biasFinding(c *result.CurveFit) string {
	s, figures := c.Simulation, ofCoefficients(c, result.Bias)
	known := query.Where(figures, query.Figure.Bounded)
	among := ""
	if len(known) < len(figures) {
		among = " among " + targetsOf(known)
	}
	worst, text := 0.0, ""
	for _, f := range known {
		share := math.Abs(float64(f.Value / query.Find(s.Rows, f.Estimator, f.Target, result.SD).Value))
		if (f.Positive() || f.Negative()) && share > worst {
			worst = share
			text = fmt.Sprintf("The largest clear bias%s is that of %s, at %s of its SD.",
				among, f.Target, doc.Digits(share, 2))
		}
	}
	unbiased := query.Where(known, query.Figure.NearZero)
	switch {
	case text != "" || len(unbiased) == 0:
		return text
	case len(unbiased) < len(figures):
		return "There is no clear bias in " + targetsOf(unbiased) + "."
	}
	return "No coefficient shows a clear bias."
}

func failureRow(c *result.CurveFit) result.Row {
	return query.Find(c.Simulation.Rows, c.Simulation.Rows[0].Estimator, c.Name(0), result.Failures)
}

func failureFinding(c *result.CurveFit) string {
	if row := failureRow(c); row.Value > 0 {
		return fmt.Sprintf("The fit failed in %s of the trials, which these figures leave out.", cell.Value(row))
	}
	return ""
}

// contradictions says what the residuals do, for each assumption that they can contradict.
var contradictions = map[result.Assumption]string{
	result.FunctionalForm:   "bend away from the curve",
	result.ConstantVariance: "have uneven variance",
	result.Independence:     "are correlated from row to row",
	result.Normality:        "have heavier tails",
	result.Dispersion:       "are larger than the law allows",
}

// assumptionFinding says how far the simulation speaks for the real data.
func assumptionFinding(c *result.CurveFit) string {
	text := "The simulation assumes that the curve and the law of the noise are right, " +
		"and that the noise is independent and of even variance."
	if c.IsLaw || c.Weighted {
		text = "The simulation assumes that " + assumedText(c) + "."
	}
	if c.SEType == fit.Clustered {
		text += " So it does not show how the cluster errors fare when the rows of a cluster are alike."
	} else if c.SEType != fit.Classical {
		text += " So it does not show how the sandwich errors fare when the variance is uneven."
	}
	if contradiction := contradictions[c.RejectedAssumption]; contradiction != "" {
		text += " But the residuals " + contradiction + ", so these figures may not hold for your data."
	}
	return text
}

// nextStep suggests no simulation that the residuals have already contradicted.
func nextStep(c *result.CurveFit) string {
	switch {
	case c.RejectedAssumption == result.ConstantVariance && c.Scale == nil:
		return "Add --se-type hc3 for standard errors that allow for the uneven variance."
	case c.RejectedAssumption != "" || c.Simulation != nil:
		return ""
	}
	return "Add --trials 10000 to see by simulation how far the intervals can be trusted."
}
