package likelihood

import (
	"encoding/csv"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/sim/model"
)

// A table holds columns by name.
type table map[string][]float64

// prepare returns the fitter of a model, and its data.
func prepare(t testing.TB, text string, columns table) (*Fitter, Data) {
	t.Helper()
	m, err := model.ParseModel(text, slices.Sorted(maps.Keys(columns)), nil)
	if err != nil {
		t.Fatal(err)
	}
	f, err := New(m)
	if err != nil {
		t.Fatal(err)
	}
	d := Data{Y: columns[m.Response.Variables()[0]]}
	for _, name := range m.Arguments[0].Variables() {
		column := columns[name]
		if column == nil {
			column = make([]float64, len(d.Y)) // the rows' numbers, which no model here uses
		}
		d.X = append(d.X, column)
	}
	return f, d
}

func mustFit(t *testing.T, text string, columns table, o Options) Estimate {
	t.Helper()
	f, d := prepare(t, text, columns)
	e, err := f.Fit(d, o)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return e
}

func readCSV(t *testing.T, path string) [][]string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func number(t *testing.T, text string) float64 {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func testTable(t *testing.T) table {
	records, columns := readCSV(t, "testdata/data.csv"), table{}
	for _, record := range records[1:] {
		for k, name := range records[0] {
			columns[name] = append(columns[name], number(t, record[k]))
		}
	}
	return columns
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*math.Abs(want) }

func TestFitsAgreeWithR(t *testing.T) {
	columns, records := testTable(t), readCSV(t, "testdata/fits.csv")[1:]
	for len(records) > 0 {
		text, firth := records[0][0], records[0][1] == "TRUE"
		f, d := prepare(t, text, columns)
		e, err := f.Fit(d, Options{Firth: firth})
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		height, _ := f.LogLikelihood(d, e.Theta)
		for j, record := range records[:len(e.Theta)] {
			for k, got := range []float64{e.Theta[j], e.SE[j], height} {
				if want := number(t, record[2+k]); !math.IsNaN(want) && !near(got, want, 1e-7) {
					t.Errorf("%s, firth %v: figure %d of parameter %d is %v, and R has %v",
						text, firth, k, j, got, want)
				}
			}
		}
		records = records[len(e.Theta):]
	}
}

func TestClosedForms(t *testing.T) {
	columns := testTable(t)
	x, y := columns["x"], columns["time"]
	a, b := stat.LinearRegression(x, y, nil, false)
	var rss float64
	for i := range x {
		rss += (y[i] - a - b*x[i]) * (y[i] - a - b*x[i])
	}
	n, hits := float64(len(y)), floats.Sum(columns["hit"])
	for _, c := range []struct {
		model      string
		mle, firth float64 // of the last parameter
	}{
		{"time ~ normal(a + b*x, sqrt(v))", rss / n, rss / (n - 2)},
		{"time ~ normal(a + b*x, s)", math.Sqrt(rss / n), math.Sqrt(rss / (n - 2.5))},
		{"time ~ exponential(rate)", n / floats.Sum(y), (n - 1) / floats.Sum(y)},
		{"hit ~ bernoulli(p)", hits / n, hits / n},
		{"hit ~ bernoulli(logistic(a))", math.Log(hits / (n - hits)), math.Log((hits + 0.5) / (n - hits + 0.5))},
	} {
		for firth, want := range map[bool]float64{false: c.mle, true: c.firth} {
			e := mustFit(t, c.model, columns, Options{Firth: firth})
			if got := e.Theta[len(e.Theta)-1]; !near(got, want, 1e-8) {
				t.Errorf("%s, firth %v: got %v, want %v", c.model, firth, got, want)
			}
		}
	}
}

func TestFirstOrderBiasHasItsClosedForms(t *testing.T) {
	columns := testTable(t)
	const n = 40
	for _, c := range []struct {
		model          string
		theta          []float64
		bias, variance float64 // of the last parameter
	}{
		{"time ~ normal(a + b*x, sqrt(v))", []float64{1, 2, 3}, -2 * 3. / n, 2 * 9. / n},
		{"time ~ exponential(rate)", []float64{3}, 3. / n, 9. / n},
		{"count ~ poisson(exp(a))", []float64{0}, -0.5 / n, 1. / n},
		{"time ~ normal(exp(a), 2)", []float64{0}, -2. / n, 4. / n}, // the log of a mean
	} {
		f, d := prepare(t, c.model, columns)
		bias, covariance, err := f.FirstOrder(d.X, c.theta)
		if err != nil || !near(bias[len(bias)-1], c.bias, 1e-12) ||
			!near(covariance[len(covariance)-1], c.variance, 1e-12) {
			t.Errorf("%s: got %v, %v, %v", c.model, bias, covariance, err)
		}
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	columns := testTable(t)
	for _, text := range []string{
		"time ~ weibull(k, s)", "time ~ gamma(k, r)", "time ~ gamma(k, k/exp(a + b*x))", "time ~ normal(a + b*x, s)",
		"time ~ normal(top*exp(x/width), s)",
	} {
		f, d := prepare(t, text, columns)
		var heights []float64
		for _, unit := range []float64{1, 1e-9, 1e9} {
			scaled := Data{Y: floats.ScaleTo(slices.Clone(d.Y), unit, d.Y)}
			scaled.X = [][]float64{floats.ScaleTo(slices.Clone(d.Y), math.Sqrt(unit), d.X[0])}
			e, err := f.Fit(scaled, Options{})
			if err != nil {
				t.Fatalf("%s, in units of %g: %v", text, unit, err)
			}
			height, _ := f.LogLikelihood(scaled, e.Theta)
			heights = append(heights, height+float64(len(d.Y))*math.Log(unit))
		}
		if floats.Max(heights)-floats.Min(heights) > 1e-8 {
			t.Errorf("%s: the log-likelihoods are %v", text, heights)
		}
	}
}

// Copies of the rows leave the maximum where it is, and take the rows through many blocks.
func TestManyRowsGiveWhatFewDo(t *testing.T) {
	const copies, text = 121, "time ~ weibull(k, exp(a + b*x))"
	few, many := testTable(t), table{}
	for name, column := range few {
		many[name] = slices.Repeat(column, copies)
	}
	want, got := mustFit(t, text, few, Options{}), mustFit(t, text, many, Options{})
	fewFitter, fewData := prepare(t, text, few)
	manyFitter, manyData := prepare(t, text, many)
	wantBias, _, _ := fewFitter.FirstOrder(fewData.X, want.Theta)
	gotBias, _, _ := manyFitter.FirstOrder(manyData.X, want.Theta)
	for j := range want.Theta {
		if !near(got.Theta[j], want.Theta[j], 1e-8) || !near(11*got.SE[j], want.SE[j], 1e-8) ||
			!near(copies*gotBias[j], wantBias[j], 1e-10) {
			t.Errorf("got %v and %v, want %v and %v", got, gotBias, want, wantBias)
		}
	}
}

// A control without a dose has no chance of a response, and so adds nothing.
func TestADoseOfZeroChangesNothing(t *testing.T) {
	columns := table{"dose": {0, 0.5, 1, 2, 4, 8, 16}, "y": {0, 1, 4, 9, 14, 16, 17}}
	without := table{"dose": columns["dose"][1:], "y": columns["y"][1:]}
	for _, p := range []string{"top/(1 + (ed50/dose)^hill)", "logistic(a + b*log(dose))", "top*dose^h/(k + dose^h)"} {
		for _, o := range []Options{{}, {Firth: true}} {
			text := "y ~ binomial(20, " + p + ")"
			got, want := mustFit(t, text, columns, o), mustFit(t, text, without, o)
			if !floats.EqualApprox(slices.Concat(got.Theta, got.SE), slices.Concat(want.Theta, want.SE), 1e-7) {
				t.Errorf("%s: got %v, want %v", text, got, want)
			}
		}
	}
}

func TestABoundHoldsAParameter(t *testing.T) {
	columns, inf := testTable(t), math.Inf(1)
	for _, firth := range []bool{false, true} {
		free := mustFit(t, "time ~ gamma(k, r)", columns, Options{Firth: firth})
		loose := mustFit(t, "time ~ gamma(k, r)", columns, Options{Firth: firth, Lower: []float64{0.1, 0}})
		if !floats.EqualApprox(loose.Theta, free.Theta, 1e-8) || slices.Contains(loose.AtBound, true) {
			t.Errorf("a loose bound gave %v, and none %v", loose, free)
		}
	}
	got := mustFit(t, "time ~ gamma(k, r)", columns, Options{Upper: []float64{1, inf}})
	want := mustFit(t, "time ~ exponential(r)", columns, Options{})
	if got.Theta[0] != 1 || !got.AtBound[0] || !math.IsNaN(got.SE[0]) ||
		!near(got.Theta[1], want.Theta[0], 1e-8) || !near(got.SE[1], want.SE[0], 1e-8) {
		t.Errorf("got %v, want the exponential's %v", got, want)
	}
}

func TestAnEstimateThatDoesNotExistIsNamed(t *testing.T) {
	x := []float64{0, 1, 2, 3}
	for _, c := range []struct {
		model string
		y     []float64
		firth bool
		want  Cause
	}{
		{"bernoulli(logistic(a + b*x))", []float64{0, 0, 1, 1}, false, Separated},
		{"bernoulli(logistic(a + b*(x + 2000)))", []float64{0, 0, 1, 1}, false, Separated},
		{"bernoulli(pnorm(a + b*x))", []float64{1, 1, 1, 1}, false, Separated},
		{"binomial(3, logistic(a + b*x))", []float64{0, 0, 1, 3}, false, Separated},
		{"poisson(exp(a + b*x))", []float64{0, 0, 0, 5}, false, Infinite},
		{"poisson(m)", []float64{0, 0, 0, 0}, false, Edge},
		{"poisson(a + b*x)", []float64{5, 2, 1, 0}, false, Edge},
		{"poisson(a + b*(x > 1))", []float64{5, 2, 0, 0}, false, Edge},
		{"bernoulli(p)", []float64{1, 1, 1, 1}, false, Edge},
		{"bernoulli(p)", []float64{1, 1, 1, 1}, true, Edge},
		{"negbinomial(m, k)", []float64{4, 5, 5, 6}, false, Edge},
		{"normal(a + b*x, s)", []float64{0.1, 0.4, 0.7, 1}, false, Edge},
		{"normal(m, sqrt(v))", []float64{0, 0, 0, 0}, false, Edge},
		{"gamma(k, r)", []float64{3, 3, 3, 3}, false, Edge},
		{"weibull(k, s)", []float64{3, 3, 3, 3}, false, Edge},
		{"beta(a, b)", []float64{0.3, 0.3, 0.3, 0.3}, false, Edge},
		{"exponential(r)", []float64{2}, true, Edge},
		{"gamma(k, r)", []float64{1, 2, 4}, true, Edge},
		{"weibull(k, s)", []float64{1, 2}, true, Edge},
		{"poisson(exp(a + b))", []float64{1, 2, 3, 4}, false, Unidentified},
		{"poisson(a*b)", []float64{1, 2, 3, 4}, true, Unidentified},
		{"poisson(b*x)", []float64{1, 2, 3, 4}, false, NoStart},
	} {
		f, d := prepare(t, "y ~ "+c.model, table{"x": x[:len(c.y)], "y": c.y})
		for _, start := range [][]float64{nil, slices.Repeat([]float64{0.5}, len(f.parameters))} {
			e, err := f.Fit(d, Options{Firth: c.firth, Start: start})
			if failure, is := errors.AsType[*FitError](err); !is || failure.Cause != c.want {
				t.Errorf("%s of %v from %v, firth %v: got %v, %v", c.model, c.y, start, c.firth, e.Theta, err)
			}
		}
	}
}

func TestAParameterThatStaysFiniteIsNotBlamed(t *testing.T) {
	for _, c := range []struct{ x, y []float64 }{
		{[]float64{-2, -1, 1, 2}, []float64{0, 0, 1, 1}}, {[]float64{0, 0, 1, 1}, []float64{0, 1, 1, 1}},
	} {
		f, d := prepare(t, "y ~ bernoulli(logistic(a + b*x))", table{"x": c.x, "y": c.y})
		_, err := f.Fit(d, Options{})
		if failure, is := errors.AsType[*FitError](err); !is || failure.Parameter != "b" {
			t.Errorf("%v: got %v", c, err)
		}
	}
}

func TestARowOutsideTheSupportIsNamed(t *testing.T) {
	for text, c := range map[string]struct {
		y    float64
		says string
	}{
		"bernoulli(p)": {2, "0 or 1"}, "poisson(m)": {1.5, "whole number"}, "gamma(k, r)": {0, "above 0"},
		"exponential(r)": {-1, "0 or more"}, "normal(m, s)": {math.NaN(), "finite"},
		"binomial(x + 2, p)": {2, "cannot exceed the size, 1"}, "binomial(x, p)": {0, "size of the law binomial is -1"},
		"normal(m, x)": {1, "sd of the law normal is -1"}, "poisson(exp(b*log(x)))": {1, "multiplies b"},
	} {
		f, d := prepare(t, "y ~ "+text, table{"x": {2, 3, -1}, "y": {1, 1, c.y}})
		_, err := f.Fit(d, Options{})
		if bad, is := errors.AsType[*DataError](err); !is || bad.Row != 2 || !strings.Contains(bad.Reason, c.says) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestDrawsHaveTheirMoments(t *testing.T) {
	const n = 3000
	for text, theta := range map[string][]float64{
		"normal(a, b)": {1, 2}, "weibull(a, b)": {2, 3}, "binomial(7, logistic(a))": {1}, "negbinomial(a, b)": {3, 2},
	} {
		f, d := prepare(t, "y ~ "+text, table{"y": make([]float64, n)})
		mean, variance := make([]float64, n), make([]float64, n)
		err := errors.Join(f.Draw(d.Y, d.X, theta, rand.NewPCG(1, 2)), f.Moments(mean, variance, d.X, theta))
		if err != nil {
			t.Fatal(err)
		}
		if z := (stat.Mean(d.Y, nil) - mean[n-1]) / math.Sqrt(variance[n-1]/n); !(math.Abs(z) < 5) {
			t.Errorf("%s: the mean is %.1f standard errors off", text, z)
		}
	}
	f, d := prepare(t, "y ~ poisson(m)", table{"y": {0}})
	if f.Draw(d.Y, d.X, []float64{-1}, rand.NewPCG(1, 2)) == nil {
		t.Error("a negative mean was drawn from")
	}
}

func TestAFitFromAStartAllocatesNothing(t *testing.T) {
	columns := testTable(t)
	for text, start := range map[string][]float64{
		"hit ~ bernoulli(logistic(a + b*x))": {0, 1}, "split ~ bernoulli(pnorm(a + b*x))": {0, 1},
		"many ~ negbinomial(mu, k)": {5, 2}, "time ~ weibull(k, s*x^2 + c)": {1, 1, 1},
	} {
		f, d := prepare(t, text, columns)
		for _, firth := range []bool{false, true} {
			if count := testing.AllocsPerRun(3, func() { f.Fit(d, Options{Firth: firth, Start: start}) }); count > 0 {
				t.Errorf("%s, firth %v: %v allocations", text, firth, count)
			}
		}
	}
}

// BenchmarkLogistic fits two normal predictors at n = 100.
func BenchmarkLogistic(b *testing.B) {
	const n, sets = 100, 64
	truth, random := []float64{-0.5, 1, 0.5}, rand.New(rand.NewPCG(1, 2))
	var f *Fitter
	var data [sets]Data
	for k := range data {
		columns := table{"y": make([]float64, n)}
		for range n {
			columns["u"] = append(columns["u"], random.NormFloat64())
			columns["v"] = append(columns["v"], random.NormFloat64())
		}
		f, data[k] = prepare(b, "y ~ bernoulli(logistic(a + b*u + c*v))", columns)
		if err := f.Draw(data[k].Y, data[k].X, truth, random); err != nil {
			b.Fatal(err)
		}
	}
	for _, name := range []string{"mle", "firth"} {
		b.Run(name, func(b *testing.B) {
			for k := 0; b.Loop(); k++ {
				if _, err := f.Fit(data[k%sets], Options{Firth: name == "firth", Start: truth}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
