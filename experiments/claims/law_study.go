package claims

import (
	"cmp"
	"math"
	"strconv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
)

// A lawStudy is a line or two of data, whose last law is fitted.
type lawStudy struct {
	// name stands in the rows' labels, and target is the parameter of interest.
	name, data, target string
	truth              float64
	// others holds the remaining parameters.
	others []process.Parameter
}

var (
	poissonMean     = lawStudy{name: "poisson", data: "y ~ poisson(m)", target: "m", truth: 3}
	exponentialRate = lawStudy{name: "exponential", data: "y ~ exponential(rate)", target: "rate", truth: 2}
	logOdds         = lawStudy{name: "bernoulli", data: "y ~ bernoulli(logistic(logit))", target: "logit", truth: 1}
	weibullShape    = lawStudy{name: "weibull", data: "y ~ weibull(shape, scale)", target: "shape", truth: 2,
		others: []process.Parameter{{Name: "scale", Values: []string{"3"}}}}
	normalVariance = lawStudy{name: "normal", data: "x = i/n; y ~ normal(a + b*x, sqrt(v))", target: "v", truth: 4,
		others: []process.Parameter{{Name: "a", Values: []string{"1"}}, {Name: "b", Values: []string{"2"}}}}
)

// ofLaw returns the name under which an estimator of laws runs: its own, unless a
// test has put the other in its place.
func (l *lab) ofLaw(estimator string) string { return cmp.Or(l.swapped[estimator], estimator) }

// lawRows returns the rows that `mlesim run` gives for the target, at one n.
func (l *lab) lawRows(s lawStudy, estimator string, n int) (table, error) {
	truth := process.Parameter{Name: s.target, Values: []string{strconv.FormatFloat(s.truth, 'g', -1, 64)}}
	grid := process.Grid{N: []string{strconv.Itoa(n)}, Set: append([]process.Parameter{truth}, s.others...)}
	rows, err := l.study(experiments.Study{
		Process:    &process.Spec{Grids: []process.Grid{grid}, Data: s.data},
		Estimators: []sim.Estimator{{Name: l.ofLaw(estimator)}},
	})
	rows = rows.where(func(row experiments.Row) bool { return row.Target == s.target })
	for i := range rows {
		rows[i].Estimator, rows[i].Scenario = estimator, s.label(n)
	}
	return rows, err
}

func (s lawStudy) label(n int) experiments.Label {
	return experiments.Label{{Name: "law", Value: s.name}, countSetting("n", n)}
}

// retested returns a row of `run` with a test against an exact answer, given the SD of one trial.
func retested(row experiments.Row, theory, spread float64) experiments.Row {
	fresh := experiments.NewRow(row.Scenario, row.Estimator, row.Target, row.Measure)
	fresh.Truth = row.Truth
	figure := measure.Figure{Value: float64(row.Value), MCSE: float64(row.MCSE)}
	return testedMean(fresh, figure, row.Trials, theory, spread)
}

// rateMoment returns E(c/Σy − λ)^k over λ^k, for n exponential y of rate λ. λΣy is a
// gamma variate of shape n, whose power −j has the mean 1/((n−1)···(n−j)).
func rateMoment(c float64, n, k int) (moment float64) {
	term := math.Pow(-1, float64(k))
	for j := range k + 1 {
		moment += term
		term *= -float64(k-j) / float64(j+1) * c / float64(n-j-1)
	}
	return moment
}

// rateBias tests the bias of c/Σy as an estimate of an exponential rate.
func rateBias(rows table, c float64, n int) experiments.Row {
	bias, rate := rateMoment(c, n, 1), exponentialRate.truth
	sd := math.Sqrt(rateMoment(c, n, 2) - square(bias))
	if c == float64(n-1) {
		bias = 0 // but for rounding
	}
	return retested(rows.of(experiments.Bias).one(), rate*bias, rate*sd)
}
