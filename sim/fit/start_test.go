package fit

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/fit/internal/trust"
)

func analyzeWithoutStart(d Data) (*Analysis, error) {
	starts, err := FindStarts(d)
	if err != nil {
		return nil, err
	}
	d.Start = starts[0]
	return Analyze(d, Classical)
}

func TestNISTWithoutAStart(t *testing.T) {
	eachCertified(t, "nist-nonlinear", 27, func(t *testing.T, d Data, want certified) {
		a, err := analyzeWithoutStart(d)
		if err != nil {
			t.Fatal(err)
		}
		checkClose(t, "RSS", max(1e-8, 1e-14/want.ResidualSD), []float64{a.RSS}, want.RSS)
	})
}

// A commonCurve draws its coefficients for x in (0, 1] times one unit, and y of about another.
type commonCurve struct {
	text string
	// logX spreads x over three decades.
	logX bool
	draw func(x, y float64, in span) []float64
}

// A span draws evenly between two numbers.
type span = func(low, high float64) float64

var commonCurves = []commonCurve{
	{"w0*x/(w1+x)", false, func(x, y float64, in span) []float64 { return []float64{y, x * in(0.03, 0.6)} }},
	{"w0*(1-exp(-w1*x))", false, func(x, y float64, in span) []float64 { return []float64{y, in(1.5, 10) / x} }},
	{"w0/(1+exp(-w1*(x-w2)))", false, func(x, y float64, in span) []float64 {
		return []float64{y, in(6, 30) / x, x * in(0.25, 0.75)}
	}},
	{"w0*exp(-w1*exp(-w2*x))", false, func(x, y float64, in span) []float64 {
		return []float64{y, in(2, 20), in(4, 12) / x}
	}},
	{"w0*exp(-x/w1) + w2", false, func(x, y float64, in span) []float64 {
		return []float64{y, x * in(0.08, 0.5), y * in(-1, 1)}
	}},
	{"w0*exp(-w1*x) + w2*exp(-w3*x)", true, func(x, y float64, in span) []float64 {
		return []float64{y, in(20, 100) / x, y * in(0.4, 2), in(1, 4) / x}
	}},
	{"w0*exp(-(x-w1)^2/(2*w2^2)) + w3", false, func(x, y float64, in span) []float64 {
		return []float64{y, x * in(0.2, 0.8), x * in(0.04, 0.2), y * in(0, 1)}
	}},
	{"w0 + (w1-w0)/(1+(w2/x)^w3)", true, func(x, y float64, in span) []float64 {
		return []float64{y * in(0, 0.2), y, x * in(0.01, 0.1), in(0.8, 3)}
	}},
	{"w0*x^w1", false, func(x, y float64, in span) []float64 {
		power := in(-1.5, 3)
		return []float64{y / math.Pow(x, power), power}
	}},
	{"w0*exp(-w1*x)*sin(w2*x + w3)", false, func(x, y float64, in span) []float64 {
		return []float64{y, in(0.5, 3) / x, in(6, 25) / x, in(0, 6)}
	}},
}

// generatedProblem has units from 1e-6 to 1e6, 15 to 100 rows, and noise of 1% to 5%. Its Start is the truth.
func generatedProblem(t testing.TB, number int) Data {
	random := rand.New(rand.NewPCG(17, uint64(number)))
	in := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	c, n := commonCurves[number%len(commonCurves)], 15+random.IntN(86)
	unit := math.Pow(10, in(-6, 6))
	d := Data{Model: mustFormula(t, c.text), X: make([]float64, n), Y: make([]float64, n)}
	d.Start = c.draw(unit, math.Pow(10, in(-6, 6)), in)
	floats.Span(d.X, unit/float64(n), unit)
	if c.logX {
		floats.LogSpan(d.X, unit/1000, unit)
	}
	d.Model.NewEvaluator().Values(d.Y, d.variables(), d.Start)
	sd := in(0.01, 0.05) * (floats.Max(d.Y) - floats.Min(d.Y))
	for i := range d.Y {
		d.Y[i] += sd * random.NormFloat64()
	}
	return d
}

// The search must do as well as a start from the truth.
func TestGeneratedProblemsWithoutAStart(t *testing.T) {
	count, misses := 40, 0
	if os.Getenv("MLESIM_LONG") != "" {
		count = 1000
	}
	for number := range count {
		d := generatedProblem(t, number)
		want, err := Analyze(d, Classical)
		if err != nil {
			t.Logf("problem %d has no fit even from the truth: %v", number, err)
			continue
		}
		d.Start = nil
		if got, err := analyzeWithoutStart(d); err != nil || got.RSS > want.RSS*(1+1e-8) {
			t.Logf("problem %d, %v, is missed (%v)", number, d.Model, err)
			misses++
		}
	}
	t.Logf("%d of %d are missed", misses, count)
	if misses > 3*count/100 {
		t.Errorf("%d of %d are missed", misses, count)
	}
}

func TestFoundStartsAreTheSameEveryTime(t *testing.T) {
	d := generatedProblem(t, 6)
	d.Start = nil
	first, _ := FindStarts(d)
	second, _ := FindStarts(d)
	if !slices.EqualFunc(first, second, slices.Equal) || !(first[0][2] > 0) {
		t.Errorf("got %v and then %v, where the width should be positive", first, second)
	}
}

func BenchmarkFindStarts(b *testing.B) {
	for number, c := range commonCurves {
		d := generatedProblem(b, number)
		d.Start = nil
		b.Run(c.text, func(b *testing.B) {
			for b.Loop() {
				if _, err := FindStarts(d); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// On a bound the slope of the RSS must point outwards, and elsewhere it must be 0.
func TestBoundedFitsMeetTheConditionsOfAMinimum(t *testing.T) {
	held := 0
	for number := range 100 {
		d := generatedProblem(t, number)
		random := rand.New(rand.NewPCG(3, uint64(number)))
		for j, w := range d.Start {
			d.Start[j] = w * (0.9 + 0.2*random.Float64())
			room := 0.1 * math.Abs(w) * random.Float64()
			d.Lower, d.Upper = append(d.Lower, d.Start[j]-room), append(d.Upper, d.Start[j]+room)
		}
		a := mustAnalyze(t, d, Classical)
		slopes := trust.Matrix(len(d.Y), len(a.W))
		d.Model.NewEvaluator().Jacobian(make([]float64, len(d.Y)), slopes, d.variables(), a.W)
		for j, w := range a.W {
			pull := floats.Dot(slopes[j], a.Residuals) / floats.Norm(slopes[j], 2) / math.Sqrt(a.RSS)
			if w < d.Lower[j] || w > d.Upper[j] || pull > 1e-6 && w < d.Upper[j] || pull < -1e-6 && w > d.Lower[j] {
				t.Errorf("problem %d: w%d = %v in [%v, %v] is pulled by %v", number, j, w, d.Lower[j], d.Upper[j], pull)
			}
			if w == d.Lower[j] || w == d.Upper[j] {
				held++
			}
		}
		checkClose(t, "the estimator's SE", 1e-6, fitNamed(t, "unbiased", d).SE, a.SE...)
	}
	if held < 100 {
		t.Errorf("only %d coefficients end on a bound", held)
	}
}

func TestABoundWhereTheSlopeIsInfinite(t *testing.T) {
	d := Data{
		X: []float64{0, 1, 2, 3}, Model: mustFormula(t, "w0 + sqrt(w1)*x"),
		Lower: []float64{math.Inf(-1), 0}, Upper: []float64{math.Inf(1), math.Inf(1)},
	}
	d.Y, d.Start = []float64{4, 3, 2, 1}, []float64{0, 1}
	checkClose(t, "w for falling data", 1e-12, mustAnalyze(t, d, Classical).W, 2.5, 0)
	d.Y, d.Start = []float64{1, 4, 7, 10}, []float64{0, 0}
	checkClose(t, "w for rising data", 1e-12, mustAnalyze(t, d, Classical).W, 1, 9)
}

// Both lines would have the middle row lie on the other side of the bend, so the best
// bend is at that row, and the rest is a linear fit.
func TestAMinimumOnACorner(t *testing.T) {
	d := Data{X: []float64{0, 1, 2, 3, 4, 5, 6}, Y: []float64{0, 0, 0, -0.5, 1, 2, 3}}
	linear := Data{X: []float64{0, 0, 0, 0, 1, 2, 3}, Y: d.Y, Degree: 1}
	want := append(mustAnalyze(t, linear, Classical).W, 3)
	d.Model, d.Start = mustFormula(t, "w0 + w1*max(0, x-w2)"), []float64{0, 1, 2.2}
	checkClose(t, "w", 1e-9, mustAnalyze(t, d, Classical).W, want...)
}

func TestFindPole(t *testing.T) {
	for text, want := range map[string]float64{
		"1/(x-w0)": 2.5, "(x-w0)^-1": 2.5, "1/(x*x-w0)": math.Sqrt(2.5),
		"1/(x+w0)": 0, "atan(1/(x-w0))": 0, "sin(x-w0)/(x-w0)": 0, "(x-w0)^3": 0,
	} {
		d := Data{X: []float64{4, 1, 2, 3}, Y: make([]float64, 4), Model: mustFormula(t, text)}
		got := append(FindPole(d, []float64{2.5}), 0)
		checkClose(t, text, 1e-9, got[:1], want)
	}
}
