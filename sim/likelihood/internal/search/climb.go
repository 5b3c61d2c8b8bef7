package search

import (
	"math"
	"slices"
)

// climb maximises the log-likelihood from a start, by Fisher scoring with step
// halving, and by Newton's method within a standard error of the top. It ends at s.at.
func (s *Search) climb(start []float64, tolerance float64) Outcome {
	copy(s.at.theta, start)
	if !s.measure(s.at, false) {
		return Outcome{NoStart, -1}
	}
	outcome := s.steps(tolerance)
	if outcome.Verdict == NotConverged && !s.concave {
		outcome = s.alongKink(tolerance)
	}
	if outcome.Found() || outcome.Verdict == Infinite {
		return outcome
	}
	if s.fold() {
		return Outcome{Folded, -1}
	}
	outcome = s.orEdge(outcome, start)
	if outcome.Verdict == Edge {
		return outcome
	}
	if j := s.spent(start); j >= 0 {
		return Outcome{Plateau, j}
	}
	return outcome
}

func (s *Search) steps(tolerance float64) Outcome {
	p := progress{tolerance: tolerance, climbing: true}
	for range maxSteps {
		moved, blocked := s.step()
		if !moved {
			return p.giveUp(s.at, blocked)
		}
		outcome := p.judge(s.at, s.next, blocked)
		s.at, s.next = s.next, s.at
		if outcome.Verdict == Converged && !s.concave && !s.newton(s.at) {
			return Outcome{NotConverged, -1} // a saddle
		}
		if outcome.Verdict != running {
			return outcome
		}
		if p.growing >= trend && p.flat == 0 && s.fold() {
			return Outcome{Folded, -1}
		}
	}
	return p.giveUp(s.at, p.blocked > 0)
}

// newton sets s.direction to Newton's step from a point, if the surface bends down there
// in every direction that s.at does not hold.
func (s *Search) newton(from *point) bool {
	if !s.surface.Observed(s.matrix, from.theta) || Invert(s.inverse, s.matrix, s.at.held) >= 0 {
		return false
	}
	multiply(s.direction, s.inverse, from.gradient)
	return true
}

// step finds a better s.next. blocked says that a full step left the model's domain.
func (s *Search) step() (moved, blocked bool) {
	if !s.concave && s.at.decrement < 1 && s.newton(s.at) {
		// Far from a maximum, Newton's step can be too long for a plain reason.
		for share := 1.0; share > 0.1 && !blocked; share /= 2 {
			blocked = !s.try(s.direction, share, false)
			if !blocked && s.improves() {
				return true, false
			}
		}
	}
	share := 1.0
	for range maxHalvings {
		if !s.try(s.at.scoring, share, false) {
			blocked = true
		} else if s.improves() {
			return true, blocked
		}
		share /= 2
	}
	return false, blocked
}

// improves reports whether s.next is better than s.at. The slopes at the two ends
// settle most steps, and spare the logarithms of the log-likelihood. They also
// settle those whose gain would be lost in its rounding.
func (s *Search) improves() bool {
	const near, withinRounding = 25, 1e-6
	at, next := s.at, s.next
	before, after := dot(s.moved, at.gradient), dot(s.moved, next.gradient)
	overshot := after < -0.8*before
	switch {
	case max(at.decrement, next.decrement) < precise:
		return true
	case max(at.decrement, next.decrement) < withinRounding:
		return !overshot
	case !overshot && next.decrement < at.decrement/2 && next.singular < 0 && (s.concave || at.decrement < near):
		return true
	}
	reached := s.logLikelihood(next) // first, while the surface holds this point
	return reached >= math.FMA(0.01, max(before, 0), s.logLikelihood(at)) && !math.IsInf(reached, -1)
}

// spent returns a parameter in which the surface has risen from the start to a level
// that it keeps from there on, or −1.
func (s *Search) spent(start []float64) int {
	const level, clearRise = 1e-9, 1e-6
	height, theta := s.logLikelihood(s.at), s.work
	for j, end := range s.at.theta {
		copy(theta, s.at.theta)
		// gain is that over the end, at a share of the way there.
		gain := func(share float64) float64 {
			theta[j] = math.FMA(share, end-start[j], start[j])
			return s.surface.LogLikelihood(theta) - height
		}
		isSpent := gain(0) < -clearRise && math.Abs(gain(2)) < level && math.Abs(gain(16)) < level
		for share := 0.5; isSpent && share > 1e-30; share /= 2 {
			isSpent = gain(share) < level
		}
		if isSpent {
			return j
		}
	}
	return -1
}

// orEdge turns a failure into an Edge if one of the law's margins has all but gone since
// the start. It gives an Edge the margin that has shrunk the most, if any clearly has.
func (s *Search) orEdge(failure Outcome, start []float64) Outcome {
	const allButGone, clearlyShrunk = 1e-8, 0.01
	s.surface.Margins(s.margins[0], start)
	s.surface.Margins(s.margins[1], s.at.theta)
	margin, left := -1, clearlyShrunk
	for k, before := range s.margins[0] {
		if share := s.margins[1][k] / before; share < left {
			margin, left = k, share
		}
	}
	if left < allButGone || failure.Verdict == Edge {
		return Outcome{Edge, margin}
	}
	return failure
}

// onEdge judges a start from which there is no step. It is an Edge if it gives the
// data a chance while one of the law's margins is 0, as p = 1 does for data of ones.
func (s *Search) onEdge(start []float64) Outcome {
	if math.IsInf(s.logLikelihood(s.at), -1) {
		return Outcome{NoStart, -1}
	}
	s.surface.Margins(s.margins[0], start)
	if margin := slices.Index(s.margins[0], 0); margin >= 0 {
		return Outcome{Edge, margin}
	}
	return Outcome{NoStart, -1}
}
