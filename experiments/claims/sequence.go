package claims

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/information"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/sim/sequence"
	"github.com/mlesim/mlesim/sim/tally"
)

// The built-in sources have length 5.
var everyPosition = []int{0, 1, 2, 3, 4}

const fullContext = 4

// A subject is a built-in source, as the simulation and as theory see it.
type subject struct {
	information.Law
	name   string
	source *sequence.Source
}

func newSubject(name string) subject {
	definition, _ := sequence.Builtin(name)
	s, err := sequence.NewSource(definition)
	if err != nil {
		panic(err) // every built-in source is valid
	}
	return subject{information.Law{Tokens: s.Tokens(), Length: s.Length(), Joint: s.Joint()}, name, s}
}

func (s subject) label(settings ...experiments.Setting) experiments.Label {
	return append(experiments.Label{{Name: "source", Value: s.name}}, settings...)
}

func (s subject) model(o sequence.Objective) information.Model {
	return information.Model{Law: s.Law, Predicted: o.Predicted, Shuffled: o.Shuffled, Context: o.Context}
}

// exactly is the scenario that scores n sequences with the source's own conditionals.
func (s subject) exactly(o sequence.Objective, n int) sequence.Scenario {
	return sequence.Scenario{
		Source: s.source, Objectives: []sequence.Objective{o}, Learner: sequence.Exact, Sequences: n,
	}
}

func leftToRight(context int) sequence.Objective {
	return sequence.Objective{Name: experiments.Autoregressive, Predicted: everyPosition, Context: context}
}

func inAnyOrder(context int) sequence.Objective {
	return sequence.Objective{Name: experiments.Permutation, Predicted: everyPosition, Shuffled: true, Context: context}
}

func countSetting(name string, value int) experiments.Setting {
	return experiments.NumberSetting(name, float64(value))
}

// losses runs a scenario of one objective, and returns the tally of a target.
func (l *lab) losses(sc sequence.Scenario, target string) (*tally.Quantity, error) {
	return l.lossesFrom(l.seed, l.trials, sc, target)
}

func (l *lab) lossesFrom(seed uint64, trials int64, sc sequence.Scenario, target string) (*tally.Quantity, error) {
	if l.sequenceFault != nil {
		sc.Objectives = slices.Clone(sc.Objectives)
		l.sequenceFault(&sc)
	}
	job, err := sc.Job(seed, trials)
	if err != nil {
		return nil, err
	}
	total, err := l.run(job)
	return total.Find(sc.Objectives[0].Name, target), err
}

// addFloor measures a scenario's floor. variance is that of the loss of one
// sequence, or a bound above it. A floor of 0 means that the model is the source,
// so it must show in every trial and not merely on average.
func (l *lab) addFloor(label experiments.Label, sc sequence.Scenario, theory, variance float64) error {
	const rounding = 1e-12
	q, err := l.losses(sc, sequence.Floor)
	if err != nil {
		return err
	}
	if math.Abs(theory) < rounding {
		row := experiments.NewRow(label, q.Estimator, q.Target, experiments.RMSE)
		l.add(exact(row, q.Errors.N, measure.Root(measure.MSE(q.Errors)).Value, 0, rounding))
		return nil
	}
	row := experiments.NewRow(label, q.Estimator, q.Target, experiments.Mean)
	l.add(testedMean(row, measure.Bias(q.Errors), q.Errors.N, theory, math.Sqrt(variance/float64(sc.Sequences))))
	return nil
}
