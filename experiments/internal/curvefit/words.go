package curvefit

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/fit"
)

const (
	// illConditioned is the condition number past which a fit draws a warning.
	illConditioned = 1e6
	// confounded is the same for inflation; for two coefficients it is a correlation
	// of about 0.9995. The warning names all that are past involved.
	confounded, involved = 30, 10
)

func defaultXNames(d fit.Data) []string {
	if d.Model != nil {
		return d.Model.Variables()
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
	if f.Data.Model != nil {
		return nil
	}
	var terms []string
	if !f.Data.NoIntercept {
		terms = append(terms, interceptTerm)
	}
	for power := 1; power <= f.Data.Degree; power++ {
		terms = append(terms, strings.TrimSuffix(fmt.Sprintf("%s^%d", f.XNames[0], power), "^1"))
	}
	return append(terms, f.XNames[1:]...)
}

func (f *Fit) modelText() string {
	if f.Data.Model != nil {
		return f.Data.Model.String()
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
		f.identityWarning(), f.conditionWarning(), f.residualWarning(), f.noiseWarning(), f.assumptionWarning(),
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
			names = append(names, fmt.Sprintf("w%d", j))
		}
	}
	return names
}

func (f *Fit) redundant() []string { return f.inflatedBeyond(math.MaxFloat64) }

func (f *Fit) identityWarning() string {
	if names := f.redundant(); len(names) > 0 {
		return fmt.Sprintf("The data cannot tell %s apart: "+
			"other values fit just as well, so these are arbitrary and have no standard error. "+
			"Replace one of them by a number.", listWords(names))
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
	case f.df == 0:
		return "There are as many coefficients as observations, " +
			"so the curve meets every point and nothing is left to estimate the noise or standard errors from."
	case f.exact():
		return "The curve meets every point to within rounding, " +
			"so the standard errors and the likelihood say nothing about noise."
	case !lacksSE || len(f.redundant()) > 0:
		return ""
	case f.leastSquares():
		return fmt.Sprintf("One observation alone decides a part of the fit (its leverage is 1), "+
			"so standard errors of type %s are undefined.", f.SE)
	}
	return "The likelihood is too flat at its maximum to give standard errors."
}

// exact reports whether the residuals are no more than rounding error in y.
func (f *Fit) exact() bool { return math.Sqrt(f.rss) <= 1e-15*floats.Norm(f.Data.Y, 2) }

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
