package sequence

import (
	"bytes"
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
