package basis

import (
	"math"
	"math/big"
	"strings"
	"testing"
)

func spaced(n int, lo, hi float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = lo + (hi-lo)*float64(i)/float64(n-1)
	}
	return x
}

func mapped(x []float64, f func(float64) float64) []float64 {
	y := make([]float64, len(x))
	for i, v := range x {
		y[i] = f(v)
	}
	return y
}

type design struct {
	name        string
	x           []float64
	degree      int
	moreX       [][]float64
	noIntercept bool
}

func wide(v float64) *big.Float { return new(big.Float).SetPrec(2000).SetFloat64(v) }

// exactToUser runs Gram–Schmidt on the raw columns in 2,000-bit arithmetic.
// Each column has a unit vector appended, which ends as a column of ToUser.
func exactToUser(d design) [][]float64 {
	n, p := len(d.x), Columns(d.degree, len(d.moreX), d.noIntercept)
	powers := p - len(d.moreX)
	dot := func(a, b []*big.Float) *big.Float {
		sum := wide(0)
		for i := range n {
			sum.Add(sum, wide(0).Mul(a[i], b[i]))
		}
		return sum
	}
	columns, toUser := make([][]*big.Float, p), make([][]float64, p)
	for k := range columns {
		toUser[k], columns[k] = make([]float64, p), make([]*big.Float, n+p)
		for i := range columns[k] {
			switch {
			case i == n+k:
				columns[k][i] = wide(1)
			case i >= n:
				columns[k][i] = wide(0)
			case k >= powers:
				columns[k][i] = wide(d.moreX[k-powers][i])
			case k > 0:
				columns[k][i] = wide(0).Mul(wide(d.x[i]), columns[k-1][i])
			case d.noIntercept:
				columns[k][i] = wide(d.x[i])
			default:
				columns[k][i] = wide(1)
			}
		}
	}
	for k, column := range columns {
		for _, q := range columns[:k] {
			share := dot(q, column)
			for i, v := range column {
				v.Sub(v, wide(0).Mul(share, q[i]))
			}
		}
		length := wide(0).Sqrt(dot(column, column))
		for _, v := range column {
			v.Quo(v, length)
		}
		for j := range p {
			toUser[j][k], _ = column[n+j].Float64()
		}
	}
	return toUser
}

func TestAgainstExactArithmetic(t *testing.T) {
	u := spaced(40, 0, 1)
	for _, d := range []design{
		{name: "unit", x: u, degree: 30},
		{name: "saturated", x: spaced(31, 0, 1), degree: 30},
		{name: "about zero", x: spaced(40, -1, 1.5), degree: 30},
		{name: "years", x: spaced(41, 1985, 2025), degree: 30},
		{name: "timestamps", x: spaced(25, 1.7e9, 1.7e9+1440), degree: 12},
		{name: "negative", x: spaced(20, -8.8, -3.1), degree: 10},
		{name: "decades", x: mapped(u, func(v float64) float64 { return math.Pow(10, 6*v) }), degree: 6},
		{name: "no intercept", x: spaced(20, 2000, 2019), degree: 5, noIntercept: true},
		{name: "predictors", x: u, degree: 2, moreX: [][]float64{
			mapped(u, func(v float64) float64 { return 1.7e9 + 60*math.Sin(9*v) }), mapped(u, math.Exp)}},
		{name: "predictors alone", x: u, noIntercept: true, moreX: [][]float64{mapped(u, math.Cos), u}},
	} {
		t.Run(d.name, func(t *testing.T) {
			b, err := New(d.x, d.degree, d.moreX, d.noIntercept)
			if err != nil {
				t.Fatal(err)
			}
			checkOrthonormal(t, b)
			for j, row := range exactToUser(d) {
				variance := Dot(row, row)
				if math.Abs(b.Variance[j]/variance-1) > 1e-12 {
					t.Errorf("Variance[%d] = %g, want %g", j, b.Variance[j], variance)
				}
				for k, want := range row {
					if got := b.ToUser[j][k]; math.Abs(got-want) > 1e-11*math.Abs(want)+epsilon*math.Abs(row[j]) {
						t.Errorf("ToUser[%d][%d] = %g, want %g", j, k, got, want)
					}
				}
			}
		})
	}
}

func checkOrthonormal(t *testing.T, b *Basis) {
	t.Helper()
	for j := range b.P {
		for k := range j + 1 {
			got := Dot(b.Q[j], b.Q[k])
			if j == k {
				got--
			}
			if math.Abs(got) > 5e-15 {
				t.Errorf("Q[%d]·Q[%d] is off by %g", j, k, got)
			}
		}
	}
}

func TestLongColumnsStayOrthonormal(t *testing.T) {
	b, err := New(spaced(1e6, 0, 1), 3, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	checkOrthonormal(t, b)
}

func TestRefusals(t *testing.T) {
	x := []float64{0.1, 0.2, 0.3, 0.7}
	for _, d := range []design{
		{name: "5 coefficients need at least 5 observations, and there are 4", x: x, degree: 4},
		{name: "3 coefficients need 3 distinct x, and there are 2", x: []float64{1, 1, 1, 3, 3, 3}, degree: 2},
		{name: "distinct x other than 0, and there is 1", x: []float64{0, 0, 2}, degree: 2, noIntercept: true},
		{name: "every x is 0", x: []float64{0, 0}, degree: 1, noIntercept: true},
		{name: "x is NaN at observation 2", x: []float64{1, math.NaN()}},
		{name: "no observations"},
		{name: "from 0 to 30", x: x, degree: -1},
		{name: "nothing to fit", x: x, noIntercept: true},
		{name: "too close together", x: []float64{0, 1, 1 + epsilon}, degree: 2},
		{name: "beyond the range of float64", x: []float64{0, 1e-200, 2e-200}, degree: 2},
		{name: "predictor 2 has 1 values", x: x, moreX: [][]float64{{1}}},
		{name: "predictor 2 is +Inf", x: x, moreX: [][]float64{{1, 2, 3, math.Inf(1)}}},
		{name: "predictor 2 is constant", x: x, degree: 1, moreX: [][]float64{{5, 5, 5, 5}}},
		{name: "a combination", x: x, degree: 1, moreX: [][]float64{{1e9 + 0.1, 1e9 + 0.2, 1e9 + 0.3, 1e9 + 0.7}}},
	} {
		if _, err := New(d.x, d.degree, d.moreX, d.noIntercept); err == nil || !strings.Contains(err.Error(), d.name) {
			t.Errorf("got %v, want an error with %q", err, d.name)
		}
	}
}

func TestResetAllocatesNothing(t *testing.T) {
	var b Basis
	x := spaced(20, 0, 1)
	if n := testing.AllocsPerRun(5, func() { _ = b.Reset(x, 3, nil, false) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkMillion(b *testing.B) {
	x := spaced(1e6, 0, 1)
	for b.Loop() {
		if _, err := New(x, 3, nil, false); err != nil {
			b.Fatal(err)
		}
	}
}
