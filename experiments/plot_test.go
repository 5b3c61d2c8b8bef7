package experiments_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
)

func pictureOf(t *testing.T, trials int64, s sim.Scenario) (experiments.Picture, []experiments.Row) {
	t.Helper()
	r, err := experiments.Run(t.Context(), experiments.Study{Trials: trials, Seed: 1, Scenarios: []sim.Scenario{s}}, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r.Pictures[0], r.Rows
}

// largestResidual is the furthest that a bin's count lies from its theory, in standard errors.
func largestResidual(counts []int64, total int64, theory []experiments.Number) (largest float64) {
	for i, n := range counts {
		// The square root of a count has an SD near ½, even when the count is small.
		largest = max(largest, 2*math.Abs(math.Sqrt(float64(n))-math.Sqrt(float64(total)*float64(theory[i]))))
	}
	return largest
}

func TestHistogramsFollowTheirTheory(t *testing.T) {
	for _, s := range []sim.Scenario{{}, {N: 5, Beta: 4}, {W: []float64{1, 2, 3}, Degree: new(1)}} {
		p, _ := pictureOf(t, 10_000, s)
		if len(p.Histograms) < 4 {
			t.Fatalf("only %d histograms", len(p.Histograms))
		}
		for _, h := range p.Histograms {
			if z := largestResidual(h.Counts, h.Total, h.Theory); !(z < 5) {
				t.Errorf("%+v: a bin of %s %s is %.1f SE from theory", s, h.Estimator, h.Target, z)
			}
		}
		if h := p.Histograms[0]; largestResidual(h.Counts[3:], h.Total, h.Theory) < 5 {
			t.Errorf("%+v: a histogram that is shifted by three bins passes too", s)
		}
	}
}

func TestOutliersDoNotFlattenAHistogram(t *testing.T) {
	p, _ := pictureOf(t, 10_000, sim.Scenario{Noise: "t:1"})
	for _, h := range p.Histograms {
		if fullest := slices.Max(h.Counts); fullest > h.Total/2 || h.Theory != nil {
			t.Errorf("%s %s has %d of %d in one bin, and the theory %v", h.Estimator, h.Target, fullest, h.Total, h.Theory)
		}
	}
}

func TestTheBandIsThatOfAStraightLine(t *testing.T) {
	// At x = 2018...2022, Var ŷ(x) = β(1/5 + (x − 2020)²/10).
	p, _ := pictureOf(t, 100, sim.Scenario{X: []float64{2018, 2019, 2020, 2021, 2022}, W: []float64{1, 2}, Beta: 4})
	c, outside := p.Curves, 0
	for i, x := range c.Grid {
		want := 1.959963984540054 * math.Sqrt(4*float64(0.2+(x-2020)*(x-2020)/10))
		if math.Abs(float64(c.Upper[i]-c.Truth[i])-want) > 1e-9 || math.Abs(float64(c.Truth[i]-1-2*x)) > 1e-9 {
			t.Fatalf("at %v the band reaches %v from %v, want %v further", x, c.Upper[i], c.Truth[i], want)
		}
	}
	for _, curve := range c.Fans[0].Curves {
		if curve[0] < c.Lower[0] || curve[0] > c.Upper[0] {
			outside++
		}
	}
	// The first curve is the fit of the data shown, so it passes through their mean.
	mean := (c.Y[0] + c.Y[1] + c.Y[2] + c.Y[3] + c.Y[4]) / 5
	if middle := c.Fans[0].Curves[0][len(c.Grid)/2]; math.Abs(float64(middle-mean)) > 1e-8 || outside > 7 {
		t.Errorf("the first curve passes %v, want %v; %d curves leave the band", middle, mean, outside)
	}
}

func TestTheRunningBiasIsThatOfShorterRuns(t *testing.T) {
	p, _ := pictureOf(t, 20_000, sim.Scenario{})
	run := p.Running[0]
	for _, i := range []int{0, len(run.Trials) / 2, len(run.Trials) - 1} {
		_, rows := pictureOf(t, int64(run.Trials[i]), sim.Scenario{})
		bias := rows[slices.IndexFunc(rows, func(r experiments.Row) bool { return r.Measure == experiments.Bias })]
		if math.Abs(float64(run.Bias[i]-bias.Value)) > 1e-12 || math.Abs(float64(run.MCSE[i]-bias.MCSE)) > 1e-12 {
			t.Errorf("after %v trials it is %v ± %v, want %v ± %v", run.Trials[i], run.Bias[i], run.MCSE[i], bias.Value, bias.MCSE)
		}
	}
}

func TestAPictureDoesNotGrowWithTheTrials(t *testing.T) {
	size := func(trials int64) int {
		p, _ := pictureOf(t, trials, sim.Scenario{})
		encoded, err := json.Marshal(p)
		if err != nil {
			t.Fatal(err)
		}
		return len(encoded)
	}
	if short, long := size(10_000), size(500_000); long > short+200 {
		t.Errorf("it grows from %d to %d bytes", short, long)
	}
}
