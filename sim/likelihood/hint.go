package likelihood

import (
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/law"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/internal/vec"
	"github.com/mlesim/mlesim/sim/model"
)

var word = regexp.MustCompile(`\w+`)

// locationOf returns the curve that least squares can fit, or nil: an argument, or else the
// law's mean. That takes 1 for the parameters of an argument that is the same in every row.
func locationOf(m *model.Model, l *law.Law) *model.Formula {
	if l.Likelihood.Location != "" {
		return m.Arguments[l.Likelihood.Given]
	}
	variables, known := m.Arguments[0].Variables(), map[string]float64{}
	for _, argument := range m.Arguments {
		for j, name := range m.Parameters {
			if program := argument.Program(); program.Count(tape.Variable) == 0 && program.Reads(tape.Coefficient, j) {
				known[name] = 1
			}
		}
	}
	text := word.ReplaceAllStringFunc(l.Likelihood.Mean, func(name string) string {
		if k := slices.Index(l.ArgumentNames(), name); k >= 0 {
			return "(" + m.Arguments[k].InVariables(variables) + ")"
		}
		return name
	})
	mean, err := model.ParseModel(text, variables, known)
	if err != nil || len(mean.Parameters) == 0 { // it may be past the limit on length
		return nil
	}
	return mean.Arguments[0]
}

// hint returns the least-squares fit of a curve that has no whole start, with NaN
// for the parameters that have no effect on it.
func (f *Fitter) hint(d Data, o Options) []float64 {
	curve := f.location
	if curve == nil || f.surface.Plain() || curve.IsLinear() || o.Start != nil && vec.Finite(o.Start) {
		return nil
	}
	var places []int
	for k := range curve.NumCoefficients() {
		places = append(places, slices.Index(f.parameters, curve.Coefficient(k)))
	}
	var x [][]float64
	for _, name := range curve.Variables() {
		x = append(x, d.X[max(0, slices.Index(f.variables, name))]) // one without a column still has model.Row
	}
	y := d.Y
	if f.law.Likelihood.Location != "" {
		y = f.surface.Location()
	}
	found, err := fit.FindStarts(fit.Data{
		Model: curve, X: x[0], MoreX: x[1:], Y: y,
		Start: at(o.Start, places), Lower: at(o.Lower, places), Upper: at(o.Upper, places),
	})
	if err != nil {
		return nil // the search has starts of its own
	}
	hint := slices.Repeat([]float64{math.NaN()}, len(f.parameters))
	copy(hint, o.Start)
	for k, effective := range effects(curve, x, found[0]) {
		if effective {
			hint[places[k]] = found[0][k]
		}
	}
	return hint
}

// at returns some entries of a list, or nil if that is nil.
func at(list []float64, places []int) (some []float64) {
	for k := 0; k < len(places) && list != nil; k++ {
		some = append(some, list[places[k]])
	}
	return some
}

// effects reports for each coefficient whether a change in it moves the curve.
func effects(curve *model.Formula, x [][]float64, w []float64) (effective []bool) {
	evaluator := curve.NewEvaluator()
	values, moved := make([]float64, len(x[0])), make([]float64, len(x[0]))
	evaluator.Values(values, x, w)
	for k := range w {
		other := slices.Clone(w)
		other[k] = math.Copysign(2*math.Abs(w[k])+1, w[k])
		evaluator.Values(moved, x, other)
		effective = append(effective, !(floats.Distance(values, moved, 2) <= 1e-9*floats.Norm(values, 2)))
	}
	return effective
}
