// Package sequences plans a study of token sequences, and holds its losses to
// the theory of information.
package sequences

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/internal/known"
	"github.com/mlesim/mlesim/experiments/internal/limit"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/sequence"
	"github.com/mlesim/mlesim/sim/tally"
)

// objectiveOf returns what the named objective means in a scenario.
func objectiveOf(sc result.SequenceScenario, name string, length int) (sequence.Objective, error) {
	o := sequence.Objective{
		Name: name, Predicted: sc.Predicted(name, length), Context: length, Segment: sc.Segment, Memory: sc.Memory,
	}
	if sc.Context != nil {
		o.Context = *sc.Context
	}
	switch name {
	case result.Autoregressive:
	case result.Permutation:
		o.Shuffled = true
	case result.Masked:
		o.Context = 0
	default:
		return o, fmt.Errorf("unknown objective %.40q: use autoregressive, masked or permutation", name)
	}
	return o, nil
}

// A Plan is the plan of a sequence study.
type Plan struct {
	Scenarios []sequence.Scenario
	work      []schedule.Job
	answers   []known.Answers
}

// NewPlan resolves a sequence study in place, and plans it.
func NewPlan(s *result.Study) (*Plan, error) {
	if err := resolve(s); err != nil {
		return nil, err
	}
	p := &Plan{}
	sources, seen := map[string]*sequence.Source{}, map[[2]string]bool{}
	for i, sc := range s.Sequence.Scenarios {
		scenario, err := build(s.Sequence, sc, sources)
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
				return nil, fmt.Errorf("the scenario %s is listed twice for the %s objective: remove one",
					key[0], objective)
			}
			seen[key] = true
		}
		p.Scenarios, p.work = append(p.Scenarios, scenario), append(p.work, job)
	}
	var err error
	p.answers, err = known.Resolve(s.Expectations, len(p.work), func(i int) known.Scenario {
		return outline(s.Sequence.Scenarios[i])
	})
	return p, err
}

var targets = []string{sequence.KL, sequence.Floor}

func cellOf(label result.Label, q *tally.Quantity, trials int64) *rows.Cell {
	return &rows.Cell{Scenario: label, Quantity: q, Truth: math.NaN(), Trials: trials, Rounding: lossRounding}
}

// outline lists the rows that a scenario can give.
func outline(sc result.SequenceScenario) known.Scenario {
	o := known.Scenario{Label: sc.Label(), Only: []result.Measure{result.Mean}}
	for _, objective := range sc.Objectives {
		for _, target := range targets {
			o.Cells = append(o.Cells, cellOf(o.Label, &tally.Quantity{Estimator: objective, Target: target}, 0))
		}
	}
	return o
}

func resolve(s *result.Study) error {
	if len(s.Scenarios) > 0 || len(s.Sources) > 0 || s.Process != nil || len(s.Estimators) > 0 {
		return errors.New("a study fits either curves or sequences: split it in two")
	}
	if s.Common {
		return errors.New("common is for estimators that can fail, and this is a study of sequences: leave it out")
	}
	study := &result.SequenceStudy{
		Sources:   map[string]sequence.Definition{},
		Scenarios: slices.Clone(s.Sequence.Scenarios),
	}
	maps.Copy(study.Sources, s.Sequence.Sources)
	if err := limit.CheckScenarios(float64(len(study.Scenarios))); err != nil {
		return err
	}
	if len(study.Scenarios) == 0 {
		study.Scenarios = []result.SequenceScenario{{}}
	}
	for i, sc := range study.Scenarios {
		study.Scenarios[i] = sc.WithDefaults()
		if sc.Learner == sequence.XLNet {
			s.Trials = cmp.Or(s.Trials, 4) // each takes seconds
		}
	}
	s.Sequence = study
	settings := *s
	if s.Trials == 1 {
		// One trained network has an exact score, which is worth having without an error bar.
		settings.Trials = limit.MinTrials
	}
	settings, err := settings.WithDefaults()
	s.Trials, s.Alpha = cmp.Or(s.Trials, settings.Trials), settings.Alpha
	return err
}

// build gives a scenario its source, which it lists once and records in the study.
func build(
	s *result.SequenceStudy, sc result.SequenceScenario, sources map[string]*sequence.Source,
) (sequence.Scenario, error) {
	scenario := sequence.Scenario{
		Source:    sources[sc.Source],
		Learner:   sc.Learner,
		Sequences: sc.Sequences,
		Orders:    sc.Orders,
		Epochs:    sc.Epochs,
	}
	var err error
	if scenario.Source == nil {
		definition, exists := s.Sources[sc.Source]
		if !exists {
			definition, exists = sequence.Builtin(sc.Source)
		}
		if !exists {
			return scenario, fmt.Errorf("unknown source %.40q: use %s, or define it",
				sc.Source, strings.Join(sequence.BuiltinNames(), ", "))
		}
		scenario.Source, err = sequence.NewSource(definition)
		if err != nil {
			return scenario, fmt.Errorf("source %.40q: %w", sc.Source, err)
		}
		s.Sources[sc.Source], sources[sc.Source] = definition, scenario.Source
	}
	for _, name := range sc.Objectives {
		objective, err := objectiveOf(sc, name, scenario.Source.Length())
		if err != nil {
			return scenario, err
		}
		scenario.Objectives = append(scenario.Objectives, objective)
	}
	return scenario, nil
}

// Jobs returns one job for each scenario.
func (p *Plan) Jobs() []schedule.Job { return p.work }

// Tabulate fills in and judges the result, given a total for each job.
func (p *Plan) Tabulate(r *result.Result, totals []tally.Set) {
	r.Kind = "sequence"
	for i, total := range totals {
		label := r.Study.Sequence.Scenarios[i].Label()
		from := len(r.Rows)
		var cells []*rows.Cell
		for _, o := range p.Scenarios[i].Objectives {
			if total.Trials == 0 {
				continue
			}
			theory := newLossTheory(p.Scenarios[i], o)
			for _, target := range targets {
				if q := total.Find(o.Name, target); q != nil {
					cell := cellOf(label, q, total.Trials)
					r.Rows, cells = cell.Append(r.Rows, theory, result.Mean), append(cells, cell)
				}
			}
		}
		p.answers[i].Check(r, from, label, cells, total.Trials == r.Study.Trials)
	}
	r.Judge()
	r.Warnings = append(r.Warnings, known.Warning(r.Rows)...)
	if slices.ContainsFunc(r.Study.Sequence.Scenarios, hasIdleSetting) {
		r.Warnings = append(r.Warnings, "A setting changes none of its scenario's objectives: "+
			"mask applies to masked and permutation, context to autoregressive and permutation, "+
			"and orders to permutation.")
	}
}

func hasIdleSetting(sc result.SequenceScenario) bool {
	return !slices.Contains(sc.Objectives, result.Permutation) && (sc.Orders != 0 ||
		sc.Mask != nil && !slices.Contains(sc.Objectives, result.Masked) ||
		sc.Context != nil && !slices.Contains(sc.Objectives, result.Autoregressive))
}
