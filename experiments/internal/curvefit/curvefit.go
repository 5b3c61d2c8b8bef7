// Package curvefit fits a curve to real data, and describes the study that takes
// that fit as the truth.
package curvefit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/fit"
)

// A Fit is a task with its estimate.
type Fit struct {
	result.FitTask
	estimate fit.Estimate
	// analysis is that of least squares, or of a stand-in for another estimator.
	// Its standard errors times stretch are the estimator's. It may be nil.
	analysis  *fit.Analysis
	stretch   float64
	residuals []float64
	rss       float64
	df        int
	// doubted is the assumption that the residuals contradict, if any.
	doubted result.Assumption
}

// New fits the task. It stops waiting when ctx ends. A search through millions of rows can
// be slow, and cannot be cut short.
func New(ctx context.Context, task result.FitTask) (*Fit, error) {
	f, done := &Fit{FitTask: task}, make(chan error, 1)
	go func() { done <- f.run() }()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case err := <-done:
		if err != nil && !errors.Is(err, fit.ErrNoConvergence) {
			err = &result.InputError{Err: f.nameColumn(err)}
		}
		return f, err
	}
}

func (f *Fit) run() error {
	if err := f.resolve(); err != nil {
		return err
	}
	estimator, err := fit.ByName(f.Estimator)
	switch {
	case err != nil:
		return err
	case f.leastSquares():
		err = f.fitLeastSquares()
	case f.noiseLaw() == "":
		return fmt.Errorf("the estimator %s is for simulations only: choose another, such as unbiased",
			f.Estimator)
	case f.SE != fit.Classical:
		return fmt.Errorf("standard errors of type %q are for least squares, not for the estimator %s: "+
			"leave out one of the two", f.SE, f.Estimator)
	default:
		err = f.fitLikelihood(estimator)
	}
	if err == nil {
		f.doubted = f.contradicted()
	}
	return err
}

// maxFitCells is the limit on n·p.
const maxFitCells = 200_000_000

func (f *Fit) resolve() error {
	d := &f.Data
	d.Level, f.YName = cmp.Or(d.Level, 0.95), cmp.Or(f.YName, "y")
	f.Estimator, f.SE = cmp.Or(f.Estimator, "unbiased"), cmp.Or(f.SE, fit.Classical)
	// These estimators are unbiased least squares with that type of error.
	kind := fit.SEType(f.Estimator)
	if slices.Contains([]fit.SEType{fit.HC0, fit.HC1, fit.HC2, fit.HC3}, kind) {
		if f.SE != fit.Classical && f.SE != kind {
			return fmt.Errorf("the estimator %s has its own standard errors, not %s: leave out one of the two",
				kind, f.SE)
		}
		f.Estimator, f.SE = "unbiased", kind
	}
	if len(f.XNames) == 0 {
		f.XNames = defaultXNames(*d)
	}
	// A degree past its own limit is refused later, by name.
	p := min(d.Degree, 31) + len(d.MoreX)
	if d.Model != nil {
		p = d.Model.NumCoefficients()
	} else if !d.NoIntercept {
		p++
	}
	switch {
	case !(d.Level > 0 && d.Level < 1):
		return fmt.Errorf("level is %g: give a fraction between 0 and 1, such as 0.95", d.Level)
	case len(f.XNames) != 1+len(d.MoreX):
		return fmt.Errorf("there are %d names for %d x columns: name each once", len(f.XNames), 1+len(d.MoreX))
	case int64(len(d.Y))*int64(p) > maxFitCells:
		return fmt.Errorf("n·p = %d·%d is past the limit of 200 million: use fewer rows or fewer coefficients",
			len(d.Y), p)
	}
	return nil
}

func (f *Fit) leastSquares() bool { return theory.IsLeastSquares(f.Estimator) }

// noiseLaws holds the noise that an estimator other than least squares assumes,
// by its name up to any colon.
var noiseLaws = map[string]string{"laplace": "laplace", "t": "t"}

func (f *Fit) noiseLaw() string {
	if f.leastSquares() {
		return "normal"
	}
	family, _, _ := strings.Cut(f.Estimator, ":")
	return noiseLaws[family]
}

func (f *Fit) fitLeastSquares() (err error) {
	f.analysis, err = fit.Analyze(f.Data, f.SE)
	if err != nil {
		return err
	}
	a := f.analysis
	f.residuals, f.rss = a.Residuals, a.RSS
	f.df = a.DF
	f.estimate, f.stretch = f.estimateFrom(a)
	return nil
}

// estimateFrom returns what the task's least-squares estimator makes of an
// analysis, and the factor by which its standard errors differ.
func (f *Fit) estimateFrom(a *fit.Analysis) (e fit.Estimate, stretch float64) {
	divisor := theory.Divisor(f.Estimator, len(a.Residuals), a.DF)
	e, stretch = fit.Estimate{W: a.W, LogLik: &a.LogLik, Beta: new(a.RSS / divisor)}, 1
	if f.SE == fit.Classical {
		stretch = math.Sqrt(float64(a.DF) / divisor)
	}
	for _, se := range a.SE {
		e.SE = append(e.SE, stretch*se)
	}
	if f.Estimator == "unbiased" {
		e.DF = float64(a.DF)
	}
	return e, stretch
}

// Summary returns the fit as it is reported.
func (f *Fit) Summary() *result.CurveFit {
	e, n := f.estimate, len(f.Data.Y)
	c := &result.CurveFit{
		Model: f.modelText(), XNames: f.XNames, YName: f.YName, Terms: f.terms(), Start: f.Data.Start,
		Estimator: f.Estimator, SEType: f.SE, N: n, Dropped: f.Dropped, DF: f.df, W: e.W, Level: f.Data.Level,
		Interval: "z", RSS: f.rss, Condition: rows.Undefined, Contradicted: f.doubted, Picture: f.picture(),
		Origin: f.Origin,
	}
	if f.Estimator == "unbiased" || e.DF > 0 {
		c.Interval = "t"
	}
	reach := result.Number(fit.CriticalValue(c.Level, e.DF))
	for j, w := range e.W {
		se, inflation := rows.Undefined, rows.Undefined
		if e.SE != nil && f.df > 0 {
			se = result.Number(e.SE[j])
		}
		if f.analysis != nil {
			c.Condition, inflation = result.Number(f.analysis.Condition), result.Number(f.analysis.Inflation[j])
		}
		c.SE, c.Inflation = append(c.SE, se), append(c.Inflation, inflation)
		c.Lower, c.Upper = append(c.Lower, result.Number(w)-reach*se), append(c.Upper, result.Number(w)+reach*se)
	}
	f.describeNoise(c)
	return c
}

// describeNoise fills in β, the noise's own parameters and the likelihood.
func (f *Fit) describeNoise(c *result.CurveFit) {
	e, parameters := f.estimate, float64(c.N-c.DF+1)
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
	if c.DF == 0 {
		c.LogLik = rows.Undefined
	}
	c.AIC = result.Number(2*parameters) - 2*c.LogLik
	c.BIC = result.Number(math.Log(float64(c.N))*parameters) - 2*c.LogLik
}

func orUndefined(v *float64) result.Number {
	if v == nil {
		return rows.Undefined
	}
	return result.Number(*v)
}
