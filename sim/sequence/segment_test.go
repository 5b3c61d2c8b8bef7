package sequence

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// reachOf finds, by changing one token at a time, the positions that move each
// prediction of a network that reads as f says.
func reachOf(l *networkLearner, f factorization) []positions {
	s := l.source
	sequences := []int32{0b0110100}
	for i := range s.length {
		sequences = append(sequences, sequences[0]^1<<(s.length-1-i))
	}
	logs, each := l.predict(f, sequences, f.predicted), s.length*s.tokens
	reach := make([]positions, s.length)
	for i := range s.length {
		for step := range reach {
			if at := step * s.tokens; math.Abs(logs[(i+1)*each+at]-logs[at]) > 1e-12 {
				reach[step] |= 1 << i
			}
		}
	}
	return reach
}

func randomLearner(t *testing.T) *networkLearner {
	s, err := parse(`{"kind": "markov", "length": 7, "initial": [0.3, 0.7], "transition": [[0.9, 0.1], [0.4, 0.6]]}`)
	if err != nil {
		t.Fatal(err)
	}
	l := newNetworkLearner(s)
	l.net.Randomize(rand.New(rand.NewPCG(1, 2)))
	return l
}

func (l *networkLearner) inSegments(segment, memory int) factorization {
	sc := Scenario{Source: l.source, Learner: XLNet}
	return sc.factorize(Objective{Context: l.source.length, Segment: segment, Memory: memory})
}

// A token too many would make the floor no bound, and one too few a floor out of reach.
func TestTheNetworkSeesExactlyTheTokensOfItsFloor(t *testing.T) {
	l := randomLearner(t)
	for segment := 1; segment <= 8; segment++ {
		for memory := range 9 {
			f := l.inSegments(segment, memory)
			for step, got := range reachOf(l, f) {
				if want := f.term(f.predicted, step).sees; got != want {
					t.Errorf("segment %d, memory %d: step %d sees %07b, want %07b", segment, memory, step, got, want)
				}
			}
		}
	}
}

func TestASegmentedNetworkIsScoredAsADistribution(t *testing.T) {
	l := randomLearner(t)
	for _, f := range []factorization{l.inSegments(2, 0), l.inSegments(3, 1), l.inSegments(1, 2)} {
		total, want := 0.0, 0.0
		for x, p := range l.source.joint {
			logQ := floats.Sum(l.logQ(f, int32(x), f.predicted))
			total += math.Exp(logQ)
			want -= p * logQ
		}
		got, _ := l.loss(t.Context(), f, f.predicted)
		if !(math.Abs(total-1) < 1e-12 && math.Abs(got-want) < 1e-12) {
			t.Errorf("%+v: total probability %v; loss %v, want %v", f, total, got, want)
		}
	}
}

// The floor lets each position have a law of its own, so the network must know where it is.
func TestTheNetworkTellsSegmentsApartWithoutMemory(t *testing.T) {
	l := randomLearner(t)
	f := l.inSegments(2, 0)
	if logs := l.logQ(f, 0, f.predicted); !(math.Abs(logs[0]-logs[2]) > 1e-6 && math.Abs(logs[2]-logs[4]) > 1e-6) {
		t.Errorf("equal segments give %v", logs)
	}
}

func TestOneSegmentIsTheWholeSequence(t *testing.T) {
	for _, learner := range []Learner{Table, XLNet} {
		whole := Objective{Name: "whole", Context: 5}
		one := Objective{Name: "one", Context: 5, Segment: 5, Memory: 3}
		sc := Scenario{
			Source: builtin(t, "hmm3"), Objectives: []Objective{whole, one}, Learner: learner, Sequences: 40, Epochs: 1,
		}
		if a, b := mean(t, sc, 1, "whole", KL), mean(t, sc, 1, "one", KL); a != b {
			t.Errorf("%s: %v whole, and %v in one segment", learner, a, b)
		}
	}
}
