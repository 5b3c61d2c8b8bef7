package outside_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/estimatortest"
	"github.com/mlesim/mlesim/sim/fit"
)

var (
	withMatrix  = estimatortest.Battery{Matrix: true}
	withWeights = estimatortest.Battery{Weights: true}
	withPredict = estimatortest.Battery{Predict: true}
)

func withSE(seType fit.SEType) estimatortest.Battery { return estimatortest.Battery{SEType: seType} }

// findings runs a short battery on s, and lists what it says is wrong.
func findings(t *testing.T, b estimatortest.Battery, s solver) []string {
	t.Helper()
	b.Expect = "unbiased"
	b.Trials = 10
	err := b.CheckRegression(s.fit)
	if err == nil {
		return nil
	}
	var found []string
	for line := range strings.Lines(err.Error()) {
		if finding, ok := strings.CutPrefix(line, "  - "); ok {
			found = append(found, strings.TrimSpace(finding))
		}
	}
	if found == nil {
		t.Fatalf("an error without a finding: %v", err)
	}
	return found
}

// checkFindings wants the first finding to match the first pattern, and every other
// finding to match some pattern. So the patterns list all that it is true to say.
func checkFindings(t *testing.T, found, truths []string) {
	t.Helper()
	if len(truths) == 0 {
		if len(found) > 0 {
			t.Errorf("a correct estimator has faults: %q", found)
		}
		return
	}
	if len(found) == 0 {
		t.Fatalf("no fault was found; want %q", truths[0])
	}
	if !regexp.MustCompile(truths[0]).MatchString(found[0]) {
		t.Errorf("the first finding is %q; want %q", found[0], truths[0])
	}
	anyTruth := regexp.MustCompile(strings.Join(truths, "|"))
	for _, finding := range found[1:] {
		if !anyTruth.MatchString(finding) {
			t.Errorf("a false cause: %q", finding)
		}
	}
}

func TestTheSolverPassesWithoutAFault(t *testing.T) {
	for _, seType := range []fit.SEType{"", fit.HC0, fit.HC1, fit.HC2, fit.HC3, fit.Clustered} {
		b := estimatortest.Battery{Weights: true, Predict: true, SEType: seType}
		checkFindings(t, findings(t, b, solver{seType: seType}), nil)
	}
}

type planted struct {
	name    string
	battery estimatortest.Battery
	solver  solver
	truths  []string
}

func checkPlanted(t *testing.T, faults []planted) {
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			checkFindings(t, findings(t, f.battery, f.solver), f.truths)
		})
	}
}

func TestPlantedFaultsAreNamed(t *testing.T) {
	checkPlanted(t, []planted{
		{"weights ignored", withWeights, solver{fault: weightsIgnored}, []string{"ignores the weights"}},
		{"weights squared", withWeights, solver{fault: weightsSquared}, []string{"squares the weights"}},
		// Weights that sum to less than p make β negative.
		{"weights as counts", withWeights, solver{fault: weightsAsCounts}, []string{"weights as counts", "se holds NaN"}},

		{"HC0 for HC1", withSE(fit.HC1), solver{seType: fit.HC0}, []string{"are HC0 ones; expected HC1"}},
		{"HC1 for HC3", withSE(fit.HC3), solver{seType: fit.HC1}, []string{"are HC1 ones; expected HC3"}},
		{"HC2 for HC0", withSE(fit.HC0), solver{seType: fit.HC2}, []string{"are HC2 ones; expected HC0"}},
		{"HC3 for HC2", withSE(fit.HC2), solver{seType: fit.HC3}, []string{"are HC3 ones; expected HC2"}},
		{"HC3 for classical", withMatrix, solver{seType: fit.HC3}, []string{"are HC3 ones"}},
		{"classical for HC1", withSE(fit.HC1), solver{}, []string{"are classical ones.*expected HC1"}},

		{"classical for clusters", withSE(fit.Clustered), solver{}, []string{"classical.*clusters are ignored"}},
		{"each row a cluster", withSE(fit.Clustered), solver{fit.Clustered, clustersIgnored},
			[]string{"HC1.*clusters are ignored", "df is n−1"}},

		{"no noise", withPredict, solver{fault: intervalWithoutNoise}, []string{"leave out the noise"}},
		{"no covariances", withPredict, solver{fault: intervalWithoutCovariances}, []string{"leave out the covariances"}},
		{"SDs added", withPredict, solver{fault: intervalAddsSDs}, []string{"add the two standard deviations"}},

		{"half of p", withMatrix, solver{fault: oneSidedP}, []string{"one-sided, half"}},
		{"upper tail", withMatrix, solver{fault: upperTailP}, []string{"one-sided, from the upper tail"}},
		{"p by z", withMatrix, solver{fault: normalP}, []string{"p-values come from the normal law"}},
		{"p by t(n)", withMatrix, solver{fault: pWithDFOfN}, []string{"p-values come from t with n degrees"}},
		{"p by t(n−1)", withMatrix, solver{fault: pWithDFOfNLess1}, []string{"p-values come from t with n−1 degrees"}},
		{"df of n−1", withMatrix, solver{fault: dfOfNLess1}, []string{"df is n−1; expected n−p"}},
	})
}

// A p-value is judged by the reply's own se, but the expected reply must be right as a whole.
func TestTheExpectedReplyIsThatOfACorrectSolver(t *testing.T) {
	b := estimatortest.Battery{Expect: "unbiased", SEType: fit.HC0, Trials: 10}
	err := b.CheckRegression(solver{}.fit)
	example := regexp.MustCompile(`request +({.*)\n +expected +({.*)`).FindStringSubmatch(fmt.Sprint(err))
	if example == nil {
		t.Fatalf("no example in: %v", err)
	}
	var request estimatortest.Request
	var expected struct {
		PValues []float64 `json:"p_values"`
	}
	if err := errors.Join(
		json.Unmarshal([]byte(example[1]), &request), json.Unmarshal([]byte(example[2]), &expected),
	); err != nil {
		t.Fatal(err)
	}
	right, err := solver{seType: fit.HC0}.fit(request)
	if err != nil || !floats.EqualApprox(expected.PValues, right.PValues, 1e-10) {
		t.Errorf("the expected p-values are %v; want %v (%v)", expected.PValues, right.PValues, err)
	}
}

func TestAWrongDFIsNotAlsoCalledAUsualOne(t *testing.T) {
	b := estimatortest.Battery{Expect: "unbiased", SEType: fit.Clustered, Trials: 10}
	complaint := fmt.Sprint(b.CheckRegression(solver{fit.Clustered, clustersIgnored}.fit))
	if !strings.Contains(complaint, "your df is n−1") || strings.Contains(complaint, "Your df is n−p") {
		t.Errorf("want a df of n−1 alone in: %s", complaint)
	}
}

// Each of these lies close to a fault that has a name, and must not be taken for it.
func TestOtherFaultsGetNoCause(t *testing.T) {
	const (
		wrongW      = "^your w is not the least-squares solution: for example"
		wrongSE     = "^your standard errors are wrong: for example"
		wrongDF     = "^your df is wrong: for example"
		wrongP      = "^your p-values are wrong: for example"
		wrongLimits = "^your prediction limits are wrong: for example"
	)
	weightedHC3 := estimatortest.Battery{Weights: true, SEType: fit.HC3}
	checkPlanted(t, []planted{
		{"weights capped", withWeights, solver{fault: weightsCapped}, []string{wrongW}},
		{"weights plus one", withWeights, solver{fault: weightsPlusOne}, []string{wrongW, "your df .*weight (of )?0"}},
		{"weights reversed", withWeights, solver{fault: weightsReversed}, []string{wrongW}},
		{"leverage cubed", withSE(fit.HC3), solver{fit.HC3, leverageCubed}, []string{wrongSE}},
		{"leverage without weights", weightedHC3, solver{fit.HC3, leverageWithoutWeights}, []string{wrongSE}},
		{"clusters merged", withSE(fit.Clustered), solver{fit.Clustered, clustersMergedInPairs}, []string{wrongSE, wrongDF}},
		{"covariances halved", withPredict, solver{fault: covariancesHalved}, []string{wrongLimits}},
		{"p by the logistic law", withMatrix, solver{fault: pByLogistic}, []string{wrongP}},
		{"p by Bonferroni", withMatrix, solver{fault: pByBonferroni}, []string{wrongP}},
	})
}
