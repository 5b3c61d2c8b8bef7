// Package likelihood fits a model such as y ~ gamma(shape, rate) or
// y ~ bernoulli(logistic(a + b*x)), by maximum likelihood or by Firth's adjusted
// score, which removes the first-order bias. Each argument of the law may be any
// formula, and all derivatives are exact.
//
// It is for programs that fit one data set after another. experiments.Fit adds
// intervals, checks and a report, and a study needs only the name mle or firth.
package likelihood

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim/internal/law"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/internal/vec"
	"github.com/mlesim/mlesim/sim/likelihood/internal/search"
	"github.com/mlesim/mlesim/sim/likelihood/internal/surface"
	"github.com/mlesim/mlesim/sim/model"
)

// Data are the rows to fit, with no missing values.
type Data struct {
	// X has a column for each of the Variables of the model's Arguments. A model
	// without any column has the one variable model.RowVariable.
	X [][]float64
	// Y holds the values of the model's Response.
	Y []float64
}

// Options say how to fit. The zero value is maximum likelihood, without bounds,
// from starts that the fitter finds itself.
type Options struct {
	// Firth solves Firth's adjusted score equation in place of the score equation.
	Firth bool
	// Each of these is nil, or has an entry for each parameter. NaN is no start, and
	// an infinity no bound. If the search from a whole Start converges, no other is tried.
	Start, Lower, Upper []float64
}

// An Estimate is the result of a fit, in the order of the model's Parameters.
type Estimate struct {
	Theta []float64
	// Covariance is the inverse of the expected information at Theta, row by row,
	// and SE the root of its diagonal.
	Covariance, SE []float64
	// AtBound marks the parameters that a bound holds, or the model's own form, as
	// sqrt(se^2 + tau^2) can hold tau at 0. Their SE is NaN, and the covariance, in
	// which they have zeros, takes them as known.
	AtBound []bool
}

// A Fitter fits one model, to any number of data sets in turn. Each goroutine needs
// its own.
type Fitter struct {
	law        *law.Law
	parameters []string
	variables  []string
	// location is the curve that least squares can fit, or nil.
	location *model.Formula
	surface  *surface.Surface
	search   *search.Search
	failures map[FitError]*FitError
	se       []float64
	sampler  *law.Sampler
}

// New returns a fitter of a model that has a Law.
func New(m *model.Model) (*Fitter, error) {
	l := law.Find(m.Law)
	switch {
	case l == nil:
		return nil, errors.New("a likelihood needs a law: write one, as in y ~ normal(a + b*x, s)")
	case l.Likelihood == nil:
		return nil, fmt.Errorf("the law %s can be drawn from, but not fitted: those that can are %s",
			l.Name, strings.Join(law.Fitted(), ", "))
	case len(m.Parameters) == 0:
		return nil, errors.New("the model has no parameter to fit: write one in it")
	}
	var programs []tape.Program
	for _, argument := range m.Arguments {
		programs = append(programs, argument.Program())
	}
	variables, p := m.Arguments[0].Variables(), len(m.Parameters)
	s, err := surface.New(l, programs, len(variables), p)
	if err != nil {
		return nil, err
	}
	f := &Fitter{
		law: l, parameters: m.Parameters, variables: variables, surface: s, search: search.New(s),
		failures: map[FitError]*FitError{}, se: make([]float64, p), sampler: l.NewSampler(),
	}
	f.location = locationOf(m, l)
	return f, nil
}

// Fit estimates the parameters. The next call reuses the Estimate's memory and, given
// a whole Start, allocates none. Data that the law cannot give are a *DataError, and a fit without
// an estimate is a *FitError.
func (f *Fitter) Fit(d Data, o Options) (Estimate, error) {
	if err := f.use(d.X, d.Y); err != nil {
		return Estimate{}, err
	}
	if err := f.checkOptions(o); err != nil {
		return Estimate{}, err
	}
	if row, reason := f.surface.Check(f.parameters); row >= 0 {
		return Estimate{}, &DataError{Row: row, Reason: reason}
	}
	f.search.Limit(o.Start, o.Lower, o.Upper)
	f.search.Hint = f.hint(d, o)
	var outcome search.Outcome
	if o.Firth {
		outcome = f.search.Firth()
	} else {
		outcome = f.search.Maximise()
	}
	if !outcome.Found() {
		return Estimate{}, f.failure(outcome, o.Firth)
	}
	f.search.Unmirror()
	e := Estimate{SE: f.se}
	e.Theta, e.Covariance, e.AtBound = f.search.Result()
	for j := range e.SE {
		e.SE[j] = math.Sqrt(e.Covariance[j*len(e.SE)+j])
		if e.AtBound[j] {
			e.SE[j] = math.NaN()
		}
	}
	return e, nil
}

var errNoRows = errors.New("there are no rows to fit")

func (f *Fitter) use(x [][]float64, y []float64) error {
	switch {
	case len(y) == 0:
		return errNoRows
	case len(x) != len(f.variables) || slices.ContainsFunc(x, func(c []float64) bool { return len(c) != len(y) }):
		return fmt.Errorf("the data need a column of %d rows for each of the model's %d variables",
			len(y), len(f.variables))
	}
	f.surface.SetData(x, y)
	return nil
}

// useAt also checks a θ.
func (f *Fitter) useAt(x [][]float64, y, theta []float64) error {
	if len(theta) != len(f.parameters) {
		return fmt.Errorf("the model has %d parameters, and %d values were given", len(f.parameters), len(theta))
	}
	return f.use(x, y)
}

func (f *Fitter) checkOptions(o Options) error {
	for _, list := range [...][]float64{o.Start, o.Lower, o.Upper} {
		if list != nil && len(list) != len(f.parameters) {
			return fmt.Errorf("the model has %d parameters, and a list of starts or bounds has %d values",
				len(f.parameters), len(list))
		}
	}
	for j, name := range f.parameters {
		lower, upper := math.Inf(-1), math.Inf(1)
		if o.Lower != nil {
			lower = o.Lower[j]
		}
		if o.Upper != nil {
			upper = o.Upper[j]
		}
		if !(lower <= upper) {
			return fmt.Errorf("the bounds of %s are %v and %v: give two numbers, the lower first", name, lower, upper)
		}
	}
	return nil
}

// LogLikelihood returns that of θ, with all its constants. It is −Inf where θ gives
// the data no chance, or the law's arguments are outside their domain.
func (f *Fitter) LogLikelihood(d Data, theta []float64) (float64, error) {
	if err := f.useAt(d.X, d.Y, theta); err != nil {
		return 0, err
	}
	if row, reason := f.surface.Check(f.parameters); row >= 0 {
		return 0, &DataError{Row: row, Reason: reason}
	}
	return f.surface.LogLikelihood(theta), nil
}

// Moments sets the mean and the variance of the response under θ, in each row of x.
func (f *Fitter) Moments(mean, variance []float64, x [][]float64, theta []float64) error {
	if err := f.useAt(x, mean, theta); err != nil {
		return err
	}
	f.surface.Moments(mean, variance, theta)
	return nil
}

// Draw sets y to a draw from the law under θ, in each row of x.
func (f *Fitter) Draw(y []float64, x [][]float64, theta []float64, src rand.Source) error {
	if err := f.useAt(x, y, theta); err != nil {
		return err
	}
	f.sampler.VariatesFrom(y, src)
	f.surface.Draw(y, theta, f.sampler)
	if row := slices.IndexFunc(y, math.IsNaN); row >= 0 {
		return &DataError{Row: row, Reason: "the law's arguments are outside their domain"}
	}
	return nil
}

// FirstOrder returns, for data drawn under θ in the rows of x, the bias of the
// maximum likelihood estimate to order 1/n (Cox and Snell 1968), and the inverse of
// the information, row by row, which is the Cramér–Rao bound on the covariance of
// an unbiased one. No fit uses it.
func (f *Fitter) FirstOrder(x [][]float64, theta []float64) (bias, covariance []float64, err error) {
	if len(x) == 0 {
		return nil, nil, errNoRows
	}
	if err := f.useAt(x, x[0], theta); err != nil { // no term reads the response
		return nil, nil, err
	}
	p := len(theta)
	information, adjustment := make([]float64, p*p), make([]float64, p)
	bias, covariance = make([]float64, p), make([]float64, p*p)
	if !f.surface.Information(information, theta) {
		return nil, nil, errNoLaw
	}
	if j := search.Invert(covariance, information, make([]bool, p)); j >= 0 {
		return nil, nil, &FitError{Cause: Unidentified, Parameter: f.parameters[j]}
	}
	if !f.surface.Adjustment(adjustment, theta, covariance) {
		return nil, nil, errNoLaw
	}
	for j := range bias {
		bias[j] = -vec.Dot(adjustment, covariance[j*p:])
	}
	return bias, covariance, nil
}
