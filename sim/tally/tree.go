package tally

import (
	"cmp"
	"fmt"
	"slices"
)

// A Tree holds the finished trials of one job as the complete subtrees of a
// binary tree over its blocks, in trial order. A run without gaps has
// O(log trials) of them, and a final partial block stays apart.
//
// Add changes a Tree's Sets in place, so take a copy with Prefix, not by assignment.
type Tree []Set

// Add includes a copy of a block or a complete subtree, in any order. It refuses
// trials that the Tree has already, and a Set of other quantities.
func (t *Tree) Add(s Set) error {
	sets := *t
	at, _ := slices.BinarySearchFunc(sets, s.First, func(have Set, first int64) int {
		return cmp.Compare(have.First, first)
	})
	switch {
	case s.First < 0 || s.Trials < 1:
		return fmt.Errorf("a tally of %d trials from trial %d makes no sense", s.Trials, s.First)
	case at > 0 && sets[at-1].End() > s.First, at < len(sets) && sets[at].First < s.End():
		return fmt.Errorf("trials %d to %d would be counted twice", s.First, s.End()-1)
	case len(sets) > 0 && !slices.EqualFunc(sets[0].Quantities, s.Quantities, sameName):
		return fmt.Errorf("trials %d to %d tally other quantities than the rest", s.First, s.End()-1)
	}
	lo, hi := at, at
	if at > 0 && siblings(sets[at-1], s) { // the caller's Set is then only read, and needs no copy
		lo--
		sets[lo].absorb(s)
		s = sets[lo]
	} else {
		s = s.clone()
	}
	for {
		if lo > 0 && siblings(sets[lo-1], s) {
			lo--
			sets[lo].absorb(s)
			s.release()
			s = sets[lo]
		} else if hi < len(sets) && siblings(s, sets[hi]) {
			s.absorb(sets[hi])
			hi++
		} else {
			break
		}
	}
	*t = slices.Replace(sets, lo, hi, s)
	return nil
}

func sameName(a, b Quantity) bool { return a.Estimator == b.Estimator && a.Target == b.Target }

func siblings(left, right Set) bool {
	return left.Trials == right.Trials && left.End() == right.First && left.First/left.Trials%2 == 0
}

// Prefix returns a copy of the part of the Tree that runs without a gap from
// the given trial.
func (t Tree) Prefix(first int64) Tree {
	var prefix Tree
	for _, s := range t {
		if s.First == first {
			prefix = append(prefix, s.clone())
			first = s.End()
		}
	}
	return prefix
}

// Trials returns the number of trials in the Tree.
func (t Tree) Trials() int64 {
	var trials int64
	for _, s := range t {
		trials += s.Trials
	}
	return trials
}

// Total merges the whole Tree, from its first trials to its last.
func (t Tree) Total() Set {
	if len(t) == 0 {
		return Set{}
	}
	total := t[0].clone()
	for _, s := range t[1:] {
		total.absorb(s)
	}
	return total
}
