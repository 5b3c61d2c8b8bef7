package result

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/sim/sequence"
)

// The objectives of a sequence study, which its rows name as the estimator.
const (
	// Autoregressive predicts the whole sequence from left to right.
	Autoregressive = "autoregressive"
	// Masked predicts each masked token from the unmasked ones alone.
	Masked = "masked"
	// Permutation predicts in a random order: the masked tokens if there is a
	// mask, and else all.
	Permutation = "permutation"
)

// A SequenceStudy fits models of token sequences, and not curves.
type SequenceStudy struct {
	// Sources defines sources by name. The built-in ones need no entry.
	Sources map[string]sequence.Definition `json:"sources,omitempty"`
	// Scenarios defaults to the one zero scenario.
	Scenarios []SequenceScenario `json:"scenarios"`
}

// hasSegments reports whether any scenario reads in segments. s may be nil.
func (s *SequenceStudy) hasSegments() bool {
	return s != nil && slices.ContainsFunc(s.Scenarios, func(sc SequenceScenario) bool { return sc.Segment != 0 })
}

// A SequenceScenario is one source, sample size and learner. Fields left at zero
// take the defaults of `mlesim sequence`.
type SequenceScenario struct {
	Source     string           `json:"source"`
	Learner    sequence.Learner `json:"learner"`
	Objectives []string         `json:"objective"`
	Sequences  int              `json:"sequences"`
	// Context is how many of the tokens predicted just before it a prediction
	// sees. Nil means all.
	Context *int `json:"context,omitempty"`
	// Mask lists the masked positions. With nil, Masked takes the odd ones.
	Mask []int `json:"mask,omitempty"`
	// Orders is how many random orders score Permutation in each trial. With 0
	// the score is the exact mean over all of them.
	Orders int `json:"orders,omitempty"`
	// Epochs is how often the xlnet learner goes through the sample.
	Epochs int `json:"epochs,omitempty"`
	// Segment, if not 0, reads a sequence that many tokens at a time. It is for
	// Autoregressive alone, which is then the default, and takes the place of Context.
	Segment int `json:"segment,omitempty"`
	// Memory is how many positions before its start a segment may look back on.
	Memory int `json:"memory,omitempty"`
}

// defaultEpochs is enough passes over a sample to read 60,000 sequences, but no
// more than 8, beyond which a small sample is only learnt by heart.
func defaultEpochs(sequences int) int { return min(8, 1+(60_000-1)/max(1, sequences)) }

// WithDefaults returns the scenario as it is run.
func (sc SequenceScenario) WithDefaults() SequenceScenario {
	sc.Source = cmp.Or(sc.Source, "hmm3")
	sc.Learner = cmp.Or(sc.Learner, sequence.Table)
	sc.Sequences = cmp.Or(sc.Sequences, 1000)
	if len(sc.Objectives) == 0 && sc.Segment != 0 {
		sc.Objectives = []string{Autoregressive}
	}
	if len(sc.Objectives) == 0 {
		sc.Objectives = []string{Autoregressive, Masked, Permutation}
	}
	sc.Mask = slices.Sorted(slices.Values(sc.Mask))
	sc.Epochs = cmp.Or(sc.Epochs, defaultEpochs(sc.Sequences))
	if sc.Learner != sequence.XLNet {
		sc.Epochs = 0
	}
	return sc
}

// Label returns the label of the scenario's rows.
func (sc SequenceScenario) Label() Label {
	label := Label{
		{Name: "source", Value: sc.Source},
		{Name: "learner", Value: string(sc.Learner)},
		NumberSetting("sequences", float64(sc.Sequences)),
	}
	if sc.Context != nil {
		label = append(label, NumberSetting("context", float64(*sc.Context)))
	}
	if sc.Segment != 0 {
		label = append(label,
			NumberSetting("segment", float64(sc.Segment)), NumberSetting("memory", float64(sc.Memory)))
	}
	if len(sc.Mask) > 0 {
		var positions []string
		for _, i := range sc.Mask {
			positions = append(positions, strconv.Itoa(i))
		}
		label = append(label, Setting{Name: "mask", Value: strings.Join(positions, ",")})
	}
	if sc.Orders != 0 {
		label = append(label, NumberSetting("orders", float64(sc.Orders)))
	}
	if sc.Epochs != 0 {
		label = append(label, NumberSetting("epochs", float64(sc.Epochs)))
	}
	return label
}

// Predicted lists the positions that an objective's loss is summed over, in
// sequences of the given length. Nil means all.
func (sc SequenceScenario) Predicted(objective string, length int) (positions []int) {
	if objective == Autoregressive {
		return nil
	}
	if objective != Masked || len(sc.Mask) > 0 {
		return sc.Mask
	}
	for i := 1; i < length; i += 2 {
		positions = append(positions, i)
	}
	return positions
}
