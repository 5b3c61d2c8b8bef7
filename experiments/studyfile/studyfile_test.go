package studyfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/trial"
)

const sample = `# café
trials = 10_000
seed = 0x10
n = [
  10, # small
  +20,
]
noise = ["normal", 't:5']
out = ["a,b.json", "/tmp/c.csv"]

[[scenario]]
x-file = 'data\x.csv'
noise = "normal"

[[estimator]]
name = "mine"
command = ["python3", "my fit.py", 3]
expect = "mle"
`

// load reads a file as a command would, under flags of the form KEY=VALUE, and
// describes what it made of it.
func load(text string, flags ...string) (string, error) {
	var out []string
	var xFile string
	o := overlay(flags...)
	o.Ignored = []string{}
	o.Extra = setting.Keys{{Name: "out", Value: setting.Each(&out, setting.Verbatim), Path: setting.File}}
	o.ReadData = func(file DataFile) (trial.Data, error) {
		xFile = file.Path
		return trial.Data{Columns: [][]float64{{1, 2, 3, 4, 5}}}, nil
	}
	study, err := o.Read("dir/s.toml", strings.NewReader(text))
	var cells []string
	for _, s := range study.Scenarios {
		cells = append(cells, fmt.Sprint(s.N, " ", s.Noise))
	}
	return filepath.ToSlash(fmt.Sprint(cells, out, study.Seed, study.Trials, " ", xFile)), err
}

func overlay(flags ...string) Options {
	var o Options
	given := map[string]bool{}
	for _, flag := range flags {
		key, value, _ := strings.Cut(flag, "=")
		if err := o.Overlay.keys().Find(key).Value.Set(value); err != nil {
			panic(err)
		}
		given[key] = true
	}
	o.Given = func(key string) bool { return given[key] }
	return o
}

func TestEveryWayToSaveGivesTheSameStudy(t *testing.T) {
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(crlf)
	ansi, _ := charmap.Windows1252.NewEncoder().String(crlf)
	for i, text := range []string{sample, "\ufeff" + crlf + "\x1a", little, big, ansi, strings.ReplaceAll(sample, "\n", "\r")} {
		got, err := load(text)
		want := "[10 normal 20 normal 10 t:5 20 t:5 5 normal] [dir/a,b.json /tmp/c.csv] 16 10000 dir/data/x.csv"
		if err != nil || got != want {
			t.Errorf("form %d: got %s, %v; want %s", i, got, err, want)
		}
	}
}

func TestAFewAccentsAreReadAsWindows1252(t *testing.T) {
	// By its letters alone, this could be Windows-1250's "śuvre".
	text := "trials=3\n[[estimator]]\nname=\"\x9cuvre\"\ncommand=[\"true\"]\n"
	study, err := Options{}.Read("s.toml", strings.NewReader(text))
	if err != nil || study.Estimators[2].Name != "œuvre" {
		t.Errorf("got %v, %v", study.Estimators, err)
	}
}

func TestFlagsOverride(t *testing.T) {
	for _, c := range []struct{ file, flag, want string }{
		{sample, "n=7", "[7 normal 7 t:5] "}, // it replaces x-file too, which makes the table a repeat
		{"seed = 5", "seed=0", "[20 normal] [] 0 "},
		{"trials = 'many'", "trials=5", "[20 normal] [] 1 5 "},
	} {
		if got, err := load(c.file, c.flag); err != nil || !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, %v; want %s", c.flag, got, err, c.want)
		}
	}
}

func TestOnlyGivenKeysOfTheOverlayCount(t *testing.T) {
	o := overlay("n=5,6", "trials=7")
	o.Given = nil
	study, err := o.Read("s.toml", strings.NewReader("n = 9"))
	if err != nil || len(study.Scenarios) != 1 || study.Scenarios[0].N != 9 || study.Trials != 0 {
		t.Errorf("got %+v, %v", study, err)
	}
}

func TestTables(t *testing.T) {
	f := file{path: "s.toml"}
	if err := f.parse([]byte("scenario = [\n{n = 3},\n{n = [4]}]\n\n[[scenario]]\nn = 5")); err != nil {
		t.Fatal(err)
	}
	want := "[{2 [{n  2 [3] [2] false}]} {3 [{n  3 [4] [3] true}]} {5 [{n  6 [5] [6] false}]}]"
	if got := fmt.Sprint(f.scenarios); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestProgramsStartInTheFilesFolder(t *testing.T) {
	dir := t.TempDir()
	study, err := overlay("n=7", "exec=flag=ls").Read(filepath.Join(dir, "s.toml"), strings.NewReader(sample))
	want := []sim.Estimator{
		{Name: "mle"}, {Name: "unbiased"}, {Name: "flag", Command: []string{"ls"}},
		{Name: "mine", Command: []string{"python3", "my fit.py", "3"}, Dir: dir, Expect: "mle"},
	}
	if err != nil || !reflect.DeepEqual(study.Estimators, want) {
		t.Errorf("got %v, %v; want %v", study.Estimators, err, want)
	}
}

func TestLoadWithoutOptions(t *testing.T) {
	dir := t.TempDir()
	loadText := func(text string) (experiments.Study, error) {
		path := filepath.Join(dir, "s.toml")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return Load(path)
	}
	const coin = `{"kind": "markov", "length": 3, "initial": [0.5, 0.5], "transition": [[0.9, 0.1], [0.2, 0.8]]}`
	if err := os.WriteFile(filepath.Join(dir, "coin.json"), []byte(coin), 0o666); err != nil {
		t.Fatal(err)
	}
	study, err := loadText("source = 'coin.json'\nsequences = [5, 6]\ntrials = 1\nworkers = 2\nout = 'r.json'")
	if err != nil {
		t.Fatal(err)
	}
	result, err := experiments.Run(t.Context(), study, experiments.Options{})
	if err != nil || len(result.Study.Sequence.Scenarios) != 2 || result.Rows[0].Scenario.Get("source") != "coin.json" {
		t.Errorf("got %+v, %v", result, err)
	}
	if _, err := loadText("x-file = 'x.csv'"); !errors.Is(err, errNoReader) {
		t.Errorf("x-file without a reader gave %v", err)
	}
}

// A mistyped name in Replaces would quietly replace nothing.
func TestKeysAreDistinctAndReplaceRealOnes(t *testing.T) {
	keys := new(Settings).keys()
	for i, key := range keys {
		if keys.Find(key.Name) != &keys[i] || slices.Contains(commandKeys, key.Name) {
			t.Errorf("there are two keys named %s", key.Name)
		}
		for _, replaced := range key.Replaces {
			if keys.Find(replaced) == nil {
				t.Errorf("%s replaces %s, which is no key", key.Name, replaced)
			}
		}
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
	"[[scenario]]\nseed = 2":              "line 2: seed holds for the whole study",
	"beta = 1\nsigma = 2":                 "s.toml: beta, sigma and precision are three ways",
	"mask = 1\nn = 5":                     `line 2: unknown key "n"`,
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
	if _, err := load(strings.Repeat("\n", maxSize+1)); err == nil || !strings.Contains(err.Error(), "16 MiB") {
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
