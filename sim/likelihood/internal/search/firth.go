package search

import "math"

// adjust solves U + A = 0 from a start, and ends at s.at. In general that is the
// gradient of nothing, so the search follows Fisher's steps as a flow, and halves
// those that overshoot. Close to the root, Broyden's method learns what scoring
// leaves out, the derivative of A.
func (s *Search) adjust(start []float64) Outcome {
	copy(s.at.theta, start)
	if !s.measure(s.at, true) {
		return Outcome{NoStart, -1}
	}
	copy(s.departure, s.at.theta)
	outcome := s.flow()
	if outcome.Verdict == Edge {
		return s.orEdge(outcome, s.departure)
	}
	return outcome
}

func (s *Search) flow() Outcome {
	s.forget()
	p := progress{tolerance: precise}
	// shrunk follows the variances down. Where there is no root they fall to 0, and
	// the decrement with them.
	shrunk := 1.0
	for range maxSteps {
		multiply(s.direction, s.secant, s.at.scoring)
		if !(dot(s.direction, s.at.gradient) > 0.05*s.at.decrement) {
			s.forget()
			copy(s.direction, s.at.scoring)
		}
		moved, blocked := s.follow()
		if !moved {
			return p.giveUp(s.at, blocked)
		}
		outcome := p.judge(s.at, s.next, blocked)
		if s.at.decrement < 1e-4 {
			shrunk *= changeOf(s.at, s.next).least
			if shrunk < 1e-6 {
				return Outcome{Edge, -1}
			}
		}
		s.learn()
		s.at, s.next = s.next, s.at
		if outcome.Verdict != running {
			return outcome
		}
	}
	return p.giveUp(s.at, p.blocked > 0)
}

// follow finds an s.next along s.direction at which the flow has not turned far
// back, and no standard error has leapt.
func (s *Search) follow() (moved, blocked bool) {
	const leap = 16
	share := 1.0
	for range maxHalvings {
		// The information turns singular next to an edge, as well as beyond one.
		if s.try(s.direction, share, true) && (s.next.singular < 0 || s.at.singular >= 0) {
			before, after := dot(s.moved, s.at.gradient), dot(s.moved, s.next.gradient)
			c := changeOf(s.at, s.next)
			gentle := c.most < leap && c.least > 1.0/leap
			if gentle && (after >= -0.5*before || s.next.decrement < precise) {
				return true, blocked
			}
		} else {
			blocked = true
		}
		share /= 2
	}
	return false, blocked
}

// forget makes s.secant the identity, under which a step is Fisher's.
func (s *Search) forget() {
	clear(s.secant)
	for j := range s.p {
		s.secant[j*s.p+j] = 1
	}
}

// learn updates s.secant so that it takes the last fall in Fisher's step to the
// last move (Broyden 1965), with lengths measured by the information.
func (s *Search) learn() {
	if s.at.decrement > 1 {
		s.forget()
		return
	}
	for j := range s.work {
		s.work[j] = s.at.scoring[j] - s.next.scoring[j]
	}
	predicted, pull := s.direction, s.work
	multiply(predicted, s.secant, s.work)
	multiply(pull, s.next.information, s.moved)
	agreement := dot(pull, predicted)
	if !(agreement > 0.02*dot(pull, s.moved)) {
		s.forget()
		return
	}
	for k := range s.p {
		var weight float64
		for j, v := range pull {
			weight = math.FMA(v, s.secant[j*s.p+k], weight)
		}
		weight /= agreement
		for j, move := range s.moved {
			s.secant[j*s.p+k] += float64((move - predicted[j]) * weight)
		}
	}
}
