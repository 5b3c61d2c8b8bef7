package studyfile

import (
	"runtime"
	"slices"
	"testing"
)

func TestACommandIsSplitByItsPlatformsRules(t *testing.T) {
	cases := map[string][]string{
		`python3 my\ fit.py`:       {"python3", "my fit.py"},
		`sh -c 'echo "$HOME"' "a"`: {"sh", "-c", `echo "$HOME"`, "a"},
	}
	if runtime.GOOS == "windows" {
		cases = map[string][]string{
			`python C:\work\fit.py`:                  {"python", `C:\work\fit.py`},
			` "C:\Program Files\R\Rscript" O'Neil.R`: {`C:\Program Files\R\Rscript`, "O'Neil.R"},
			`\\server\share\fit.exe "a b" a\\\"b`:    {`\\server\share\fit.exe`, "a b", `a\"b`},
		}
	}
	for command, want := range cases {
		if got, err := parseProgram("mine=" + command); err != nil || !slices.Equal(got.Command, want) {
			t.Errorf("%s gives %q (%v), want %q", command, got.Command, err, want)
		}
	}
	if _, err := parseProgram("mine= "); err == nil {
		t.Error("an empty command was let through")
	}
}
