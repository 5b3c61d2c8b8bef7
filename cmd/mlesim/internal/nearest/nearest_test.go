package nearest

import "testing"

func TestName(t *testing.T) {
	names := []string{"n", "seed", "trials", "x-file", "checkpoint-every", "checkpoint"}
	for word, want := range map[string]string{
		"trails": "trials", "num_trials": "trials", "X_File": "x-file", "N": "n", "check": "checkpoint",
		"k": "", "verbose": "", "": "",
	} {
		if got, likely := Name(word, names); got == "" || likely != (want != "") || likely && got != want {
			t.Errorf("%q gives %q, %v; want %q", word, got, likely, want)
		}
	}
}
