package external

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/sim/internal/keep"
	"github.com/mlesim/mlesim/sim/trial"
)

// A caller calls the functions of one file, in one process.
type caller struct {
	*testing.T
	ctx       context.Context
	dir, file string
}

// inEachLanguage runs a test on testdata/functions.R and .py, under a name that is no valid code.
func inEachLanguage(t *testing.T, test func(c caller, extension string)) {
	for extension, probe := range map[string][]string{
		".R":  {"Rscript", "-e", `find.package(c("survival", "nlme"))`},
		".py": {"python3", "-c", "import pandas, statsmodels"},
	} {
		t.Run(extension, func(t *testing.T) {
			t.Parallel()
			needProcesses(t)
			if err := exec.Command(probe[0], probe[1:]...).Run(); err != nil {
				t.Skipf("this needs %q to succeed: %v", probe, err)
			}
			ctx, closeShelf := keep.WithShelf(t.Context())
			defer closeShelf()
			c := caller{t, ctx, t.TempDir(), "-e it's $(a) `b`" + extension}
			text, err := os.ReadFile("testdata/functions" + extension)
			if err := errors.Join(err, os.WriteFile(filepath.Join(c.dir, c.file), text, 0o600)); err != nil {
				t.Fatal(err)
			}
			test(c, extension)
		})
	}
}

func (c caller) program(name string) *Program {
	warn := func(text string) { c.Errorf("it warned: %s", text) }
	return &Program{Command: []string{c.file + ":" + name}, Dir: c.dir, Warn: warn}
}

func (c caller) try(name string, d trial.Data, seed int32, methods ...string) (fits []Fit, err error) {
	err = c.program(name).EstimateBatch(c.ctx, methods, 1,
		func(int) (trial.Data, int32, bool) { return d, seed, true }, func(_ int, got []Fit) { fits = got })
	return fits, err
}

func (c caller) estimate(name string, d trial.Data, seed int32, methods ...string) []Fit {
	fits, err := c.try(name, d, seed, methods...)
	if err != nil {
		c.Fatal(err)
	}
	return fits
}

// By hand, the line through these has the intercept 1 and the slope 0.8, with RSS = 1.8 on
// 2 df, so standard errors of √1.35 and √0.18. The mean is 3, with the standard error √(5/12).
var four = trial.Data{Names: []string{"x", "y"}, Columns: [][]float64{{1, 2, 3, 4}, {1.5, 3.5, 2.5, 4.5}}, Level: 0.9}

func TestFunctions(t *testing.T) {
	inEachLanguage(t, func(c caller, extension string) {
		c.checkReturnForms(extension)
		c.checkEveryBit()
		c.checkSeeds()
		c.checkGenerators()
		c.checkOneProcessServesAll()
		c.checkWhatEndsTheRun()
	})
}

func (c caller) checkReturnForms(extension string) {
	whole := trial.Data{Names: []string{"y"}, Columns: [][]float64{{2, 2, 4, 4}}}
	forms := map[string]string{
		"numbers":    `a 3; b"\ é failed: the estimate is NaN`,
		"listed":     "a 1; b 1",
		"own_table":  "a 1 0.5(3) p=0.2; b 2 p=0.2",
		"tidy_table": "a 1 2(+Inf) [0 +Inf] p=0.5",
		"leveled":    "a 0.9",
		"noisy":      "a 1",
		"several":    "one/a 1; two failed: singular; three failed: it returned ",
		"unnamed":    "failed: it returned ",
	}
	for name, want := range map[string]map[string]string{".R": {
		"line":         "(Intercept) 1 1.162(2); x 0.8 0.4243(2)",
		"curve":        "a 1 1.162(2); b 0.8 0.4243(2)",
		"generalised":  "(Intercept) 1 1.162(2); x 0.8 0.4243(2)",
		"gaussian_glm": "(Intercept) 3 0.6455(3)",
		"mixed":        "(Intercept) 3.25 0.6455(4)",
		"counts":       "(Intercept) 1.099 0.2887(+Inf)", // log 3, and 1/√12
		"exponential":  "(Intercept) 1.099 0.5(+Inf)",
		"cox":          "g 0.3466 1.435(+Inf)", // the partial likelihood r/((2+r)(1+r)) is greatest at r = √2
		"fails":        `failed: no "fit" at all`,
	}, ".py": {
		"line":      "Intercept 1 1.162(2); x 0.8 0.4243(2)",
		"arrays":    "const 1 1.162(2); x1 0.8 0.4243(2)",
		"clustered": "Intercept 3 0.5(1)",
		"counts":    "Intercept 1.099 0.2887(+Inf)",
		"columns":   "a 1 0.5(+Inf); b 2 0.5(+Inf)",
		"fails":     `failed: ValueError: no "fit" at all`,
	}}[extension] {
		forms[name] = want
	}
	for name, want := range forms {
		data, methods := four, []string(nil)
		if name == "counts" {
			data = whole
		} else if name == "several" {
			methods = []string{"one", "two", "three"}
		}
		got := describeFits(c.estimate(name, data, 1, methods...), 4)
		if got != want && !(strings.HasSuffix(want, " ") && strings.HasPrefix(got, want)) {
			c.Errorf("%s\n got %s\nwant %s", name, got, want)
		}
	}
}

func (c caller) checkEveryBit() {
	random := rand.New(rand.NewPCG(1, 2))
	y := []float64{math.NaN(), math.MaxFloat64, math.SmallestNonzeroFloat64}
	for range 5000 {
		y = append(y, math.Ldexp(random.NormFloat64(), random.IntN(200)-100))
	}
	fits := c.estimate("echo", trial.Data{Names: []string{"y"}, Columns: [][]float64{y}}, 1)
	if len(fits) != len(y) || fits[0].Err == nil {
		c.Fatalf("%d values came back as %d, and NA as %v", len(y), len(fits), fits[0])
	}
	for i := 1; i < len(y); i++ {
		if got := fits[i].Estimate.Value(); got != y[i] {
			c.Fatalf("%v came back as %v", y[i], got)
		}
	}
}

func (c caller) checkSeeds() {
	first, other := c.estimate("draws", four, 7), c.estimate("draws", four, math.MaxInt32)
	alone := c
	alone.ctx = c.Context() // without a shelf, it has a process of its own
	for _, again := range [][]Fit{c.estimate("draws", four, 7), alone.estimate("draws", four, 7)} {
		if describeFits(first, 17) != describeFits(again, 17) {
			c.Errorf("one seed gave %v, and then %v", first, again)
		}
	}
	if first[0] == other[0] || first[1] == other[1] {
		c.Errorf("two seeds gave %v and %v", first, other)
	}
}

func (c caller) checkGenerators() {
	order := GeneratorRequest{2, []string{"unused", "rho"}, []float64{10, 0.5}, func(int) int32 { return 1 }}
	for name, want := range map[string]string{
		"frame":       "[x big _h] [[0.5 1] [0 1] [NaN NaN]] map[]",
		"with_truth":  "[y] [[12.5]] map[ate:0.3333333333333333]",
		"text_column": "failed: the column g ",
	} {
		var got string
		err := c.program(name).GenerateBatch(c.ctx, order, 1, func(_ int, s GeneratorReply) { got = describeSample(s) })
		if err != nil || !strings.HasPrefix(got, want) {
			c.Errorf("%s: %v\n got %s\nwant %s", name, err, got, want)
		}
	}
}

func (c caller) checkOneProcessServesAll() {
	first := c.estimate("process", four, 1)
	c.estimate("fails", four, 1)
	if again := c.estimate("process", four, 1); first[0] != again[0] {
		c.Errorf("the process was %v, and then %v", first, again)
	}
}

func (c caller) checkWhatEndsTheRun() {
	broken := c
	broken.file = "broken" + filepath.Ext(c.file)
	if err := os.WriteFile(filepath.Join(c.dir, broken.file), []byte("f(\n"), 0o600); err != nil {
		c.Fatal(err)
	}
	missing := c
	missing.file = "missing" + filepath.Ext(c.file)
	for _, tt := range []struct {
		caller
		name, want string
	}{
		{c, "needs_package", "package mlesimabsent; "},
		{c, "mean", "defines no function named mean"},
		{broken, "f", "loading " + broken.file + " failed"},
		{missing, "f", "there is no file"},
	} {
		_, err := tt.try(tt.name, four, 1)
		if !errors.Is(err, ErrCannotStart) || !strings.Contains(err.Error(), tt.want) {
			c.Errorf("%s: got %v, want %q", tt.name, err, tt.want)
		}
	}
	if _, err := c.try("quits", four, 1); !strings.Contains(fmt.Sprint(err), "crashed (exit status 4)") {
		c.Errorf("got %v", err)
	}
}

func TestAMissingInterpreterIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for file, want := range map[string]string{
		"functions.R": "Rscript is not on PATH; install R", "functions.py": "python3 is not on PATH; install Python",
	} {
		_, err := caller{t, t.Context(), "testdata", file}.try("line", four, 1)
		if !errors.Is(err, ErrCannotStart) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWhichCommandsAreFunctions(t *testing.T) {
	for command, want := range map[string]bool{
		"m.R:cox": true, "m.r:my.fit": true, `C:\a b\m.py:f`: true,
		"m.R": false, "m.R:": false, "m.jl:f": false, "a.R:b/run": false, "Rscript|m.R:cox": false,
	} {
		if got := (&Program{Command: strings.Split(command, "|")}).IsFunction(); got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}
