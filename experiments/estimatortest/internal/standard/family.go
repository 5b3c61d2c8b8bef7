package standard

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim/likelihood"
	"github.com/mlesim/mlesim/sim/model"
)

// A Family is a generalised linear model with its canonical link.
type Family struct {
	// Mean and Variance are those of y, given the linear predictor.
	Mean, Variance func(eta float64) float64
	// halfDeviance is the most that one row's log-likelihood could be, less what it is.
	halfDeviance func(y, eta float64) float64

	// law and mean are its names in a formula.
	law, mean string
	fitters   map[shape]*likelihood.Fitter
}

func familyOf(name string) *Family {
	f := &Family{fitters: map[shape]*likelihood.Fitter{}}
	if name == Poisson {
		f.law, f.mean = "poisson", "exp"
		f.Mean, f.Variance = math.Exp, math.Exp
		f.halfDeviance = func(y, eta float64) float64 {
			if y == 0 {
				return math.Exp(eta)
			}
			gap := eta - math.Log(y)
			return y * (math.Expm1(gap) - gap)
		}
		return f
	}
	f.law, f.mean = "bernoulli", "logistic"
	f.Mean = func(eta float64) float64 { return 1 / (1 + math.Exp(-eta)) }
	f.Variance = func(eta float64) float64 { return f.Mean(eta) * f.Mean(-eta) }
	f.halfDeviance = func(y, eta float64) float64 {
		against := (1 - 2*y) * eta
		return max(against, 0) + math.Log1p(math.Exp(-math.Abs(against)))
	}
	return f
}

// Deviance is twice what the log-likelihood at w falls short of a perfect fit's.
func (f *Family) Deviance(r Request, w []float64) (sum float64) {
	for i, eta := range Curve(r, w) {
		sum += 2 * f.halfDeviance(r.Y[i], eta)
	}
	return sum
}

// A Method is a way to fit a Family.
type Method struct {
	// Mean is the function that gives the mean from the linear predictor, in a formula.
	// It is empty for the canonical one.
	Mean  string
	Firth bool
}

// Fit returns the coefficients, with their standard errors. By the zero Method
// they are the maximum of the family's likelihood.
func (f *Family) Fit(r Request, by Method) (Reply, error) {
	columns := Columns(r)
	fitter, err := f.fitter(shape{len(columns), r.Intercept, cmp.Or(by.Mean, f.mean)})
	if err != nil {
		return Reply{}, err
	}
	e, err := fitter.Fit(likelihood.Data{X: columns, Y: r.Y}, likelihood.Options{Firth: by.Firth})
	return Reply{W: slices.Clone(e.Theta), SE: slices.Clone(e.SE)}, err
}

// A shape is all that the formula of a fit depends on.
type shape struct {
	columns   int
	intercept bool
	mean      string
}

func (f *Family) fitter(s shape) (*likelihood.Fitter, error) {
	if fitter, ok := f.fitters[s]; ok {
		return fitter, nil
	}
	var names, terms []string
	if s.intercept {
		terms = []string{"a"}
	}
	for j := range s.columns {
		names, terms = append(names, fmt.Sprint("x", j)), append(terms, fmt.Sprintf("b%d*x%[1]d", j))
	}
	m, err := model.ParseModel(fmt.Sprintf("y ~ %s(%s(%s))", f.law, s.mean, strings.Join(terms, "+")),
		append(names, "y"), nil)
	if err != nil {
		return nil, err
	}
	fitter, err := likelihood.New(m)
	if err == nil {
		f.fitters[s] = fitter
	}
	return fitter, err
}
