package surface

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/law"
)

// Check returns a row of the data that no θ can explain, and why, or else −1.
func (s *Surface) Check(parameters []string) (row int, reason string) {
	support := s.law.Likelihood.Support
	if i := outside(support, s.values); i >= 0 {
		return i, fmt.Sprintf("the response is %v, but under the law %s it must be %s",
			s.values[i], s.law.Name, support.Words)
	}
	for from := 0; from < len(s.values); from += s.block {
		s.load(from)
		row, reason = s.checkArguments()
		if row < 0 {
			row, reason = s.checkDesigns(parameters)
		}
		if row >= 0 {
			return from + row, reason
		}
	}
	return -1, ""
}

// outside returns the first row whose value is not in the domain, or −1.
func outside(d law.Domain, values []float64) int {
	if d.HasAll(values) {
		return -1
	}
	return slices.IndexFunc(values, func(v float64) bool { return !d.Has(v) })
}

// checkArguments looks at those that hold no parameter.
func (s *Surface) checkArguments() (row int, reason string) {
	for k, node := range s.arguments {
		if s.graph.Stage(node) > dataStage {
			continue
		}
		argument, values := s.law.Arguments[k], s.table.Values(node)
		if i := outside(argument.Domain, values); i >= 0 {
			return i, fmt.Sprintf("the %s of the law %s is %v, but must be %s",
				argument.Name, s.law.Name, values[i], argument.Words)
		}
		if argument.Name != s.law.Likelihood.Ceiling {
			continue
		}
		for i, ceiling := range s.table.Column(node) {
			if y := s.values[s.from+i]; y > ceiling {
				return i, fmt.Sprintf("the response is %v, but under the law %s it cannot exceed the %s, %v",
					y, s.law.Name, argument.Name, ceiling)
			}
		}
	}
	return -1, ""
}

func (s *Surface) checkDesigns(parameters []string) (row int, reason string) {
	if !s.unbounded {
		return -1, ""
	}
	for _, p := range s.predictors {
		for k, j := range p.parameters {
			if i := slices.IndexFunc(p.terms[k], math.IsNaN); i >= 0 {
				return i, fmt.Sprintf("what the model multiplies %s by is not a number", parameters[j])
			}
		}
	}
	return -1, ""
}

// Moments sets the law's mean and variance in each row.
func (s *Surface) Moments(mean, variance, theta []float64) {
	for from := 0; from < len(s.values); from += s.block {
		s.place(from, theta)
		copy(mean[from:], s.table.Column(s.mean))
		copy(variance[from:], s.table.Column(s.variance))
	}
}

// Location returns the law's Location in each row.
func (s *Surface) Location() []float64 {
	location := make([]float64, len(s.values))
	for from := 0; from < len(s.values); from += s.block {
		s.load(from)
		copy(location[from:], s.table.Column(s.location))
	}
	return location
}

// Draw turns the sampler's variates in y into draws from the law at θ.
func (s *Surface) Draw(y, theta []float64, sampler *law.Sampler) {
	var arguments [2][]float64
	for from := 0; from < len(y); from += s.block {
		s.place(from, theta)
		for k, node := range s.arguments {
			arguments[k] = s.table.Values(node)
		}
		sampler.Draw(y[from:s.to], arguments[:len(s.arguments)], 0, s.to-from)
	}
}
