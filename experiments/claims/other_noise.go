package claims

import (
	"fmt"
	"math"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/tally"
)

// A contest sets an estimator against least squares, on a cubic.
type contest struct {
	n                int
	noise, estimator string
	// limit is the relative precision as n grows.
	limit float64
	// At finite n there is no exact theory. intercept is what R finds for w0, and
	// others the middle of what it finds for the rest and for the whole curve.
	intercept, others float64
}

// The figures from R are those of testdata/other_noise.R.
var contests = []contest{
	{100, "laplace", "laplace", 1, 0.33, 0.40},
	{100, "t:5", "t:5", 5.0*6/(3*8) - 1, 0.20, 0.22},
	{100, "normal", "laplace", 2/math.Pi - 1, -0.35, -0.36},
	{100, "normal", "t:5", math.NaN(), -0.08, -0.08},
	{20, "laplace", "laplace", 1, -0.11, -0.01},
}

// margin is how far a relative precision may lie from R's. It covers R's own
// Monte Carlo error, and the differences among the targets that share a figure.
const margin = 0.05

var otherNoise = claim{
	name: "other-noise",
	statement: "Laplace or t noise gives another estimator. " +
		"For a cubic at n = 100 it varies less than least squares on that noise, and more on normal noise; " +
		"at n = 20 on Laplace noise, it varies more in w0, and about as much in the rest. " +
		"Least squares stays unbiased.",
	formula: "Var(least squares)/Var(MLE) → 2 for Laplace noise, ν(ν+1)/((ν−2)(ν+3)) for t(ν)",
	gather: func(l *lab) (string, error) {
		study := experiments.Study{Estimators: l.estimators("mle")}
		for i, c := range contests {
			s := setUp(sim.Scenario{N: c.n, Noise: c.noise})
			if err := c.hold(l, s); err != nil {
				return "", err
			}
			if i == 0 || c.noise != contests[i-1].noise {
				study.Scenarios = append(study.Scenarios, s.Scenario)
			}
		}
		rows, err := l.study(study)
		l.add(rows.of(experiments.Bias).where(func(row experiments.Row) bool { return row.Target != sim.Beta })...)
		gains := l.rows.of(experiments.RelativePrecision, sim.Coefficient(0))
		gain := func(estimator, noise, n string) string {
			row := gains.by(estimator).with("noise", noise).with("n", n).one()
			return fmt.Sprintf("%s ± %.0f%%", percent(float64(row.Value)), math.Ceil(100*float64(row.MCSE)))
		}
		return fmt.Sprintf("Precision of w0 against least squares, at n = 100: "+
			"laplace %s and t:5 %s on their own noise, %s and %s on normal noise. At n = 20: laplace %s on its own.",
			gain("laplace", "laplace", "100"), gain("t:5", "t:5", "100"),
			gain("laplace", "normal", "100"), gain("t:5", "normal", "100"), gain("laplace", "laplace", "20")), err
	},
}

// hold adds the relative precision of each coefficient and of the whole curve.
func (c contest) hold(l *lab, s setup) error {
	miss := func(t sim.Trial, estimator int) float64 { return squaredGap(t.Data.X, t.Estimates[estimator].W, s.W) }
	total, err := l.simulate(s, []string{"mle", c.estimator},
		statistic("least squares", func(t sim.Trial) float64 { return miss(t, 0) }),
		statistic("rival", func(t sim.Trial) float64 { return miss(t, 1) }),
		statistic("difference", func(t sim.Trial) float64 { return miss(t, 0) - miss(t, 1) }))
	if err != nil {
		return err
	}
	difference := momentsOf(total, "difference")
	add := func(target string, gain measure.Figure) {
		expected, trials := c.others, difference.N
		if target == sim.Coefficient(0) {
			expected = c.intercept
		}
		row := tested(s.row(c.estimator, target, experiments.RelativePrecision),
			gain, trials, c.limit, testGain(gain, trials, expected))
		row.Approximate = row.Theory.Defined()
		if trials < l.trials {
			row.Note += fmt.Sprintf("; it leaves out %d failed fits", l.trials-trials)
		}
		l.add(row)
	}
	for _, target := range s.coefficients() {
		add(target, measure.RelativePrecision(*total.Find(l.nameOf(c.estimator), target).Paired))
	}
	add("curve", ratioOfMeans(momentsOf(total, "least squares"), momentsOf(total, "rival"), difference))
	return nil
}

// ratioOfMeans returns mean a/mean b − 1 for paired values, with its error by the delta method.
func ratioOfMeans(a, b, difference tally.Moments) measure.Figure {
	va, vb := measure.Variance(a), measure.Variance(b)
	ratio, covariance := a.Mean/b.Mean, (va+vb-measure.Variance(difference))/2
	variance := max(0, va-2*ratio*covariance+ratio*ratio*vb)
	return measure.Figure{Value: ratio - 1, MCSE: math.Sqrt(variance/float64(a.N)) / b.Mean}
}

// testGain fails a gain that lies outside the margin by more than chance allows.
func testGain(gain measure.Figure, trials int64, expected float64) check.Test {
	low, high := expected-margin, expected+margin
	if trials < check.MinApproximate || gain.MCSE > max(margin/2, math.Abs(expected)/4) {
		return check.None("too few trials to tell which estimator varies less").Because(result.ReasonTooFewTrials)
	}
	t := check.Test{Method: "approximate z against a band", P: 1, Reason: result.ReasonApproximateTest,
		Note: fmt.Sprintf("the test is of the band from %s to %s, around what a simulation in R finds",
			percent(low), percent(high))}
	if nearest := min(max(gain.Value, low), high); nearest != gain.Value {
		// A ratio is nearer to normal on the log scale.
		t.P = dist.Normal((math.Log1p(gain.Value) - math.Log1p(nearest)) * (1 + gain.Value) / gain.MCSE).TwoSided()
	}
	return t
}

func percent(share float64) string {
	return strings.Replace(fmt.Sprintf("%+.0f%%", 100*share), "-", "−", 1)
}
