package experiments_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

var errCrash = errors.New("it crashed")

// crashing is a Batcher that takes the first values of y for w, and dies on
// meeting a data set that starts with fatal.
type crashing struct {
	fatal       float64
	afterAnswer bool // it answers the whole batch first
}

func (c crashing) FitBatch(
	_ context.Context, count int, data func(int) fit.Data, reply func(int, fit.Estimate, error),
) (err error) {
	for i := range count {
		d := data(i)
		if d.Y[0] == c.fatal {
			err = errCrash
		}
		if err != nil && !c.afterAnswer {
			break
		}
		reply(i, fit.Estimate{W: d.Y[:4]}, nil)
	}
	return err
}

func crashAt(t *testing.T, trial int64) crashing {
	t.Helper()
	sampler, err := sim.NewSampler(sim.Scenario{}, 1, sim.Fast)
	if err != nil {
		t.Fatal(err)
	}
	d, err := sampler.Trial(trial)
	if err != nil {
		t.Fatal(err)
	}
	return crashing{fatal: d.Y[0]}
}

func runBatchers(t *testing.T, trials int64, workers int, first, second crashing) (*experiments.Result, error) {
	estimators := []sim.Estimator{{Name: "mle"}, {Name: "first", Batcher: first}, {Name: "second", Batcher: second}}
	study := experiments.Study{Trials: trials, Seed: 1, Estimators: estimators}
	return experiments.Run(t.Context(), study, experiments.Options{Workers: workers})
}

func TestALateErrorKeepsEveryWholeBlockBeforeIt(t *testing.T) {
	const block, trials = 1024, 20 * 1024
	sound := crashing{fatal: math.NaN()}
	atTheEnd := crashAt(t, trials-1)
	atTheEnd.afterAnswer = true
	for _, c := range []struct {
		first, second crashing
		blocks        int64
		said          string
	}{
		{crashAt(t, 17*block+5), sound, 17, "first, at trial 17413, in the batch of trials "},
		{crashAt(t, 18*block), crashAt(t, 17*block), 17, "second, at trial 17408"},
		{crashAt(t, 2*block-1), crashAt(t, 19*block), 1, "first: "},
		{sound, atTheEnd, 19, "second"},
	} {
		whole, err := runBatchers(t, c.blocks*block, 1, sound, sound)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := json.Marshal(whole.Rows)
		for _, workers := range []int{1, 2, 7} {
			r, err := runBatchers(t, trials, workers, c.first, c.second)
			if !errors.Is(err, errCrash) || !strings.HasPrefix(err.Error(), c.said) || r == nil {
				t.Fatalf("%d workers: the error is %v, want %q and a result", workers, err, c.said)
			}
			if got, _ := json.Marshal(r.Rows); !r.Partial || string(got) != string(want) {
				t.Errorf("%d workers kept %d trials, want the rows of %d blocks", workers, r.Outcomes[0].Trials, c.blocks)
			}
		}
	}
	if r, err := runBatchers(t, trials, 2, crashAt(t, 3), sound); r != nil || !errors.Is(err, errCrash) {
		t.Errorf("a crash in the first block gave a result, or the error %v", err)
	}
}
