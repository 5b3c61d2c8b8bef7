// Package tally holds summaries of ranges of trials that can be merged without
// loss. Merging follows one fixed tree, so a total has the same bits however
// the trials were shared among workers, shards or restarts.
//
// It is for programs that read what package schedule returns, or write a job for it.
// Package experiments turns tallies into figures.
package tally

import (
	"cmp"
	"slices"
	"sync"
)

// A Set summarises the trials First to First+Trials−1 of one job. Every Set of
// a job has the same quantities in the same order.
type Set struct {
	First, Trials int64
	Quantities    []Quantity
}

// A Quantity is all that is kept about one estimator's estimates of one target.
type Quantity struct {
	Estimator, Target string

	// Errors holds estimate − truth, for the trials that gave an estimate.
	Errors Moments
	// Paired holds this estimator's errors (A) beside the first estimator's
	// (B) on the same data. It is nil where there is nothing to compare.
	Paired *Pair

	// Failed counts the trials whose fit failed, and Reason is the first one's error.
	Failed int64
	Reason string
	// Tied counts the estimates that depend on a tie-break.
	Tied int64

	// Intervals counts the confidence intervals, and Covered those that held
	// the truth. FromZ and FromT count those that were formed from a standard
	// error with a normal or a t quantile.
	Intervals, Covered int64
	FromZ, FromT       int64

	// Detail is nil where the further measures that it serves are not wanted.
	Detail *Detail

	// Sample[i] is the estimate in trial First+i (its error, if the truth varies),
	// and Limits[i] its interval,
	// with NaN for none. They are kept for a job's leading trials only.
	Sample []float64
	Limits [][2]float64
}

// A Detail is what a Quantity needs for the measures of standard errors, intervals
// and tests, and for a truth that varies by trial.
type Detail struct {
	// Reported holds errors (A) beside the squares of their standard errors (B).
	Reported Pair
	// Tests counts the tests of the null value, and Rejected those that rejected it.
	Tests, Rejected int64
	// Estimates and Truths hold the two sides of each error, and Relative the
	// error over its truth, where that is not 0.
	Estimates, Truths, Relative Moments
	// Widths holds those of the intervals that are bounded.
	Widths Moments
	// Errors holds the errors once more, to the sixth power.
	Errors SixMoments
	// SetAside counts the estimates that are in no other tally, because another
	// estimator did not finish their trial.
	SetAside int64
}

func (d *Detail) absorb(later *Detail) {
	d.Reported = d.Reported.Merge(later.Reported)
	d.Tests += later.Tests
	d.Rejected += later.Rejected
	d.Estimates = d.Estimates.Merge(later.Estimates)
	d.Truths = d.Truths.Merge(later.Truths)
	d.Relative = d.Relative.Merge(later.Relative)
	d.Widths = d.Widths.Merge(later.Widths)
	d.Errors = d.Errors.Merge(later.Errors)
	d.SetAside += later.SetAside
}

// End returns the number of the first trial after the Set.
func (s Set) End() int64 { return s.First + s.Trials }

// Find returns the named quantity, or nil.
func (s Set) Find(estimator, target string) *Quantity {
	for i := range s.Quantities {
		if q := &s.Quantities[i]; q.Estimator == estimator && q.Target == target {
			return q
		}
	}
	return nil
}

// clone copies what absorb changes in place. Samples are only ever replaced, so
// they stay shared.
func (s Set) clone() Set {
	copies, _ := spares.Get().(*[]Quantity)
	if copies == nil || len(*copies) != len(s.Quantities) {
		copies = new(make([]Quantity, len(s.Quantities)))
	}
	for i, q := range s.Quantities {
		old := &(*copies)[i]
		q.Paired = copied(q.Paired, old.Paired)
		q.Detail = copied(q.Detail, old.Detail)
		*old = q
	}
	s.Quantities = *copies
	return s
}

// spares holds the memory of Sets that a Tree has merged away. Without it, every second
// block leaves garbage, and collecting that takes a tenth of a run of short trials.
var spares sync.Pool

// release gives up the memory of a Set of a Tree's own, which nothing may use afterwards.
func (s Set) release() { spares.Put(&s.Quantities) }

// copied returns a copy of what from points to, in the memory of old if there is any.
func copied[T any](from, old *T) *T {
	switch {
	case from == nil:
		return nil
	case old == nil:
		return new(*from)
	}
	*old = *from
	return old
}

// absorb adds a Set of later trials.
func (s *Set) absorb(later Set) {
	s.Trials += later.Trials
	for i := range s.Quantities {
		s.Quantities[i].absorb(&later.Quantities[i])
	}
}

func (q *Quantity) absorb(later *Quantity) {
	q.Errors = q.Errors.Merge(later.Errors)
	if q.Paired != nil && later.Paired != nil {
		*q.Paired = q.Paired.Merge(*later.Paired)
	}
	if q.Detail != nil && later.Detail != nil {
		q.Detail.absorb(later.Detail)
	}
	q.Failed += later.Failed
	q.Reason = cmp.Or(q.Reason, later.Reason)
	q.Tied += later.Tied
	q.Intervals += later.Intervals
	q.Covered += later.Covered
	q.FromZ += later.FromZ
	q.FromT += later.FromT
	if len(later.Sample) > 0 {
		q.Sample = joined(q.Sample, later.Sample)
	}
	if len(later.Limits) > 0 {
		q.Limits = slices.Concat(q.Limits, later.Limits)
	}
}

// joined returns a followed by b, which is not empty. If b follows a in memory already, nothing is copied.
func joined(a, b []float64) []float64 {
	if size := len(a) + len(b); size <= cap(a) && &a[:size][len(a)] == &b[0] {
		return a[:size]
	}
	return slices.Concat(a, b)
}
