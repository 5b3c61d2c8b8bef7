package experiments_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/footprint"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/memory"
	"github.com/mlesim/mlesim/sim/schedule"
)

func studyOfBetas(count int, base sim.Scenario, estimators ...string) experiments.Study {
	study := experiments.Study{Trials: 2}
	for i := range count {
		base.Beta = float64(i + 1)
		study.Scenarios = append(study.Scenarios, base)
	}
	for _, name := range estimators {
		study.Estimators = append(study.Estimators, sim.Estimator{Name: name})
	}
	return study
}

// The rows of this study would take a terabyte.
func TestRunRefusesWhatCannotFit(t *testing.T) {
	var names []string
	for nu := range 1000 {
		names = append(names, fmt.Sprint("t:", nu+3))
	}
	_, err := experiments.Run(context.Background(), studyOfBetas(100_000, sim.Scenario{}, names...),
		experiments.Options{})
	_, input := errors.AsType[*experiments.InputError](err)
	refusal, tooLarge := errors.AsType[*memory.Error](err)
	if !input || !tooLarge || refusal.Total < 1e12 {
		t.Fatalf("got %v, want an InputError that names over a terabyte", err)
	}
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// A run holds most when it has its plan, its tallies and its rows at once.
func TestEstimateCoversWhatARunHolds(t *testing.T) {
	if size := reflect.TypeFor[result.Row]().Size(); size != footprint.Row && strconv.IntSize == 64 {
		t.Errorf("a row takes %d bytes, and the estimate counts %d", size, footprint.Row)
	}
	withMedians := studyOfBetas(100, sim.Scenario{N: 8, Degree: new(1)}, "mle", "hc0")
	withMedians.Trials = 2100
	for name, study := range map[string]experiments.Study{
		"plain":   studyOfBetas(500, sim.Scenario{}),
		"wide":    studyOfBetas(100, sim.Scenario{N: 40, Degree: new(15)}, "mle", "unbiased", "min-mse"),
		"medians": withMedians,
	} {
		o := experiments.Options{Workers: 1}
		estimate := experiments.EstimateMemory(study, o).Run.Bytes
		before := liveHeap()
		p, err := experiments.Prepare(study, o)
		if err != nil {
			t.Fatal(err)
		}
		trees, err := schedule.Run(context.Background(), p.Jobs(), schedule.Options{})
		if err != nil {
			t.Fatal(err)
		}
		r := p.Tabulate(trees)
		held := liveHeap() - before
		runtime.KeepAlive([]any{p, trees, r})
		if held > estimate || estimate > 2*held {
			t.Errorf("%s: the run holds %d bytes, and the estimate is %d", name, held, estimate)
		}
	}
}

func TestStoredScenariosShareTheirPoints(t *testing.T) {
	study := studyOfBetas(3, sim.Scenario{X: []float64{0, 1, 2, 3, 4, 5}})
	study.Scenarios[2].X = []float64{0, 1, 2, 3, 4, 6}
	fresh, err := experiments.Run(context.Background(), study, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	read, err := experiments.ReadResult(bytes.NewReader(marshalled(t, fresh)))
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(marshalled(t, read), marshalled(t, fresh)) {
		t.Error("the result changed when it was read")
	}
	if s := read.Study.Scenarios; &s[0].X[0] != &s[1].X[0] {
		t.Error("equal points are held twice")
	}
}

func TestQuickJSONIsThatOfTheLibrary(t *testing.T) {
	for _, v := range []float64{0, math.Copysign(0, -1), 1e-6, 9.9e-7, -1e21, 9.9e20, 1.0 / 3, 5e-324, -123456789.25} {
		if got, _ := result.Number(v).MarshalJSON(); !bytes.Equal(got, marshalled(t, v)) {
			t.Errorf("%g is written as %s", v, got)
		}
	}
	for _, text := range []string{"", "t:5", `a"b`, `a\b`, "x<1 & y>2", "β\u2028", "\t\x7f", "\xff"} {
		want, _ := json.Marshal(map[string]string{text: text})
		if got, _ := (result.Label{{Name: text, Value: text}}).MarshalJSON(); !bytes.Equal(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// A field that is added to Row must be added to its packed form too.
func TestPackingKeepsEveryFieldOfARow(t *testing.T) {
	row := result.Row{Scenario: result.Label{result.NumberSetting("n", 3)}}
	fields := reflect.ValueOf(&row).Elem()
	for i := range fields.NumField() {
		switch field := fields.Field(i); {
		case field.Kind() == reflect.String:
			field.SetString(fmt.Sprint("text ", i))
		case field.Kind() == reflect.Bool:
			field.SetBool(true)
		case field.CanInt():
			field.SetInt(int64(i))
		case field.CanFloat():
			field.SetFloat(float64(i))
		case field.Kind() == reflect.Slice && field.IsNil():
			field.Set(reflect.MakeSlice(field.Type(), 1, 1))
		case field.IsZero():
			t.Fatalf("this test cannot fill a %v", field.Type())
		}
	}
	row.Verdict = result.None
	stored := result.New("run", result.Study{}, 1, time.Now())
	stored.Rows = []result.Row{row}
	read, err := experiments.ReadResult(bytes.NewReader(marshalled(t, stored)))
	if err != nil || !reflect.DeepEqual(read.Rows, stored.Rows) {
		t.Errorf("got %+v (%v), want %+v", read, err, row)
	}
}
