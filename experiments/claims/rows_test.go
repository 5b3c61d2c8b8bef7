package claims

import (
	"testing"

	"github.com/mlesim/mlesim/experiments"
)

func TestEvidenceHasTheDigitsThatItsErrorSupports(t *testing.T) {
	for se, want := range map[experiments.Number]string{
		0.0104: "−4.864 ± 0.010", 0.0354: "−4.864 ± 0.035", 0.0356: "−4.86 ± 0.04", 0.0996: "−4.86 ± 0.10",
		7: "−5 ± 7", 0: "−4.864",
	} {
		if got := figure(experiments.Row{Value: -4.8642, MCSE: se}); got != want {
			t.Errorf("an error of %v gives %q, want %q", se, got, want)
		}
	}
}

func TestANameMustBeOfExactlyOneRow(t *testing.T) {
	label := experiments.Label{countSetting("n", 10)}
	rows := table{
		experiments.NewRow(label, "mle", "w1", experiments.Bias),
		experiments.NewRow(label, "mle", "w10", experiments.Bias),
		experiments.NewRow(label, "unbiased", "w1", experiments.Bias),
	}
	if got := rows.of(experiments.Bias, "w1").by("mle").with("n", "10").one(); got.Target != "w1" {
		t.Errorf("found %+v", got)
	}
	for name, found := range map[string]table{"two": rows.of(experiments.Bias, "w1"), "none": rows.with("n", "1")} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("a row was quoted all the same")
				}
			}()
			found.one()
		})
	}
}
