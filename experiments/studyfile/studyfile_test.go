package studyfile

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const sample = `# café
trials = 10_000
seed = 0x10
n = [
  10, # small
  +20,
]
noise = ["normal", 't:5']
x-file = 'data\x.csv'
out = ["a,b.json", "/tmp/c.csv"]

[[scenario]]
n = 5

[[estimator]]
name = "mine"
command = ["python3", "my fit.py", 3]
expect = "mle"
`

// load reads a file as a command would, and returns every flag's value.
func load(text string, args ...string) (string, error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.Int("trials", 0, "")
	flags.Uint64("seed", 0, "")
	flags.IntSlice("n", nil, "")
	flags.StringSlice("noise", nil, "")
	flags.String("x-file", "", "")
	flags.StringArray("out", nil, "")
	cobra.MarkFlagFilename(flags, "x-file")
	cobra.MarkFlagFilename(flags, "out")
	flags.Parse(args)

	f, err := Read("dir/s.toml", strings.NewReader(text))
	if err == nil {
		err = f.Apply(f.Top, flags, flags.Changed)
	}
	if err == nil {
		_, err = f.Programs()
	}
	var values []string
	flags.VisitAll(func(flag *pflag.Flag) { values = append(values, flag.Value.String()) })
	return filepath.ToSlash(strings.Join(values, " ")), err
}

func TestEveryWayToSaveGivesTheSameFlags(t *testing.T) {
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(crlf)
	ansi, _ := charmap.Windows1252.NewEncoder().String(crlf)
	for i, text := range []string{sample, "\ufeff" + crlf + "\x1a", little, big, ansi, strings.ReplaceAll(sample, "\n", "\r")} {
		got, err := load(text)
		if want := `[10,20] [normal,t:5] ["dir/a,b.json",/tmp/c.csv] 16 10000 dir/data/x.csv`; err != nil || got != want {
			t.Errorf("form %d: got %s, %v; want %s", i, got, err, want)
		}
	}
}

func TestFlagsOverride(t *testing.T) {
	if got, err := load(sample, "--n=7"); err != nil || !strings.HasPrefix(got, "[7] ") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestTables(t *testing.T) {
	f, err := Read("s.toml", strings.NewReader("scenario = [\n{n = 3},\n{n = [4]}]\n"+sample))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(f.Scenarios), "[{2 [{n 2 [3] false}]} {3 [{n 3 [4] true}]} {15 [{n 16 [5] false}]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	want := []Program{{"mine", []string{"python3", "my fit.py", "3"}, "mle"}}
	if got, err := f.Programs(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

var mistakes = map[string]string{
	"\n\ntrails = 5":                      `dir/s.toml, line 3: unknown key "trails": did you mean "trials"?`,
	"X_File = 'a'":                        `"x-file"`,
	"num_trials = 5":                      `"trials"`,
	"n = 1\nn = 2":                        `line 2: "n" is already set on line 1`,
	"n = []":                              "is empty",
	"n = [[1], [2]]":                      "one list",
	"n = 10, 20":                          "[10, 20]",
	"n = [10,\n20":                        "line 2",
	"n: 10":                               "key = value",
	"x-file = ['a', 'b']":                 "one value",
	"trials = 'many'":                     `line 1: trials: `,
	"seed = 1\nnoise = normal":            `line 2: cannot read "noise = normal": put text in quotes`,
	"noise = “normal”":                    "curly",
	`x-file = "C:\Users\x.csv"`:           "single quotes",
	`x-file = "data\trial.csv"`:           "single quotes",
	"[[scenarios]]":                       "[[scenario]]?",
	"[scenario]":                          "two pairs",
	"[[estimator]]\nname = 'a'":           "needs a name and a command",
	"[[estimator]]\ncommand = 'sh a.sh'":  "list of arguments",
	"[[estimator]]\ncomand = ['a']":       `"command"?`,
	"[[estimator]]\nname = ['a']":         "one value",
	"# nothing":                           "no settings",
	"PK\x03\x04\x00\x00":                  "not a text file",
	"n = " + strings.Repeat("[", 1000000): "line 1",
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range mistakes {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
	if _, err := load(strings.Repeat("\n", MaxSize+1)); err == nil || !strings.Contains(err.Error(), "16 MiB") {
		t.Errorf("got %v, want the limit", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Add("scenario = [{n = 3}, {n = [4]}]")
	for text := range mistakes {
		f.Add(text[:min(len(text), 100)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := load(text); err != nil && strings.ContainsAny(err.Error(), "\n\r\x1b") {
			t.Errorf("the error is not one plain line: %q", err)
		}
	})
}
