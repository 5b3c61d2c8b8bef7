package curvefit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/likelihood"
)

const firth = "firth"

// A lawFit is what a fit of a law has beyond its estimate.
type lawFit struct {
	fitter *likelihood.Fitter
	// covariance takes the parameters that a bound holds as known.
	covariance *mat.SymDense
	// mean and variance are those of each row.
	mean, variance []float64
}

func (l *lawFit) sd(row int) float64 { return min(math.Sqrt(l.variance[row]), math.MaxFloat64) }

func isLawFailure(err error) bool {
	_, failed := errors.AsType[*likelihood.FitError](err)
	return failed
}

func (f *Fit) resolveLawEstimator() error {
	f.Estimator = cmp.Or(f.Estimator, "mle")
	switch {
	case f.Estimator != "mle" && f.Estimator != firth:
		return fmt.Errorf("a law is fitted by the estimator mle or firth, not by %s: choose one of those, "+
			"or write the model as a mean", f.Estimator)
	case f.SE != fit.Classical:
		return fmt.Errorf("standard errors of type %q are for least squares, not for a law: "+
			"leave them out, or write the model as a mean", f.SE)
	case len(f.Data.Weights) > 0 || f.Data.KnownVariance:
		return errors.New("weights and known SDs are for least squares, not for a law: " +
			"put their column in the law, as in normal(a + b*x, sd)")
	}
	return nil
}

func (f *Fit) newLawFit() (err error) {
	f.law = new(lawFit)
	f.law.fitter, err = likelihood.New(f.Law)
	return err
}

func (f *Fit) lawData() likelihood.Data { return likelihood.Data{X: f.variables(), Y: f.Data.Y} }

func (f *Fit) fitLaw() error {
	if err := f.newLawFit(); err != nil {
		return err
	}
	if err := f.maximise(f.given); err != nil {
		return f.explainLaw(err)
	}
	if err := f.setLogLik(); err != nil {
		return err
	}
	if len(f.given) > 0 && f.Estimator != firth {
		f.better = f.lawRival()
	}
	l, n := f.law, len(f.Data.Y)
	l.mean, l.variance = make([]float64, n), make([]float64, n)
	if err := l.fitter.Moments(l.mean, l.variance, f.variables(), f.estimate.W); err != nil {
		return err
	}
	f.df, f.residuals = max(0, n-len(f.names)), make([]float64, n)
	for i, y := range f.Data.Y {
		f.residuals[i] = y - l.mean[i]
		f.rss += square(f.residuals[i])
	}
	if notFinite(f.rss) {
		return errors.New("the mean of the fitted law is beyond the range of float64: rescale y, or choose another law")
	}
	if f.df >= leastDF && f.isOverdispersed() {
		f.rejected = result.Dispersion
	}
	return nil
}

// lawRival returns the fit from no start, if that is the better one.
func (f *Fit) lawRival() *Fit {
	other := *f
	other.law = &lawFit{fitter: f.law.fitter}
	if other.maximise(nil) != nil || other.setLogLik() != nil || *other.estimate.LogLik <= *f.estimate.LogLik+margin {
		return nil
	}
	return &other
}

// maximise sets the estimate, from a start that may be partial or nil.
func (f *Fit) maximise(start []float64) error {
	o := likelihood.Options{Firth: f.Estimator == firth}
	if len(start) > 0 {
		o.Start = start
	}
	if len(f.Data.Lower) > 0 {
		o.Lower, o.Upper = f.Data.Lower, f.Data.Upper
	}
	e, err := f.law.fitter.Fit(f.lawData(), o)
	if err != nil {
		return err
	}
	f.estimate = fit.Estimate{W: e.Theta, SE: e.SE}.Clone()
	covariance := mat.NewSymDense(len(e.Theta), slices.Clone(e.Covariance))
	f.law.covariance = covariance
	f.combinedSE = func(factors []float64) float64 {
		v := mat.NewVecDense(len(factors), factors)
		if variance := mat.Inner(v, covariance, v); variance > 0 {
			return math.Sqrt(variance)
		}
		return math.NaN() // bounds hold all that it depends on
	}
	return nil
}

func (f *Fit) setLogLik() error {
	logLik, err := f.law.fitter.LogLikelihood(f.lawData(), f.estimate.W)
	f.estimate.LogLik = &logLik
	return err
}

// explainLaw gives a bad row its line, and offers firth where it has an estimate and the MLE has none.
func (f *Fit) explainLaw(err error) error {
	if bad, ok := errors.AsType[*likelihood.DataError](err); ok {
		return fmt.Errorf("%s, %s: correct that row, or choose another law", f.place(bad.Row), bad.Reason)
	}
	failure, ok := errors.AsType[*likelihood.FitError](err)
	if !ok || !failure.DoesNotExist() || f.Estimator == firth {
		return err
	}
	f.Estimator = firth
	if f.maximise(f.given) != nil {
		return fmt.Errorf("%w; the estimator firth finds none here either, so fit a simpler model", err)
	}
	return fmt.Errorf("%w; %w", err, result.ErrTryFirth)
}

// isOverdispersed tests Pearson's statistic against draws from the fitted law. They
// are not refitted, which makes theirs larger, and the test cautious.
func (f *Fit) isOverdispersed() bool {
	tested := testedRows(len(f.Data.Y))
	x, y := f.variablesIn(tested), gather(f.Data.Y, tested)
	pearson := func() (sum float64) {
		for i, row := range tested {
			if variance := f.law.variance[row]; variance > 0 {
				sum += square(y[i]-f.law.mean[row]) / variance
			}
		}
		return sum
	}
	return ranksHigh(pearson(), otherLevel, seedOf(y), func(random *rand.Rand) float64 {
		if f.law.fitter.Draw(y, x, f.estimate.W, random) != nil {
			return math.NaN()
		}
		return pearson()
	})
}

func (f *Fit) describeLaw(c *result.CurveFit) {
	c.IsLaw, c.Noise = true, f.Law.Law
	c.BetaMLE, c.BetaUnbiased = rows.Undefined, rows.Undefined
	c.LogLik = orUndefined(f.estimate.LogLik)
	setCriteria(c, len(c.W))
	c.Covariance = matrix(f.law.covariance, 1)
}

// lawMeanAt returns the mean of the first row with x as its k-th variable, and a standard error by the delta method.
func (f *Fit) lawMeanAt(k int, x float64) (mean, se float64) {
	point := f.variablesIn([]int{0})
	point[k][0] = x
	at := func(theta []float64) float64 {
		var mean, variance [1]float64
		if f.law.fitter.Moments(mean[:], variance[:], point, theta) != nil {
			return math.NaN()
		}
		return mean[0]
	}
	theta, gradient := slices.Clone(f.estimate.W), make([]float64, len(f.names))
	mean = at(theta)
	for j, w := range f.estimate.W {
		// A difference is exact enough for a band.
		if step := 1e-6 * f.estimate.SE[j]; step > 0 {
			theta[j] = w + step
			gradient[j] = (at(theta) - mean) / (theta[j] - w)
			theta[j] = w
		}
	}
	return mean, f.combinedSE(gradient)
}

// quantiles returns those of y, and those of many draws from a law that is the same in every row.
func (f *Fit) quantiles() (observed, fitted []float64) {
	const most, draws = 200, 100_000
	drawn := make([]float64, draws)
	if f.law.fitter.Draw(drawn, [][]float64{make([]float64, draws)}, f.estimate.W, rand.NewPCG(1, 2)) != nil {
		return nil, nil
	}
	slices.Sort(drawn)
	if notFinite(drawn[0] + drawn[draws-1]) {
		return nil, nil
	}
	y := slices.Sorted(slices.Values(f.Data.Y))
	count := min(len(y), most)
	for k := range count {
		level := (float64(k) + 0.5) / float64(count)
		observed = append(observed, y[int(level*float64(len(y)))])
		fitted = append(fitted, drawn[int(level*draws)])
	}
	return observed, fitted
}
