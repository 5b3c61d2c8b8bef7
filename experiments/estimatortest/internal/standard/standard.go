// Package standard says whether one reply is right, by setting it beside the
// built-in fit of the same data.
package standard

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/fit"
)

// The expectations, apart from t:NU.
const (
	MLE      = "mle"
	Unbiased = "unbiased"
	Laplace  = "laplace"
	Valid    = "valid"
)

// slack is the rounding allowed per unit of condition number: 100 machine epsilons.
const slack = 100 * 0x1p-52

// A Standard is what one expectation asks of replies. It is for one goroutine.
type Standard struct {
	// Expect is the expectation in its standard spelling.
	Expect string
	// Nu is the ν of t:NU, and otherwise 0.
	Nu float64

	precision    float64 // 10^−digits
	law          law     // nil for least squares
	reference    fit.Estimator
	leastSquares fit.Estimator
	design       *Design // of the latest trial
	critical     map[[2]float64]float64
}

// New returns the Standard that asks for so many digits of agreement. Valid
// has no one right answer; its Standard is that of Unbiased, which can explain
// a statistical failure but must not cause one.
func New(expect string, digits float64) (*Standard, error) {
	s := &Standard{Expect: expect, precision: math.Pow(10, -digits), critical: map[[2]float64]float64{}}
	name := expect
	switch nu, isT := strings.CutPrefix(expect, "t:"); {
	case expect == MLE || expect == Unbiased:
	case expect == Valid:
		name = Unbiased
	case expect == Laplace:
		s.law = laplace{}
	case isT:
		s.Nu, _ = strconv.ParseFloat(nu, 64)
		if !(s.Nu > 0) || math.IsInf(s.Nu, 0) {
			return nil, fmt.Errorf("cannot expect %q: NU must be a positive number, as in t:4", expect)
		}
		s.law, s.Expect = student{s.Nu}, "t:"+strconv.FormatFloat(s.Nu, 'g', -1, 64)
	default:
		return nil, fmt.Errorf("cannot expect %q: use mle, unbiased, laplace, t:NU or valid", expect)
	}
	s.leastSquares, _ = fit.ByName(MLE)
	var err error
	s.reference, err = fit.ByName(name)
	return s, err
}

// ByObjective reports whether w is judged by its likelihood, and not by its value.
func (s *Standard) ByObjective() bool { return s.law != nil }

// Divisor returns what a least-squares expectation divides RSS by.
func (s *Standard) Divisor(n, p int) float64 {
	if s.Expect == MLE {
		return float64(n)
	}
	return float64(n - p)
}

// CheckSize refuses a size at which the expected estimator does not exist.
func (s *Standard) CheckSize(n, p int) error {
	if sized, ok := s.reference.(interface{ Check(n, p int) error }); ok {
		return sized.Check(n, p)
	}
	return nil
}

// Roomy reports whether the expected estimator is well behaved at a size. With
// few points per coefficient the t likelihood has many maxima.
func (s *Standard) Roomy(n, p int) bool {
	return s.Nu == 0 || float64(n-p) >= 2*float64(p)*max(1, 1/s.Nu)
}

// Judge compares a reply, or the failure to give one, with the built-in fit.
// The Trial keeps d and got. An error says that there is no right answer.
func (s *Standard) Judge(d fit.Data, got fit.Estimate, failure error) (*Trial, error) {
	t := &Trial{Data: d, Got: got, Failure: failure}
	if err := s.solve(t); err != nil {
		return nil, err
	}
	t.Given[Fit], t.Wrong[Fit] = true, failure != nil
	if failure != nil {
		return t, nil
	}
	t.Given[W], t.Given[Beta] = true, got.Beta != nil && t.Want.Beta != nil
	if s.ByObjective() {
		s.judgeObjective(t)
	} else {
		s.judgeLeastSquares(t)
	}
	return t, nil
}

// ExpectedW returns the built-in fit's w for other data, or nil if there is none.
func (s *Standard) ExpectedW(x, y []float64, degree int) []float64 {
	e, err := s.reference.Fit(fit.Data{X: x, Y: y, Degree: degree})
	if err != nil {
		return nil
	}
	return e.Clone().W
}

// solve fills in the right answer, and how far from it a reply may be.
func (s *Standard) solve(t *Trial) error {
	d := t.Data
	if s.design == nil || !s.design.suits(d) {
		design, err := newDesign(d, s.leastSquares)
		if err != nil {
			return err
		}
		s.design = design
	}
	t.Design = s.design
	want, err := s.reference.Fit(d)
	if err != nil {
		return err
	}
	t.Want = want.Clone()
	size := floats.Norm(t.Residuals(want.W), 2)
	if s.ByObjective() {
		t.Want.SE, t.Want.DF = nil, 0
		size, _ = s.law.profile(t.Residuals(want.W))
	} else if want.Beta != nil {
		t.RSS = *want.Beta * s.Divisor(t.N(), t.P())
		size = math.Sqrt(t.RSS)
	}
	t.Objective = size
	t.Scale = floats.Norm(want.W, 2) + floats.Norm(d.Y, 2)/t.Norm
	t.Precision = max(s.precision, slack*t.Cond*t.Cond)
	t.TolRoot = s.precision*size + slack*t.Cond*t.Norm*t.Scale
	if t.IllConditioned() {
		// The allowance for rounding would excuse anything here.
		t.Precision, t.TolRoot = s.precision, s.precision*(size+floats.Norm(d.Y, 2))
	}
	return nil
}

func (s *Standard) judgeLeastSquares(t *Trial) {
	got, n, p := t.Got, t.N(), t.P()
	distance := floats.Distance(got.W, t.Want.W, 2)
	t.Wrong[W], t.Digits = !(distance <= t.TolW()), digits(distance, t.Scale)
	divisor := s.Divisor(n, p)
	if t.Given[Beta] {
		t.Wrong[Beta] = !t.RootMatches(*got.Beta * divisor)
	}
	if n == p {
		return
	}
	t.Given[SE], t.Given[DF], t.Given[Interval] = len(got.SE) > 0, got.DF != 0, len(got.Lower) > 0
	for j, se := range got.SE {
		t.Wrong[SE] = t.Wrong[SE] || !(math.Abs(se-t.Want.SE[j]) <= t.TolSE(j, divisor))
	}
	t.Wrong[DF] = t.Given[DF] && got.DF != float64(n-p)
	if t.Given[Interval] {
		s.judgeInterval(t)
	}
}

// quantilePrecision allows for the t quantiles of other libraries.
const quantilePrecision = 1e-7

// judgeInterval accepts the limits that the expected standard errors give. With
// the MLE variance both z and t are in use, and the exact limits are no fault.
func (s *Standard) judgeInterval(t *Trial) {
	n, m := float64(t.N()), float64(t.N()-t.P())
	forms := []IntervalForm{{Divisor: m, DF: m}}
	if s.Expect == MLE {
		forms = []IntervalForm{{Divisor: n}, {Divisor: n, DF: m}, forms[0]}
	}
	// Where the noise is tiny several forms match, so the nearest is the one meant.
	nearest := math.Inf(1)
	for _, form := range forms {
		if miss := s.intervalMiss(t, form); miss <= 1 && miss < nearest {
			t.Form, nearest = form, miss
		}
	}
	t.Wrong[Interval] = nearest > 1
	if t.Wrong[Interval] {
		t.Form = forms[0]
	}
	q := s.CriticalValue(t.Data.Level, t.Form.DF)
	for j, w := range t.Want.W {
		half := q * t.StandardError(j, t.Form.Divisor)
		t.Want.Lower, t.Want.Upper = append(t.Want.Lower, w-half), append(t.Want.Upper, w+half)
	}
}

// intervalMiss returns the largest error of a limit, in units of its tolerance.
func (s *Standard) intervalMiss(t *Trial, form IntervalForm) (miss float64) {
	q := s.CriticalValue(t.Data.Level, form.DF)
	for j, w := range t.Want.W {
		half := q * t.StandardError(j, form.Divisor)
		tol := t.TolW() + q*t.TolSE(j, form.Divisor) + quantilePrecision*half + math.SmallestNonzeroFloat64
		miss = max(miss, math.Abs(t.Got.Lower[j]-(w-half))/tol, math.Abs(t.Got.Upper[j]-(w+half))/tol)
	}
	return miss
}

// CriticalValue is [fit.CriticalValue], which is slow, with a memory.
func (s *Standard) CriticalValue(level, df float64) float64 {
	key := [2]float64{level, df}
	if _, ok := s.critical[key]; !ok {
		s.critical[key] = fit.CriticalValue(level, df)
	}
	return s.critical[key]
}

// Same reports whether t's reply is as good as the estimate e, which was
// derived from another reply.
func (s *Standard) Same(t *Trial, e fit.Estimate, tolW, tolRoot float64) bool {
	tolW, tolRoot = tolW+t.TolW(), tolRoot+t.TolRoot
	if s.ByObjective() {
		a, _ := s.law.profile(t.Residuals(t.Got.W))
		b, _ := s.law.profile(t.Residuals(e.W))
		return math.Abs(a-b) <= tolRoot
	}
	if !(floats.Distance(t.Got.W, e.W, 2) <= tolW) {
		return false
	}
	if t.Got.Beta == nil || e.Beta == nil {
		return true
	}
	a, b := *t.Got.Beta, *e.Beta
	return a == b || math.Abs(math.Sqrt(a)-math.Sqrt(b))*math.Sqrt(s.Divisor(t.N(), t.P())) <= tolRoot
}

// digits returns how many decimal digits of size an error leaves, from 0 to 16.
func digits(err, size float64) float64 {
	if err <= 0 {
		return 16
	}
	if d := math.Log10(size / err); d > 0 {
		return min(d, 16)
	}
	return 0
}
