// Package anymodel holds a fit of any model to the built-in one, by the likelihood
// that it reaches.
package anymodel

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/likelihood"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

// A Reference fits the model of one scenario. It is for one goroutine.
type Reference struct {
	source *process.Source
	// fitter is made on the first fit of a law.
	fitter *likelihood.Fitter
}

// NewReference returns the Reference of a scenario.
func NewReference(source *process.Source) *Reference { return &Reference{source: source} }

// A Solution is the built-in fit of one data set.
type Solution struct {
	Data  trial.Data
	Model *model.Model
	// Theta and SE are in the order of the model's parameters.
	Theta, SE []float64
	LogLik    float64

	fitter     *likelihood.Fitter // nil for a mean with normal noise
	rows       fit.Data
	covariance *mat.SymDense
}

var errNoNoise = errors.New("the curve goes through every point, so the likelihood has no maximum")

// Solve fits a data set, which the Solution keeps.
func (r *Reference) Solve(d trial.Data) (s *Solution, err error) {
	s = &Solution{Data: d}
	s.Model, s.rows, err = r.source.Problem(d)
	if err == nil && s.Model.Law != "" && r.fitter == nil {
		r.fitter, err = likelihood.New(s.Model)
	}
	if err != nil {
		return nil, err
	}
	s.fitter = r.fitter
	s.Theta, s.covariance, err = s.fit(s.rows.Start, false)
	if err != nil {
		return nil, err
	}
	s.LogLik = s.LogLikAt(s.Theta)
	for j := range s.Theta {
		s.SE = append(s.SE, math.Sqrt(s.covariance.At(j, j)))
	}
	return s, nil
}

// N returns the number of rows that count.
func (s *Solution) N() int { return len(s.rows.Y) }

func (s *Solution) columns() [][]float64 { return append([][]float64{s.rows.X}, s.rows.MoreX...) }

func (s *Solution) fit(start []float64, firth bool) (theta []float64, covariance *mat.SymDense, err error) {
	p := len(s.Model.Parameters)
	if s.fitter != nil {
		rows := likelihood.Data{X: s.columns(), Y: s.rows.Y}
		e, err := s.fitter.Fit(rows, likelihood.Options{Start: start, Firth: firth})
		if err != nil {
			return nil, nil, err
		}
		return slices.Clone(e.Theta), mat.NewSymDense(p, slices.Clone(e.Covariance)), nil
	}
	squares, _ := fit.ByName(standard.MLE)
	rows := s.rows
	rows.Start = start
	e, err := squares.Fit(rows)
	if err != nil {
		return nil, nil, err
	}
	if s.N() == p || !(*e.Beta > 1e-24*floats.Dot(rows.Y, rows.Y)/float64(s.N())) {
		return nil, nil, errNoNoise
	}
	return slices.Clone(e.W), covarianceOf(squares.(combiner), e.SE), nil
}

type combiner interface{ CombinedSE([]float64) float64 }

// covarianceOf reads each correlation off the variance of a sum.
func covarianceOf(fitted combiner, se []float64) *mat.SymDense {
	covariance := mat.NewSymDense(len(se), nil)
	for j := range se {
		covariance.SetSym(j, j, se[j]*se[j])
		for k := range j {
			sum := make([]float64, len(se))
			sum[j], sum[k] = 1/se[j], 1/se[k]
			both := fitted.CombinedSE(sum)
			covariance.SetSym(j, k, (both*both/2-1)*se[j]*se[k])
		}
	}
	return covariance
}

// RSS returns the weighted sum of squares of a mean.
func (s *Solution) RSS(theta []float64) (sum float64) {
	means := make([]float64, s.N())
	s.rows.Model.NewEvaluator().Values(means, s.columns(), theta)
	for i, y := range s.rows.Y {
		square := (y - means[i]) * (y - means[i])
		if s.rows.Weights != nil {
			square *= s.rows.Weights[i]
		}
		sum += square
	}
	return sum
}

// LogLikAt returns the log-likelihood, which for a mean is at the best variance of the
// noise. It is −Inf where the parameters give the data no chance.
func (s *Solution) LogLikAt(theta []float64) float64 {
	var logLik float64
	if s.fitter == nil {
		n := float64(s.N())
		logLik = -n / 2 * (math.Log(2*math.Pi*s.RSS(theta)/n) + 1)
	} else {
		// The data have been fitted, so they hold no error.
		logLik, _ = s.fitter.LogLikelihood(likelihood.Data{X: s.columns(), Y: s.rows.Y}, theta)
	}
	if math.IsNaN(logLik) {
		return math.Inf(-1)
	}
	return logLik
}

// observedSE returns the standard errors from the curvature of the log-likelihood, or
// nil if that cannot be had. It takes differences in units of the expected errors.
func (s *Solution) observedSE() (se []float64) {
	var expected, observed mat.Cholesky
	if !expected.Factorize(s.covariance) {
		return nil
	}
	var root mat.TriDense
	expected.LTo(&root)
	p := len(s.Theta)
	curvature := mat.NewSymDense(p, nil)
	fd.Hessian(curvature, func(step []float64) float64 {
		var theta mat.VecDense
		theta.MulVec(&root, mat.NewVecDense(p, step))
		theta.AddVec(&theta, mat.NewVecDense(p, s.Theta))
		return s.LogLik - s.LogLikAt(theta.RawVector().Data)
	}, make([]float64, p), &fd.Settings{Formula: fd.Central, Step: 1e-3})
	var inverse mat.SymDense
	if !observed.Factorize(curvature) || observed.InverseTo(&inverse) != nil {
		return nil
	}
	var covariance mat.Dense
	covariance.Product(&root, &inverse, root.T())
	for j := range p {
		se = append(se, math.Sqrt(covariance.At(j, j)))
	}
	return se
}
