package claims

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/sim/fit"
)

func TestFewTrialsPassOnlyIdentities(t *testing.T) {
	identities := []string{"log-likelihood", "mle-is-least-squares", "w-ignores-beta", "beta-mle", "chain-rule"}
	for _, study := range []experiments.Study{{Trials: 2}, {Trials: 99}} {
		result := judged(t, study, experiments.Options{}, nil)
		for _, c := range result.Claims {
			passes := slices.Contains(identities, c.Name)
			if (c.Verdict == experiments.Pass) != passes || (c.RulesOut != "") != passes {
				t.Errorf("%d trials: %+v", study.Trials, c)
			}
		}
		for _, row := range result.Rows {
			if row.PValue.Defined() && (row.Verdict != experiments.None || row.Note == "") {
				t.Errorf("%d trials: %+v", study.Trials, row)
			}
		}
	}
}

func TestFewTrialsCanStillFail(t *testing.T) {
	tenfold := faults{"mle": altered("mle", func(_ fit.Data, e *fit.Estimate) { *e.Beta *= 10 })}
	result := judged(t, experiments.Study{Claims: []string{"beta-bias"}, Trials: 2}, experiments.Options{}, tenfold)
	if result.Verdict != experiments.Fail || result.Claims[0].Verdict != experiments.Fail {
		t.Errorf("%+v", result.Claims[0])
	}
}

const testThreshold = 1e-8

func TestADetectableShareIsCaught99TimesIn100(t *testing.T) {
	for _, c := range []struct {
		trials   int64
		expected float64
	}{{100, 0.5}, {100, 0.95}, {2000, 0.001}, {2000, 0.82}} {
		power := func(share float64) (sum float64) {
			if share <= 0 || share >= 1 {
				return 1 // there is no such share to miss
			}
			for hits := range c.trials + 1 {
				if check.Binomial(hits, c.trials, c.expected).P <= testThreshold {
					sum += distuv.Binomial{N: float64(c.trials), P: share}.Prob(float64(hits))
				}
			}
			return sum
		}
		size := detectableShare(c.expected, c.trials, testThreshold)
		if worst := min(power(c.expected-size), power(c.expected+size)); math.Abs(worst-0.99) > 0.001 {
			t.Errorf("%+v: an error of %g is caught in %g", c, size, worst)
		}
	}
}

func TestADetectableMeanIsCaught99TimesIn100(t *testing.T) {
	for _, trials := range []int64{100, 2000} {
		// The most skewed figure of any claim is a χ² with one degree of freedom.
		law, n := distuv.ChiSquared{K: float64(trials)}, float64(trials)
		row := experiments.Row{Trials: trials, MCSE: experiments.Number(math.Sqrt(2 / n)), Measure: experiments.MSE}
		size := detectable(row, testThreshold)
		want := (law.Quantile(1-testThreshold/2) - law.Quantile(0.01)) / n
		if size < want || size > 1.15*want {
			t.Errorf("%d trials: %g, where the χ² law gives %g", trials, size, want)
		}
	}
	// A test that divides by a bound of ten times the real error is that much blunter.
	row := testedMean(experiments.Row{}, measure.Figure{Value: 0.003, MCSE: 0.001}, 1_000_000, 0, 10)
	if size, want := detectable(row, testThreshold), (5.7307+2.3263)*0.01; math.Abs(size/want-1) > 0.01 {
		t.Errorf("under a bound: %g, want %g", size, want)
	}
}
