package sequence

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

func builtin(t testing.TB, name string) *Source {
	t.Helper()
	d, _ := Builtin(name)
	s, err := NewSource(d)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func parse(text string) (*Source, error) {
	d, err := ReadDefinition(strings.NewReader(text), func(string) {})
	if err != nil {
		return nil, err
	}
	return NewSource(d)
}

func TestJointIsTheProductAlongEachPath(t *testing.T) {
	all := combin.Cartesian([]int{3, 3, 3, 3, 3})
	chain := func(p float64, x []int, next func(i int) []float64, from int) float64 {
		for i := from; i < len(x); i++ {
			p *= next(i)[x[i]]
		}
		return p
	}
	for name, probability := range map[string]func(d Definition, x []int) float64{
		"markov1": func(d Definition, x []int) float64 {
			return chain(d.Initial[x[0]], x, func(i int) []float64 { return d.Transition[x[i-1]] }, 1)
		},
		"markov2": func(d Definition, x []int) float64 {
			return chain(d.Initial[x[0]]*d.Second[x[0]][x[1]], x, func(i int) []float64 { return d.Transition[3*x[i-2]+x[i-1]] }, 2)
		},
		"hmm3": func(d Definition, x []int) (sum float64) {
			for _, states := range all {
				path := chain(d.Initial[states[0]], states, func(i int) []float64 { return d.Transition[states[i-1]] }, 1)
				sum += chain(path, x, func(i int) []float64 { return d.Emission[states[i]] }, 0)
			}
			return sum
		},
	} {
		d, _ := Builtin(name)
		for x, got := range builtin(t, name).Joint() {
			if want := probability(d, all[x]); !(math.Abs(got-want) < 1e-15) {
				t.Fatalf("%s: p(%v) = %v, want %v", name, all[x], got, want)
			}
		}
	}
}

func TestDrawsFollowTheSource(t *testing.T) {
	const n = 1_000_000
	var d sample
	d.draw(builtin(t, "hmm3"), n, rand.NewPCG(1, 2))
	pValue := func(joint []float64) float64 {
		chi := 0.0
		for x, p := range joint {
			chi += math.Pow(float64(d.count[x])-n*p, 2) / (n * p)
		}
		return distuv.ChiSquared{K: 242}.Survival(chi)
	}
	joint := builtin(t, "hmm3").Joint()
	if p := pValue(joint); p < 1e-6 || p > 1-1e-6 {
		t.Errorf("p = %g", p)
	}
	joint[0], joint[1] = joint[0]-0.002, joint[1]+0.002
	if p := pValue(joint); p > 1e-6 {
		t.Errorf("a planted error of 0.002 has p = %g", p)
	}
}

func TestImpossibleSequencesAreNeverDrawn(t *testing.T) {
	s := newSampler([]float64{0, 0.1, 0, 0.2, 0.7 - 1e-15, 0})
	for u, want := range map[float64]int32{0: 1, 0.09: 1, s.cumulative[1]: 3, math.Nextafter(1, 0): 4} {
		if got := s.at(u); got != want {
			t.Errorf("at(%v) = %d, want %d", u, got, want)
		}
	}
}

func TestTheLargestSourceSumsToOne(t *testing.T) {
	s, err := NewSource(Definition{Kind: "markov", Length: 6, Transition: [][]float64{{.1, .1, .1, .1, .1, .1, .1, .1, .1, .1000005}}})
	if err != nil {
		t.Fatal(err)
	}
	if sum := floats.SumCompensated(s.joint); len(s.joint) != maxOutcomes || math.Abs(sum-1) > 1e-13 {
		t.Errorf("%d sequences sum to %v", len(s.joint), sum)
	}
}
