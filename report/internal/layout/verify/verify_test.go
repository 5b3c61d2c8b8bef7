package verify

import (
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/claims"
	"github.com/mlesim/mlesim/report/internal/doc"
)

func TestTheOverviewShowsTheRowsOfAFailedClaim(t *testing.T) {
	r, err := claims.Verify(t.Context(), experiments.Study{
		Claims: []string{"beta-bias", "coverage"}, Trials: 200, Seed: 1,
	}, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r.Study.Claims = nil
	r.Rows[3].Value, r.Rows[3].PValue, r.Rows[3].Verdict = 7, 1e-20, experiments.Fail
	r.Claims[0].Verdict, r.Verdict = experiments.Fail, experiments.Fail
	r.Partial = true
	var text strings.Builder
	var d doc.Document
	Page(&d, r)
	if err := d.WriteText(&text, false); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"beta-bias: FAIL (1 of 15 checks)", "n = 80, degree = 0", "p = 1e-20", "coverage: pass",
		"Failed: beta-bias. The run stopped",
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("%q is missing from\n%s", want, &text)
		}
	}
}

func TestThePageSaysWhatPassedAndWhatThatRulesOut(t *testing.T) {
	for _, c := range []struct {
		trials      int64
		claims      []string
		want, wrong string
	}{
		{2000, []string{"coverage"}, "rules out 99 times in 100, an error of about 0.0", "o verdict"},
		{2, []string{"coverage"}, "Verdict: none (too few trials for a verdict on any claim)", "rules out"},
		{2, []string{"coverage", "chain-rule"}, "; no verdict on 1 claim)", "99 times"},
		{2, []string{"chain-rule"}, "The tolerance is 1e-12.", "o verdict"},
	} {
		study := experiments.Study{Claims: c.claims, Trials: c.trials, Seed: 1}
		r, err := claims.Verify(t.Context(), study, experiments.Options{})
		if err != nil {
			t.Fatal(err)
		}
		d := doc.Document{Verdict: string(r.Verdict)}
		Page(&d, r)
		var page strings.Builder
		if err := d.WriteText(&page, false); err != nil {
			t.Fatal(err)
		}
		text := strings.Join(strings.Fields(page.String()), " ")
		if !strings.Contains(text, c.want) || strings.Contains(text, c.wrong) {
			t.Errorf("want %q and no %q in\n%s", c.want, c.wrong, &page)
		}
	}
}

func TestEveryClaimChartIsDrawn(t *testing.T) {
	study := experiments.Study{Trials: 20, Seed: 1}
	for name := range claimCharts {
		study.Claims = append(study.Claims, name)
	}
	r, err := claims.Verify(t.Context(), study, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var d doc.Document
	Page(&d, r)
	if got := len(d.Charts()); got != len(claimCharts) {
		t.Errorf("%d plots for %d claims", got, len(claimCharts))
	}
}
