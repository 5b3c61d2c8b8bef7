package estimatortest

import (
	"iter"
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
}

// Layer 2 takes a few data sets from each of the first cases.
const (
	familiesPerCase = 2
	familyCases     = 64
)

// requests yields those of the cases: first for layer 2, then the trials. An
// error ends them, and is left in s.err.
func (s *session) requests(cases []*testCase) iter.Seq[request] {
	return func(yield func(request) bool) {
		for i, c := range cases {
			for d := range s.draws(c, s.families(i, c)) {
				for r := range s.familyRequests(c, d) {
					if !yield(r) {
						return
					}
				}
			}
		}
		for _, c := range cases {
			for d := range s.draws(c, c.trials) {
				if !yield(request{of: c, data: d}) {
					return
				}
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

// draws yields the first data sets of a case.
func (s *session) draws(c *testCase, count int64) iter.Seq[fit.Data] {
	return func(yield func(fit.Data) bool) {
		if count == 0 {
			return
		}
		sampler, err := sim.NewSampler(c.scenario, s.Seed, s.Engine)
		var d fit.Data
		for k := int64(0); k < count && err == nil; k++ {
			x := d.X
			if d, err = sampler.Trial(k); err != nil {
				break
			}
			if !slices.Equal(x, d.X) {
				x = slices.Clone(d.X)
			}
			if d.X, d.Y, d.Level = x, slices.Clone(d.Y), c.level; !yield(d) {
				return
			}
		}
		s.fail(err)
	}
}

// A batch goes to one process. The default battery fits in one, so that the
// program starts once and meets data of every size.
const (
	batchRequests = 50_000
	batchPoints   = 2_000_000
)

func batches(requests iter.Seq[request]) iter.Seq[[]request] {
	return func(yield func([]request) bool) {
		var batch []request
		points := 0
		for r := range requests {
			batch, points = append(batch, r), points+len(r.data.X)
			if len(batch) < batchRequests && points < batchPoints {
				continue
			}
			if !yield(batch) {
				return
			}
			batch, points = nil, 0
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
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
