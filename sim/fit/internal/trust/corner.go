package trust

import "slices"

// settleAtCorner goes on from a search that has stalled, perhaps where a bend of the
// curve meets a row. It holds the Bends and fits the rest, and lets go of one whose
// move still helps. It reports whether it has ended at a minimum.
func (s *Solver) settleAtCorner() bool {
	copy(s.at.w, s.best)
	s.begin()
	status := Stalled
	for range 10 * len(s.problem.Bends) {
		if status == Stalled {
			for _, j := range s.problem.Bends {
				s.held[j] = true
			}
			s.linearise(&s.at)
		}
		status = s.settle(byEffect)
		switch {
		case status == Stalled:
		case status != Converged:
			return false
		case !s.release() && !slices.ContainsFunc(s.problem.Bends, s.leaveCorner):
			return !slices.ContainsFunc(s.problem.Bends, func(j int) bool { return s.held[j] && s.heldLengths[j] == 0 })
		}
	}
	return false
}

// leaveCorner tries a small move of a held coefficient to each side, and reports whether one helped.
func (s *Solver) leaveCorner(j int) bool {
	s.linearise(&s.at)
	move := divide(1e-6*s.at.misfit, s.heldLengths[j])
	return s.held[j] && (s.moveIfBetter(j, move) || s.moveIfBetter(j, -move))
}
