package curvefit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
)

// A world draws data sets of y = curve(x) + noise, and says how to fit them.
type world struct {
	name string
	n    int
	// x maps even points of (0, 1) to the design. The default leaves them.
	x func(float64) float64
	// curve and sd are functions of those even points. The defaults are 0 and 1.
	curve, sd func(float64) float64
	noise     string
	// carried is the share of each row's noise that the next one keeps.
	carried float64

	flat               bool // fit a constant; otherwise the degree is 1 by default
	degree, moreX      int
	formula, estimator string
	se                 fit.SEType
}

func (w world) task(t *testing.T, random *rand.Rand) result.FitTask {
	noise, err := model.ParseNoise(cmp.Or(w.noise, "normal"))
	if err != nil {
		t.Fatal(err)
	}
	d := fit.Data{X: make([]float64, w.n), Y: make([]float64, w.n), Degree: cmp.Or(w.degree, 1)}
	if w.flat {
		d.Degree = 0
	}
	noise.Draw(d.Y, random)
	last := 0.0
	for i := range d.X {
		u := (float64(i) + 0.5) / float64(w.n)
		last = w.carried*last + d.Y[i]
		d.X[i] = valueOr(w.x, u, u)
		d.Y[i] = valueOr(w.curve, u, 0) + valueOr(w.sd, u, 1)*last
	}
	for range w.moreX {
		column := make([]float64, w.n)
		noise.Draw(column, random)
		d.MoreX = append(d.MoreX, column)
	}
	if w.formula != "" {
		d.Start = []float64{50, 0.1}
		if d.Model, err = model.ParseFormula(w.formula); err != nil {
			t.Fatal(err)
		}
	}
	return result.FitTask{Data: d, Estimator: w.estimator, SE: w.se}
}

func valueOr(f func(float64) float64, u, otherwise float64) float64 {
	if f == nil {
		return otherwise
	}
	return f(u)
}

// count fits so many data sets, and counts what their residuals contradict.
func (w world) count(t *testing.T, sets int) map[result.Assumption]int {
	random, counts := rand.New(rand.NewPCG(1, 2)), map[result.Assumption]int{}
	for range sets {
		f, err := New(t.Context(), w.task(t, random))
		if err != nil {
			t.Fatal(err)
		}
		counts[f.rejected]++
	}
	t.Logf("%s: of %d, %v", w.name, sets, counts)
	return counts
}

func skewed(u float64) float64     { return math.Exp(4 * u) }
func saturating(u float64) float64 { return 50 * u / (0.1 + u) }
func widening(u float64) float64   { return 0.05 + u*u }

func TestSoundFitsDrawWarningsNoMoreOftenThanStated(t *testing.T) {
	sets := 500
	if os.Getenv("MLESIM_LONG") != "" {
		sets = 10_000
	}
	for _, w := range []world{
		{name: "a line, 8 points", n: 8},
		{name: "a line", n: 30},
		{name: "a constant", n: 60, flat: true},
		{name: "a cubic", n: 20, degree: 3},
		{name: "skewed x", n: 60, x: skewed},
		{name: "timestamps", n: 25, degree: 2, x: func(u float64) float64 { return 1.7e9 + 1000*u }},
		{name: "replicates", n: 24, x: func(u float64) float64 { return math.Floor(4 * u) }},
		{name: "five predictors", n: 40, moreX: 4},
		{name: "a formula", n: 20, formula: "w0*x/(w1+x)", curve: saturating},
		{name: "uniform noise", n: 30, noise: "uniform"},
		{name: "heavy tails", n: 30, noise: "t:3"},
		{name: "laplace", n: 30, noise: "laplace", estimator: "laplace"},
		{name: "laplace, a cubic", n: 20, degree: 3, estimator: "laplace"},
		{name: "laplace, outliers", n: 30, noise: "contaminated:0.1:30", estimator: "laplace"},
		{name: "t", n: 30, noise: "t:4", estimator: "t:4"},
		{name: "sandwich errors", n: 50, sd: widening, se: fit.HC3},
	} {
		levels := map[result.Assumption]float64{
			result.ConstantVariance: 0.01, result.FunctionalForm: 0.002, result.Independence: 0.002, result.Normality: 0.002,
		}
		if w.noise == "t:3" {
			delete(levels, result.Normality) // that alarm is true
		}
		counts := w.count(t, sets)
		for assumption, level := range levels {
			if dist.Binomial(float64(counts[assumption]), float64(sets), level).Upper < 1e-5 {
				t.Errorf("%s: %d of %d contradict %s, at the level %g",
					w.name, counts[assumption], sets, assumption, level)
			}
		}
		if w.se != "" && counts[result.ConstantVariance] > 0 {
			t.Errorf("%s allow for uneven variance, but draw its warning", w.name)
		}
	}
}

func TestEachPlantedFaultIsNamed(t *testing.T) {
	const sets = 20
	for want, worlds := range map[result.Assumption][]world{
		result.ConstantVariance: {
			{name: "widening", n: 60, sd: widening},
			{name: "widening, skewed x", n: 60, x: skewed, sd: skewed},
			{name: "wide at both ends", n: 60, sd: func(u float64) float64 { return widening(2*u - 1) }},
			{name: "widening, laplace", n: 60, sd: widening, estimator: "laplace"},
			{name: "widening, a formula", n: 60, sd: widening, formula: "w0*x/(w1+x)", curve: saturating},
			{name: "more rows than are tested", n: 2500, sd: func(u float64) float64 { return 1 + u }},
		},
		result.FunctionalForm: {
			{name: "a parabola", n: 12, curve: func(u float64) float64 { return 100 * u * u }},
			{name: "a wave", n: 40, curve: func(u float64) float64 { return 5 * math.Sin(2*math.Pi*u) }, se: fit.HC3},
			{name: "no saturation", n: 30, formula: "w0*x/(w1+x)", curve: func(u float64) float64 { return 30 + 40*u }},
		},
		result.Independence: {{name: "carried noise", n: 400, carried: 0.25}},
		result.Normality:    {{name: "outliers", n: 100, noise: "contaminated:0.05:10"}},
	} {
		for _, w := range worlds {
			if got := w.count(t, sets)[want]; got < sets*3/4 {
				t.Errorf("%s: %s is contradicted in only %d of %d data sets", w.name, want, got, sets)
			}
		}
	}
}

func TestRowsSortedByYAreNotCalledCorrelated(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	task := world{n: 100}.task(t, random)
	slices.Sort(task.Data.Y)
	random.Shuffle(100, func(i, j int) { task.Data.X[i], task.Data.X[j] = task.Data.X[j], task.Data.X[i] })
	if f, err := New(t.Context(), task); err != nil || f.rejected != "" {
		t.Errorf("%q is contradicted (%v)", f.rejected, err)
	}
}

func TestTestedRowsAreDistinctAndSpreadOut(t *testing.T) {
	for _, n := range []int{7, 2000, 2001, 2199, 4321, 10_000_000} {
		rows := testedRows(n)
		last := rows[len(rows)-1]
		if !slices.IsSorted(rows) || len(slices.Compact(rows)) != min(n, 2000) || last >= n || last < n*99/100-1 {
			t.Errorf("n = %d: %d rows, up to %d", n, len(rows), last)
		}
	}
}
