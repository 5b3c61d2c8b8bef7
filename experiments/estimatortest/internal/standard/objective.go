package standard

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A law is a likelihood other than the normal one.
type law interface {
	// profile maximises the likelihood of some residuals over the scale. It
	// returns the β of that scale, and the objective: exp(−loglik/n) times a
	// constant, which makes it grow with the residuals as √RSS does.
	profile(residuals []float64) (objective, beta float64)
}

func (s *Standard) judgeObjective(t *Trial) {
	t.Reached = s.objective(t, t.Got.W)
	excess, distance := t.Reached-t.Objective, floats.Distance(t.Got.W, t.Want.W, 2)
	hasDigits := excess <= t.TolRoot
	t.Digits = digits(excess, t.Objective)
	switch {
	case t.IllConditioned():
		t.Digits = digits(excess, t.TolRoot/s.precision)
	case t.NoiseFree && hasDigits:
		t.Digits = digits(excess, t.Norm*t.Scale) // the least objective is only rounding error
	case !hasDigits && t.Apart(t.Got.W, t.Want.W) <= s.precision*t.termSize(t.Want.W):
		// Under little noise, the objective loses the digits that w still has.
		hasDigits, t.Digits = true, digits(distance, t.Scale)
	}
	t.settleW(hasDigits, t.Reached <= math.Hypot(t.Objective, t.bar))
	if law, ok := s.law.(student); ok && t.Wrong[W] && law.isSummit(t, t.Reached) {
		t.Wrong[W], t.Local, t.Digits = false, true, 16
	}
	if t.Given[Beta] {
		// The likelihood is flat at its top, so β needs only half the digits.
		_, beta := s.law.profile(t.Residuals(t.Got.W))
		tol := 2*math.Sqrt(s.precision*beta) + t.allowedRoot()
		t.Wrong[Beta] = !(math.Abs(math.Sqrt(*t.Got.Beta)-math.Sqrt(beta)) <= tol)
	}
}

type laplace struct{}

func (laplace) profile(r []float64) (objective, beta float64) {
	n := float64(len(r))
	scale := floats.Norm(r, 1) / n
	return scale * math.Sqrt(n), 2 * scale * scale
}

type student struct{ nu float64 }

func (l student) profile(r []float64) (objective, beta float64) {
	s2, n := l.squaredScale(r), float64(len(r))
	if s2 == 0 {
		return 0, 0
	}
	sum := 0.0
	for _, v := range r {
		sum += math.Log1p(v * v / (l.nu * s2))
	}
	beta = s2
	if l.nu > 2 {
		beta *= l.nu / (l.nu - 2)
	}
	return math.Sqrt(n*s2) * math.Exp(((l.nu+1)*sum/n-1)/2), beta
}

// squaredScale solves mean((ν+1)r²/(νs² + r²)) = 1 for s², by Newton's method
// in 1/s². The left side is concave in that, so the steps never overshoot.
func (l student) squaredScale(r []float64) float64 {
	n, inverse := float64(len(r)), 0.0
	for range 200 {
		value, slope := 0.0, 0.0
		for _, v := range r {
			share := 1 / (l.nu + v*v*inverse)
			value += v * v * inverse * share
			slope += v * v * l.nu * share * share
		}
		step := (n/(l.nu+1) - value) / slope
		inverse += step
		if !(step > 1e-10*inverse) {
			break
		}
	}
	return 1 / inverse
}

// isSummit reports whether steps of reweighted least squares, which can only
// climb, gain nothing on the reply. The t likelihood can have several maxima.
func (l student) isSummit(t *Trial, objective float64) bool {
	w := slices.Clone(t.Got.W)
	for range 50 {
		r := t.Residuals(w)
		x, s2 := mat.DenseCopyOf(t.X), l.squaredScale(r)
		for i, v := range r {
			weight := 1 / math.Sqrt(l.nu+v*v/s2)
			floats.Scale(weight, x.RawRowView(i))
			r[i] *= weight
		}
		var step mat.VecDense
		if step.SolveVec(x, mat.NewVecDense(len(r), r)) != nil {
			return false
		}
		floats.Add(w, step.RawVector().Data)
		if next, _ := l.profile(t.Residuals(w)); !(objective-next <= t.TolRoot) {
			return false
		}
	}
	return true
}
