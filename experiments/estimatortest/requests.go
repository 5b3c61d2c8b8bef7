package estimatortest

import (
	"context"
	"slices"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/cases"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/property"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim/fit"
)

// A request is a data set to fit, and what its reply is for. Its data never
// change, so requests may share them.
type request struct {
	of   *testCase
	data Request
	// A request with a family takes part in layer 2: as its base, or to test
	// a property. The others are the trials of their case.
	family   *family
	property *propertyScore
	change   *property.Change
	// primes marks a request that only gives a stale cache something to hold.
	primes bool
	// toStudy is set for a trial that the study drew, and takes the reply there.
	toStudy func(fit.Estimate, error)
}

// Layer 2 takes a few data sets from each of the first cases.
const (
	familiesPerCase = 2
	familyCases     = 64
)

// sendOwn sends the requests of the cases that the study does not make: first
// those of layer 2, and then the trials of the cases outside the study.
func (s *session) sendOwn(ctx context.Context, own []*testCase) {
	for i, c := range own {
		for _, d := range s.draw(c, s.families(i, c)) {
			s.sendFamily(ctx, c, d)
		}
	}
	for _, c := range own {
		if !c.InStudy() {
			for _, d := range s.draw(c, c.Trials) {
				s.send(ctx, request{of: c, data: d})
			}
		}
	}
}

// families returns how many data sets the ith case gives to layer 2.
func (s *session) families(i int, c *testCase) int64 {
	switch {
	case s.Expect == standard.Valid || c.Role == cases.Accuracy || i >= familyCases:
		return 0
	case c.N > 1000 && c.Role == cases.Probe:
		return 0 // too slow for what it would add
	}
	return familiesPerCase
}

// countRequests returns how many requests all the cases make, if every property applies.
func (s *session) countRequests() (total int64) {
	for i, c := range s.cases {
		total += c.Trials + s.families(i, c)*int64(1+len(s.properties))
	}
	return total
}

// draw returns the first few data sets of a case. An error is left in s.err.
func (s *session) draw(c *testCase, count int64) []Request {
	if s.err != nil {
		return nil
	}
	drawn, err := c.Draw(count)
	s.fail(err)
	return drawn
}

// A batch goes to one process. These limits bound the memory that it takes.
const (
	batchRequests = 50_000
	batchPoints   = 2_000_000
)

// A batch holds the requests that wait to be asked.
type batch struct {
	requests []request
	points   int
}

// send adds a request to the batch, and asks that if it is full.
func (s *session) send(ctx context.Context, r request) {
	s.batch.requests = append(s.batch.requests, r)
	s.batch.points += len(r.data.Y) * max(r.data.P()-r.data.Degree-1, 1)
	if len(s.batch.requests) >= batchRequests || s.batch.points >= batchPoints {
		s.flush(ctx)
	}
}

// flush asks the batch, unless the work has stopped. An error is left in s.err.
func (s *session) flush(ctx context.Context) {
	// The study ends its ctx, with the cause, if it cannot draw a trial.
	s.fail(context.Cause(ctx))
	if s.err == nil && len(s.batch.requests) > 0 {
		s.fail(s.ask(ctx, s.batch.requests))
	}
	s.batch = batch{}
}

// A history remembers the requests that a stale cache is likely to hold.
type history struct {
	last   []Request
	bySize map[[2]int][]Request // the first and the latest
}

// before returns those of them that precede d, and then adds d.
func (h *history) before(d Request) []Request {
	if h.bySize == nil {
		h.bySize = map[[2]int][]Request{}
	}
	size := [2]int{len(d.Y), d.P()}
	same := h.bySize[size]
	earlier := slices.Concat(same, h.last)
	h.last = []Request{d}
	h.bySize[size] = append(same[:min(1, len(same))], d)
	return earlier
}
