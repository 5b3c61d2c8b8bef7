package estimatortest_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// These estimators have the habits of real libraries.

// truncated drops the singular values below a share of the largest.
func truncated(share float64) solver {
	return func(x *mat.Dense, y *mat.VecDense) (w, variance []float64, err error) {
		var svd mat.SVD
		var solution mat.VecDense
		svd.Factorize(x, mat.SVDThin)
		svd.SolveVecTo(&solution, y, svd.Rank(share))
		return solution.RawVector().Data, make([]float64, solution.Len()), nil
	}
}

func onlyW(o ols) fit.Estimate { return fit.Estimate{W: o.w} }

// refusing refuses the data of which a condition holds.
func refusing(holds func(ols) bool) fit.Func {
	return func(d fit.Data) (e fit.Estimate, err error) {
		e, _ = from(func(o ols) fit.Estimate {
			if holds(o) {
				err = errors.New("no, thanks")
			}
			return unbiased(o)
		})(d)
		return e, err
	}
}

func TestHabitsOfRealLibraries(t *testing.T) {
	// jittered is off in the given digit of each coefficient, in no pattern.
	jittered := func(digit int) fit.Func {
		return from(func(o ols) fit.Estimate {
			for j, w := range o.w {
				o.w[j] *= 1 + math.Pow10(-digit)*math.Sin(1e6*w+o.Y[0])
			}
			return fit.Estimate{W: o.w}
		})
	}
	for name, tt := range map[string]struct {
		battery
		f fit.Func
		// finding is in the only one, and warning in some.
		finding, warning string
	}{
		"a truncated SVD": {f: estimator(truncated(1e-9), onlyW),
			finding: "is not the least-squares solution: for example its RSS is"},
		"the same, strict": {battery: battery{Strict: true}, f: estimator(truncated(1e-9), onlyW),
			finding: "its RSS is"},
		"tiny errors on years": {f: withSE(func(o ols, j int) float64 {
			if o.X[0] > 1000 {
				return 1e-5
			}
			return unbiased(o).SE[j]
		}), finding: "standard errors are wrong: for example 1e-05 where"},
		"a small ridge": {f: estimator(withRidge(1e-6), onlyW), finding: "ridge penalty: 1e-06"},
		"no data without noise": {f: refusing(func(o ols) bool { return o.rss <= 1e-25*floats.Dot(o.Y, o.Y) }),
			warning: "data sets without noise, which is no fault. The first: no, thanks"},
		"two residuals at least": {f: refusing(func(o ols) bool { return o.n-o.p < 2 }), warning: "n − p below 2"},
		"no years":               {f: refusing(func(o ols) bool { return o.X[0] > 1500 }), warning: "ill-conditioned"},
		"no years, strict": {battery: battery{Strict: true}, f: refusing(func(o ols) bool { return o.X[0] > 1500 }),
			finding: "gave no estimate"},
		"four residuals at least": {f: refusing(func(o ols) bool { return o.n-o.p < 4 }),
			finding: "just when n−p is 3", warning: "n − p below 2"},
		"nine digits of three": {battery: battery{MinDigits: 3}, f: from(func(o ols) fit.Estimate {
			return o.reply((o.rss + 1e-18*floats.Dot(o.Y, o.Y)) / (o.n - o.p))
		})},
		"df from the trace of the hat matrix": {f: from(func(o ols) fit.Estimate {
			e := unbiased(o)
			e.DF += 1e-13 * math.Sin(o.Y[0])
			return e
		})},
		"df of a smoother": {f: from(func(o ols) fit.Estimate {
			e := unbiased(o)
			e.DF += 0.002
			return e
		}), finding: "your df is wrong"},
		"six digits of eight": {battery: battery{Degrees: []int{1}}, f: jittered(6),
			finding: "as when an iteration stops early"},
		"errors far too large": {battery: battery{Expect: "valid", Trials: 1000, Scenarios: line},
			f:       withSE(func(o ols, j int) float64 { return 100 * unbiased(o).SE[j] }),
			warning: "times as wide as the spread"},
	} {
		t.Run(name, func(t *testing.T) {
			if tt.Expect == "" {
				tt.Expect, tt.Trials = "unbiased", 10
			}
			r := run(t, tt.battery, tt.f)
			findings := strings.Join(r.Test.Findings, "\n")
			if !strings.Contains(findings, tt.finding) || len(r.Test.Findings) > 1 ||
				(r.Verdict == experiments.Pass) != (tt.finding == "") {
				t.Errorf("verdict %s, findings:\n%s", r.Verdict, findings)
			}
			if warnings := strings.Join(r.Warnings, "\n"); !strings.Contains(warnings, tt.warning) {
				t.Errorf("warnings: %s", warnings)
			}
		})
	}
}

// Taking |x| does no harm to a constant, though some of its x are negative.
func TestOnlyWhenIsExact(t *testing.T) {
	scenarios := []sim.Scenario{
		{N: 9, XRange: [2]float64{-3, 4}, W: []float64{1}}, {N: 9, XRange: [2]float64{-3, 4}, W: []float64{1, 2}},
		{N: 9, XRange: [2]float64{30, 40}, W: []float64{1, 2}},
	}
	err := battery{Expect: "mle", Scenarios: scenarios, Trials: 200}.Check(func(d fit.Data) (fit.Estimate, error) {
		d.X = apply(d.X, math.Abs)
		return from(mle)(d)
	})
	if err == nil || strings.Contains(err.Error(), "only when") {
		t.Errorf("got %v", err)
	}
}

// Errors 3% too large are let off on ill-conditioned data, and are no less wrong there.
func TestLeniencyIsNoCondition(t *testing.T) {
	err := battery{Expect: "unbiased", Trials: 10}.Check(withSE(func(o ols, j int) float64 {
		return (1.03 + 0.01*math.Sin(o.Y[0])) * unbiased(o).SE[j]
	}))
	if err == nil || strings.Contains(err.Error(), "only when") {
		t.Errorf("got %v", err)
	}
}

func TestDegreesKeepTheBattery(t *testing.T) {
	for _, degrees := range [][]int{{0}, {1}, {2, 6}} {
		var seen []int
		r := run(t, battery{Expect: "mle", Degrees: degrees, Trials: 10}, before(from(mle), func(d *fit.Data) {
			if !slices.Contains(seen, d.Degree) {
				seen = append(seen, d.Degree)
			}
		}))
		if !slices.Equal(seen, degrees) || len(r.Test.Cases) < 25*len(degrees) || r.Verdict != experiments.Pass {
			t.Errorf("at %v: degrees %v in %d cases, %q", degrees, seen, len(r.Test.Cases), r.Test.Findings)
		}
	}
	if !long {
		return
	}
	for _, b := range slices.Concat(varianceBugs(), intervalBugs(), coefficientBugs(), dataBugs()) {
		isRightOnLines := b.name == "knows only lines" || b.name == "refuses degree 0"
		err := battery{Expect: b.expect, Degrees: []int{1}, Trials: 200}.Check(b.f)
		if (err == nil) != isRightOnLines {
			t.Errorf("%s, on lines: %v", b.name, err)
		}
	}
}

// A crash on one ill-conditioned case must not hide nonsense on the next.
func TestIllConditionedCasesGoOnAfterAStop(t *testing.T) {
	err := battery{Expect: "mle", Trials: 10}.Check(func(d fit.Data) (fit.Estimate, error) {
		if d.X[0] > 2000 {
			return fit.Estimate{}, nil // this breaks the contract
		}
		return estimator(truncated(1e-9), onlyW)(d)
	})
	wantError(t, err, "its RSS is")
	wantError(t, err, fmt.Sprintf("is of the case %q", "years as x, a line"))
}

// A released adapter can read every request of a battery that asks for nothing wider.
func TestPlainRequestsStayPlain(t *testing.T) {
	err := battery{Expect: "mle", Trials: 10}.CheckRegression(func(r request) (reply, error) {
		if r.Matrix != nil || r.Weights != nil || r.Cluster != nil || r.New != nil || len(r.X) != len(r.Y) {
			t.Errorf("it sent %s", r.AppendLine(nil, 0))
		}
		e, err := from(mle)(fit.Data{X: r.X, Y: r.Y, Degree: r.Degree})
		return reply{W: e.W}, err
	})
	wantError(t, err, "")
}
