package trust

import "math"

// Bounds are kept by an active set (Nocedal and Wright 2006, §16.5). A step that
// meets a bound ends there, and the coefficient is held on it. At a minimum in the
// others, a held coefficient is let go if the residuals pull it inside.

// within returns the nearest value that coefficient j may have.
func (s *Solver) within(j int, w float64) float64 {
	if len(s.problem.Lower) == 0 {
		return w
	}
	return max(s.problem.Lower[j], min(w, s.problem.Upper[j]))
}

// inward is the sign of a move off the bound that coefficient j is on, or 0 if it is on none.
func (s *Solver) inward(j int) float64 {
	switch {
	case len(s.problem.Lower) == 0:
		return 0
	case s.at.w[j] == s.problem.Lower[j]:
		return 1
	case s.at.w[j] == s.problem.Upper[j]:
		return -1
	}
	return 0
}

// begin linearises at the start, with whatever starts on a bound held there.
func (s *Solver) begin() bool {
	for j := range s.held {
		s.held[j] = s.inward(j) != 0
	}
	return s.linearise(&s.at)
}

func (s *Solver) hold(j int, held bool) {
	if j >= 0 {
		s.held[j] = held
	}
}

// cutAtBound sets next.w to the end of the step, or to where that first meets a
// bound. It returns the share of the step that is left, and the coefficient at
// fault, or −1.
func (s *Solver) cutAtBound() (share float64, blocked int) {
	share, blocked = 1, -1
	var bound float64
	for j := range s.problem.Lower {
		end := s.at.w[j] + s.step[j]
		if limit := s.within(j, end); limit != end && (limit-s.at.w[j])/s.step[j] <= share {
			share, blocked = (limit-s.at.w[j])/s.step[j], j
			bound = limit
		}
	}
	for j := range s.step {
		s.step[j] *= share
	}
	s.moved(s.step)
	if blocked >= 0 {
		s.next.w[blocked] = bound
	}
	return share, blocked
}

// release lets go of the held coefficient that is pulled inside hardest, and
// reports whether there was one.
func (s *Solver) release() bool {
	if len(s.problem.Lower) == 0 {
		return false
	}
	s.linearise(&s.at) // the pulls may be those of a step that was turned down
	chosen, hardest := -1, 1e-9*s.at.misfit+16*s.at.noise
	for j, held := range s.held {
		if held && math.IsNaN(s.pull[j]) && s.leaveSteepBound(j) {
			return true
		}
		if pull := s.inward(j) * s.pull[j]; held && pull > hardest {
			chosen, hardest = j, pull
		}
	}
	s.hold(chosen, false)
	return chosen >= 0 && s.linearise(&s.at)
}

// leaveSteepBound serves a held coefficient whose slope is not finite, as that of
// sqrt(w) at 0. It tries ever shorter moves inside, and takes the first that helps.
func (s *Solver) leaveSteepBound(j int) bool {
	for move := 1e12; move > 1e-24; move /= 100 {
		if s.moveIfBetter(j, s.inward(j)*move) {
			return true
		}
	}
	return false
}

// moveIfBetter moves a held coefficient and lets it go, if that lowers the sum of squares.
func (s *Solver) moveIfBetter(j int, move float64) bool {
	clear(s.step)
	s.step[j] = move
	if !(s.fall(s.moved(s.step)) > s.at.resolution()) {
		return false
	}
	s.held[j] = false
	if s.accept(-1) {
		return true
	}
	s.held[j] = true
	s.linearise(&s.at)
	return false
}
