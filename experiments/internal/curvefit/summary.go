package curvefit

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/fit"
)

// Summary returns the fit as it is reported.
func (f *Fit) Summary() *result.CurveFit {
	e, d := f.estimate, f.Data
	c := &result.CurveFit{
		Model: f.modelText(), XNames: f.XNames, YName: f.YName, Terms: f.terms(), Names: f.names,
		LowerBounds: numbers(d.Lower), UpperBounds: numbers(d.Upper), AtBound: f.atBound(),
		Estimator: f.Estimator, SEType: f.SE, ClusterName: f.clusterName, Weighted: len(d.Weights) > 0,
		Selection: f.Selection, N: len(d.Y), Dropped: f.Dropped, DF: f.df, W: e.W, Level: d.Level,
		Interval: "z", RSS: f.rss, Condition: rows.Undefined, RejectedAssumption: f.rejected, Picture: f.picture(),
		Origin: f.Origin, NoIntercept: d.NoIntercept && f.formula() == nil,
	}
	if f.hasWholeStart() {
		c.Start = f.given
	}
	if f.hasTIntervals() || e.DF > 0 {
		c.Interval = "t"
	}
	f.describeEstimates(c)
	if f.law != nil {
		f.describeLaw(c)
		return c
	}
	f.describeNoise(c)
	if f.leastSquares() {
		f.describeSquares(c)
	}
	return c
}

func (f *Fit) hasSE() bool {
	return f.estimate.SE != nil && (f.df > 0 || f.law != nil || f.Data.KnownVariance)
}

// describeEstimates fills in the standard errors, and what follows from them.
func (f *Fit) describeEstimates(c *result.CurveFit) {
	e := f.estimate
	reach := result.Number(fit.CriticalValue(c.Level, e.DF))
	for j, w := range e.W {
		se, inflation := rows.Undefined, rows.Undefined
		if f.hasSE() {
			se = result.Number(e.SE[j])
		}
		if f.analysis != nil {
			c.Condition, inflation = result.Number(f.analysis.Condition), result.Number(f.analysis.Inflation[j])
		}
		c.SE, c.Inflation = append(c.SE, se), append(c.Inflation, inflation)
		c.Lower, c.Upper = append(c.Lower, result.Number(w)-reach*se), append(c.Upper, result.Number(w)+reach*se)
		c.PValues = append(c.PValues, pValue(w, float64(se), e.DF))
	}
	for _, t := range f.targets {
		value, se := f.derive(t)
		d := result.Derived{Name: t.Name, Formula: t.Formula, Value: result.Number(value), SE: result.Number(se)}
		d.Lower, d.Upper = d.Value-reach*d.SE, d.Value+reach*d.SE
		c.Derived = append(c.Derived, d)
	}
}

// pValue is two-sided, by Student's t, or by the normal law if df is 0.
func pValue(estimate, se, df float64) result.Number {
	if !(se > 0) || notFinite(se) {
		return rows.Undefined
	}
	return result.Number(dist.PValue(estimate/se, df))
}

// describeNoise fills in β, the noise's own parameters and the likelihood.
func (f *Fit) describeNoise(c *result.CurveFit) {
	e, parameters := f.estimate, c.N-c.DF
	c.Noise = f.noiseLaw()
	c.BetaMLE, c.BetaUnbiased = result.Number(c.RSS/float64(c.N)), rows.Undefined
	switch {
	case !f.leastSquares():
		c.Scale, c.BetaMLE = &e.Scale, orUndefined(e.Beta)
	case c.DF > 0:
		c.BetaUnbiased = result.Number(c.RSS / float64(c.DF))
	}
	if e.Nu != 0 {
		c.Nu = new(result.Number(e.Nu))
	}
	if f.Estimator == "t" {
		parameters++
	}
	c.LogLik = orUndefined(e.LogLik)
	if !f.Data.KnownVariance {
		parameters++
	}
	if c.DF == 0 && !f.Data.KnownVariance {
		c.LogLik = rows.Undefined
	}
	setCriteria(c, parameters)
}

func setCriteria(c *result.CurveFit, parameters int) {
	c.AIC = result.Number(2*parameters) - 2*c.LogLik
	c.BIC = result.Number(math.Log(float64(c.N))*float64(parameters)) - 2*c.LogLik
}

// describeSquares fills in what least squares alone has.
func (f *Fit) describeSquares(c *result.CurveFit) {
	total, totalDF := f.totalSquares(), c.N-1
	if c.NoIntercept {
		total, totalDF = f.squaresAbout(0), c.N
	}
	unexplained := result.Number(c.RSS / total)
	if c.DF == c.N-1 && math.Abs(float64(unexplained)-1) < 1e-12 { // the fit is that constant
		unexplained = 1
	}
	c.R2 = new(1 - unexplained)
	c.AdjR2 = new(1 - unexplained*result.Number(totalDF)/result.Number(c.DF))
	c.Clusters = f.analysis.Clusters
	c.Covariance = matrix(f.analysis.Covariance(), f.stretch*f.stretch)
	if f.Data.KnownVariance {
		c.Chi2 = new(c.RSS)
	}
}

func matrix(m mat.Symmetric, factor float64) [][]result.Number {
	cells := make([][]result.Number, m.SymmetricDim())
	for j := range cells {
		for k := range cells {
			cells[j] = append(cells[j], result.Number(factor*m.At(j, k)))
		}
	}
	return cells
}

func numbers(values []float64) (all []result.Number) {
	for _, v := range values {
		all = append(all, result.Number(v))
	}
	return all
}

func orUndefined(v *float64) result.Number {
	if v == nil {
		return rows.Undefined
	}
	return result.Number(*v)
}
