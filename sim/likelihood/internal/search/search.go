// Package search finds the maximum of a log-likelihood, or the root of Firth's
// adjusted score, and tells when there is none.
package search

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/vec"
	"github.com/mlesim/mlesim/sim/likelihood/internal/surface"
)

// A Search fits one surface, again and again. Once it has seen data of a size, it
// allocates nothing. It is not safe for concurrent use.
type Search struct {
	surface *surface.Surface
	p       int
	concave bool

	// given is the caller's start, with NaN where there is none.
	given, lower, upper []float64
	bounded             bool
	// Hint, unless nil, holds likely values of some parameters, and NaN for the rest.
	Hint []float64

	at, next *point
	starts   starts
	// origin is the start of the best climb so far, and top its end.
	origin, top []float64
	// departure is where the latest search for Firth's root began.
	departure []float64

	// The rest is working memory.
	direction, moved, work  []float64
	matrix, inverse, secant []float64
	margins                 [2][]float64
	sample                  [][]float64
}

// New returns a search of the surface.
func New(f *surface.Surface) *Search {
	p := f.Parameters()
	s := &Search{surface: f, p: p, concave: f.Concave(), at: newPoint(p), next: newPoint(p)}
	for _, v := range []*[]float64{
		&s.given, &s.lower, &s.upper, &s.origin, &s.top, &s.departure, &s.direction, &s.moved, &s.work,
	} {
		*v = make([]float64, p)
	}
	for _, m := range []*[]float64{&s.matrix, &s.inverse, &s.secant} {
		*m = make([]float64, p*p)
	}
	for k := range s.margins {
		s.margins[k] = make([]float64, f.MarginCount())
	}
	s.starts = newStarts(s)
	return s
}

// Limit sets the start and the bounds. Each may be nil, and the start NaN in places.
func (s *Search) Limit(start, lower, upper []float64) {
	s.bounded = lower != nil || upper != nil
	for j := range s.p {
		s.given[j], s.lower[j], s.upper[j] = math.NaN(), math.Inf(-1), math.Inf(1)
	}
	copy(s.given, start)
	copy(s.lower, lower)
	copy(s.upper, upper)
	s.confine(s.given)
}

func (s *Search) confine(theta []float64) {
	for j := 0; s.bounded && j < s.p; j++ {
		theta[j] = min(max(theta[j], s.lower[j]), s.upper[j])
	}
}

// Result returns where a search converged, the covariance there, and which
// parameters a bound or a fold holds. The next search reuses the memory.
func (s *Search) Result() (theta, covariance []float64, held []bool) {
	return s.at.theta, s.at.covariance, s.at.held
}

// Maximise looks for the maximum likelihood estimate.
func (s *Search) Maximise() Outcome { return s.maximise(precise) }

// Firth looks for the root of the adjusted score: from near the maximum if there is
// one, then from where that search began, and then from starts of its own.
func (s *Search) Firth() Outcome {
	const near = 0.01
	if s.surface.Unadjusted() {
		return s.Maximise()
	}
	top := s.maximise(near)
	switch top.Verdict {
	case NoStart:
		return top
	case Converged:
		first := s.adjust(s.at.theta)
		if first.Verdict != Converged && s.adjust(s.origin).Verdict == Converged {
			return Outcome{Converged, -1}
		}
		return first
	}
	first := s.adjust(s.origin)
	if first.Verdict == Converged && (s.surface.Plain() || slices.Equal(s.origin, s.given)) {
		return first
	}
	outcome := s.likeliestRoot(first)
	if outcome.Verdict == NoStart && top.Verdict == Edge {
		return top // every start lay on it
	}
	return outcome
}

// likeliestRoot tries starts of its own, after a first search that ended as given. With
// no maximum to stay near, a search can end at a root that has little to do with the data.
func (s *Search) likeliestRoot(best Outcome) Outcome {
	others := maxStarts
	if s.surface.Plain() {
		others = 2 * plainStarts
	}
	height := math.Inf(-1)
	keep := func() {
		if reached := s.logLikelihood(s.at); reached > height {
			best, height = Outcome{Converged, -1}, reached
			copy(s.top, s.at.theta)
		}
	}
	if best.Verdict == Converged {
		keep()
	}
	for k := range others {
		if outcome := s.adjust(s.starts.number(k, s.penalised)); outcome.Verdict == Converged {
			keep()
		} else if best.Verdict == NoStart {
			best = outcome
		}
	}
	if best.Verdict == Converged {
		copy(s.at.theta, s.top)
		s.measure(s.at, true)
	}
	return best
}

// penalised is the log-likelihood with Jeffreys's penalty, from the diagonal of the
// information. It is low on the way to infinity, where Firth's search cannot start.
func (s *Search) penalised(theta []float64) float64 {
	height := s.surface.LogLikelihood(theta)
	if math.IsInf(height, -1) || !s.surface.Information(s.matrix, theta) {
		return math.Inf(-1)
	}
	for j := range s.p {
		height += float64(vec.LogOf(max(s.matrix[j*s.p+j], 0)) / 2)
	}
	return height
}

// A record is the best of the climbs so far.
type record struct {
	Outcome
	height float64
	// times counts the climbs that ended at that height.
	times int
}

func (s *Search) maximise(tolerance float64) Outcome {
	best := record{Outcome{NoStart, -1}, math.Inf(-1), 0}
	if slices.ContainsFunc(s.given, math.IsNaN) {
		if !s.concave && s.fromSample(tolerance) {
			return Outcome{Converged, -1}
		}
		return s.explore(best, maxStarts, tolerance)
	}
	outcome := s.climb(s.given, tolerance)
	if outcome.Found() || s.isFinal(outcome) {
		copy(s.origin, s.given)
		return outcome
	}
	s.note(&best, outcome, s.given, tolerance)
	if outcome.Verdict == Infinite || outcome.Verdict == Edge {
		return s.explore(best, plainStarts, tolerance)
	}
	return s.explore(best, maxStarts, tolerance)
}

// isFinal reports whether no other start could end otherwise.
func (s *Search) isFinal(o Outcome) bool {
	return s.concave && (o.Verdict == Converged || o.Verdict == Infinite)
}

// explore climbs from starts of its own, until enough of them agree on the top.
func (s *Search) explore(best record, count int, tolerance float64) Outcome {
	atLeast, agreeing := 8, 3
	if s.surface.Plain() {
		atLeast, agreeing = plainStarts, plainStarts
	}
	if s.Hint != nil { // a wide search has gone into that
		count = min(count, atLeast)
	}
	for k := range count {
		start := s.starts.number(k, s.surface.LogLikelihood)
		outcome := s.climb(start, tolerance)
		if s.isFinal(outcome) {
			copy(s.origin, start)
			return outcome
		}
		if outcome.Verdict == NoStart {
			outcome = s.onEdge(start)
		}
		s.note(&best, outcome, start, tolerance)
		if k+1 >= atLeast && best.times >= agreeing && (best.Verdict <= Infinite || k >= 2*plainStarts) {
			break
		}
	}
	if best.Found() {
		copy(s.at.theta, s.top)
		s.measure(s.at, false)
	}
	if best.Verdict == Folded && !s.fold() {
		return Outcome{NotConverged, -1}
	}
	return best.Outcome
}

// note keeps the climb that has just ended, if it went higher than the others.
// Among equals it keeps the clearest verdict.
func (s *Search) note(best *record, o Outcome, start []float64, tolerance float64) {
	if o.Verdict == NoStart {
		return
	}
	height, slack := s.logLikelihood(s.at), max(1e-4, tolerance)
	if height < best.height-slack {
		return
	}
	higher := height > best.height+slack
	if higher {
		best.times = 0
	}
	best.times++
	if higher || o.Verdict < best.Verdict {
		best.Outcome, best.height = o, height
		copy(s.origin, start)
		copy(s.top, s.at.theta)
	}
}

// fromSample explores a sample of many rows, and reports whether the climb on all
// of them converges from its top.
func (s *Search) fromSample(tolerance float64) bool {
	const size = 2000
	x, y := s.surface.Data()
	if len(y) < 2*size {
		return false
	}
	for len(s.sample) <= len(x) {
		s.sample = append(s.sample, make([]float64, size))
	}
	s.starts.source.Seed(0, 0)
	for i := range size {
		row := s.starts.random.IntN(len(y))
		for k, column := range x {
			s.sample[k][i] = column[row]
		}
		s.sample[len(x)][i] = y[row]
	}
	s.surface.SetData(s.sample[:len(x)], s.sample[len(x)])
	outcome := s.maximise(tolerance)
	s.surface.SetData(x, y)
	from := s.origin
	if outcome.Verdict == Converged {
		from = s.top
	}
	return outcome.Verdict != NoStart && s.climb(from, tolerance).Verdict == Converged
}
