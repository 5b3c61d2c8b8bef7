package suggest

import "testing"

func TestNearest(t *testing.T) {
	names := []string{"mle", "unbiased", "min-mse", "laplace", "t"}
	for typed, want := range map[string]string{
		"MLE": "mle", "mel": "mle", "unbaised": "unbiased", "min_mse": "min-mse",
		"lap": "laplace", "T": "t", "x": "", "": "", "ridge": "",
	} {
		if got := Nearest(typed, names); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typed, got, want)
		}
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
