package claims

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/sim"
)

var overfitting = claim{
	name:      "overfitting",
	statement: "As the degree rises, the error on the training data falls to 0, while that on fresh data turns up.",
	formula:   "training: ((n − p)β + λ)/n;  fresh: β + (pβ + λ)/n;  λ is the misfit to sin(2πx)",
	gather: func(l *lab) (string, error) {
		for degree := range 10 {
			if err := bothErrors(l, setUp(sim.Scenario{N: 10, Degree: &degree, Truth: "sin(2*pi*x)"})); err != nil {
				return "", err
			}
		}
		fresh := pick(l.rows, "fresh", experiments.MSE)
		best := slices.MinFunc(fresh, func(a, b experiments.Row) int { return cmp.Compare(a.Value, b.Value) })
		return fmt.Sprintf("With 10 points, fresh error is least at degree %s, %s. At degree 9 it is %s, and training error is %.0g.",
			best.Scenario.Get("degree"), figure(best), quote(fresh[9]), l.rows[18].Value), nil
	},
}

func bothErrors(l *lab, s setup) error {
	n, p, m := float64(s.N), float64(s.P()), s.theory.DF()
	moments, _, err := l.simulate(s, []string{"mle"},
		func(t sim.Trial) float64 { return squaredError(t.Data, t.Estimates[0].W) / n }, freshError(s, l.seed))
	if err != nil {
		return err
	}
	unit, shift := s.Beta/n, s.theory.Misfit/s.Beta

	training, row := moments[0], s.row("mle", "training", experiments.MSE)
	if trials := float64(training.N); m > 0 {
		l.add(tested(row, measure.Bias(training), training.N, unit*(m+shift), check.ChiSquared(trials*training.Mean/unit, trials*m, trials*shift)))
	} else {
		row.Trials = training.N
		l.add(exact(row, training.Mean, 0, 1e-15))
	}
	// A fresh residual has variance 2β in the p fitted directions, and β in the rest.
	l.add(testedProbe(s.row("mle", "fresh", experiments.MSE), moments[1], unit*(n+p+shift), unit*math.Sqrt(8*p+2*m+4*shift)))
	return nil
}

// freshError scores a trial's fit on a second data set, drawn at the same x from another seed.
func freshError(s setup, seed uint64) probe {
	samplers := sync.Pool{New: func() any {
		sampler, _ := sim.NewSampler(s.Scenario, ^seed, sim.Fast) // the simulation has opened the same scenario
		return sampler
	}}
	return func(t sim.Trial) float64 {
		sampler := samplers.Get().(*sim.Sampler)
		defer samplers.Put(sampler)
		fresh, err := sampler.Trial(t.Number)
		if err != nil {
			return math.NaN()
		}
		return squaredError(fresh, t.Estimates[0].W) / float64(s.N)
	}
}
