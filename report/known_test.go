package report_test

import (
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report"
)

func TestAKnownAnswerIsNotCalledTheory(t *testing.T) {
	study := experiments.Study{Trials: 500, Seed: 1, Expectations: []experiments.Expectation{
		{Estimator: "mle", Target: "w0", Measure: experiments.Coverage, AtLeast: "0.99"},
		{Estimator: "mle", Target: "beta", Measure: experiments.Bias, Value: "0", MCSE: 0.001, Tolerance: 0.002},
	}}
	r, err := experiments.Run(t.Context(), study, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	const failure, untested = "where the known answer is at least 99%", "an approximate test needs 1000 trials"
	for format, wants := range map[report.Format][]string{
		report.Text:  {failure, untested, "0 ± 0.001 to within 0.002", "disagrees with its known answer"},
		report.JUnit: {failure, untested, `failures="1"`, "mle w0 coverage: exact binomial"},
		report.CSV:   {"note,known_answer,known_verdict", "at_least 0.99,fail", "value 0,none"},
	} {
		var out strings.Builder
		if err := report.Write(&out, r, format, report.Options{}); err != nil {
			t.Fatal(err)
		}
		text := strings.Join(strings.Fields(out.String()), " ")
		for _, want := range wants {
			if !strings.Contains(text, want) || strings.Contains(text, "was expected") {
				t.Errorf("%s lacks %q, or blames theory:\n%s", format, want, &out)
			}
		}
	}
}
