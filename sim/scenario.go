package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/suggest"
)

// Limits on a scenario, checked before any memory is taken.
const (
	maxN      = 10_000_000
	maxCells  = 200_000_000 // n·p
	maxDegree = basis.MaxDegree
	// Tallies hold fourth powers of errors, which must stay within float64.
	minBeta, maxBeta = 1e-60, 1e60
)

// defaultW is the least-squares cubic through the ten points of Bishop's PRML,
// section 1.1: roughly sin(2πx) on [0, 1].
var defaultW = []float64{0.31, 7.99, -25.43, 17.37}

// A Scenario says how data are drawn and what curve is fitted to them. The zero
// Scenario is a cubic at 20 even points on [0, 1], with normal noise of
// variance 0.09.
type Scenario struct {
	// N is the number of observations. X sets it if given.
	N int `json:"n"`
	// Degree is that of the fitted polynomial; nil means that of W. Below W's
	// the fit is misspecified.
	Degree *int `json:"degree,omitempty"`
	// W holds the true coefficients, lowest power first. The default is cut or
	// padded with zeros to fit Degree.
	W []float64 `json:"w,omitempty"`
	// Beta is the variance of the noise, not its precision.
	Beta float64 `json:"beta"`
	// Noise names the law of the noise, as read by [model.ParseNoise].
	Noise string `json:"noise"`

	// Design places N points on XRange, unless X gives them.
	Design model.Design `json:"design"`
	XRange [2]float64   `json:"x_range,omitzero"`
	X      []float64    `json:"x,omitempty"`

	// Truth is a formula in x for the true curve, in place of W.
	Truth string `json:"truth,omitempty"`
	// Model is a formula in x and w0, w1, ... that is both drawn from, at W,
	// and fitted, in place of a polynomial.
	Model string `json:"model,omitempty"`

	// MoreX holds further predictors beside X. They enter linearly after the
	// powers of X, or are the further variables of Model.
	MoreX [][]float64 `json:"more_x,omitempty"`
	// Variables names X and MoreX in Model. The default is x alone.
	Variables []string `json:"variables,omitempty"`
	// NoIntercept leaves the constant term out of W and of the fit.
	NoIntercept bool `json:"no_intercept,omitempty"`
}

// ErrTooFewPoints marks a scenario with fewer distinct x than coefficients.
var ErrTooFewPoints = errors.New("too few points")

// Resolve checks the scenario and returns it with every default filled in.
// Resolving it again changes nothing.
func (s Scenario) Resolve() (Scenario, error) {
	for _, step := range []func(*Scenario) error{resolveNoise, resolveDesign, resolveCurve, checkSize} {
		if err := step(&s); err != nil {
			return Scenario{}, err
		}
	}
	return s, nil
}

// P returns the number of coefficients that a resolved scenario fits.
func (s Scenario) P() int {
	if s.Degree == nil {
		return len(s.W)
	}
	return *s.Degree + s.extraTerms()
}

// extraTerms counts the terms of a linear model that are no power of X.
func (s Scenario) extraTerms() int {
	if s.NoIntercept {
		return len(s.MoreX)
	}
	return len(s.MoreX) + 1
}

// Points returns the x of a resolved scenario, or nil if each trial draws its
// own. The caller must not change them.
func (s Scenario) Points() []float64 {
	if s.Design == model.Given {
		return s.X
	}
	return s.Design.Points(s.N, s.XRange[0], s.XRange[1])
}

func resolveNoise(s *Scenario) error {
	s.Beta = cmp.Or(s.Beta, 0.09)
	if !(s.Beta > 0) {
		return fmt.Errorf("beta is %g: the noise variance must be a positive number", s.Beta)
	}
	if s.Beta < minBeta || s.Beta > maxBeta {
		return fmt.Errorf("beta is %g, outside the limits %g to %g: use other units for y", s.Beta, minBeta, maxBeta)
	}
	noise, err := model.ParseNoise(cmp.Or(s.Noise, "normal"))
	s.Noise = noise.String()
	return err
}

func resolveDesign(s *Scenario) error {
	if len(s.X) > 0 {
		return resolveGivenPoints(s)
	}
	if s.Design == model.Given || len(s.MoreX) > 0 {
		return errors.New("the scenario has no points of its own: give x")
	}
	s.N, s.Design, s.XRange = cmp.Or(s.N, 20), cmp.Or(s.Design, model.Even), cmp.Or(s.XRange, [2]float64{0, 1})
	designs := []string{string(model.Even), string(model.Chebyshev), string(model.Uniform)}
	if !slices.Contains(designs, string(s.Design)) {
		return suggest.Unknown("design", string(s.Design), designs)
	}
	if lo, hi := s.XRange[0], s.XRange[1]; !(lo < hi) || !finite(hi-lo) {
		return fmt.Errorf("x-range is %g,%g: give two finite numbers, the lower one first", lo, hi)
	}
	if s.N < 1 {
		return fmt.Errorf("n is %d: give a positive number of observations", s.N)
	}
	return nil
}

func resolveGivenPoints(s *Scenario) error {
	switch {
	case s.N != 0 && s.N != len(s.X):
		return fmt.Errorf("n is %d but x has %d points: leave n out, since x sets it", s.N, len(s.X))
	case s.Design != "" && s.Design != model.Given:
		return fmt.Errorf("both x and the design %q place the points: give only one of them", s.Design)
	case s.XRange != [2]float64{}:
		return errors.New("both x and x-range place the points: give only one of them")
	}
	s.N, s.Design = len(s.X), model.Given
	for _, column := range s.columns(s.X) {
		if len(column) != s.N {
			return fmt.Errorf("a predictor has %d values but x has %d: give each the same number", len(column), s.N)
		}
		if err := checkFinite("x", column); err != nil {
			return err
		}
	}
	return nil
}

func (s Scenario) columns(x []float64) [][]float64 { return append([][]float64{x}, s.MoreX...) }

func resolveCurve(s *Scenario) error {
	if err := checkFinite("w", s.W); err != nil {
		return err
	}
	if s.Model != "" {
		return resolveModel(s)
	}
	plain := len(s.MoreX) == 0 && !s.NoIntercept
	if s.Truth != "" && (len(s.W) > 0 || len(s.MoreX) > 0) {
		return errors.New("both truth and w describe the true curve: give only one of them")
	}
	if s.Degree == nil {
		s.Degree = new(len(defaultW) - 1)
		if len(s.W) > 0 {
			s.Degree = new(len(s.W) - s.extraTerms())
		}
	}
	if d := max(*s.Degree, len(s.W)-s.extraTerms()); d > maxDegree {
		return fmt.Errorf("degree %d is past the limit of %d: use a lower degree", d, maxDegree)
	}
	if *s.Degree < 0 || s.P() < 1 {
		return fmt.Errorf("degree is %d, which leaves nothing to fit: use 0 for a constant, 1 for a line, and so on",
			*s.Degree)
	}
	switch {
	case s.Truth != "":
		_, err := s.formula()
		return err
	case len(s.W) == 0:
		s.W = make([]float64, s.P())
		copy(s.W, defaultW)
	case !plain && len(s.W) != s.P():
		return fmt.Errorf("w has %d values but the model has %d coefficients: give one for each", len(s.W), s.P())
	}
	return nil
}

func resolveModel(s *Scenario) error {
	if s.Degree != nil || s.Truth != "" || s.NoIntercept {
		return errors.New("model is both the true and the fitted curve: leave out degree, truth and no-intercept")
	}
	if len(s.Variables) != len(s.MoreX)+1 && len(s.Variables)+len(s.MoreX) > 0 {
		return fmt.Errorf("the model names %d variables for %d predictors: name each once",
			len(s.Variables), len(s.MoreX)+1)
	}
	f, err := s.formula()
	if err != nil {
		return err
	}
	if f.NumCoefficients() == 0 {
		return errors.New("the model has nothing to fit: write its coefficients as w0, w1, ..., or give it as truth")
	}
	if len(s.W) != f.NumCoefficients() {
		return fmt.Errorf("the model has %d coefficients but w has %d values: give w one true value for each",
			f.NumCoefficients(), len(s.W))
	}
	return nil
}

// formula parses Model or Truth. It returns nil if there is neither.
func (s Scenario) formula() (*model.Formula, error) {
	switch {
	case s.Model != "":
		f, err := model.ParseFormula(s.Model, s.Variables...)
		if err != nil {
			return nil, fmt.Errorf("model: %w", err)
		}
		return f, nil
	case s.Truth != "":
		f, err := model.ParseFormula(s.Truth)
		if err != nil {
			return nil, fmt.Errorf("truth: %w", err)
		}
		if f.NumCoefficients() > 0 {
			return nil, errors.New("truth is a formula in x alone: " +
				"put numbers in place of w0, w1, ..., or give it as model")
		}
		return f, nil
	}
	return nil, nil
}

func checkSize(s *Scenario) error {
	p := s.P()
	switch {
	case s.N > maxN:
		return fmt.Errorf("n = %d is past the limit of 10 million: use fewer observations", s.N)
	case int64(s.N)*int64(p) > maxCells:
		return fmt.Errorf("n·p = %d·%d is past the limit of 200 million: use fewer observations or a lower degree",
			s.N, p)
	case s.N < p:
		return fmt.Errorf("%w: %d coefficients need n ≥ %d, and n is %d; raise n or fit fewer coefficients",
			ErrTooFewPoints, p, p, s.N)
	case len(s.MoreX) > 0:
		return nil
	}
	if have := s.distinctPoints(p); have < p {
		return fmt.Errorf("%w: %d coefficients need %d distinct x, and there are %d; "+
			"spread the points or fit fewer coefficients", ErrTooFewPoints, p, p, have)
	}
	return nil
}

// distinctPoints counts the distinct x, but no further than enough.
func (s Scenario) distinctPoints(enough int) int {
	x := s.X
	if s.Design != model.Given {
		// A range can be so narrow that it holds few float64 values.
		x = model.Even.Points(enough, s.XRange[0], s.XRange[1])
	}
	var seen []float64
	for _, v := range x {
		if !slices.Contains(seen, v) {
			if seen = append(seen, v); len(seen) == enough {
				break
			}
		}
	}
	return len(seen)
}

func finite(v float64) bool { return v-v == 0 }

func checkFinite(name string, values []float64) error {
	for i, v := range values {
		if !finite(v) {
			return fmt.Errorf("value %d of %s is %g: give finite numbers", i+1, name, v)
		}
	}
	return nil
}
