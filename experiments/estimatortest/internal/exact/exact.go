// Package exact holds the statistics of layer 3 that a study of a curve does not
// have: of p-values, predictions, sandwich errors, and logistic and Poisson fits.
// Each is set against theory that holds at the case's own n.
package exact

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/cases"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/tally"
)

// The targets of a new row are these, and its number.
const (
	Mean        = "predicted"
	Observation = "observation"
)

// A Book gathers the figures of one built-in statistical case.
type Book struct {
	std     *standard.Standard
	of      *cases.Case
	truth   []float64
	random  *rand.Rand // draws new observations
	figures []*figure
}

// A figure is a mean over trials, of one number from each.
type figure struct {
	target  string
	measure result.Measure
	law
	values tally.Moments
}

// A law is what theory says of one trial's number.
type law struct {
	truth, mean float64
	// sd is 0 for a share, and where it is unknown but the number is symmetric.
	sd float64
}

// New returns an empty Book.
func New(std *standard.Standard, c *cases.Case) *Book {
	return &Book{std: std, of: c, truth: c.TrueW(), random: c.Random("new observations")}
}

// enter adds a trial's number to its figure. It asks for the law only once.
func (b *Book) enter(target string, m result.Measure, value float64, theory func() law) {
	i := slices.IndexFunc(b.figures, func(f *figure) bool { return f.target == target && f.measure == m })
	if i < 0 {
		i = len(b.figures)
		b.figures = append(b.figures, &figure{target: target, measure: m, law: theory()})
	}
	b.figures[i].values.Add(value)
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Add enters one trial.
func (b *Book) Add(t *standard.Trial) {
	switch {
	case t.Failure != nil || !b.of.Builtin:
		return
	case b.std.Family != nil:
		b.addTwoGroups(t)
		return
	case b.std.SEType != "":
		b.addSandwich(t)
	case !b.std.IsRobust():
		b.addSize(t)
		b.addPredictionLimits(t)
	}
	truths := standard.CurveAt(t.Data, t.Data.New, b.truth)
	for k, v := range t.Got.Predicted {
		b.enter(Mean+strconv.Itoa(k), result.Bias, v-truths[k], func() law { return law{truth: truths[k]} })
	}
}

// within returns the chance that a t statistic lies inside the limits of a form.
func (b *Book) within(t *standard.Trial, form standard.IntervalForm) float64 {
	if b.std.Expect == standard.Valid {
		return t.Data.Level
	}
	m := float64(t.N() - t.P())
	return 1 - dist.PValue(b.std.CriticalValue(t.Data.Level, form.DF)*math.Sqrt(m/form.Divisor), m)
}

// addSize counts how often a coefficient of 0 is called significant.
func (b *Book) addSize(t *standard.Trial) {
	form := standard.IntervalForm{Divisor: b.std.Divisor(t.N(), t.P())}
	if t.Got.DF != 0 {
		form.DF = t.Want.DF
	}
	if t.ExactTest {
		form.Divisor = float64(t.N() - t.P())
	}
	for j, p := range t.Got.PValues {
		if b.truth[j] == 0 {
			b.enter(sim.Coefficient(j), result.Power, oneIf(p <= 1-t.Data.Level), func() law {
				return law{mean: 1 - b.within(t, form)}
			})
		}
	}
}

func (b *Book) addPredictionLimits(t *standard.Trial) {
	means := standard.CurveAt(t.Data, t.Data.New, b.truth)
	for k, lower := range t.Got.PredictionLower {
		y := means[k] + math.Sqrt(b.of.Scenario.Beta)*b.random.NormFloat64()
		covers := lower <= y && y <= t.Got.PredictionUpper[k]
		b.enter(Observation+strconv.Itoa(k), result.Coverage, oneIf(covers), func() law {
			return law{truth: math.NaN(), mean: b.within(t, t.PredictionForm)}
		})
	}
}

// Rows returns a row for each figure. Their verdicts are left to Result.Judge.
func (b *Book) Rows(estimator string) (out []experiments.Row) {
	for _, f := range b.figures {
		r := experiments.NewRow(b.of.Label, estimator, f.target, f.measure)
		r.Trials, r.Truth = f.values.N, result.Number(f.truth)
		r.AtNull = f.measure == result.Power
		value, theory, test := b.test(f)
		if f.values.N < b.of.Trials {
			test = check.None(rows.ConditionalNote).Because(result.ReasonConditional)
		}
		rows.SetFigure(&r, value)
		r.Theory = result.Number(theory)
		rows.SetTest(&r, f.target+" "+string(f.measure), test)
		out = append(out, r)
	}
	return out
}

func (b *Book) test(f *figure) (value measure.Figure, theory float64, _ check.Test) {
	n := f.values.N
	if f.measure != result.Coverage && f.measure != result.Power {
		value = measure.Bias(f.values)
		test := check.Approximate(value, n, f.mean, f.sd)
		if f.measure == result.ModelSE {
			return measure.Root(value), math.Sqrt(f.mean), test
		}
		return value, f.mean, test
	}
	hits := int64(math.Round(f.values.Mean * float64(n)))
	switch {
	case b.std.Expect != standard.Valid:
		return measure.Share(hits, n), f.mean, check.Binomial(hits, n, f.mean)
	case f.measure == result.Power:
		return measure.Share(hits, n), f.mean, check.BinomialAtLeast(n-hits, n, 1-f.mean)
	}
	return measure.Share(hits, n), f.mean, check.BinomialAtLeast(hits, n, f.mean)
}
