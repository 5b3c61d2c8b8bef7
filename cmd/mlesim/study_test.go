package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/checkpoint"
	"github.com/mlesim/mlesim/experiments/studyfile"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/trial"
)

func writeTemp(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantRefusal(t *testing.T, want string, args ...string) {
	t.Helper()
	if got := mlesim(t, args...); got.status != exitUsage || !strings.Contains(got.stderr, want) {
		t.Errorf("%q: status %d, stderr %q; want %q", args, got.status, got.stderr, want)
	}
}

// A Go program must be able to load any file that the command takes.
func TestTheLibraryKnowsEveryFlagAsAKey(t *testing.T) {
	isKnown := func(key string) bool {
		_, err := studyfile.Options{}.Read("s.toml", strings.NewReader(key+" = 1"))
		return err == nil || !strings.Contains(err.Error(), "unknown key")
	}
	if isKnown("colour") {
		t.Error("an unknown key goes unnoticed")
	}
	con := new(console.Console)
	for _, c := range []*cobra.Command{newRunCommand(con), newSequenceCommand(con), newSubmitCommand(con)} {
		c.Flags().VisitAll(func(flag *pflag.Flag) {
			if !isKnown(flag.Name) {
				t.Errorf("%s --%s is no key: list it in studyfile's commandKeys", c.Name(), flag.Name)
			}
		})
	}
}

func TestFlagsOverrideAStudyOfSequences(t *testing.T) {
	path := writeTemp(t, "s.toml", "sequences = 5\ntrials = 3\nseed = 5\nformat = 'csv'")
	for _, command := range []string{"run", "sequence"} {
		study := resultIn(t, succeed(t, command, path, "--trials=4", "--seed=6", "--format=json")).Study
		if study.Trials != 4 || study.Seed != 6 {
			t.Errorf("%s ran %d trials with seed %d", command, study.Trials, study.Seed)
		}
	}
}

func TestTheLibrarysErrorsGainTheirFlags(t *testing.T) {
	wantRefusal(t, "--beta, --sigma and --precision are", "run", "--beta=1", "--sigma=2")
	wantRefusal(t, "s.toml: --x-col names a column of --x-file", "run", writeTemp(t, "s.toml", "x-col = 'a'"))
	wantRefusal(t, "save some with mlesim run --shard", "merge", t.TempDir())
}

func TestASavedStudyWithAnUnknownKeyIsRefused(t *testing.T) {
	for _, c := range []struct{ command, before string }{
		{"run --trials=5", `"seed":`},
		{"run --trials=5", `"noise":`},
		{"run --trials=5", `"name":`},
		{"sequence --trials=2 --sequences=5", `"learner":`},
		{"sequence --trials=2 --sequences=5", `"length":`},
	} {
		saved := succeed(t, with(c.command, "--format=json")...)
		succeed(t, "run", writeTemp(t, "r.json", saved))
		edited := writeTemp(t, "r.json", strings.Replace(saved, c.before, `"colour": 1, `+c.before, 1))
		wantRefusal(t, `"colour"`, "run", edited)
		succeed(t, "report", edited)
	}
}

// constant is a source and a method of the least kind.
type constant struct{}

func (constant) Estimands() []trial.Estimand           { return []trial.Estimand{{Name: "c"}} }
func (c constant) NewDrawer() trial.Drawer             { return c }
func (constant) Draw(*trial.Trial) (trial.Data, error) { return trial.Data{}, nil }
func (constant) Targets() []string                     { return []string{"c"} }

func (constant) Estimate(_ trial.Data, out []trial.Estimate) error {
	out[0] = trial.Point(0)
	return nil
}

func TestAStudyOfGoCodeIsRefused(t *testing.T) {
	mle, err := fit.ByName("mle")
	if err != nil {
		t.Fatal(err)
	}
	for want, study := range map[string]experiments.Study{
		"draws its data with Go code": {
			Trials:     5,
			Sources:    []experiments.Source{{Scenario: experiments.Label{{Name: "law", Value: "none"}}, Source: constant{}}},
			Estimators: []sim.Estimator{{Name: "mine", NewMethod: func() trial.Method { return constant{} }}},
		},
		"so it is Go code": {
			Trials:     5,
			Estimators: []sim.Estimator{{Name: "mine", New: func() fit.Estimator { return mle }}},
		},
	} {
		result, err := experiments.Run(t.Context(), study, experiments.Options{})
		if err != nil {
			t.Fatal(err)
		}
		text, err := json.Marshal(result)
		if err != nil {
			t.Fatal(err)
		}
		saved := writeTemp(t, "r.json", string(text))
		wantRefusal(t, want, "run", saved)
		if len(study.Sources) == 0 {
			succeed(t, "run", saved, "--estimators=mle") // which leaves the Go code out
		}

		shard := filepath.Join(t.TempDir(), "1.json")
		_, err = checkpoint.RunShard(t.Context(), "", study, schedule.Shard{Index: 1, Count: 1}, shard, checkpoint.Options{})
		if err != nil {
			t.Fatal(err)
		}
		wantRefusal(t, want, "merge", shard)
	}
}
