package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/mlesim/mlesim/sim/fit"
)

// A FitTask asks for a curve to be fitted to real data.
type FitTask struct {
	// Data holds the observations, the curve and the level of the intervals.
	Data fit.Data
	// XNames names Data's X and then its MoreX, and YName its Y. The defaults
	// are a formula's variables, else x or x1, x2, ..., and y.
	XNames []string
	YName  string
	// Dropped counts the rows that were left out of Data, for the report.
	Dropped int
	// Estimator names a built-in estimator. The default is unbiased.
	Estimator string
	// SE may choose sandwich standard errors for least squares.
	SE fit.SEType

	// Trials, unless it is 0, is the number of data sets to draw from the fit and
	// refit. Seed and Alpha are those of that [Study].
	Trials int64
	Seed   uint64
	Alpha  float64
}

// A CurveFit is the part of a Result that [Fit] fills in.
type CurveFit struct {
	// Model is the fitted curve, as a formula in XNames and w0, w1, ...
	Model  string   `json:"model"`
	XNames []string `json:"x_names"`
	YName  string   `json:"y_name"`
	// Terms names what each coefficient of a linear model multiplies, and Start
	// holds the starting values for any other.
	Terms     []string   `json:"terms,omitempty"`
	Start     []float64  `json:"start,omitempty"`
	Estimator string     `json:"estimator"`
	SEType    fit.SEType `json:"se_type"`

	N       int `json:"n"`
	Dropped int `json:"dropped"`
	// DF is N less the number of coefficients that the data can tell apart.
	DF int `json:"df"`

	W  []float64 `json:"w"`
	SE []Number  `json:"se"`
	// Lower and Upper are intervals for W at the given Level. Interval is "t",
	// with DF degrees of freedom, or "z".
	Lower    []Number `json:"lower"`
	Upper    []Number `json:"upper"`
	Level    float64  `json:"level"`
	Interval string   `json:"interval"`

	RSS float64 `json:"rss"`
	// BetaMLE is RSS/N for least squares, and otherwise the variance of the fitted
	// noise. BetaUnbiased is RSS/DF, for least squares only.
	BetaMLE      Number `json:"beta_mle"`
	BetaUnbiased Number `json:"beta_unbiased"`
	// Noise is the law that the likelihood assumes: "normal", "laplace" or "t".
	// The last two have a Scale, and t has Nu, which is undefined when infinite.
	Noise string   `json:"noise"`
	Scale *float64 `json:"scale,omitempty"`
	Nu    *Number  `json:"nu,omitempty"`
	// AIC and BIC count the noise's parameters as well as the coefficients.
	LogLik Number `json:"loglik"`
	AIC    Number `json:"aic"`
	BIC    Number `json:"bic"`

	// Condition and Inflation are as in [fit.Analysis], and undefined when infinite.
	Condition Number   `json:"condition"`
	Inflation []Number `json:"inflation"`

	// Simulation is the study that took this fit as the truth, if one was asked for.
	Simulation *Result    `json:"simulation,omitempty"`
	Picture    FitPicture `json:"picture"`
}

// Fit fits a curve to real data and, if the task has trials, finds by simulation
// how the estimates would behave if that fit were the truth.
//
// A search that fails wraps [fit.ErrNoConvergence], and a mistake in the task is
// an [*InputError]. If ctx ends during the simulation, Fit returns both the cause
// and a partial Result.
func Fit(ctx context.Context, task FitTask, o Options) (*Result, error) {
	started := time.Now()
	f, err := fitUntil(ctx, task)
	if err != nil {
		return nil, err
	}
	curve := f.summary()
	if task.Trials != 0 {
		if curve.Simulation, err = f.simulate(ctx, o); curve.Simulation == nil {
			return nil, err
		}
	}
	result := NewResult("fit", Study{Level: curve.Level, Seed: task.Seed}, o.Workers, started)
	result.Fit, result.Warnings = curve, f.warnings()
	if s := curve.Simulation; s != nil {
		result.Verdict, result.Tests, result.Partial = s.Verdict, s.Tests, s.Partial
		// Noise without a variance draws a warning about least squares, which did not run.
		if curve.BetaMLE.Defined() {
			for _, warning := range s.Warnings {
				result.Warnings = append(result.Warnings, "About the simulation: "+warning)
			}
		}
	}
	return result, err
}

// A fitting is a task with its estimate.
type fitting struct {
	FitTask
	estimate fit.Estimate
	// analysis is that of least squares, or of a stand-in for another estimator.
	// Its standard errors times stretch are the estimator's. It may be nil.
	analysis  *fit.Analysis
	stretch   float64
	residuals []float64
	rss       float64
	df        int
}

// fitUntil stops waiting when ctx ends. A search through millions of rows can
// be slow, and cannot be cut short.
func fitUntil(ctx context.Context, task FitTask) (*fitting, error) {
	f, done := &fitting{FitTask: task}, make(chan error, 1)
	go func() { done <- f.run() }()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case err := <-done:
		if err != nil && !errors.Is(err, fit.ErrNoConvergence) {
			err = &InputError{f.nameColumn(err)}
		}
		return f, err
	}
}

func (f *fitting) run() error {
	if err := f.resolve(); err != nil {
		return err
	}
	estimator, err := fit.ByName(f.Estimator)
	switch {
	case err != nil:
		return err
	case f.leastSquares():
		return f.fitLeastSquares()
	case f.SE != fit.Classical:
		return fmt.Errorf("standard errors of type %q are for least squares, not for the estimator %s: leave out one of the two", f.SE, f.Estimator)
	}
	return f.fitLikelihood(estimator)
}

// maxFitCells is the limit on n·p.
const maxFitCells = 200_000_000

func (t *FitTask) resolve() error {
	d := &t.Data
	d.Level, t.YName = cmp.Or(d.Level, 0.95), cmp.Or(t.YName, "y")
	t.Estimator, t.SE = cmp.Or(t.Estimator, "unbiased"), cmp.Or(t.SE, fit.Classical)
	if len(t.XNames) == 0 {
		t.XNames = defaultXNames(*d)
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
	case len(t.XNames) != 1+len(d.MoreX):
		return fmt.Errorf("there are %d names for %d x columns: name each once", len(t.XNames), 1+len(d.MoreX))
	case int64(len(d.Y))*int64(p) > maxFitCells:
		return fmt.Errorf("n·p = %d·%d is past the limit of 200 million: use fewer rows or fewer coefficients", len(d.Y), p)
	}
	return nil
}

func (t *FitTask) leastSquares() bool { return divisorOf(t.Estimator, 0, 0) >= 0 }

func (f *fitting) fitLeastSquares() (err error) {
	if f.analysis, err = fit.Analyze(f.Data, f.SE); err != nil {
		return err
	}
	a := f.analysis
	f.residuals, f.rss, f.df = a.Residuals, a.RSS, a.DF
	f.estimate, f.stretch = f.estimateFrom(a)
	return nil
}

// estimateFrom returns what the task's least-squares estimator makes of an
// analysis, and the factor by which its standard errors differ.
func (t *FitTask) estimateFrom(a *fit.Analysis) (e fit.Estimate, stretch float64) {
	divisor := divisorOf(t.Estimator, len(a.Residuals), a.DF)
	e, stretch = fit.Estimate{W: a.W, LogLik: &a.LogLik, Beta: new(a.RSS / divisor)}, 1
	if t.SE == fit.Classical {
		stretch = math.Sqrt(float64(a.DF) / divisor)
	}
	for _, se := range a.SE {
		e.SE = append(e.SE, stretch*se)
	}
	if t.Estimator == "unbiased" {
		e.DF = float64(a.DF)
	}
	return e, stretch
}

func (f *fitting) summary() *CurveFit {
	e, n := f.estimate, len(f.Data.Y)
	c := &CurveFit{
		Model: f.modelText(), XNames: f.XNames, YName: f.YName, Terms: f.terms(), Start: f.Data.Start,
		Estimator: f.Estimator, SEType: f.SE, N: n, Dropped: f.Dropped, DF: f.df, W: e.W, Level: f.Data.Level,
		Interval: "z", RSS: f.rss, Condition: undefined, Picture: f.picture(),
	}
	if f.Estimator == "unbiased" {
		c.Interval = "t"
	}
	reach := Number(fit.CriticalValue(c.Level, e.DF))
	for j, w := range e.W {
		se, inflation := undefined, undefined
		if e.SE != nil && f.df > 0 {
			se = Number(e.SE[j])
		}
		if f.analysis != nil {
			c.Condition, inflation = Number(f.analysis.Condition), Number(f.analysis.Inflation[j])
		}
		c.SE, c.Inflation = append(c.SE, se), append(c.Inflation, inflation)
		c.Lower, c.Upper = append(c.Lower, Number(w)-reach*se), append(c.Upper, Number(w)+reach*se)
	}
	f.describeNoise(c)
	return c
}

// describeNoise fills in β, the noise's own parameters and the likelihood.
func (f *fitting) describeNoise(c *CurveFit) {
	e, parameters := f.estimate, float64(c.N-c.DF+1)
	c.Noise, c.BetaMLE, c.BetaUnbiased = "normal", Number(c.RSS/float64(c.N)), undefined
	switch {
	case !f.leastSquares():
		c.Noise, c.Scale, c.BetaMLE = "laplace", &e.Scale, orUndefined(e.Beta)
	case c.DF > 0:
		c.BetaUnbiased = Number(c.RSS / float64(c.DF))
	}
	if e.Nu != 0 {
		c.Noise, c.Nu = "t", new(Number(e.Nu))
	}
	if f.Estimator == "t" {
		parameters++
	}
	if c.LogLik = orUndefined(e.LogLik); c.DF == 0 {
		c.LogLik = undefined
	}
	c.AIC = Number(2*parameters) - 2*c.LogLik
	c.BIC = Number(math.Log(float64(c.N))*parameters) - 2*c.LogLik
}

func orUndefined(v *float64) Number {
	if v == nil {
		return undefined
	}
	return Number(*v)
}

// divisorOf returns what a least-squares estimator divides RSS by, or −1 for any other.
func divisorOf(estimator string, n, df int) float64 {
	switch estimator {
	case "mle":
		return float64(n)
	case "unbiased":
		return float64(df)
	case "min-mse":
		return float64(df + 2)
	}
	return -1
}
