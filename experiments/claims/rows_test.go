package claims

import (
	"testing"

	"github.com/mlesim/mlesim/experiments"
)

func TestEvidenceHasTheDigitsThatItsErrorSupports(t *testing.T) {
	for se, want := range map[experiments.Number]string{
		0.0104: "−4.864 ± 0.010", 0.0354: "−4.864 ± 0.035", 0.0356: "−4.86 ± 0.04", 0.0996: "−4.86 ± 0.10", 7: "−5 ± 7", 0: "−4.864",
	} {
		if got := figure(experiments.Row{Value: -4.8642, MCSE: se}); got != want {
			t.Errorf("an error of %v gives %q, want %q", se, got, want)
		}
	}
}
