package fit

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func mustAnalyze(t testing.TB, d Data, se SEType) *Analysis {
	t.Helper()
	a, err := Analyze(d, se)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// bigFit solves the normal equations in 2,000 bits, by Gauss–Jordan elimination.
func bigFit(d Data) (w, variance []float64) {
	number := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(2000) }
	var rows [][]*big.Float // of X, then y
	for i, x := range d.X {
		row := []*big.Float{number(1)}
		for k := range d.Degree {
			row = append(row, number(0).Mul(row[k], number(x)))
		}
		if d.NoIntercept {
			row = row[1:]
		}
		for _, column := range d.MoreX {
			row = append(row, number(column[i]))
		}
		rows = append(rows, append(row, number(d.Y[i])))
	}
	p := len(rows[0]) - 1
	m := make([][]*big.Float, p) // XᵀX, Xᵀy and the identity
	for j := range m {
		for range 2*p + 1 {
			m[j] = append(m[j], number(0))
		}
		for _, row := range rows {
			for k, v := range row {
				m[j][k].Add(m[j][k], number(0).Mul(row[j], v))
			}
		}
		m[j][p+1+j] = number(1)
	}
	for j := range m {
		for i := range m {
			factor := number(0).Quo(m[i][j], m[j][j])
			for k := 0; i != j && k < len(m[i]); k++ {
				m[i][k].Sub(m[i][k], number(0).Mul(factor, m[j][k]))
			}
		}
	}
	for j, row := range m {
		wj, _ := number(0).Quo(row[p], row[j]).Float64()
		vj, _ := number(0).Quo(row[p+1+j], row[j]).Float64()
		w, variance = append(w, wj), append(variance, vj)
	}
	return w, variance
}

func TestAnalyzeIsExactOnHardDesigns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	column := func(f func(i float64) float64) []float64 {
		v := make([]float64, 40)
		for i := range v {
			v[i] = f(float64(i))
		}
		return v
	}
	noise := func(float64) float64 { return random.NormFloat64() }
	index := column(func(i float64) float64 { return i })
	for name, d := range map[string]Data{
		"a mean":       {X: index},
		"degree 30":    {X: index, Degree: 30},
		"timestamps":   {X: column(func(i float64) float64 { return 1.7e9 + 60*i }), Degree: 6},
		"many decades": {X: column(func(i float64) float64 { return math.Pow(10, i/4-5) }), Degree: 10},
		"a far point":  {X: append(index[:39:39], 1e9), Degree: 8},
		"no intercept": {X: column(func(i float64) float64 { return 2000 + i }), Degree: 5, NoIntercept: true, MoreX: [][]float64{column(noise)}},
		"near twins":   {X: index, Degree: 2, MoreX: [][]float64{column(func(i float64) float64 { return i + 1e-6*noise(i) })}},
	} {
		d.Y = column(noise)
		a := mustAnalyze(t, d, Classical)
		w, variance := bigFit(d)
		checkClose(t, name+": w", 3e-16, a.W, w...)
		checkClose(t, name+": SE", 2e-15, a.SE, standardErrors(nil, math.Sqrt(a.RSS/float64(a.DF)), variance)...)
	}
}

func TestAnalyzeTimestamps(t *testing.T) {
	x := []float64{1.7e9 - 120, 1.7e9 - 60, 1.7e9, 1.7e9 + 60, 1.7e9 + 120}
	a := mustAnalyze(t, Data{X: x, Y: fivePoints, Degree: 2}, Classical)
	// The middle one of five even points has leverage 17/35 under a quadratic.
	value, se := a.At(1.7e9)
	checkClose(t, "RSS, w2, curve and SE", 1e-14, []float64{a.RSS, a.W[2], value, se}, 0.7, 1.0/7200, 2, math.Sqrt(0.35*17/35))
}

func TestAnalyzeExactFits(t *testing.T) {
	a := mustAnalyze(t, Data{X: []float64{0, 1, 2}, Y: []float64{1, 0, 2}, Degree: 2}, Classical)
	checkClose(t, "w", 0, a.W, 1, -2.5, 1.5)
	if a.RSS != 0 || a.DF != 0 || !math.IsNaN(a.SE[0]) {
		t.Errorf("at n = p: RSS %v, DF %v, SE %v", a.RSS, a.DF, a.SE)
	}
	a = mustAnalyze(t, Data{X: []float64{1, 3, 7, 12}, Y: []float64{3, 9, 21, 36}, Degree: 2}, HC1)
	checkClose(t, "w and RSS", 0, append(a.W, a.RSS), 0, 3, 0, 0)
}

// With two groups, the sandwich gives each group's mean a variance of its own.
func TestSandwichOnTwoGroups(t *testing.T) {
	d := Data{X: []float64{0, 0, 1, 1, 1}, Y: []float64{1, 3, 1, 4, 10}, Degree: 1}
	for se, v := range map[SEType][2]float64{
		Classical: {44.0 / 6, 44.0 / 9}, HC0: {2.0 / 4, 42.0 / 9}, HC1: {10.0 / 12, 70.0 / 9}, HC2: {1, 7}, HC3: {2, 10.5},
	} {
		a := mustAnalyze(t, d, se)
		_, atOne := a.At(1)
		checkClose(t, string(se), 1e-14, append(a.SE, atOne), math.Sqrt(v[0]), math.Sqrt(v[0]+v[1]), math.Sqrt(v[1]))
	}
	d.X[1] = 1
	if a := mustAnalyze(t, d, HC3); !math.IsNaN(a.SE[0]) {
		t.Errorf("HC3 with a group of one gives %v, want NaN", a.SE)
	}
}

func TestAnalyzeDiagnostics(t *testing.T) {
	// x and z have the correlation 0.8, so each SE is inflated by 1/√(1 − 0.8²).
	x, z := []float64{1, 2, 3, 4, 5}, []float64{2, 1, 4, 3, 5}
	a := mustAnalyze(t, Data{X: x, MoreX: [][]float64{z}, Y: fivePoints, Degree: 1}, Classical)
	checkClose(t, "inflation", 1e-14, a.Inflation[1:], 1/0.6, 1/0.6)
	scaled := mat.NewDense(5, 3, nil)
	for i := range x {
		scaled.SetRow(i, []float64{1 / math.Sqrt(5), x[i] / math.Sqrt(55), z[i] / math.Sqrt(55)})
	}
	var svd mat.SVD
	svd.Factorize(scaled, mat.SVDNone)
	checkClose(t, "condition", 1e-13, []float64{a.Condition}, svd.Cond())
}

func TestAnalyzeRefuses(t *testing.T) {
	x := []float64{0.1, 0.2, 0.3, 0.5, 0.9}
	for want, d := range map[string]Data{
		"need 3 distinct x, and there are 2": {X: []float64{1, 1, 3, 3, 3}, Y: fivePoints, Degree: 2},
		"need at least 6 observations":       {X: x, Y: fivePoints, Degree: 5},
		"predictor 2 is constant or":         {X: x, Y: fivePoints, Degree: 1, MoreX: [][]float64{{1e6 + 0.1, 1e6 + 0.2, 1e6 + 0.3, 1e6 + 0.5, 1e6 + 0.9}}},
		"predictor 3 is constant or":         {X: x, Y: fivePoints, Degree: 1, MoreX: [][]float64{fivePoints, {7, 7, 7, 7, 7}}},
		"y is NaN at observation 2":          {X: x[:2], Y: []float64{1, math.NaN()}},
		"must match":                         {X: x, Y: x[:2]},
		"no observations":                    {},
		"its squares are beyond":             {X: x[:2], Y: []float64{1e200, 0}},
		"shift or rescale x":                 {X: []float64{1e200, 2e200, 3e200}, Y: x[:3], Degree: 2},
		"rescale x":                          {X: []float64{1e-200, 2e-200, 3e-200}, Y: x[:3], Degree: 2},
	} {
		if _, err := Analyze(d, Classical); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := Analyze(Data{X: x, Y: x}, "hc4"); err == nil {
		t.Error("hc4 was accepted")
	}
}

func BenchmarkAnalyzeMillionRows(b *testing.B) {
	d := Data{X: make([]float64, 1e6), Y: make([]float64, 1e6), Degree: 3}
	for i := range d.X {
		d.X[i], d.Y[i] = float64(i), math.Sin(float64(i))
	}
	for b.Loop() {
		mustAnalyze(b, d, Classical)
	}
}
