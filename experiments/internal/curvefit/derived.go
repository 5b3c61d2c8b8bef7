package curvefit

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/process"
)

// A target is a quantity to derive, with the memory for its gradient.
type target struct {
	process.Definition
	evaluator *model.Evaluator
	gradient  []float64
	slopes    [][]float64
}

func (f *Fit) readTargets() error {
	taken := append(slices.Clone(f.names), f.noiseVariance())
	f.targets = nil
	for _, d := range f.Targets {
		if slices.Contains(taken, d.Name) {
			return fmt.Errorf("the name %q of a target is taken, by a parameter, another target or the "+
				"variance of the noise: give it another", d.Name)
		}
		taken = append(taken, d.Name)
		formula, err := model.ParseDerived(d.Formula, f.names)
		if err != nil {
			return fmt.Errorf("target %s: %w", d.Name, err)
		}
		t := target{Definition: d, evaluator: formula.NewEvaluator(), gradient: make([]float64, len(f.names))}
		for j := range t.gradient {
			t.slopes = append(t.slopes, t.gradient[j:j+1])
		}
		f.targets = append(f.targets, t)
	}
	return nil
}

// noiseVariance names the target that is the variance of the noise, in a simulation.
func (f *Fit) noiseVariance() string { return (&result.CurveFit{Names: f.names}).NoiseVariance() }

// derive returns a target at the estimate, with its standard error by the delta method.
func (f *Fit) derive(t target) (value, se float64) {
	var values [1]float64
	t.evaluator.Jacobian(values[:], t.slopes, nil, f.estimate.W)
	if !f.hasSE() || notFinite(values[0]) || slices.ContainsFunc(t.gradient, notFinite) {
		return values[0], math.NaN()
	}
	return values[0], f.combinedSE(t.gradient)
}

func (f *Fit) targetWarning() string {
	var undefined []string
	for _, t := range f.targets {
		if value, _ := f.derive(t); notFinite(value) {
			undefined = append(undefined, t.Name)
		}
	}
	if len(undefined) == 0 {
		return ""
	}
	return "At this fit there is no finite value of " + listWords(undefined) + "."
}
