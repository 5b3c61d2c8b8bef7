package sim

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mlesim/mlesim/sim/fit"
)

// oneByOne is a Batcher that fits with a function, and counts its batches.
type oneByOne struct {
	fit     fit.Func
	err     error
	batches atomic.Int64
}

func (b *oneByOne) FitBatch(
	_ context.Context, count int, data func(int) fit.Data, reply func(int, fit.Estimate, error),
) error {
	b.batches.Add(1)
	for i := range count {
		e, err := b.fit(data(i))
		reply(i, e, err)
	}
	return b.err
}

// firstFour answers in the memory of the data, which the next trial overwrites.
func firstFour(d fit.Data) (fit.Estimate, error) {
	if d.Y[0] > 0.5 {
		return fit.Estimate{}, errors.New("too high")
	}
	return fit.Estimate{W: d.Y[:4]}, nil
}

func TestABatcherTalliesAsItsFunctionDoes(t *testing.T) {
	const trials = 5000
	batcher := &oneByOne{fit: firstFour}
	got := mustSimulate(t, Simulation{Estimators: []Estimator{{Name: "mine", Batcher: batcher}}, Trials: trials})
	want := mustSimulate(t, Simulation{Estimators: []Estimator{own("mine", firstFour)}, Trials: trials})
	if !reflect.DeepEqual(got, want) || got.Find("mine", "w0").Failed == 0 {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if batches := batcher.batches.Load(); batches > trials/1000 {
		t.Errorf("%d trials came in %d batches", trials, batches)
	}
}

func TestAFaultyBatcherEndsTheRun(t *testing.T) {
	short := func(fit.Data) (fit.Estimate, error) { return fit.Estimate{W: []float64{1}}, nil }
	for want, e := range map[string]Estimator{
		"mine: no licence":      {Batcher: &oneByOne{fit: firstFour, err: errors.New("no licence")}},
		"it panicked: oops":     {Batcher: &oneByOne{fit: func(fit.Data) (fit.Estimate, error) { panic("oops") }}},
		"it gave 1 coefficient": {Batcher: &oneByOne{fit: short}},
		"give it only one":      {Batcher: &oneByOne{fit: firstFour}, Command: []string{"cat"}},
	} {
		e.Name = "mine"
		_, err := simulate(Simulation{Estimators: []Estimator{e}, Trials: 50})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("the error is %v, want it to hold %q", err, want)
		}
	}
}

func TestGuardSaysWhereAPanicBegan(t *testing.T) {
	build := func() fit.Estimator { return fit.Func(firstFour) }
	_, err := Guard(build, 4).Fit(fit.Data{})
	fault, ok := errors.AsType[*Fault](err)
	if !ok || !fault.Panicked || !strings.HasPrefix(fault.Site, "batch_test.go:") {
		t.Errorf("got %#v", err)
	}
}
