package search

import (
	"math"
	"slices"
)

// fold reports whether s.at is near a top where the model folds back on itself, as
// sqrt(se^2 + tau^2) does at tau = 0. If so it moves there, and holds such parameters.
// Their information is 0, so Fisher's steps and the standard errors mislead. But the
// surface still bends down, which it does not on the way to infinity.
func (s *Search) fold() bool {
	top := s.next
	if s.concave || !s.newtonsTop() {
		return false
	}
	for j := range s.p {
		cell := j*s.p + j
		top.held[j] = !s.at.held[j] && top.information[cell] < 1e-10*s.matrix[cell]
		if top.held[j] && !s.fallsAway(j) {
			return false
		}
		if top.held[j] && top.theta[j]*top.theta[j] < 1e4*precise*s.inverse[cell] {
			top.theta[j] = 0 // but for the search's precision
		}
	}
	if !slices.Contains(top.held, true) {
		return false
	}
	s.confine(top.theta)
	for j, held := range s.at.held {
		top.held[j] = top.held[j] || held
	}
	top.logLikelihood = math.NaN()
	if Invert(top.covariance, top.information, top.held) >= 0 || s.logLikelihood(top) < s.logLikelihood(s.at)-1e-6 {
		return false
	}
	s.at, s.next = s.next, s.at
	return true
}

// newtonsTop takes s.next from s.at to a top by Newton's steps alone, unless they fail to
// close in fast. It leaves the observed information in s.matrix, and its inverse in s.inverse.
func (s *Search) newtonsTop() bool {
	top, last := s.next, math.Inf(1)
	copy(top.theta, s.at.theta)
	for s.surface.Measure(top.gradient, top.information, top.theta) && s.newton(top) {
		decrement := dot(s.direction, top.gradient)
		if decrement < precise {
			return true
		}
		if !(decrement < last/10) {
			return false
		}
		last = decrement
		for j, move := range s.direction {
			top.theta[j] += move
		}
		s.confine(top.theta)
	}
	return false
}

// fallsAway reports whether the surface falls on both sides of s.next in a parameter, about
// as the observed information says. On a plateau that stretches to infinity it does not.
func (s *Search) fallsAway(j int) bool {
	const reach = 0.01 // in standard errors
	theta := s.work
	copy(theta, s.next.theta)
	ceiling := s.surface.LogLikelihood(theta) - reach*reach/4
	for _, side := range [...]float64{-reach, reach} {
		theta[j] = s.next.theta[j] + side/math.Sqrt(s.matrix[j*s.p+j])
		if !(s.surface.LogLikelihood(theta) < ceiling) {
			return false
		}
	}
	return true
}

// Unmirror gives the sign of its start, or else a plus, to each parameter of the Result
// whose sign makes no difference, as that of tau does not. The search may cross the fold.
func (s *Search) Unmirror() {
	if s.surface.Plain() {
		return
	}
	for j, v := range s.at.theta {
		isWanted := v == 0 || (v < 0) == (s.given[j] < 0)
		// One value of the likelihood can be the same on both sides by chance.
		if isWanted || -v < s.lower[j] || -v > s.upper[j] || !s.isEven(j, v) || !s.isEven(j, 0.9*v) {
			continue
		}
		s.at.theta[j] = -v
		for k := range s.p { // which turns the variance twice
			s.at.covariance[j*s.p+k] *= -1
			s.at.covariance[k*s.p+j] *= -1
		}
	}
}

// isEven reports whether the surface is as high where a parameter is v as where it is −v.
func (s *Search) isEven(j int, v float64) bool {
	theta := s.work
	copy(theta, s.at.theta)
	theta[j] = -v
	mirrored := s.surface.LogLikelihood(theta)
	theta[j] = v
	return !math.IsInf(mirrored, -1) && mirrored == s.surface.LogLikelihood(theta)
}
