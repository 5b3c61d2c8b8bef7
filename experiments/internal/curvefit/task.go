package curvefit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
)

// maxFitCells is the limit on n·p.
const maxFitCells = 200_000_000

// resolveEstimator refuses one that does not suit the task. Those that are least
// squares with a type of standard error become just that.
func (f *Fit) resolveEstimator() error {
	f.SE = cmp.Or(f.SE, fit.Classical)
	if f.Law != nil {
		return f.resolveLawEstimator()
	}
	f.Estimator = cmp.Or(f.Estimator, "unbiased")
	if f.Estimator == firth {
		return errors.New("firth is for a model with a law, such as y ~ normal(a + b*x, s): " +
			"write one, or choose unbiased, which is firth for least squares")
	}
	if _, err := fit.ByName(f.Estimator); err != nil {
		return err
	}
	family, column, _ := strings.Cut(f.Estimator, ":")
	kind := fit.SEType(family)
	if slices.Contains([]fit.SEType{fit.HC0, fit.HC1, fit.HC2, fit.HC3, fit.Clustered}, kind) {
		if f.SE != fit.Classical && f.SE != kind {
			return fmt.Errorf("the estimator %s has its own standard errors, not %s: leave out one of the two",
				f.Estimator, f.SE)
		}
		f.Estimator, f.SE = "unbiased", kind
		f.clusterName = column
	}
	switch d := f.Data; {
	case f.SE == fit.Clustered && len(d.Clusters) == 0:
		return errors.New("cluster errors need the cluster of each row: choose the estimator cluster:COLUMN")
	case f.leastSquares():
		return nil
	case f.noiseLaw() == "":
		return fmt.Errorf("the estimator %s is for simulations only: choose another, such as unbiased", f.Estimator)
	case f.SE != fit.Classical:
		return fmt.Errorf("standard errors of type %q are for least squares, not for the estimator %s: "+
			"leave out one of the two", f.SE, f.Estimator)
	case len(d.Weights)+len(d.Lower) > 0 || d.KnownVariance:
		return fmt.Errorf("weights, known SDs and bounds are for least squares, not for the estimator %s: "+
			"leave out one of the two", f.Estimator)
	}
	return nil
}

func (f *Fit) resolveData() error {
	d := &f.Data
	d.Level, f.YName = cmp.Or(d.Level, 0.95), cmp.Or(f.YName, "y")
	f.given = d.Start
	if len(d.X) > 0 && len(f.XNames) == 0 {
		f.XNames = f.defaultXNames()
	}
	// A degree past its own limit is refused later, by name.
	p := min(d.Degree, 31) + len(d.MoreX)
	formula := f.formula()
	if formula != nil {
		p = formula.NumCoefficients()
	} else if !d.NoIntercept {
		p++
	}
	switch {
	case !(d.Level > 0 && d.Level < 1):
		return fmt.Errorf("level is %g: give a fraction between 0 and 1, such as 0.95", d.Level)
	case len(d.Y) == 0:
		return errors.New("there are no rows to fit")
	case len(d.X) > 0 && len(f.XNames) != 1+len(d.MoreX):
		return fmt.Errorf("there are %d names for %d x columns: name each once", len(f.XNames), 1+len(d.MoreX))
	case int64(len(d.Y))*int64(p) > maxFitCells:
		return fmt.Errorf("n·p = %d·%d is past the limit of 200 million: use fewer rows or fewer coefficients",
			len(d.Y), p)
	}
	for j := range p {
		f.names = append(f.names, sim.Coefficient(j))
		if formula != nil {
			f.names[j] = formula.Coefficient(j)
		}
	}
	if i := slices.IndexFunc(d.Y, notFinite); i >= 0 {
		return fmt.Errorf("%s, %s is %v, and must be a finite number: correct that row, or leave it out",
			f.place(i), f.YName, d.Y[i])
	}
	if len(d.X) == 0 {
		return f.numberRows()
	}
	return nil
}

// numberRows gives a model without an x the one that the estimators ask for.
func (f *Fit) numberRows() error {
	d := &f.Data
	needsX := f.formula() == nil && d.Degree > 0
	for _, formula := range f.formulas() {
		needsX = needsX || formula.Uses(0)
	}
	if needsX || len(d.MoreX) > 0 {
		return errors.New("the model has an x, and the data have none: give it")
	}
	f.XNames, d.X = []string{}, make([]float64, len(d.Y))
	for i := range d.X {
		d.X[i] = float64(i + 1)
	}
	return nil
}

func (f *Fit) hasX() bool { return len(f.XNames) > 0 }

// formulas returns the arguments of a law, or the one formula of a curve, or none for a polynomial.
func (f *Fit) formulas() []*model.Formula {
	switch {
	case f.Law != nil:
		return f.Law.Arguments
	case f.Data.Model != nil:
		return []*model.Formula{f.Data.Model}
	}
	return nil
}

// formula returns the first of the formulas, which share their text and names, or nil.
func (f *Fit) formula() *model.Formula {
	if all := f.formulas(); len(all) > 0 {
		return all[0]
	}
	return nil
}

func (f *Fit) variables() [][]float64 { return append([][]float64{f.Data.X}, f.Data.MoreX...) }

// root returns that of a row's weight.
func (f *Fit) root(row int) float64 {
	if len(f.Data.Weights) == 0 {
		return 1
	}
	return math.Sqrt(f.Data.Weights[row])
}

// place says where a row is, as in "on line 7".
func (f *Fit) place(row int) string {
	if row < len(f.Lines) {
		return fmt.Sprint("on line ", f.Lines[row])
	}
	return fmt.Sprint("in row ", row+1)
}

func notFinite(v float64) bool { return !result.Number(v).Defined() }
