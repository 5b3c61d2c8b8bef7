package search

import "math"

// climb maximises the log-likelihood from a start, by Fisher scoring with step
// halving, and by Newton's method within a standard error of the top. It ends at s.at.
func (s *Search) climb(start []float64, tolerance float64) Outcome {
	copy(s.at.theta, start)
	if !s.measure(s.at, false) {
		return Outcome{NoStart, -1}
	}
	outcome := s.steps(tolerance)
	failed := outcome.Verdict == Singular || outcome.Verdict == NotConverged
	if failed && s.nearsEdge(start) {
		return Outcome{Edge, -1}
	}
	return outcome
}

func (s *Search) steps(tolerance float64) Outcome {
	p := progress{tolerance: tolerance}
	for range maxSteps {
		moved, blocked := s.step()
		if !moved {
			return p.giveUp(s.at, blocked)
		}
		outcome := p.judge(s.at, s.next, blocked)
		s.at, s.next = s.next, s.at
		if outcome.Verdict == Converged && !s.concave && !s.newton() {
			return Outcome{NotConverged, -1} // a saddle
		}
		if outcome.Verdict != running {
			return outcome
		}
	}
	return p.giveUp(s.at, p.blocked > 0)
}

// newton sets s.direction to Newton's step, if the surface bends down in every direction.
func (s *Search) newton() bool {
	if !s.surface.Observed(s.matrix, s.at.theta) || Invert(s.inverse, s.matrix, s.at.held) >= 0 {
		return false
	}
	multiply(s.direction, s.inverse, s.at.gradient)
	return true
}

// step finds a better s.next. blocked says that a full step left the model's domain.
func (s *Search) step() (moved, blocked bool) {
	if !s.concave && s.at.decrement < 1 && s.newton() {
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

// nearsEdge reports whether one of the law's margins has all but gone since the start.
func (s *Search) nearsEdge(start []float64) bool {
	s.surface.Margins(s.margins[0], start)
	s.surface.Margins(s.margins[1], s.at.theta)
	for k, before := range s.margins[0] {
		if s.margins[1][k] < 1e-8*before {
			return true
		}
	}
	return false
}
