package curvefit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/sim/fit"
)

// These are gains in log-likelihood. margin is more than rounding, and too small to
// matter. A test at the 5% level cannot tell two fits apart that differ by less than indistinct.
const margin, indistinct = 1e-3, 1.92

// hasWholeStart reports whether the task gave a start for every coefficient.
func (f *Fit) hasWholeStart() bool { return len(f.given) > 0 && !floats.HasNaN(f.given) }

// fitCurve fits from the given start, as far as there is one, and then asks
// whether a search without it does better.
func (f *Fit) fitCurve() error {
	if f.Data.Model == nil {
		return f.fitFrom(f.given)
	}
	err := f.fitFromGiven()
	if err != nil && !errors.Is(err, fit.ErrNoConvergence) {
		return f.blameRow(err)
	}
	if len(f.given) > 0 && !f.Data.Model.IsLinear() {
		f.better = cmp.Or(f.rival(err == nil), f.better)
	}
	switch {
	case err == nil:
		return nil
	case f.better != nil:
		return fmt.Errorf("%w; without starting values the search does find a fit, at %s", err, f.better.values())
	}
	return f.blameRow(err)
}

func (f *Fit) fitFromGiven() error {
	if !f.hasWholeStart() {
		return f.searchFrom(f.given)
	}
	err := f.fitFrom(f.given)
	// The same start often serves once the linear coefficients are solved for.
	if errors.Is(err, fit.ErrNoConvergence) && f.searchFrom(f.given) == nil {
		return nil
	}
	return err
}

// searchFrom fits from the starts that fit.FindStarts makes of one that may be partial.
func (f *Fit) searchFrom(partial []float64) error {
	f.Data.Start = partial
	starts, err := fit.FindStarts(f.Data)
	if err != nil {
		return err
	}
	err = f.fitFrom(starts[0])
	if !errors.Is(err, fit.ErrNoConvergence) {
		return err
	}
	// The RSS may fall for ever as some coefficients run off. A minimum that the
	// data cannot tell from that is of more use than no fit at all.
	runaway := f.unfittedAt(starts[0])
	for _, start := range starts[1:] {
		if f.gain(f.sumAt(start, square), runaway.rss) < indistinct && f.fitFrom(start) == nil {
			if f.leastSquares() && f.gain(f.rss, runaway.rss) > margin {
				f.better = runaway
			}
			return nil
		}
	}
	return err
}

// unfittedAt returns a Fit with only these coefficients, which are no minimum, and their RSS.
func (f *Fit) unfittedAt(w []float64) *Fit {
	return &Fit{names: f.names, estimate: fit.Estimate{W: w}, rss: f.sumAt(w, square)}
}

// gain is that in the normal log-likelihood, from one RSS to another.
func (f *Fit) gain(from, to float64) float64 {
	return float64(len(f.Data.Y)) / 2 * math.Log(from/to)
}

// rival returns the fit that a search without a start finds, if that is better than this one, or there is none.
func (f *Fit) rival(fitted bool) *Fit {
	other := *f
	other.Data.Start = nil
	starts, err := fit.FindStarts(other.Data)
	if err != nil || fitted && (f.exact() || !f.mayLoseTo(starts[0])) {
		return nil
	}
	best := &other
	if other.fitFrom(starts[0]) != nil {
		if !fitted || !f.leastSquares() {
			return nil
		}
		best = f.unfittedAt(starts[0]) // there may be no best fit, but there is a better one
	}
	switch {
	case !fitted:
	case f.leastSquares() && f.gain(f.rss, best.rss) > margin:
	case !f.leastSquares() && *best.estimate.LogLik > *f.estimate.LogLik+margin:
	default:
		return nil
	}
	return best
}

// mayLoseTo spares a second fit of all the rows where the first is plainly no worse.
func (f *Fit) mayLoseTo(w []float64) bool {
	if f.leastSquares() {
		return f.sumAt(w, square) < f.rss
	}
	return f.sumAt(w, math.Abs) < f.sumAt(f.estimate.W, math.Abs)
}

func square(v float64) float64 { return v * v }

// sumAt adds up a loss of the weighted residuals of the formula.
func (f *Fit) sumAt(w []float64, loss func(float64) float64) (sum float64) {
	for i, value := range f.formulaAt(w) {
		sum += loss((f.Data.Y[i] - value) * f.root(i))
	}
	return sum
}

func (f *Fit) formulaAt(w []float64) []float64 {
	values := make([]float64, len(f.Data.Y))
	f.Data.Model.NewEvaluator().Values(values, f.variables(), w)
	return values
}

// squaresAbout returns the weighted sum of squares of y less a constant.
func (f *Fit) squaresAbout(constant float64) (sum float64) {
	for i, y := range f.Data.Y {
		sum += square((y - constant) * f.root(i))
	}
	return sum
}

// totalSquares is the RSS of the best constant.
func (f *Fit) totalSquares() float64 {
	var weights []float64
	if len(f.Data.Weights) > 0 {
		weights = f.Data.Weights
	}
	if floats.Min(f.Data.Y) == floats.Max(f.Data.Y) {
		return 0 // their mean might be off by rounding
	}
	return f.squaresAbout(stat.Mean(f.Data.Y, weights))
}

// blameRow explains a failure by a row in which the formula has no value, if there is one.
func (f *Fit) blameRow(err error) error {
	d := f.Data
	if len(d.Model.Variables()) != 1+len(d.MoreX) || len(f.names) == 0 ||
		slices.ContainsFunc(f.variables(), func(x []float64) bool { return len(x) != len(d.Y) }) {
		return err
	}
	if row := f.undefinedRow(); row >= 0 {
		return fmt.Errorf("%s, the formula has no finite value at %s: correct the formula or that row, or leave it out",
			f.place(row), f.point(func(k int) float64 { return f.variables()[k][row] }))
	}
	return err
}

// undefinedRow returns one in which the formula is finite for none of some very
// different coefficients, though in another row it is. Otherwise it returns −1.
func (f *Fit) undefinedRow() int {
	defined := make([]bool, len(f.Data.Y))
	try := func(w []float64) {
		for i, value := range f.formulaAt(w) {
			defined[i] = defined[i] || !notFinite(value)
		}
	}
	for _, size := range []float64{0.7, -0.7, 1e-15, 1e15, -1e15} {
		try(floats.Span(make([]float64, len(f.names)+1), size, 1.3*size)[1:])
	}
	if len(f.Data.Start) == len(f.names) && !floats.HasNaN(f.Data.Start) {
		try(f.Data.Start)
	}
	if !slices.Contains(defined, true) {
		return -1
	}
	return slices.Index(defined, false)
}

// point spells a value of each x.
func (f *Fit) point(value func(k int) float64) string {
	var parts []string
	for k, name := range f.XNames {
		parts = append(parts, fmt.Sprintf("%s = %.6g", name, value(k)))
	}
	return strings.Join(parts, ", ")
}

// values spells the estimate.
func (f *Fit) values() string {
	var parts []string
	for j, w := range f.estimate.W {
		parts = append(parts, fmt.Sprintf("%s = %.5g", f.names[j], w))
	}
	return strings.Join(parts, ", ")
}

func (f *Fit) beatenWarning() string {
	if f.better == nil {
		return ""
	}
	gain := fmt.Sprintf("an RSS of %.6g against %.6g", f.better.rss, f.rss)
	if !f.leastSquares() {
		gain = fmt.Sprintf("a log-likelihood of %.3f against %.3f", *f.better.estimate.LogLik, *f.estimate.LogLik)
	}
	if f.better.residuals == nil && f.law == nil {
		return fmt.Sprintf("This fit is a local minimum. There is a better fit, with %s, at %s, but the search "+
			"found no minimum there: the data may call for a limit of the formula, with fewer coefficients.",
			gain, f.better.values())
	}
	return fmt.Sprintf("There is a better fit than the one that your start leads to, with %s, at %s. "+
		"Leave out the start to search for it.", gain, f.better.values())
}

func (f *Fit) constantWarning() string {
	if f.Data.Model == nil || f.law != nil || f.exact() {
		return ""
	}
	own, constant, measure := f.rss, f.totalSquares(), "RSS"
	if !f.leastSquares() { // outliers would sway the squares
		median := slices.Sorted(slices.Values(f.Data.Y))[len(f.Data.Y)/2]
		own, constant = floats.Norm(f.residuals, 1), 0
		for _, y := range f.Data.Y {
			constant += math.Abs(y - median)
		}
		// Only laplace makes that sum least, so a t fit of a flat curve may pass it a little.
		if own < 1.2*constant {
			return ""
		}
		measure = "sum of absolute residuals"
	}
	if own <= constant*(1+1e-6) {
		return ""
	}
	return fmt.Sprintf("The fit is worse than a constant: its %s is %.6g, and that of a flat line %.6g. "+
		"The formula does not suit these data, or a start or a bound keeps it from them.", measure, own, constant)
}

func (f *Fit) poleWarning() string {
	if f.Data.Model == nil || f.law != nil || f.Data.Model.IsLinear() {
		return ""
	}
	pole := fit.FindPole(f.Data, f.estimate.W)
	if pole == nil {
		return ""
	}
	return "The fitted curve has a pole among the data: it runs off to infinity at " +
		f.point(func(k int) float64 { return pole[k] }) + ". Unless you expect that, bound the coefficients."
}
