package curvefit

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
)

const (
	// illConditioned is the condition number past which a fit draws a warning.
	illConditioned = 1e6
	// confounded is the same for inflation; for two coefficients it is a correlation
	// of about 0.9995. The warning names all that are past involved.
	confounded, involved = 30, 10
)

func (f *Fit) defaultXNames() []string {
	d := f.Data
	if formula := f.formula(); formula != nil {
		return formula.Variables()
	}
	if len(d.MoreX) == 0 {
		return []string{"x"}
	}
	names := make([]string, 1+len(d.MoreX))
	for k := range names {
		names[k] = fmt.Sprintf("x%d", k+1)
	}
	return names
}

const interceptTerm = "intercept"

// terms names the columns of a linear model, and is nil for a formula.
func (f *Fit) terms() []string {
	if f.formula() != nil {
		return nil
	}
	var terms []string
	if !f.Data.NoIntercept {
		terms = append(terms, interceptTerm)
	}
	for power := 1; power <= f.Data.Degree; power++ {
		terms = append(terms, strings.TrimSuffix(fmt.Sprintf("%s^%d", f.XNames[0], power), "^1"))
	}
	return append(terms, f.XNames[min(1, len(f.XNames)):]...)
}

func (f *Fit) modelText() string {
	if formula := f.formula(); formula != nil {
		if outline, _ := model.OutlineOf(formula.String()); outline.Left != "" { // it has been read before
			return outline.Right
		}
		return formula.String()
	}
	terms := f.terms()
	for j, term := range terms {
		terms[j] = fmt.Sprintf("w%d*%s", j, term)
	}
	if !f.Data.NoIntercept {
		terms[0] = "w0"
	}
	return strings.Join(terms, " + ")
}

// nameColumn adds the column's name to an error that speaks of a predictor by number.
func (f *Fit) nameColumn(err error) error {
	if faulty, ok := errors.AsType[*fit.PredictorError](err); ok && 1+faulty.Index < len(f.XNames) {
		return fmt.Errorf("column %q: %w", f.XNames[1+faulty.Index], err)
	}
	return err
}

// Warnings says what a reader must know before trusting the fit.
func (f *Fit) Warnings() []string {
	warnings := []string{
		f.beatenWarning(), f.constantWarning(), f.poleWarning(), f.boundWarning(), f.identityWarning(),
		f.conditionWarning(), f.residualWarning(), f.noiseWarning(), f.chiSquareWarning(), f.assumptionWarning(),
		f.targetWarning(),
	}
	var given []string
	for _, w := range warnings {
		if w != "" {
			given = append(given, w)
		}
	}
	return given
}

// inflatedBeyond lists the coefficients whose inflation passes a limit.
func (f *Fit) inflatedBeyond(limit float64) []string {
	if f.analysis == nil {
		return nil
	}
	var names []string
	for j, inflation := range f.analysis.Inflation {
		// An intercept far from the data is uncertain through no fault of theirs.
		if intercept := j == 0 && f.Data.Model == nil && !f.Data.NoIntercept; inflation > limit && !intercept {
			names = append(names, f.names[j])
		}
	}
	return names
}

func (f *Fit) redundant() []string { return f.inflatedBeyond(math.MaxFloat64) }

func (f *Fit) identityWarning() string {
	if names := f.redundant(); len(names) == 1 {
		return "The curve has no finite slope in " + names[0] + " there, or none at all, so that has no standard error."
	} else if len(names) > 0 {
		fix := "Replace one of them by a number."
		if !f.hasX() {
			fix = "The model names no column as its x, so it is a constant: if one of these is meant for a column, " +
				"spell it as the header does."
		}
		return fmt.Sprintf("The data cannot tell %s apart: "+
			"other values fit just as well, so these are arbitrary and have no standard error. %s",
			listWords(names), fix)
	}
	// The powers of one x always resemble each other, and the condition number speaks for them.
	names := f.inflatedBeyond(involved)
	if len(f.inflatedBeyond(confounded)) == 0 || len(names) < 2 || f.Data.Model == nil && len(f.Data.MoreX) == 0 {
		return ""
	}
	return fmt.Sprintf("The data can hardly tell %s apart: "+
		"the standard error of each is over %d times what it would be if the other coefficients were known.",
		listWords(names), involved)
}

func (f *Fit) conditionWarning() string {
	if f.analysis == nil || f.analysis.Condition <= illConditioned || len(f.redundant()) > 0 {
		return ""
	}
	return fmt.Sprintf("The fit is ill-conditioned (condition number %.2g): "+
		"its terms nearly cancel, so rounding the coefficients can spoil the curve. "+
		"Centre x, or fit fewer coefficients.", f.analysis.Condition)
}

func (f *Fit) residualWarning() string {
	lacksSE := f.estimate.SE == nil ||
		!slices.ContainsFunc(f.estimate.SE, func(se float64) bool { return !math.IsNaN(se) })
	switch {
	case f.law != nil:
		return f.foldWarning()
	case f.Data.KnownVariance && f.SE == fit.Classical:
		return "" // the noise is not estimated from the residuals
	case f.df == 0:
		return "There are as many coefficients as observations, " +
			"so the curve meets every point and nothing is left to estimate the noise or standard errors from."
	case f.exact():
		return "The curve meets every point to within rounding, " +
			"so the standard errors and the likelihood say nothing about noise."
	case !lacksSE || len(f.redundant()) > 0:
		return ""
	case f.SE == fit.Clustered:
		return "All rows are in one cluster, so there are no standard errors."
	case f.leastSquares():
		return fmt.Sprintf("One observation alone decides a part of the fit (its leverage is 1), "+
			"so standard errors of type %s are undefined.", f.SE)
	}
	return "The likelihood is too flat at its maximum to give standard errors."
}

// exact reports whether the residuals are no more than rounding error in y.
func (f *Fit) exact() bool {
	size := floats.Norm(f.Data.Y, 2)
	if len(f.Data.Weights) > 0 {
		size = math.Sqrt(f.squaresAbout(0))
	}
	return math.Sqrt(f.rss) <= 1e-15*size
}

// chiSquareWarning holds the residuals to known SDs, which the standard errors rest on.
func (f *Fit) chiSquareWarning() string {
	if !f.Data.KnownVariance || f.SE != fit.Classical || f.df == 0 {
		return ""
	}
	if dist.ChiSquared(f.rss, float64(f.df)).TwoSided() > otherLevel {
		return ""
	}
	more, wrong := "more", "small, or the curve is wrong"
	if f.rss < float64(f.df) {
		more, wrong = "less", "large"
	}
	return fmt.Sprintf("The data scatter %s than their SDs say (χ² = %.4g on %d degrees of freedom; a test at the "+
		"%g%% level). The standard errors take the SDs as they are, so both may be too %s.",
		more, f.rss, f.df, 100*otherLevel, wrong)
}

// atBound marks the estimates that lie on a bound. It is nil without bounds.
func (f *Fit) atBound() (marks []bool) {
	for j, lower := range f.Data.Lower {
		marks = append(marks, f.estimate.W[j] == lower || f.estimate.W[j] == f.Data.Upper[j])
	}
	return marks
}

func (f *Fit) boundWarning() string {
	var held []string
	for j, marked := range f.atBound() {
		if marked {
			held = append(held, fmt.Sprintf("%s = %v", f.names[j], f.estimate.W[j]))
		}
	}
	if len(held) == 0 {
		return ""
	}
	text := "A bound holds the fit at " + listWords(held) + ". "
	if f.law != nil {
		return text + "The other standard errors take that as known."
	}
	return text + "Standard errors, intervals and p-values take no account of bounds, so here they are only a guide."
}

// foldWarning names the parameters of a law that have no standard error, though no bound holds them.
func (f *Fit) foldWarning() string {
	var held []string
	atBound := f.atBound()
	for j, se := range f.estimate.SE {
		if math.IsNaN(se) && (atBound == nil || !atBound[j]) {
			held = append(held, fmt.Sprintf("%s = %.6g", f.names[j], f.estimate.W[j]))
		}
	}
	if len(held) == 0 {
		return ""
	}
	return "The likelihood is highest at " + listWords(held) + ", where the model has no slope to give a " +
		"standard error. The other standard errors take that as known."
}

func (f *Fit) noiseWarning() string {
	switch e := f.estimate; {
	case e.Tied:
		return "Other coefficients fit equally well: this is one of several best fits."
	case e.NuAtLimit && math.IsInf(e.Nu, 1):
		return "The likelihood is highest as ν → ∞: " +
			"the residuals have no heavier tails than normal noise, and the fit is that of least squares."
	case e.NuAtLimit:
		return fmt.Sprintf("The likelihood is highest at ν = %.4g, the lower limit of the range searched: "+
			"the tails may be heavier still.", e.Nu)
	}
	return ""
}

func listWords(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
