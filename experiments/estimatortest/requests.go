package estimatortest

import (
	"context"
	"slices"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// A request is a data set to fit, and what its reply is for. Its data never
// change, so requests may share them.
type request struct {
	of   *testCase
	data fit.Data
	// A request with a family takes part in layer 2: as its base, or to test
	// a property. The others are the trials of their case.
	family   *family
	property *property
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
func (s *session) sendOwn(ctx context.Context, cases []*testCase) {
	for i, c := range cases {
		for _, d := range s.draw(c, s.families(i, c)) {
			s.sendFamily(ctx, c, d)
		}
	}
	for _, c := range cases {
		if c.role != statistics {
			for _, d := range s.draw(c, c.trials) {
				s.send(ctx, request{of: c, data: d})
			}
		}
	}
}

// families returns how many data sets the ith case gives to layer 2.
func (s *session) families(i int, c *testCase) int64 {
	switch {
	case s.Expect == standard.Valid || c.role == accuracy || i >= familyCases:
		return 0
	case c.scenario.N > 1000 && c.role == probe:
		return 0 // too slow for what it would add
	}
	return familiesPerCase
}

// countRequests returns how many requests all the cases make.
func (s *session) countRequests() (total int64) {
	for i, c := range s.cases {
		total += c.trials + s.families(i, c)*int64(1+len(s.properties))
	}
	return total
}

// draw returns the first few data sets of a case. An error is left in s.err.
func (s *session) draw(c *testCase, count int64) (drawn []fit.Data) {
	if count == 0 || s.err != nil {
		return nil
	}
	sampler, err := sim.NewSampler(c.scenario, s.Seed, s.Engine)
	for k := int64(0); k < count && err == nil; k++ {
		var d fit.Data
		d, err = sampler.Trial(k)
		drawn = append(drawn, c.keep(d))
	}
	s.fail(err)
	if err != nil {
		return nil
	}
	return drawn
}

// keep copies a data set of the case out of its sampler's memory.
func (c *testCase) keep(d fit.Data) fit.Data {
	return fit.Data{X: slices.Clone(d.X), Y: slices.Clone(d.Y), Degree: d.Degree, Level: c.level}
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
	s.batch.points += len(r.data.X)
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
	last   []fit.Data
	bySize map[[2]int][]fit.Data // the first and the latest
}

// before returns those of them that precede d, and then adds d.
func (h *history) before(d fit.Data) []fit.Data {
	if h.bySize == nil {
		h.bySize = map[[2]int][]fit.Data{}
	}
	size := [2]int{len(d.X), d.Degree}
	same := h.bySize[size]
	earlier := slices.Concat(same, h.last)
	h.last = []fit.Data{d}
	h.bySize[size] = append(same[:min(1, len(same))], d)
	return earlier
}
