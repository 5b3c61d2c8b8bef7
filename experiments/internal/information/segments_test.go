package information

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// reachByLayers follows attention upwards: a state holds what the states that it
// attends to held in the layer below.
func reachByLayers(s Segments, length int) (reach [][]bool) {
	attends := func(from, to int) bool { return to < from && to >= from-from%s.Length-s.Memory }
	for t := range length {
		reach = append(reach, make([]bool, length))
		reach[t][t] = true
	}
	for range s.Layers {
		for t := length - 1; t >= 0; t-- {
			for key := range t {
				for i := range length {
					reach[t][i] = reach[t][i] || attends(t, key) && reach[key][i]
				}
			}
		}
	}
	return reach
}

// enumerateFloor is Σ p log(p/q), with each conditional of q counted from the list of all sequences.
func enumerateFloor(l Law, reach [][]bool) (kl float64) {
	shown := func(x, t int, withTarget bool) (tokens [8]int) {
		for i := l.Length - 1; i >= 0; i-- {
			if reach[t][i] && (i != t || withTarget) {
				tokens[i] = 1 + x%l.Tokens
			}
			x /= l.Tokens
		}
		return tokens
	}
	for t := range l.Length {
		mass := map[[8]int]float64{}
		for x, p := range l.Joint {
			mass[shown(x, t, true)] += p
			mass[shown(x, t, false)] += p
		}
		for x, p := range l.Joint {
			kl -= p * math.Log(mass[shown(x, t, true)]/mass[shown(x, t, false)])
		}
	}
	for _, p := range l.Joint {
		kl += p * math.Log(p)
	}
	return kl
}

func TestFloorsOfSegmentsMatchAnEnumeration(t *testing.T) {
	for _, name := range []string{"hmm3", "markov2"} {
		law := builtin(t, name)
		for length := 1; length <= 6; length++ {
			for memory := range 6 {
				for layers := 1; layers <= 3; layers++ {
					s := Segments{length, memory, layers}
					m := Model{Law: law, Predicted: []int{0, 1, 2, 3, 4}, Context: 5, Segments: s}
					what, want := fmt.Sprintf("%s in %+v", name, s), enumerateFloor(law, reachByLayers(s, law.Length))
					near(t, what, m.Floor(), want, 1e-12)
					near(t, what+", as information", floats.Sum(law.Fragmented(s)), want, 1e-12)
				}
			}
		}
	}
}

func TestReachInLongSequences(t *testing.T) {
	for length := 1; length <= 6; length++ {
		for memory := range 9 {
			s := Segments{length, memory, 2}
			for target, reach := range reachByLayers(s, 19) {
				for i, got := range reach[:target] {
					if got != (i >= s.first(target)) {
						t.Fatalf("%+v: %d reaches %v, not back to %d", s, target, reach, s.first(target))
					}
				}
			}
		}
	}
}
