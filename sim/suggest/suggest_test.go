package suggest

import "testing"

func TestNearest(t *testing.T) {
	names := []string{"mle", "unbiased", "min-mse", "laplace", "t"}
	for typed, want := range map[string]string{
		"MLE": "mle", "mel": "mle", "unbaised": "unbiased", "min_mse": "min-mse",
		"lap": "laplace", "T": "t", "x": "", "": "", "ridge": "",
	} {
		checkNearest(t, typed, names, want)
	}
}

func TestNearestFlag(t *testing.T) {
	names := []string{"n", "seed", "trials", "x-file", "checkpoint-every", "checkpoint"}
	for typed, want := range map[string]string{
		"trails": "trials", "num_trials": "trials", "X_File": "x-file", "N": "n", "check": "checkpoint",
		"k": "", "verbose": "", "": "",
	} {
		checkNearest(t, typed, names, want)
	}
}

// checkNearest wants some name in any case, and a likely one unless want is empty.
func checkNearest(t *testing.T, typed string, names []string, want string) {
	t.Helper()
	got, likely := Nearest(typed, names)
	if got == "" || likely != (want != "") || likely && got != want {
		t.Errorf("Nearest(%q) = %q, %v; want %q", typed, got, likely, want)
	}
}

func TestNoNames(t *testing.T) {
	if got, likely := Nearest("mle", nil); got != "" || likely {
		t.Errorf("got %q, %v", got, likely)
	}
}

func TestUnknown(t *testing.T) {
	names := []string{"even", "uniform"}
	for typed, want := range map[string]string{
		"evne":   `unknown design "evne"; did you mean "even"?`,
		"spiral": `unknown design "spiral"; choose from even, uniform`,
	} {
		if got := Unknown("design", typed, names).Error(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
