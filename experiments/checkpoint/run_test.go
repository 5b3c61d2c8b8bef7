package checkpoint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/trial"
)

// shifted draws one normal value around a truth that varies by trial, so that its
// rows need every part of a tally.
type shifted struct {
	before func(trialNumber int64) // may be nil
}

func (shifted) Estimands() []trial.Estimand { return []trial.Estimand{{Name: "mu", Truth: math.NaN()}} }
func (s shifted) NewDrawer() trial.Drawer   { return s }

func (s shifted) Draw(t *trial.Trial) (trial.Data, error) {
	if s.before != nil {
		s.before(t.Number)
	}
	t.Truths[0] = 1 + t.Random.Float64()
	return trial.Data{Names: []string{"y"}, Columns: [][]float64{{t.Truths[0] + t.Random.NormFloat64()}}}, nil
}

type firstValue struct{}

func (firstValue) Targets() []string { return []string{"mu"} }

func (firstValue) Estimate(d trial.Data, out []trial.Estimate) error {
	out[0] = trial.Point(d.Columns[0][0]).WithSE(0.5+d.Random.Float64(), 0)
	return nil
}

func ownStudy(source shifted) experiments.Study {
	return experiments.Study{
		Trials:     20_000,
		Sources:    []experiments.Source{{Scenario: experiments.Label{{Name: "law", Value: "normal"}}, Source: source}},
		Estimators: []sim.Estimator{{Name: "first", NewMethod: func() trial.Method { return firstValue{} }}},
	}
}

// wantUnbrokenRows compares a result with that of one plain run.
func wantUnbrokenRows(t *testing.T, got *experiments.Result, study experiments.Study) {
	t.Helper()
	want, err := experiments.Run(t.Context(), study, experiments.Options{})
	must(t, err)
	gotRows, err := json.Marshal(got.Rows)
	must(t, err)
	wantRows, err := json.Marshal(want.Rows)
	must(t, err)
	if len(want.Rows) == 0 || string(gotRows) != string(wantRows) {
		t.Errorf("the rows are\n%s\nand those of one run\n%s", gotRows, wantRows)
	}
}

func TestOwnSourcesResumeBitForBit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.json")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stopping := ownStudy(shifted{before: func(trialNumber int64) {
		if trialNumber == 5000 {
			cancel()
		}
	}})
	stopping.Trials = 1e12
	partial, err := Run(ctx, path, stopping, Options{Options: experiments.Options{Workers: 1}})
	if !errors.Is(err, context.Canceled) || partial == nil || !partial.Partial {
		t.Fatalf("the stopped run gave %v", err)
	}

	study := ownStudy(shifted{})
	study.Trials = partial.Outcomes[0].Trials + 3000
	var resumed int64
	result, err := Run(t.Context(), path, study, Options{Resumed: func(done, _ int64) { resumed = done }})
	must(t, err)
	if resumed == 0 || resumed != partial.Outcomes[0].Trials {
		t.Errorf("went on from %d trials, and %d were done", resumed, partial.Outcomes[0].Trials)
	}
	wantUnbrokenRows(t, result, study)

	study.Sources[0].Scenario[0].Value = "t"
	_, err = Run(t.Context(), path, study, Options{})
	wantError(t, err, "belongs to another study")
	if _, input := errors.AsType[*experiments.InputError](err); !input {
		t.Errorf("%v is no InputError", err)
	}
}

func TestShardsMergeInTheOldestFormatThatHoldsThem(t *testing.T) {
	for wantFormat, study := range map[int]experiments.Study{1: {Trials: 3000}, 2: ownStudy(shifted{})} {
		dir, progress := t.TempDir(), t.TempDir()
		for i := 1; i <= 3; i++ {
			path, out := filepath.Join(progress, fmt.Sprint(i)), filepath.Join(dir, fmt.Sprint(i, ".json"))
			_, err := RunShard(t.Context(), path, study, schedule.Shard{Index: i, Count: 3}, out, Options{})
			must(t, err)
			for _, file := range []string{path, out} {
				if _, format, _ := identify(file); format != wantFormat {
					t.Errorf("%s has version %d, want %d", file, format, wantFormat)
				}
			}
		}
		merged, err := Merge([]string{dir}, MergeOptions{})
		must(t, err)
		result, err := merged.Result(study)
		must(t, err)
		wantUnbrokenRows(t, result, study)

		study.Seed++
		_, err = merged.Result(study)
		wantError(t, err, "seed is 0 there and 1 here")
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.json")
	observe := experiments.Options{Observe: func(experiments.Truth, sim.Trial) error { return nil }}
	_, err := Run(t.Context(), path, experiments.Study{}, Options{Options: observe})
	wantError(t, err, "Observe")
	_, err = RunShard(t.Context(), "", experiments.Study{}, schedule.Shard{}, path, Options{})
	wantError(t, err, "there is no shard 0")
}

func TestAShardReplacesOnlyItself(t *testing.T) {
	dir := t.TempDir()
	out, progress := filepath.Join(dir, "1.json"), filepath.Join(dir, "c.json")
	study, first := experiments.Study{Trials: 3000}, schedule.Shard{Index: 1, Count: 2}
	for range 2 {
		_, err := RunShard(t.Context(), progress, study, first, out, Options{})
		must(t, err)
	}
	_, err := RunShard(t.Context(), "", experiments.Study{Trials: 3000, Seed: 9}, first, out, Options{})
	wantError(t, err, "seed is 0 there and 9 here")
	_, err = RunShard(t.Context(), "", study, schedule.Shard{Index: 2, Count: 2}, out, Options{})
	wantError(t, err, "is shard 1/2, not 2/2")
	_, err = RunShard(t.Context(), "", study, first, progress, Options{})
	wantError(t, err, "is a checkpoint")

	must(t, os.Truncate(out, 300))
	_, err = RunShard(t.Context(), "", study, first, out, Options{})
	must(t, err)
}
