package known

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/tally"
	"github.com/mlesim/mlesim/sim/trial"
)

// A law is that of an estimate, with its exact mean, mean size and mean square.
type law struct {
	name               string
	draw               func(*rand.Rand) float64
	cdf                func(float64) float64
	mean, size, square float64
}

func lognormal(sd float64) law {
	draw := func(r *rand.Rand) float64 { return math.Exp(sd * r.NormFloat64()) }
	cdf := func(x float64) float64 { return distuv.LogNormal{Sigma: sd}.CDF(max(0, x)) }
	mean := math.Exp(sd * sd / 2)
	return law{fmt.Sprint("lognormal ", sd), draw, cdf, mean, mean, math.Exp(2 * sd * sd)}
}

func student(nu float64) law {
	draw := func(r *rand.Rand) float64 { return distuv.StudentsT{Sigma: 1, Nu: nu, Src: r}.Rand() }
	size := math.Sqrt(nu/math.Pi) * math.Gamma((nu-1)/2) / math.Gamma(nu/2)
	return law{fmt.Sprint("t ", nu), draw, distuv.StudentsT{Sigma: 1, Nu: nu}.CDF, 0, size, nu / (nu - 2)}
}

// outliers moves a share of normal values up by a shift of many SDs.
func outliers(share, shift float64) law {
	draw := func(r *rand.Rand) float64 {
		if r.Float64() < share {
			return shift + r.NormFloat64()
		}
		return r.NormFloat64()
	}
	cdf := func(x float64) float64 {
		return (1-share)*distuv.UnitNormal.CDF(x) + share*distuv.UnitNormal.CDF(x-shift)
	}
	size := (1-share)*math.Sqrt(2/math.Pi) + share*shift
	return law{fmt.Sprint("outliers ", share), draw, cdf, share * shift, size, 1 + share*shift*shift}
}

var (
	normal      = law{"normal", (*rand.Rand).NormFloat64, distuv.UnitNormal.CDF, 0, math.Sqrt(2 / math.Pi), 1}
	exponential = law{"exponential", (*rand.Rand).ExpFloat64, distuv.Exponential{Rate: 1}.CDF, 1, 1, 2}
	chiSquared  = law{"chi-squared", func(r *rand.Rand) float64 { return math.Pow(r.NormFloat64(), 2) },
		func(x float64) float64 { return math.Erf(math.Sqrt(max(0, x) / 2)) }, 1, 1, 3}

	laws = []law{normal, exponential, chiSquared, lognormal(1), lognormal(1.5), student(3), student(5),
		outliers(0.01, 10)}
)

// truth is the target's, so that some laws have a bias and some have none.
const truth = 1

// half returns where a rising function of probability passes ½.
func half(f func(float64) float64) float64 {
	low, high := -10.0, 10.0
	for range 60 {
		if middle := (low + high) / 2; f(middle) < 0.5 {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// exact returns the true value of each measure of a cell from draw.
func (l law) exact() map[result.Measure]float64 {
	variance, bias := l.square-l.mean*l.mean, l.mean-truth
	return map[result.Measure]float64{
		result.Mean: l.mean, result.Bias: bias, result.RelativeBias: bias / truth,
		result.SD: math.Sqrt(variance), result.MSE: variance + bias*bias, result.RMSE: math.Sqrt(variance + bias*bias),
		result.ModelSE: math.Sqrt(l.square), result.RelativeSEError: math.Sqrt(l.square/variance) - 1,
		result.Width: 2 * distuv.UnitNormal.Quantile(0.975) * l.size, result.RelativePrecision: 0,
		result.Power:          0.02,
		result.MedianBias:     half(l.cdf) - truth,
		result.MedianAbsError: half(func(x float64) float64 { return l.cdf(truth+x) - l.cdf(truth-x) }),
	}
}

// cell draws an estimator whose standard error is the size of another draw, and
// its reference. In a share of trials, alike, all three are the same draw.
func (l law) cell(random *rand.Rand, trials int, alike float64) *rows.Cell {
	blank := func() *rows.Cell {
		q := &tally.Quantity{Detail: new(tally.Detail)}
		return &rows.Cell{Quantity: q, Truth: truth, Trials: int64(trials), MayNotSettle: true}
	}
	c, ledger := blank(), sim.Ledger{Level: 0.95}
	c.Reference, c.Paired = blank(), new(tally.Pair)
	for i := range trials {
		own := l.draw(random)
		other := own
		if random.Float64() >= alike {
			other = l.draw(random)
		}
		e := trial.Point(own).WithSE(math.Abs(other), 0).WithP(2.5 * random.Float64())
		ledger.Enter(c.Quantity, e, trial.Estimand{Truth: truth})
		c.Paired.Add(own-truth, other-truth)
		c.Reference.Detail.Errors.Add(other - truth)
		if i < 2000 {
			c.Leading, c.Reference.Leading = append(c.Leading, own-truth), append(c.Reference.Leading, other-truth)
		}
	}
	c.Errors, c.Reference.Errors = c.Paired.A, c.Paired.B
	return c
}

var alphas = []float64{0.05, 1e-3, 1e-4}

// A record counts how one measure's answers fared.
type record struct {
	// alarms counts the failures of the right answer at each alpha: as a value, or
	// as whichever bound fails more often.
	value, atLeast, atMost [3]int
	untested               int
	// Of the answers that are off by eight errors, these count those that failed and passed.
	caught, missed int
}

func (r *record) add(c *rows.Cell, row *result.Row, exact float64) {
	count := func(alarms *[3]int, low, high float64) check.Test {
		t := c.TestIn(row, check.Band{Low: low, High: high})
		for k, alpha := range alphas {
			if t.P <= alpha {
				alarms[k]++
			}
		}
		return t
	}
	if t := count(&r.value, exact, exact); t.Method == "" || t.Reason == result.ReasonUnsettled {
		r.untested++
	}
	count(&r.atLeast, exact, math.Inf(1))
	count(&r.atMost, math.Inf(-1), exact)
	for _, off := range []float64{-8, 8} {
		wrong := float64(row.Value) + off*float64(row.MCSE)
		switch t := c.TestIn(row, check.Band{Low: wrong, High: wrong}); {
		case t.P <= 1e-6:
			r.caught++
		case t.Method != "" && t.Reason != result.ReasonUnsettled:
			r.missed++
		}
	}
}

// calibrate tests the answers of many runs. Each is also tested as a curve's
// would be, which has four moments and no Detail.
func calibrate(t *testing.T, l law, runs, trials int, alike float64) {
	random, exact := rand.New(rand.NewPCG(1, uint64(trials))), l.exact()
	records, names := map[string]*record{}, seen{}
	for range runs {
		c := l.cell(random, trials, alike)
		curve, q := *c, *c.Quantity
		curve.Quantity, q.Detail = &q, nil
		for kind, all := range [][]result.Row{
			c.Append(nil, rows.NoTheory{}), curve.Append(nil, rows.NoTheory{}, result.SD, result.MSE),
		} {
			for _, row := range all {
				if want, known := exact[row.Measure]; known {
					name := []string{"", "curve's "}[kind] + string(row.Measure)
					names.add(name)
					records[name] = cmp.Or(records[name], new(record))
					records[name].add([]*rows.Cell{c, &curve}[kind], &row, want)
				}
			}
		}
	}
	for _, name := range names {
		r := records[name]
		t.Logf("%-20s of %d: %+v", name, runs, *r)
		for k, alpha := range alphas {
			worst := max(r.value[k], r.atLeast[k], r.atMost[k])
			if dist.Binomial(float64(worst), float64(runs), alpha).Upper < 1e-4 {
				t.Errorf("%s: %d of %d right answers fail at an alpha of %g", name, worst, runs, alpha)
			}
		}
		// The error of a median, or of a share of a few events, is itself unsure.
		if unsure := name == "power" || name == "median_bias" || name == "median_abs_error"; r.missed > 0 && !unsure {
			t.Errorf("%s: %d answers that are off by eight errors pass", name, r.missed)
		} else if l.name == normal.name && alike == 0 && r.caught < 2*runs*8/10 {
			t.Errorf("%s: only %d of %d wrong answers fail", name, r.caught, 2*runs)
		}
	}
}

func TestRightAnswersSeldomFailAndWrongOnesDoNotPass(t *testing.T) {
	type size struct {
		runs, trials int
		alike        float64
	}
	sizes := []size{{150, 1000, 0}, {50, 1000, 0.98}}
	if os.Getenv("MLESIM_LONG") != "" {
		sizes = []size{{20_000, 1000, 0}, {3000, 1000, 0.98}, {2000, 10_000, 0}, {300, 10_000, 0.98}}
	}
	for _, l := range laws {
		for _, s := range sizes {
			t.Run(fmt.Sprint(l.name, s), func(t *testing.T) {
				t.Parallel()
				calibrate(t, l, s.runs, s.trials, s.alike)
			})
		}
	}
}
