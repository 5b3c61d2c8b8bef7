package diagnose

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

func dfFormula(q inquiry) string {
	t, expected := q.wrong[0], "n−p, with p = degree + 1"
	if q.SEType == standard.Cluster {
		expected = "the number of clusters less 1"
	} else if t.Data.Matrix != nil {
		expected = "n−p, with p the number of coefficients"
	}
	for _, df := range slices.Concat(dfsOf(solveCount(t, t.Got.DF)), q.clusterDFs()) {
		if q.always(func(t *trial) bool { return t.Got.DF == df.at(t) }) {
			return fmt.Sprintf("your df is %s; expected %s", df.name, expected)
		}
	}
	return ""
}

// A dfRule gives a trial's degrees of freedom. 0 stands for the normal law.
type dfRule struct {
	name string
	at   func(*trial) float64
}

func dfsOf(counts []count) []dfRule {
	return standard.Mapped(counts, func(c count) dfRule { return dfRule{c.String(), c.at} })
}

func (q inquiry) clusterDFs() []dfRule {
	if q.SEType != standard.Cluster {
		return nil
	}
	clusters := func(t *trial) float64 { return float64(standard.Clusters(t.Data)) }
	return []dfRule{
		{"clusters − 1", func(t *trial) float64 { return clusters(t) - 1 }},
		{"the number of clusters", clusters},
		{"clusters − p", func(t *trial) float64 { return clusters(t) - float64(t.P()) }},
	}
}

// usualDFs are those that a quantile or a p-value may have been taken at.
func (q inquiry) usualDFs() []dfRule {
	counts := []count{residualDF, observations, {1, 0, -1}, {1, 0, -2}, {1, -1, 1}, {1, -1, -1}, {1, -1, -2}}
	return slices.Concat(dfsOf(counts), q.clusterDFs())
}

// intervals names the part, which is one of limits.
func (q inquiry) intervals() string {
	if q.part == standard.Prediction {
		return "your prediction intervals"
	}
	return "your intervals"
}

func swappedLimits(q inquiry) string {
	from := func(change func(lower, upper []float64) []float64) bool {
		return q.predicts(func(t *trial) []float64 {
			limits := q.expected(t)
			return change(limits[:len(limits)/2], limits[len(limits)/2:])
		})
	}
	switch {
	case from(func(lower, upper []float64) []float64 { return slices.Concat(upper, lower) }):
		return "the lower and upper limits of " + q.intervals() + " are swapped"
	case from(func(lower, upper []float64) []float64 { return slices.Concat(reversed(lower), reversed(upper)) }):
		return q.subject() + " in reverse order"
	}
	return ""
}

// around returns the lower limits, and then the upper.
func around(centres, errors []float64, multiple float64) []float64 {
	limits := slices.Concat(centres, centres)
	for j, se := range errors {
		limits[j] -= multiple * se
		limits[len(centres)+j] += multiple * se
	}
	return limits
}

// reaches reports whether the limits lie at a multiple of the right standard errors.
func (q inquiry) reaches(multiple func(*trial) float64) bool {
	return q.predicts(func(t *trial) []float64 {
		centres, errors := t.Centres(q.part)
		return around(centres, errors, multiple(t))
	})
}

func (q inquiry) expectedQuantile() string {
	if q.Expect == standard.MLE || q.Family != nil || q.SEType != "" {
		return "; expected the two-sided z or t quantile at the requested level"
	}
	return "; expected the two-sided t quantile with n−p degrees of freedom at the requested level"
}

func otherQuantile(q inquiry) string {
	for _, level := range []struct {
		text string
		of   func(float64) float64
	}{
		{"the", func(l float64) float64 { return l }},
		{"the one-sided", func(l float64) float64 { return 2*l - 1 }},
		{"the 95%", func(float64) float64 { return 0.95 }},
	} {
		if q.reaches(func(t *trial) float64 { return q.CriticalValue(level.of(t.Data.Level), 0) }) {
			return q.intervals() + " use " + level.text + " normal quantile" + q.expectedQuantile()
		}
		for _, df := range q.usualDFs() {
			if q.reaches(func(t *trial) float64 { return q.CriticalValue(level.of(t.Data.Level), max(df.at(t), 0)) }) {
				return fmt.Sprintf("%s use %s t quantile with %s degrees of freedom%s",
					q.intervals(), level.text, df.name, q.expectedQuantile())
			}
		}
	}
	return ""
}

func fixedMultiple(q inquiry) string {
	t := q.wrong[0]
	_, errors := t.Centres(q.part)
	got := q.part.Of(t.Got)
	k := (got[len(errors)] - got[0]) / (2 * errors[0])
	if math.IsInf(k, 0) || !q.reaches(func(*trial) float64 { return k }) {
		return ""
	}
	centre := "w"
	if q.part == standard.Prediction {
		centre = "the prediction"
	}
	return fmt.Sprintf("%s are always %s ± %.6g·se%s", q.intervals(), centre, k, q.expectedQuantile())
}
