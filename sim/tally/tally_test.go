package tally

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func momentsOf(values ...float64) (m Moments) {
	for _, v := range values {
		m.Add(v)
	}
	return m
}

func TestMergingDoesNotAverageSummaries(t *testing.T) {
	m := momentsOf(1, 2, 3).Merge(momentsOf(11, 12, 13))
	if sd := math.Sqrt(m.M2 / 5); m.N != 6 || m.Mean != 7 || math.Abs(sd-5.5498) > 5e-5 {
		t.Errorf("count %d, mean %v, SD %v; want 6, 7, 5.5498", m.N, m.Mean, sd)
	}
}

// The offset of 1e6 would leave raw power sums without a correct digit.
func TestMergedSumsMatchTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		n := 3 + random.IntN(40)
		a, b := make([]float64, n), make([]float64, n)
		var parts [2]Pair
		var meanA, meanB float64
		split := random.IntN(n + 1)
		for i := range n {
			a[i] = random.ExpFloat64()
			b[i] = a[i]*a[i] + random.NormFloat64()
			meanA, meanB = meanA+a[i]/float64(n), meanB+b[i]/float64(n)
			parts[min(1, max(0, i-split+1))].Add(a[i]+1e6, b[i]-1e6)
		}
		p := parts[0].Merge(parts[1])
		for powers, got := range map[[2]float64]float64{
			{2, 0}: p.A.M2, {3, 0}: p.A.M3, {4, 0}: p.A.M4, {0, 2}: p.B.M2, {0, 3}: p.B.M3, {0, 4}: p.B.M4,
			{1, 1}: p.M11, {2, 1}: p.M21, {1, 2}: p.M12, {2, 2}: p.M22,
		} {
			var want, size float64
			for i := range n {
				term := math.Pow(a[i]-meanA, powers[0]) * math.Pow(b[i]-meanB, powers[1])
				want, size = want+term, size+math.Abs(term)
			}
			if math.Abs(got-want) > 1e-7*size {
				t.Fatalf("the sum of powers %v over %d pairs is %v, want %v", powers, n, got, want)
			}
		}
	}
}

func block(first, trials int64) Set {
	q := Quantity{Estimator: "e", Target: "w0", Paired: &Pair{}, Failed: 1, Covered: 2, Intervals: 3}
	for trial := first; trial < first+trials; trial++ {
		v := math.Sin(float64(trial))
		q.Errors.Add(v)
		q.Paired.Add(v, v*v)
		if trial < 10 {
			q.Sample = append(q.Sample, float64(trial))
		}
	}
	return Set{First: first, Trials: trials, Quantities: []Quantity{q}}
}

func TestTreeIsTheSameInAnyOrderAndSplit(t *testing.T) {
	var blocks []Set
	for first := int64(0); first < 150; first += 4 {
		blocks = append(blocks, block(first, min(4, 150-first)))
	}
	add := func(tree Tree, sets []Set) Tree {
		for _, s := range sets {
			if err := tree.Add(s); err != nil {
				t.Fatal(err)
			}
		}
		return tree
	}
	want := add(nil, blocks)
	var sizes []int64
	for _, s := range want {
		sizes = append(sizes, s.Trials)
	}
	if !slices.Equal(sizes, []int64{128, 16, 4, 2}) {
		t.Errorf("subtrees of %v trials, want 128, 16, 4 and 2", sizes)
	}
	q := want.Total().Find("e", "w0")
	if q.Errors.N != 150 || q.Failed != 38 || q.Covered != 76 || !slices.Equal(q.Sample, []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}) {
		t.Errorf("the total is %+v", q)
	}

	random := rand.New(rand.NewPCG(3, 4))
	for split := range blocks {
		random.Shuffle(len(blocks), func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })
		if got := add(add(nil, blocks[:split]), add(nil, blocks[split:])); !reflect.DeepEqual(got, want) {
			t.Fatalf("a split at %d of shuffled blocks gives another tree", split)
		}
	}
}

func TestTreeRefusesWhatWouldCorruptIt(t *testing.T) {
	other := block(16, 4)
	other.Quantities[0].Target = "w1"
	for name, s := range map[string]Set{"repeat": block(8, 4), "overlap": block(0, 16), "empty": block(20, 0), "other quantities": other} {
		if tree := (Tree{block(8, 4)}); tree.Add(s) == nil || tree.Trials() != 4 {
			t.Errorf("%s: it was added", name)
		}
	}
}

func TestAddChangesNeitherItsArgumentNorEarlierCopies(t *testing.T) {
	var tree Tree
	first := block(0, 4)
	if err := tree.Add(first); err != nil {
		t.Fatal(err)
	}
	prefix, total := tree.Prefix(0), tree.Total()
	if err := tree.Add(block(4, 4)); err != nil {
		t.Fatal(err)
	}
	if want := block(0, 4); !reflect.DeepEqual([]Set{first, prefix[0], total}, []Set{want, want, want}) {
		t.Errorf("after another block, the first reads %+v, its prefix %+v and its total %+v", first, prefix, total)
	}
}

func TestPrefixStopsAtAGap(t *testing.T) {
	tree := Tree{block(0, 8), block(8, 4), block(16, 4)}
	if from0, from4 := tree.Prefix(0).Trials(), tree.Prefix(4).Trials(); from0 != 12 || from4 != 0 {
		t.Errorf("prefixes of %d and %d trials, want 12 and 0", from0, from4)
	}
}

func TestSamplesThatAdjoinMergeInPlace(t *testing.T) {
	memory := []float64{1, 2, 3, 4}
	if got := joined(memory[:2], memory[2:3]); !slices.Equal(got, []float64{1, 2, 3}) || &got[0] != &memory[0] {
		t.Errorf("neighbours give %v, or a copy", got)
	}
	if got := joined(memory[:2], memory[3:]); !slices.Equal(got, []float64{1, 2, 4}) || memory[2] != 3 {
		t.Errorf("with a gap: %v, and the memory is now %v", got, memory)
	}
}

// Trees hand the memory of merged Sets to each other, and to the copies that they give out.
func TestTreesThatShareSpareMemoryKeepTheirOwnCounts(t *testing.T) {
	const blocks = 37
	var plain, detailed Tree
	var totals []Set
	detail := &Detail{Tests: 1}
	for first := range int64(blocks) {
		err := errors.Join(
			plain.Add(Set{First: first, Trials: 1, Quantities: []Quantity{{Covered: 1}}}),
			detailed.Add(Set{First: first, Trials: 1, Quantities: []Quantity{{Covered: 2, Detail: detail}}}))
		if err != nil {
			t.Fatal(err)
		}
		totals = append(totals, detailed.Total())
	}
	if q := plain.Total().Quantities[0]; q.Covered != blocks || q.Detail != nil || detail.Tests != 1 {
		t.Errorf("the plain tree has %+v, and the caller's detail %d tests", q, detail.Tests)
	}
	for i, total := range totals {
		if q, want := total.Quantities[0], int64(i+1); q.Covered != 2*want || q.Detail.Tests != want {
			t.Errorf("the total of %d blocks has %d covered and %d tests", want, q.Covered, q.Detail.Tests)
		}
	}
}
