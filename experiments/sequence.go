package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/sim/schedule"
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
}

// defaultEpochs is enough passes over a sample to read 60,000 sequences, but no
// more than 8, beyond which a small sample is only learnt by heart.
func defaultEpochs(sequences int) int { return min(8, 1+(60_000-1)/max(1, sequences)) }

// WithDefaults returns the scenario as it is run.
func (sc SequenceScenario) WithDefaults() SequenceScenario {
	sc.Source, sc.Learner, sc.Sequences = cmp.Or(sc.Source, "hmm3"), cmp.Or(sc.Learner, sequence.Table), cmp.Or(sc.Sequences, 1000)
	if len(sc.Objectives) == 0 {
		sc.Objectives = []string{Autoregressive, Masked, Permutation}
	}
	sc.Mask = slices.Sorted(slices.Values(sc.Mask))
	if sc.Epochs = cmp.Or(sc.Epochs, defaultEpochs(sc.Sequences)); sc.Learner != sequence.XLNet {
		sc.Epochs = 0
	}
	return sc
}

// Label returns the label of the scenario's rows.
func (sc SequenceScenario) Label() Label {
	label := Label{{Name: "source", Value: sc.Source}, {Name: "learner", Value: string(sc.Learner)}, NumberSetting("sequences", float64(sc.Sequences))}
	if sc.Context != nil {
		label = append(label, NumberSetting("context", float64(*sc.Context)))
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

// objective returns what the named objective means in this scenario.
func (sc SequenceScenario) objective(name string, length int) (sequence.Objective, error) {
	o := sequence.Objective{Name: name, Predicted: sc.Predicted(name, length), Context: length}
	if sc.Context != nil {
		o.Context = *sc.Context
	}
	switch name {
	case Autoregressive:
	case Permutation:
		o.Shuffled = true
	case Masked:
		o.Context = 0
	default:
		return o, fmt.Errorf("unknown objective %.40q: use autoregressive, masked or permutation", name)
	}
	return o, nil
}

// sequencePlan is the plan of a sequence study.
type sequencePlan struct {
	labels    []Label
	scenarios []sequence.Scenario
	work      []schedule.Job
}

// planSequence resolves a sequence study in place, and plans it.
func (s *Study) planSequence() (plan, error) {
	if err := s.resolveSequence(); err != nil {
		return nil, err
	}
	p, sources, seen := &sequencePlan{}, map[string]*sequence.Source{}, map[[2]string]bool{}
	for i, sc := range s.Sequence.Scenarios {
		scenario, err := s.Sequence.build(sc, sources)
		var job schedule.Job
		if err == nil {
			job, err = scenario.Job(s.Seed, s.Trials)
		}
		if err != nil && len(s.Sequence.Scenarios) > 1 {
			err = fmt.Errorf("scenario %d (%v): %w", i+1, sc.Label(), err)
		}
		if err != nil {
			return nil, err
		}
		for _, objective := range sc.Objectives {
			key := [2]string{sc.Label().String(), objective}
			if seen[key] {
				return nil, fmt.Errorf("the scenario %s is listed twice for the %s objective: remove one", key[0], objective)
			}
			seen[key] = true
		}
		p.labels, p.scenarios, p.work = append(p.labels, sc.Label()), append(p.scenarios, scenario), append(p.work, job)
	}
	return p, nil
}

func (s *Study) resolveSequence() error {
	if len(s.Scenarios) > 0 || len(s.Estimators) > 0 {
		return errors.New("a study fits either curves or sequences: split it in two")
	}
	study := &SequenceStudy{Sources: map[string]sequence.Definition{}, Scenarios: slices.Clone(s.Sequence.Scenarios)}
	maps.Copy(study.Sources, s.Sequence.Sources)
	if len(study.Scenarios) > maxScenarios {
		return tooManyScenarios(float64(len(study.Scenarios)))
	}
	if len(study.Scenarios) == 0 {
		study.Scenarios = []SequenceScenario{{}}
	}
	for i, sc := range study.Scenarios {
		if study.Scenarios[i] = sc.WithDefaults(); sc.Learner == sequence.XLNet {
			s.Trials = cmp.Or(s.Trials, 4) // each takes seconds
		}
	}
	s.Sequence = study
	if s.Trials != 1 {
		return s.resolveSettings()
	}
	// One trained network has an exact score, which is worth having without an error bar.
	s.Trials = minTrials
	defer func() { s.Trials = 1 }()
	return s.resolveSettings()
}

// build gives a scenario its source, which it lists once and records in the study.
func (s *SequenceStudy) build(sc SequenceScenario, sources map[string]*sequence.Source) (sequence.Scenario, error) {
	scenario := sequence.Scenario{Source: sources[sc.Source], Learner: sc.Learner, Sequences: sc.Sequences, Orders: sc.Orders, Epochs: sc.Epochs}
	var err error
	if scenario.Source == nil {
		definition, known := s.Sources[sc.Source]
		if !known {
			definition, known = sequence.Builtin(sc.Source)
		}
		if !known {
			return scenario, fmt.Errorf("unknown source %.40q: use %s, or define it", sc.Source, strings.Join(sequence.BuiltinNames(), ", "))
		}
		if scenario.Source, err = sequence.NewSource(definition); err != nil {
			return scenario, fmt.Errorf("source %.40q: %w", sc.Source, err)
		}
		s.Sources[sc.Source], sources[sc.Source] = definition, scenario.Source
	}
	for _, name := range sc.Objectives {
		objective, err := sc.objective(name, scenario.Source.Length())
		if err != nil {
			return scenario, err
		}
		scenario.Objectives = append(scenario.Objectives, objective)
	}
	return scenario, nil
}

func (p *sequencePlan) jobs() []schedule.Job { return p.work }
