package claims

import (
	"fmt"
	"math"
	"sync"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/tally"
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
		at := func(degree, data string) experiments.Row {
			return l.rows.of(experiments.MSE, data).with("degree", degree).one()
		}
		return fmt.Sprintf("With 10 points, fresh error is %s at degree 1, %s at degree 3, and %s at degree 9, "+
			"where training error is %.0g.",
			figure(at("1", "fresh")), figure(at("3", "fresh")), quote(at("9", "fresh")), at("9", "training").Value), nil
	},
}

func bothErrors(l *lab, s setup) error {
	n, p := float64(s.N), float64(s.P())
	m := s.theory.DF()
	unit, shift := s.Beta/n, s.theory.Misfit/s.Beta
	training := probe{
		row:      s.row("mle", "training", experiments.MSE),
		of:       func(t sim.Trial) float64 { return squaredError(t.Data, t.Estimates[0].W) / n },
		complete: lawIsChiSquared(unit, m, shift),
	}
	if m == 0 {
		training.complete = func(row experiments.Row, errors tally.Moments) experiments.Row {
			return exact(row, errors.N, errors.Mean, 0, 1e-15)
		}
	}
	return l.probe(s, []string{"mle"}, training, probe{
		row: s.row("mle", "fresh", experiments.MSE),
		of:  freshError(s, l.seed),
		// A fresh residual has variance 2β in the p fitted directions, and β in the rest.
		complete: meanIs(unit*(n+p+shift), unit*math.Sqrt(8*p+2*m+4*shift)),
	})
}

// freshError scores a trial's fit on a second data set, drawn at the same x from another seed.
func freshError(s setup, seed uint64) func(sim.Trial) float64 {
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
