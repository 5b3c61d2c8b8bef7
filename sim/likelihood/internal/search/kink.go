package search

import "math"

// alongKink goes on with a climb that goes to and fro over a kink, as c does over one of the x
// in max(x - c, 0). The top may lie there, where the slope jumps past 0 and is never 0 itself.
func (s *Search) alongKink(tolerance float64) Outcome {
	for j := range s.p {
		if kink, found := s.kinkNear(j); found {
			return s.holdAt(j, kink, tolerance)
		}
	}
	return Outcome{NotConverged, -1}
}

// holdAt climbs in the other parameters, with one held on its kink.
func (s *Search) holdAt(j int, kink, tolerance float64) Outcome {
	lower, upper, bounded := s.lower[j], s.upper[j], s.bounded
	s.at.theta[j] = kink
	s.lower[j], s.upper[j], s.bounded = kink, kink, true
	converged := s.measure(s.at, false) && s.steps(tolerance).Verdict == Converged
	s.lower[j], s.upper[j], s.bounded = lower, upper, bounded
	switch {
	case !converged || !s.measure(s.at, false) || s.at.singular >= 0:
		return Outcome{NotConverged, -1}
	case s.isKink(j, kink):
		return Outcome{Converged, -1}
	}
	return s.steps(tolerance) // the others have moved, and the way on is open
}

// kinkNear looks uphill from s.at in one parameter, as far as a standard error.
func (s *Search) kinkNear(j int) (kink float64, found bool) {
	const halvings = 50
	rising := s.at.theta[j]
	side := math.Copysign(1, s.at.gradient[j])
	falling := min(max(rising+side/math.Sqrt(s.at.information[j*s.p+j]), s.lower[j]), s.upper[j])
	if !(side*s.slope(j, falling) < 0) {
		return 0, false
	}
	for range halvings {
		if middle := (rising + falling) / 2; side*s.slope(j, middle) > 0 {
			rising = middle
		} else {
			falling = middle
		}
	}
	return rising, s.isKink(j, rising)
}

// isKink reports whether the surface rises steeply from both sides to a value of a parameter.
func (s *Search) isKink(j int, v float64) bool {
	// Both are in standard errors. A smooth top has a slope of about gap there.
	const gap, steep = 1e-8, 1e-5
	se := 1 / math.Sqrt(s.at.information[j*s.p+j])
	return s.slope(j, math.FMA(-gap, se, v))*se > steep && s.slope(j, math.FMA(gap, se, v))*se < -steep
}

// slope returns the score of a parameter at a value, with the others as in s.at, or NaN.
func (s *Search) slope(j int, v float64) float64 {
	probe := s.next
	copy(probe.theta, s.at.theta)
	probe.theta[j] = v
	if !s.surface.Measure(probe.gradient, probe.information, probe.theta) {
		return math.NaN()
	}
	return probe.gradient[j]
}
