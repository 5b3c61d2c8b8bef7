package diagnose

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/internal/dist"
)

// P-values are held to the reply's own w, se and df.

func otherTail(q inquiry) string {
	upper := func(p, statistic float64) float64 {
		if statistic < 0 {
			return 1 - p/2
		}
		return p / 2
	}
	for _, h := range []struct {
		text string
		of   func(twoSided, statistic float64) float64
	}{
		{"one-sided, half of what they should be", func(p, _ float64) float64 { return p / 2 }},
		{"one-sided, from the upper tail", upper},
		{"one-sided, from the lower tail", func(p, s float64) float64 { return upper(p, -s) }},
		{"twice the upper tail, so the statistic lacks its absolute value",
			func(p, s float64) float64 { return 2 * upper(p, s) }},
		{"twice the upper tail, so the statistic lacks its absolute value",
			func(p, s float64) float64 { return min(1, 2*upper(p, s)) }},
		{"twice the lower tail, so the statistic lacks its absolute value",
			func(p, s float64) float64 { return 2 * upper(p, -s) }},
		{"doubled once too often", func(p, _ float64) float64 { return 2 * p }},
		{"doubled once too often", func(p, _ float64) float64 { return min(1, 2*p) }},
		{"1 less the right ones", func(p, _ float64) float64 { return 1 - p }},
	} {
		if q.predicts(func(t *trial) []float64 {
			p := q.expected(t)
			for j, statistic := range t.Statistics() {
				p[j] = h.of(p[j], statistic)
			}
			return p
		}) {
			return "your p-values are " + h.text + "; expected two-sided ones"
		}
	}
	return ""
}

func otherTest(q inquiry) string {
	by := func(statistics func(*trial) []float64, df func(*trial) float64) bool {
		return q.predicts(func(t *trial) []float64 {
			return mapped(statistics(t), func(s float64) float64 { return dist.PValue(s, max(df(t), 0)) })
		})
	}
	expected := "; expected t with the df that you send"
	if q.wrong[0].Got.DF == 0 {
		expected = "; without df they are held to z, so send it"
	}
	if by((*trial).Statistics, func(*trial) float64 { return 0 }) {
		return "your p-values come from the normal law" + expected
	}
	dfs := q.usualDFs()
	if q.wrong[0].Data.Weights != nil {
		dfs = append(dfs,
			dfRule{"Σweights − p", func(t *trial) float64 { return floats.Sum(t.Data.Weights) - float64(t.P()) }},
			dfRule{"all rows − p", func(t *trial) float64 { return float64(len(t.Asked.Y) - t.P()) }})
	}
	for _, df := range dfs {
		if by((*trial).Statistics, df.at) {
			return fmt.Sprintf("your p-values come from t with %s degrees of freedom%s", df.name, expected)
		}
	}
	classical := func(t *trial) []float64 {
		beta := t.RSS / float64(t.N()-t.P())
		se := mapped(t.Variance, func(v float64) float64 { return math.Sqrt(beta * v) })
		return floats.DivTo(se, t.Got.W, se)
	}
	if q.SEType != "" && (by(classical, residualDF.at) || by(classical, func(t *trial) float64 { return t.Got.DF })) {
		return "your p-values come from the classical standard errors; expected " + typeName(q.SEType) + " ones"
	}
	return ""
}
