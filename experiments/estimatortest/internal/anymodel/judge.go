package anymodel

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/trial"
)

// A Standard is what is asked of the replies.
type Standard struct {
	// Expect is mle, or for a mean also unbiased.
	Expect string
	Digits float64
	// NoiseVariance names the target that is β.
	NoiseVariance string
}

// Tolerance is how far a reply's log-likelihood may fall short. A general optimiser
// at its default settings, such as R's optim, is now and then 1e-4 short.
func (s Standard) Tolerance() float64 { return math.Pow(10, 1-s.Digits/2) }

// errorShare allows for a Hessian that was taken by differences, or a step before the last.
const errorShare = 0.02

// A Trial is one reply beside the built-in fit.
type Trial struct {
	*Solution
	Fits    []external.Fit
	Failure error
	// Got holds the estimate of each parameter.
	Got []trial.Estimate
	// Shortfall is the built-in fit's log-likelihood less the reply's.
	Shortfall    float64
	Given, Wrong [standard.Parts]bool
	// Miss describes the first wrong number of a part other than the parameters.
	Miss [standard.Parts]string
	// Others names what the reply estimates, and no check covers.
	Others []string

	beta *float64
}

// Values returns the reply's parameters.
func (t *Trial) Values() []float64 { return standard.Mapped(t.Got, trial.Estimate.Value) }

// Judge sets a reply beside the solution.
func (s Standard) Judge(solution *Solution, fits []external.Fit) *Trial {
	t := &Trial{Solution: solution, Fits: fits}
	t.Failure = s.read(t)
	t.Given[standard.Fit], t.Wrong[standard.Fit] = true, t.Failure != nil
	if t.Failure != nil {
		return t
	}
	t.Shortfall = t.LogLik - t.LogLikAt(t.Values())
	t.Given[standard.W], t.Wrong[standard.W] = true, !(t.Shortfall <= s.Tolerance())
	// The rest is defined at the maximum, so it is judged only there.
	if math.Abs(t.Shortfall) <= s.Tolerance() {
		s.judgeBeta(t)
		s.judgeErrors(t)
		s.judgePValues(t)
	}
	return t
}

// read sorts the reply's fits, and returns the failure that it stands for.
func (s Standard) read(t *Trial) error {
	names := t.Model.Parameters
	t.Got = make([]trial.Estimate, len(names))
	var reported []string
	for _, f := range t.Fits {
		reported = append(reported, f.Target)
		switch j := slices.Index(names, f.Target); {
		case f.Err != nil && (j >= 0 || f.Target == ""):
			return f.Err
		case j >= 0:
			t.Got[j] = f.Estimate
		case f.Target == s.NoiseVariance && t.Model.Law == "" && f.Err == nil:
			t.beta = new(f.Estimate.Value())
		default:
			t.Others = append(t.Others, f.Target)
		}
	}
	for j, v := range t.Values() {
		if !slices.Contains(reported, names[j]) {
			return fmt.Errorf("it has no target %q; the model's parameters are %s, and it reports %s",
				names[j], strings.Join(names, ", "),
				cmp.Or(fmt.Sprintf("%.200s", strings.Join(reported, ", ")), "nothing"))
		}
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return errors.New("its estimate of " + names[j] + " is not a finite number")
		}
	}
	return nil
}

func (t *Trial) miss(part standard.Part, format string, args ...any) {
	t.Wrong[part] = true
	t.Miss[part] = cmp.Or(t.Miss[part], fmt.Sprintf(format, args...))
}

// Beta returns the expected variance of the noise, for a mean.
func (s Standard) Beta(t *Trial) float64 {
	if s.Expect == standard.Unbiased {
		return t.RSS(t.Theta) / float64(t.N()-len(t.Theta))
	}
	return t.RSS(t.Theta) / float64(t.N())
}

func (s Standard) judgeBeta(t *Trial) {
	if t.beta == nil {
		return
	}
	t.Given[standard.Beta] = true
	// A variance that is searched for is known as well as the likelihood tells it.
	if want := s.Beta(t); !(math.Abs(*t.beta/want-1) <= 2*math.Sqrt(s.Tolerance()/float64(t.N()))) {
		t.miss(standard.Beta, "%.6g where %.6g is right, so RSS is divided by %.4g, with n = %d and p = %d",
			*t.beta, want, t.RSS(t.Theta) / *t.beta, t.N(), len(t.Theta))
	}
}

// errorFactors returns the least and the most by which the errors from the information may be
// multiplied. Beside the MLE the factor √(n/(n−p)) is in wide use, and unbiased asks for it.
func (s Standard) errorFactors(t *Trial) (least, most float64) {
	factor := math.Sqrt(float64(t.N()) / float64(max(t.N()-len(t.Theta), 1)))
	if s.Expect == standard.Unbiased {
		return factor, factor
	}
	return 1, factor
}

// judgeErrors accepts whatever lies between the errors from the expected and the observed information.
func (s Standard) judgeErrors(t *Trial) {
	share := errorShare + math.Sqrt(s.Tolerance())/3
	least, most := s.errorFactors(t)
	within := func(se, a, b float64) bool { return se >= min(a, b)*least*(1-share) && se <= max(a, b)*most*(1+share) }
	var observed []float64
	for j, e := range t.Got {
		se, _ := e.SE()
		if math.IsNaN(se) {
			continue
		}
		t.Given[standard.SE] = true
		if within(se, t.SE[j], t.SE[j]) {
			continue
		}
		if observed == nil {
			observed = t.observedSE()
		}
		if observed != nil && !within(se, t.SE[j], observed[j]) {
			t.miss(standard.SE, "that of %s is %.4g, where the expected information gives %.4g and the observed %.4g",
				t.Model.Parameters[j], se, least*t.SE[j], least*observed[j])
		}
	}
}

// PValue returns that of an estimate's own standard error and df, or NaN.
func PValue(e trial.Estimate) float64 {
	se, df := e.SE()
	if math.IsNaN(df) {
		return df
	}
	return dist.PValue(e.Value()/se, df)
}

func (s Standard) judgePValues(t *Trial) {
	for j, e := range t.Got {
		want := PValue(e)
		if math.IsNaN(want) || math.IsNaN(e.P()) {
			continue
		}
		t.Given[standard.PValue] = true
		if math.Abs(e.P()-want) > 2*math.Pow(10, -s.Digits)+1e-7*want+1e-12 {
			t.miss(standard.PValue, "that of %s is %.6g, where its estimate, se and df give %.6g",
				t.Model.Parameters[j], e.P(), want)
		}
	}
}
