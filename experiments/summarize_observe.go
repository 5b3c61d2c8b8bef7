package experiments

import (
	"cmp"
	"math"
	"strconv"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// EachEstimate returns a function for [Options.Observe] that passes every
// estimate of the study to visit, with the limits that its coverage is judged
// by. Given those, [Summarize] finds the study's own figures. The Estimate is
// reused from call to call.
func (s Study) EachEstimate(visit func(*Estimate) error) func(Truth, sim.Trial) error {
	s.Scenarios = nil
	_ = s.resolveRegression() // for the defaults; Run reports any mistake
	o := &observer{
		study: s, visit: visit, criticals: criticals{level: s.Level, byDF: map[float64]float64{}},
		fitted: make([]bool, len(s.Estimators)), gaveBeta: make([]bool, len(s.Estimators)),
	}
	return o.observe
}

type observer struct {
	study     Study
	visit     func(*Estimate) error
	criticals criticals
	targets   []string
	estimate  Estimate

	// What each estimator has done so far in this scenario. One that fits but
	// never gives β has no rows for it, as that is no failure.
	fitted, gaveBeta []bool

	// The χ² quantiles for df degrees of freedom.
	df        int
	low, high float64
}

func (o *observer) observe(truth Truth, t sim.Trial) error {
	for len(o.targets) < len(truth.W) {
		o.targets = append(o.targets, "w"+strconv.Itoa(len(o.targets)))
	}
	if t.Number == 0 {
		clear(o.fitted)
		clear(o.gaveBeta)
	}
	nan, trial, e := math.NaN(), strconv.FormatInt(t.Number, 10), &o.estimate
	for i, estimator := range o.study.Estimators {
		blank := Estimate{Scenario: truth.Scenario, Estimator: estimator.Name, Trial: trial, Value: nan, SE: nan, DF: nan, Lower: nan, Upper: nan}
		fitted, ok := t.Estimates[i], t.Errors[i] == nil
		if ok {
			o.fitted[i], o.gaveBeta[i] = true, o.gaveBeta[i] || fitted.Beta != nil
		}
		for j := betaIndex; j < len(truth.W); j++ {
			switch *e = blank; {
			case j != betaIndex:
				if e.Target, e.Truth = o.targets[j], truth.W[j]; ok {
					o.setCoefficient(fitted, j)
				}
			case o.fitted[i] && !o.gaveBeta[i]:
				continue
			default:
				if e.Target, e.Truth = "beta", truth.Beta; ok && fitted.Beta != nil {
					o.setBeta(estimator, *fitted.Beta, len(truth.W))
				}
			}
			if err := o.visit(e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *observer) setCoefficient(fitted fit.Estimate, j int) {
	e := &o.estimate
	e.Value = fitted.W[j]
	if len(fitted.SE) > 0 && fitted.SE[j] >= 0 && fitted.DF >= 0 {
		e.DF = cmp.Or(fitted.DF, math.Inf(1))
		half := o.criticals.at(e.DF) * fitted.SE[j]
		if e.Lower, e.Upper = e.Value-half, e.Value+half; !math.IsInf(half, 0) {
			e.SE = fitted.SE[j]
		}
	}
	if len(fitted.Lower) > 0 && !math.IsNaN(fitted.Lower[j]) && !math.IsNaN(fitted.Upper[j]) {
		e.Lower, e.Upper = fitted.Lower[j], fitted.Upper[j]
	}
}

// setBeta adds the χ² interval that the built-in least-squares estimators have.
func (o *observer) setBeta(estimator sim.Estimator, beta float64, p int) {
	e := &o.estimate
	e.Value = beta
	n, _ := strconv.Atoi(e.Scenario.Get("n"))
	divisor := divisorOf(estimator.Name, n, n-p)
	if divisor <= 0 || n <= p {
		return
	}
	if o.df != n-p {
		law := distuv.ChiSquared{K: float64(n - p)}
		o.df, o.low, o.high = n-p, law.Quantile((1-o.study.Level)/2), law.Quantile((1+o.study.Level)/2)
	}
	e.Lower, e.Upper = beta*divisor/o.high, beta*divisor/o.low
}
