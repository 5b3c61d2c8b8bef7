package curvefit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

// The data lines have columns of their own, since a file's may be called n or i,
// which mean something else there. With a space, no name is likely to be a parameter's.
const (
	responseColumn = "simulated y"
	weightColumn   = "row weight"
)

// process writes the fit as data lines, with an estimator that refits as the data were fitted.
func (f *Fit) process() (*process.Spec, []sim.Estimator) {
	spec := &process.Spec{Targets: slices.Clone(f.Targets)}
	var columns []string
	for k := range f.XNames {
		columns = append(columns, fmt.Sprint("column ", k+1))
		spec.Columns = append(spec.Columns, process.Column{Name: columns[k], Values: f.variables()[k]})
	}
	if len(f.Data.Weights) > 0 {
		spec.Columns = append(spec.Columns, process.Column{Name: weightColumn, Values: f.Data.Weights})
	}
	var grid process.Grid
	for j, w := range f.estimate.W {
		grid.Set = append(grid.Set, process.Parameter{Name: f.names[j], Values: []string{fmt.Sprint(w)}})
	}
	fitted := f.rightSide(columns)
	spec.Data = quoted(responseColumn) + " ~ " + f.drawnSide(fitted, spec, &grid)

	estimator := sim.Estimator{Name: f.builtInName()}
	if estimator.Name == "" {
		estimator = sim.Estimator{Name: f.ownName(), NewMethod: f.newRefit}
	} else {
		spec.Model = quoted(responseColumn) + " ~ " + fitted
		if len(f.Data.Weights) > 0 {
			spec.Weights = quoted(weightColumn)
		}
		if f.SE == fit.Clustered {
			spec.Columns = append(spec.Columns, process.Column{Name: f.clusterName, Values: f.Data.Clusters})
		}
	}
	if len(spec.Columns) == 0 {
		grid.N = []string{fmt.Sprint(len(f.Data.Y))}
	}
	spec.Grids = []process.Grid{grid}
	return spec, []sim.Estimator{estimator}
}

func quoted(name string) string { return "`" + name + "`" }

// rightSide writes the model in the given columns.
func (f *Fit) rightSide(columns []string) string {
	var parts []string
	for _, formula := range f.formulas() {
		parts = append(parts, formula.InVariables(columns))
	}
	if f.Law != nil {
		return f.Law.Law + "(" + strings.Join(parts, ", ") + ")"
	} else if f.Data.Model != nil {
		return parts[0]
	}
	polynomial := *f
	polynomial.XNames = nil
	for _, name := range columns {
		polynomial.XNames = append(polynomial.XNames, quoted(name))
	}
	return polynomial.modelText()
}

// drawnSide returns what the response is drawn from, and adds the noise to the spec or the grid.
func (f *Fit) drawnSide(fitted string, spec *process.Spec, grid *process.Grid) string {
	if f.Law != nil {
		return fitted
	}
	noise, beta := f.noise()
	if f.Data.KnownVariance {
		beta = 1
	}
	if len(f.Data.Weights) == 0 {
		grid.Noise, grid.Beta = []string{noise}, []float64{beta}
		return fitted
	}
	if !f.Data.KnownVariance {
		spec.Targets = append(spec.Targets, process.Definition{Name: f.noiseVariance(), Formula: fmt.Sprint(beta)})
	}
	return fmt.Sprintf("normal(%s, sqrt(%v/%s))", fitted, beta, quoted(weightColumn))
}

// builtInName returns that of the study's estimator that fits as the data were fitted, if there is one.
func (f *Fit) builtInName() string {
	switch {
	case len(f.Data.Lower) > 0 || f.Data.KnownVariance:
		return ""
	case f.SE == fit.Classical:
		return f.Estimator
	case f.Estimator != "unbiased":
		return ""
	case f.SE != fit.Clustered:
		return string(f.SE)
	case f.clusterName == "" || slices.Contains(append([]string{"n", "i"}, f.names...), f.clusterName) ||
		strings.HasPrefix(f.clusterName, "_"):
		return "" // data lines cannot show a column of that name to an estimator
	}
	return "cluster:" + f.clusterName
}

func (f *Fit) ownName() string {
	name := f.Estimator
	if f.SE != fit.Classical {
		name += "+" + string(f.SE)
	}
	if f.Data.KnownVariance {
		name += "+sigma"
	}
	if len(f.Data.Lower) > 0 {
		name += "+bounds"
	}
	return name
}

// A refit is the fit itself as a trial.Method, for what no built-in one does: bounds and known SDs.
type refit struct {
	Fit
	truth []float64
}

func (f *Fit) newRefit() trial.Method {
	r := &refit{Fit: *f, truth: f.estimate.W}
	// Each worker needs memory of its own. Both have been made once before, so neither can fail.
	_ = r.readTargets()
	if r.law != nil {
		_ = r.newLawFit()
	}
	return r
}

func (r *refit) Targets() []string {
	names := slices.Clone(r.names)
	for _, t := range r.targets {
		names = append(names, t.Name)
	}
	if r.law == nil && !r.Data.KnownVariance {
		names = append(names, r.noiseVariance())
	}
	return names
}

func (r *refit) Estimate(data trial.Data, out []trial.Estimate) error {
	r.Data.Y = data.Columns[slices.Index(data.Names, responseColumn)]
	solve := r.fitFrom
	if r.law != nil {
		solve = r.maximise
	}
	if err := solve(r.truth); err != nil {
		return err
	}
	if len(r.redundant()) > 1 {
		return errRedundant
	}
	e := r.estimate
	set := func(k int, value, se float64) {
		out[k] = trial.Point(value)
		if !math.IsNaN(se) {
			out[k] = out[k].WithSE(se, e.DF)
		}
	}
	for j, w := range e.W {
		set(j, w, e.SE[j])
	}
	for k, t := range r.targets {
		value, se := r.derive(t)
		set(len(e.W)+k, value, se)
	}
	if last := len(e.W) + len(r.targets); last < len(out) {
		out[last] = trial.Point(*e.Beta)
	}
	return nil
}
