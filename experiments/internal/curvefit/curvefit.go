// Package curvefit fits a curve to real data, and describes the study that takes
// that fit as the truth.
package curvefit

import (
	"context"
	"errors"
	"math"
	"strings"

	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/fit"
)

// A Fit is a task with its estimate. Its Data.Start is the one that the search set out from.
type Fit struct {
	result.FitTask
	// names are those of the coefficients, and given the start that the task had.
	names   []string
	given   []float64
	targets []target
	// clusterName is the COLUMN of an estimator cluster:COLUMN.
	clusterName string

	estimate fit.Estimate
	// combinedSE gives the standard error of a combination of the coefficients.
	combinedSE func(factors []float64) float64
	// analysis is that of least squares, or of a stand-in for another estimator.
	// Its standard errors times stretch are the estimator's. It may be nil.
	analysis *fit.Analysis
	stretch  float64
	// residuals are weighted, for least squares.
	residuals []float64
	rss       float64
	df        int
	law       *lawFit

	// better is a fit that beats this one, if one was found. Without residuals, it is no minimum.
	better *Fit
	// rejected is the assumption that the residuals contradict, if any.
	rejected result.Assumption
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
		if err != nil && !errors.Is(err, fit.ErrNoConvergence) && !isLawFailure(err) {
			err = &result.InputError{Err: f.nameColumn(err)}
		}
		return f, err
	}
}

func (f *Fit) run() error {
	for _, stage := range []func() error{f.resolveEstimator, f.resolveData, f.readTargets} {
		if err := stage(); err != nil {
			return err
		}
	}
	if f.Law != nil {
		return f.fitLaw()
	}
	if err := f.fitCurve(); err != nil {
		return err
	}
	f.rejected = f.rejectedAssumption()
	return nil
}

// fitFrom fits a curve from one start.
func (f *Fit) fitFrom(start []float64) error {
	f.Data.Start = start
	if f.leastSquares() {
		return f.fitLeastSquares()
	}
	return f.fitRobustly()
}

func (f *Fit) leastSquares() bool { return f.Law == nil && theory.IsLeastSquares(f.Estimator) }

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
	stretch := f.stretch
	f.combinedSE = func(factors []float64) float64 { return stretch * a.CombinedSE(factors) }
	return nil
}

// estimateFrom returns what the task's least-squares estimator makes of an
// analysis, and the factor by which its standard errors differ.
func (f *Fit) estimateFrom(a *fit.Analysis) (e fit.Estimate, stretch float64) {
	divisor := theory.Divisor(f.Estimator, len(a.Residuals), a.DF)
	e, stretch = fit.Estimate{W: a.W, LogLik: &a.LogLik, Beta: new(a.RSS / divisor)}, 1
	if f.SE == fit.Classical && !f.Data.KnownVariance {
		stretch = math.Sqrt(float64(a.DF) / divisor)
	}
	for _, se := range a.SE {
		e.SE = append(e.SE, stretch*se)
	}
	if f.hasTIntervals() {
		e.DF = float64(a.DF)
	}
	if f.SE == fit.Clustered {
		e.DF = float64(max(a.Clusters-1, 0))
	}
	return e, stretch
}

// hasTIntervals reports whether least squares has them.
func (f *Fit) hasTIntervals() bool {
	return f.Estimator == "unbiased" && (f.SE != fit.Classical || !f.Data.KnownVariance)
}
