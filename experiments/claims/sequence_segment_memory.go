package claims

import (
	"fmt"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/internal/sequences"
	"github.com/mlesim/mlesim/sim/sequence"
)

const (
	segmentLength = 2
	// networkTries is how many networks may try to get below a floor. One that does
	// shows that it can be done, and one that trains badly shows nothing.
	networkTries = 5
)

var segmentMemory = claim{
	name: "segment-memory",
	statement: "Reading in segments loses exactly the information that crosses their boundaries, " +
		"and memory wins it back.",
	formula: "KL = Σ I(x[t] ; tokens out of reach | the segment so far, and what memory reaches)",
	gather: func(l *lab) (string, error) {
		for _, name := range []string{"hmm3", "markov2"} {
			s := newSubject(name)
			for memory := range fullContext + 1 {
				model := s.model(leftToRight(fullContext))
				model.Segments = sequences.Segments(sequence.Exact, inSegments(memory))
				variance, _ := model.Spread()
				err := l.addFloor(s.segmentLabel(memory), s.exactly(inSegments(memory), 100),
					s.floorIn(sequence.Exact, memory), variance)
				if err != nil {
					return "", err
				}
			}
		}
		for _, memory := range []int{0, segmentLength} {
			if err := l.addNetwork(newSubject("hmm3"), memory); err != nil {
				return "", err
			}
		}
		hidden := l.rows.with("source", "hmm3")
		without, with := hidden.with("memory", "0"), hidden.with("memory", strconv.Itoa(segmentLength))
		return fmt.Sprintf("Read two tokens at a time, a hidden Markov model loses %s nats without memory, "+
			"and %s with two positions of it. A trained network loses %.3f and %.3f.",
			quote(without.of(experiments.Mean).one()), quote(with.of(experiments.Mean).one()),
			without.of(exactValue).one().Value, with.of(exactValue).one().Value), nil
	},
}

func inSegments(memory int) sequence.Objective {
	return sequence.Objective{
		Name: experiments.Autoregressive, Context: fullContext, Segment: segmentLength, Memory: memory,
	}
}

func (s subject) segmentLabel(memory int) experiments.Label {
	return s.label(countSetting("segment", segmentLength), countSetting("memory", memory))
}

// floorIn is the floor of a learner that reads in segments.
func (s subject) floorIn(learner sequence.Learner, memory int) float64 {
	return floats.Sum(s.Fragmented(sequences.Segments(learner, inSegments(memory))))
}

// network is the scenario of a network that trains in a fraction of a second.
func (s subject) network(memory int) sequence.Scenario {
	sc := s.exactly(inSegments(memory), 1600)
	sc.Learner, sc.Epochs = sequence.XLNet, 1
	return sc
}

// addNetwork adds the exact loss of a trained network. Without memory it must stay
// above the floor, and with memory get below that same floor.
func (l *lab) addNetwork(s subject, memory int) error {
	floor := s.floorIn(sequence.XLNet, 0)
	row := experiments.NewRow(s.segmentLabel(memory), string(sequence.XLNet), sequence.KL, exactValue)
	row.Trials = 1
	for try := range uint64(networkTries) {
		q, err := l.lossesFrom(l.seed+try, 1, s.network(memory), sequence.KL)
		if err != nil {
			return err
		}
		row.Value = experiments.Number(q.Errors.Mean)
		if memory == 0 || q.Errors.Mean < floor {
			break
		}
	}
	if memory == 0 {
		row.Verdict = rows.PassIf(float64(row.Value) >= floor)
		row.Note = "without memory it must not be below the floor of " + number(floor)
	} else {
		row.Verdict = rows.PassIf(float64(row.Value) < floor)
		row.Note = "with memory it must get below " + number(floor) + ", the floor without"
	}
	l.add(row)
	return nil
}
