// Package standard says whether one reply is right, by setting it beside the
// built-in fit of the same data.
package standard

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/sim/fit"
)

// The expectations, apart from t:NU.
const (
	MLE      = "mle"
	Unbiased = "unbiased"
	Laplace  = "laplace"
	Logistic = "logistic"
	Poisson  = "poisson"
	Valid    = "valid"
)

// Cluster is the type of the standard errors that allow for clusters, scaled as CR1.
const Cluster fit.SEType = "cluster"

// slack is the rounding allowed per unit of condition number: 100 machine epsilons.
const slack = 100 * 0x1p-52

// Settings say what is asked of replies.
type Settings struct {
	Expect string
	// SEType is empty for classical standard errors.
	SEType fit.SEType
	// Digits is the agreement that is asked for, and with Strict on ill-conditioned data too.
	Digits float64
	Strict bool
}

// A Standard judges replies by its Settings. It is for one goroutine.
type Standard struct {
	Settings
	// Nu is the ν of t:NU, and otherwise 0.
	Nu float64
	// Family is set for logistic and Poisson regression.
	Family *Family

	precision    float64 // 10^−digits
	law          law     // of the noise, unless that is normal
	reference    fit.Estimator
	leastSquares fit.Estimator
	design       *Design // of the latest trial
	critical     map[[2]float64]float64
}

// New returns a Standard, with Expect in its usual spelling. Valid has no one
// right answer; its Standard is that of Unbiased, which can explain a statistical
// failure but must not cause one.
func New(settings Settings) (*Standard, error) {
	s := &Standard{Settings: settings, precision: math.Pow(10, -settings.Digits), critical: map[[2]float64]float64{}}
	s.leastSquares, _ = fit.ByName(MLE)
	name := s.Expect
	switch nu, isT := strings.CutPrefix(name, "t:"); {
	case s.IsLeastSquares():
	case name == Valid:
		name = Unbiased
	case name == Laplace:
		s.law = laplace{}
	case name == Logistic || name == Poisson:
		s.Family, name = familyOf(name), MLE
	case isT:
		s.Nu, _ = strconv.ParseFloat(nu, 64)
		if !(s.Nu > 0) || math.IsInf(s.Nu, 0) {
			return nil, fmt.Errorf("cannot expect %q: NU must be a positive number, as in t:4", name)
		}
		s.law, s.Expect = student{s.Nu}, "t:"+strconv.FormatFloat(s.Nu, 'g', -1, 64)
	default:
		return nil, fmt.Errorf("cannot expect %q: use mle, unbiased, laplace, t:NU, logistic, poisson or valid", name)
	}
	switch s.SEType {
	case "", fit.Classical:
		s.SEType = ""
	case fit.HC0, fit.HC1, fit.HC2, fit.HC3:
		name = string(s.SEType)
	case Cluster:
		name = "cluster:given"
	default:
		return nil, fmt.Errorf("%q is no type of standard error: use classical, hc0 to hc3, or cluster", s.SEType)
	}
	var err error
	s.reference, err = fit.ByName(name)
	return s, err
}

// IsLeastSquares reports whether replies must be those of least squares.
func (s *Standard) IsLeastSquares() bool { return s.Expect == MLE || s.Expect == Unbiased }

// ByObjective reports whether w is judged by its likelihood, and not by its value.
func (s *Standard) ByObjective() bool { return s.law != nil || s.Family != nil }

// IsRobust reports whether the noise is taken to be Laplace or t.
func (s *Standard) IsRobust() bool { return s.law != nil }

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
// The Trial keeps r and got. An error says that there is no right answer.
func (s *Standard) Judge(r Request, got Reply, failure error) (*Trial, error) {
	t, err := s.Solve(r)
	if err != nil {
		return nil, err
	}
	t.Got, t.Failure = got, failure
	if failure == nil {
		t.Failure = t.checkFinite()
	}
	t.Given[Fit], t.Wrong[Fit] = true, t.Failure != nil
	if t.Failure != nil {
		return t, nil
	}
	t.Given[W], t.Given[Beta] = true, t.Got.Beta != nil && t.Want.Beta != nil
	if s.ByObjective() {
		s.judgeObjective(t)
	} else {
		s.judgeLeastSquares(t)
	}
	s.judgePredicted(t)
	s.judgePValues(t) // by the df as it was sent
	t.roundDF()
	if t.N() > t.P() && t.Want.SE != nil {
		s.judgeErrors(t)
	}
	return t, nil
}

// Expected returns the built-in answer to a request, which is empty if there is none.
func (s *Standard) Expected(r Request) Reply {
	t, err := s.Solve(r)
	if err != nil {
		return Reply{}
	}
	return t.Want
}

// Solve returns a trial without a reply: the right answer, and how far from it one may be.
func (s *Standard) Solve(r Request) (t *Trial, err error) {
	t = &Trial{Asked: r, Data: Counted(r)}
	if s.design == nil || !s.design.suits(t.Data) {
		s.design, err = newDesign(t.Data, s.leastSquares)
		if err != nil {
			return nil, err
		}
	}
	t.Design = s.design
	if s.Family != nil {
		t.Want, err = s.Family.Fit(t.Data, Method{})
	} else {
		t.Want, t.Tied, err = Answer(s.reference, t.Data)
	}
	if err != nil {
		return nil, err
	}
	t.Objective = s.objective(t, t.Want.W)
	if s.IsRobust() {
		t.Want.SE, t.Want.PredictedSE = nil, nil
	} else if t.Want.Beta != nil {
		s.takeVariance(t)
	}
	s.setTolerances(t)
	if t.Want.SE != nil {
		t.Want.DF = float64(t.N() - t.P())
		if s.SEType == Cluster {
			t.Want.DF = float64(Clusters(t.Data) - 1)
		}
		t.Form = s.Forms(t)[0]
		t.PredictionForm = t.Form
		t.Want.Lower, t.Want.Upper = s.limits(t, Interval, t.Form)
		t.Want.PredictionLower, t.Want.PredictionUpper = s.limits(t, Prediction, t.Form)
	}
	return t, nil
}

// takeVariance reads RSS off the built-in fit, which is more exact than the residuals.
func (s *Standard) takeVariance(t *Trial) {
	divisor := s.Divisor(t.N(), t.P())
	t.RSS = *t.Want.Beta * divisor
	if s.SEType != "" { // the sandwich estimators are forms of Unbiased
		t.RSS = *t.Want.Beta * float64(t.N()-t.P())
		t.Want.Beta = new(t.RSS / divisor)
	}
	t.Objective = math.Sqrt(t.RSS)
}

// objective is √RSS at w, or the like measure under another likelihood.
func (s *Standard) objective(t *Trial, w []float64) float64 {
	switch {
	case s.Family != nil:
		return math.Sqrt(1 + s.Family.Deviance(t.Data, w))
	case s.law != nil:
		objective, _ := s.law.profile(t.Residuals(w))
		return objective
	}
	return floats.Norm(t.Residuals(w), 2)
}

func (s *Standard) setTolerances(t *Trial) {
	y, terms := floats.Norm(t.Residuals(make([]float64, t.P())), 2), t.termSize(t.Want.W)
	if s.Family != nil || y == 0 {
		y = math.Sqrt(float64(t.N())) // there is no size to go by but a unit in each row
	}
	t.sizeOfY = y
	t.NoiseFree = s.Family == nil && t.Objective <= 10*slack*terms
	t.Lenient = t.IllConditioned() && !s.Strict
	t.Scale = floats.Norm(t.Want.W, 2) + y/t.Norm
	t.Precision = max(s.precision, slack*t.Cond*t.Cond)
	t.TolRoot = s.precision*t.Objective + slack*t.Cond*t.Norm*t.Scale
	switch {
	case t.IllConditioned():
		// The allowance for rounding would excuse anything here.
		t.Precision, t.TolRoot = s.precision, s.precision*(t.Objective+y)
	case t.NoiseFree:
		t.TolRoot += s.precision * y
	}

	// Xw may be one standard error off, in any direction.
	spread := stat.PopStdDev(t.Data.Y, nil) / cmp.Or(math.Sqrt(stat.MomentAbout(2, t.Data.Y, 0, nil)), 1) * y
	t.bar = t.Objective/math.Sqrt(float64(max(t.N()-t.P(), 1))) + 1e-8*spread + slack*terms
	if t.NoiseFree {
		t.bar += max(s.precision, 1e-4) * y
	}

	t.errorPrecision, t.gain = t.Precision, 1/math.Sqrt(max(s.Divisor(t.N(), t.P()), 1))
	switch {
	case s.Family != nil:
		// Reweighted least squares takes its standard errors from the step before the last.
		t.errorPrecision = max(t.Precision, min(30*math.Sqrt(s.precision), 0.02))
		t.gain, t.bar = 0, 1
	case s.SEType == fit.HC2 || s.SEType == fit.HC3:
		t.gain = 1 / max(1-slices.Max(t.Leverages()), slack)
		t.errorPrecision *= t.gain
	case s.SEType != "":
		t.gain = math.Sqrt(2 * float64(t.N()) / float64(max(t.N()-t.P(), 1)))
	}
	if t.Lenient {
		t.errorPrecision = max(t.errorPrecision, 0.1)
	}
}

func (s *Standard) judgeLeastSquares(t *Trial) {
	distance, apart := floats.Distance(t.Got.W, t.Want.W, 2), t.Apart(t.Got.W, t.Want.W)
	t.Digits, t.Reached = digits(distance, t.Scale), math.Hypot(t.Objective, apart)
	hasDigits := distance <= t.TolW()
	if t.Data.Matrix != nil && !t.IllConditioned() {
		// In the norm of w, a large coefficient would hide the error of a small one.
		hasDigits = hasDigits && apart <= t.Precision*(t.sizeOfY+t.termSize(t.Want.W))
	}
	t.settleW(hasDigits, apart <= t.bar)
	if t.Given[Beta] {
		t.Wrong[Beta] = !t.rootMatches(*t.Got.Beta * s.Divisor(t.N(), t.P()))
	}
}

// settleW gives w its verdict. Ill-conditioned data are held to the bar, since
// there a w that agrees to many digits can still be nonsense.
func (t *Trial) settleW(hasDigits, withinBar bool) {
	t.Wrong[W] = !hasDigits && !t.Lenient || t.IllConditioned() && !withinBar
	t.Excused = !hasDigits && !t.Wrong[W]
	if hasDigits && !t.Wrong[W] {
		t.TolRoot += max(t.Reached-t.Objective, 0) // β may be that of the reply's own w
	}
}

// Same reports whether t's reply has as good a w as the given one, which was
// derived from another reply, and is known within the tolerances.
func (s *Standard) Same(t *Trial, w []float64, tolW, tolRoot float64) bool {
	if floats.Distance(t.Got.W, w, 2) <= tolW+t.TolW() {
		return true
	}
	return s.ByObjective() && math.Abs(t.Reached-s.objective(t, w)) <= tolRoot+t.TolRoot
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
