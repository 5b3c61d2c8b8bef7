package sequence

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

func sequenceResult(t *testing.T) *experiments.Result {
	t.Helper()
	study := experiments.Study{Trials: 20, Sequence: &experiments.SequenceStudy{}}
	for _, n := range []int{300, 30} {
		study.Sequence.Scenarios = append(study.Sequence.Scenarios,
			experiments.SequenceScenario{Source: "markov2", Sequences: n, Mask: []int{1, 3}})
	}
	r, err := experiments.Run(t.Context(), study, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestLearningCurvesShowRowsAgainstTheirFloors(t *testing.T) {
	r := sequenceResult(t)
	c := learningCurves(lossesOf(r), nil)
	if len(c.Panels) != 2 || c.Panels[1].Title != "markov2: predicting 1,3" {
		t.Fatalf("panels %+v", c.Panels)
	}
	masked := query.Where(r.Rows, func(r experiments.Row) bool { return r.Estimator == experiments.Masked })
	var floors, curve []float64
	for _, layer := range c.Panels[1].Layers {
		switch l := layer.(type) {
		case chart.Rule:
			floors = append(floors, l.At)
		case chart.Points:
			if l.Label == experiments.Masked {
				curve = slices.Concat(l.X, l.Y)
			}
		}
	}
	if !slices.Equal(floors, []float64{float64(masked[1].Theory)}) ||
		!slices.Equal(curve, []float64{30, 300, float64(masked[2].Value), float64(masked[0].Value)}) {
		t.Errorf("floors %v and curve %v from %+v", floors, curve, masked)
	}
}

func TestMemoriesShareAPanelAndAreToldApart(t *testing.T) {
	study := experiments.Study{Trials: 2, Sequence: &experiments.SequenceStudy{}}
	for _, memory := range []int{3, 2, 1, 0} {
		study.Sequence.Scenarios = append(study.Sequence.Scenarios,
			experiments.SequenceScenario{Source: "markov2", Segment: 2, Memory: memory})
	}
	r, err := experiments.Run(t.Context(), study, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	losses := lossesOf(r)
	c := learningCurves(losses, query.Varying(r.Rows))
	if len(c.Panels) != 1 || c.Panels[0].Title != "markov2, segment 2: predicting all" {
		t.Fatalf("panels %+v", c.Panels)
	}
	drawn := map[string]float64{}
	for _, layer := range c.Panels[0].Layers {
		switch l := layer.(type) {
		case chart.Rule:
			drawn[l.Label] = l.At
		case chart.Points:
			drawn[l.Label] = l.Y[0]
		}
	}
	want := map[string]float64{
		"memory 3 (floor 0)": float64(losses[0].kl.Value), "memory 2 (floor 0)": float64(losses[1].kl.Value),
		"memory 1": float64(losses[2].kl.Value), "memory 1 floor": float64(losses[2].floor.Theory),
		"memory 0": float64(losses[3].kl.Value), "memory 0 floor": float64(losses[3].floor.Theory),
	}
	if !maps.Equal(drawn, want) {
		t.Errorf("drew %v, want %v", drawn, want)
	}
	const sentences = "Reading 2 tokens at a time without memory costs 0.8812 nats on markov2, " +
		"however large the sample.On markov2 in segments of 2, " +
		"the table learner's floor is 0.5484 with memory 1 and 0 with memory 2."
	if got := floorFinding(losses) + memoryFinding(losses); got != sentences {
		t.Error(got)
	}
}

func TestChosenEpochsKeepOneCurveWhereTheyAreAlsoTheDefault(t *testing.T) {
	var losses []loss
	for _, n := range []int{1000, 30_000} {
		for _, epochs := range []int{2, 8} {
			sc := experiments.SequenceScenario{Source: "hmm3", Learner: "xlnet", Sequences: n, Epochs: epochs}
			losses = append(losses, loss{SequenceScenario: sc, objective: experiments.Masked})
		}
	}
	if c := learningCurves(losses, []string{"sequences", "epochs"}); len(c.Panels) != 2 {
		t.Errorf("panels %+v", c.Panels)
	}
}

func TestDamagedSequenceResultsStillShowTheirRows(t *testing.T) {
	for name, damage := range map[string]func(*experiments.Result){
		"no study":     func(r *experiments.Result) { r.Study.Sequence = nil },
		"no sources":   func(r *experiments.Result) { r.Study.Sequence.Sources = nil },
		"no scenarios": func(r *experiments.Result) { r.Study.Sequence.Scenarios = nil },
		"no floors":    func(r *experiments.Result) { r.Rows = query.Measured(r.Rows, "kl", experiments.Mean) },
	} {
		r := sequenceResult(t)
		damage(r)
		var out bytes.Buffer
		var d doc.Document
		Page(&d, r)
		if err := d.WriteText(&out, false); err != nil || !strings.Contains(out.String(), "permutation") {
			t.Errorf("%s: error %v, output\n%s", name, err, &out)
		}
	}
}
