package kernel

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/mlesim/mlesim/sim/internal/basis"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const epsilon = 0x1p-52

func newColumns(p, trials int) *Columns {
	out := &Columns{RSS: make([]float64, trials)}
	for range p {
		out.W, out.Var = append(out.W, make([]float64, trials)), append(out.Var, make([]float64, trials))
	}
	return out
}

func newBasis(t testing.TB, x []float64, p int) *basis.Basis {
	b, err := basis.New(x, p-1, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func evenPoints(n int, lo, hi float64) []float64 { return floats.Span(make([]float64, n), lo, hi) }

// lane returns one trial's values.
func lane(v []float64, l int) []float64 {
	trial := make([]float64, len(v)/Lanes)
	for i := range trial {
		trial[i] = v[i*Lanes+l]
	}
	return trial
}

// exactFit is the oracle: the normal equations in powers of x, solved with 1,500 bits.
type exactFit struct {
	w, variance []float64
	rss         float64
}

func wide(x float64) *big.Float { return new(big.Float).SetPrec(1500).SetFloat64(x) }

func narrow(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

func fitExactly(x, y []float64, p int) exactFit {
	g := crossProducts(x, y, p)
	// The sweep operator leaves (XᵀX)⁻¹ in the corner, w in the last column and RSS at the end.
	for k := range p {
		pivot := g[k][k]
		g[k][k] = wide(1)
		for _, v := range g[k] {
			v.Quo(v, pivot)
		}
		for i := range g {
			if factor := g[i][k]; i != k {
				g[i][k] = wide(0)
				for j, v := range g[i] {
					v.Sub(v, wide(0).Mul(factor, g[k][j]))
				}
			}
		}
	}
	fit := exactFit{rss: math.Abs(narrow(g[p][p]))}
	for j := range p {
		fit.w, fit.variance = append(fit.w, narrow(g[j][p])), append(fit.variance, narrow(g[j][j]))
	}
	return fit
}

// crossProducts returns [X y]ᵀ[X y].
func crossProducts(x, y []float64, p int) [][]*big.Float {
	g := make([][]*big.Float, p+1)
	for j := range g {
		for range g {
			g[j] = append(g[j], wide(0))
		}
	}
	for i := range x {
		terms := []*big.Float{wide(1)}
		for j := 1; j < p; j++ {
			terms = append(terms, wide(0).Mul(terms[j-1], wide(x[i])))
		}
		terms = append(terms, wide(y[i]))
		for j, a := range terms {
			for k, b := range terms {
				g[j][k].Add(g[j][k], wide(0).Mul(a, b))
			}
		}
	}
	return g
}

// check compares one trial with the oracle, allowing what a change in y of norm slack could do.
func (want exactFit) check(out *Columns, trial int, slack float64) error {
	if got := out.RSS[trial]; !(math.Abs(math.Sqrt(got)-math.Sqrt(want.rss)) <= slack) {
		return fmt.Errorf("RSS = %v, want %v", got, want.rss)
	}
	for j, w := range want.w {
		if got := out.W[j][trial]; !(math.Abs(got-w) <= slack*math.Sqrt(want.variance[j])) {
			return fmt.Errorf("w%d = %v, want %v", j, got, w)
		}
	}
	return nil
}

type fitCase struct {
	n, p           int
	lo, hi, signal float64 // the noise has SD 1
}

var fitCases = []fitCase{
	{2, 1, 0, 1, 1}, {4, 4, 0, 1, 1}, {5, 4, 0, 1, 1}, {11, 10, 0, 1, 1}, {14, 13, -1, 1, 1},
	{20, 4, 0, 1, 1}, {21, 7, -5, 2, 1}, {133, 4, 0, 1, 1}, {300, 13, 0, 1, 1}, {1001, 3, 0, 1, 1},
	{20, 4, 0, 1, 1e10}, {600, 6, 0, 1, 1e10},
	{30, 4, 1990, 2025, 1}, {30, 5, 1.7e9, 1.7e9 + 3600, 100}, {30, 4, 1e-9, 2e-9, 1},
}

// curve is a polynomial that every case can fit.
func (c fitCase) curve(x float64) float64 {
	return c.signal * math.Pow(1+(x-c.lo)/(c.hi-c.lo), float64(min(c.p-1, 2)))
}

func TestFixedMatchesExactFit(t *testing.T) {
	var s Scratch
	for _, c := range fitCases {
		x, mean := evenPoints(c.n, c.lo, c.hi), make([]float64, c.n)
		for i := range x {
			x[i] += (c.hi - c.lo) / float64(3*c.n) * math.Sin(float64(i*i)) // uneven
			mean[i] = c.curve(x[i])
		}
		z, out := make([]float64, c.n*Lanes), newColumns(c.p, 2*Lanes)
		Normals(NewKey(1, c.n, "normal"), 0, z)
		NewFixed(newBasis(t, x, c.p), mean, 0.5).Fit(slices.Clone(z), &s, out, Lanes)
		for _, l := range []int{0, 3, 7} {
			y := floats.AddScaledTo(make([]float64, c.n), mean, 0.5, lane(z, l))
			if err := fitExactly(x, y, c.p).check(out, Lanes+l, 100*epsilon*floats.Norm(y, 2)); err != nil {
				t.Errorf("%+v, lane %d: %v", c, l, err)
			}
		}
		if c.n == c.p && slices.Max(out.RSS) != 0 {
			t.Errorf("%+v: RSS = %v, want 0", c, out.RSS)
		}
	}
}

// The bound above is tight enough to catch the shortcut RSS = ‖y‖² − ‖Qᵀy‖².
func TestExactFitCatchesCancellation(t *testing.T) {
	x := evenPoints(20, 0, 1)
	y := make([]float64, len(x))
	for i := range y {
		y[i] = 1e10 + math.Sin(float64(i*i))
	}
	want, out := fitExactly(x, y, 1), newColumns(1, 1)
	out.W[0][0], out.RSS[0] = want.w[0], math.Abs(floats.Dot(y, y)-floats.Sum(y)*floats.Sum(y)/20)
	if want.check(out, 0, 100*epsilon*floats.Norm(y, 2)) == nil {
		t.Error("the shortcut passed")
	}
}

// A backward-stable fit loses digits in proportion to the condition number, where normal equations lose its square.
func TestRedrawnMatchesExactFit(t *testing.T) {
	for _, c := range fitCases {
		x, y, out := make([]float64, c.n*Lanes), make([]float64, c.n*Lanes), newColumns(c.p, 2*Lanes)
		Uniforms(NewKey(1, c.n, "x"), 0, c.lo, c.hi, x)
		Normals(NewKey(1, c.n, "normal"), 0, y)
		for i := range y {
			y[i] += c.curve(x[i])
		}
		NewRedrawn(c.n, c.p, Lanes, c.lo, c.hi).Fit(slices.Clone(x), slices.Clone(y), out, Lanes)
		for _, l := range []int{0, 3, 7} {
			x, y := lane(x, l), lane(y, l)
			want, tolerance := fitExactly(x, y, c.p), 20*epsilon*c.condition(x)
			if err := want.check(out, Lanes+l, tolerance*floats.Norm(y, 2)); err != nil {
				t.Errorf("%+v, lane %d: %v", c, l, err)
			}
			for j, v := range want.variance {
				if got := out.Var[j][Lanes+l]; !(math.Abs(got/v-1) <= 2*tolerance) {
					t.Errorf("%+v, lane %d: Var[%d] = %v, want %v", c, l, j, got, v)
				}
			}
		}
		if c.n == c.p && slices.Max(out.RSS) != 0 {
			t.Errorf("%+v: RSS = %v, want 0", c, out.RSS)
		}
	}
}

// condition is the condition number of the design in Chebyshev polynomials on the case's range.
func (c fitCase) condition(x []float64) float64 {
	v := mat.NewDense(len(x), c.p, nil)
	v.Apply(func(i, k int, _ float64) float64 {
		return math.Cos(float64(k) * math.Acos(2*(x[i]-c.lo)/(c.hi-c.lo)-1))
	}, v)
	return mat.Cond(v, 2)
}

func TestRedrawnKeepsSingularTrialsApart(t *testing.T) {
	const p, singular = 3, 2
	for _, n := range []int{3, 6, 400} {
		x, y, out := make([]float64, n*Lanes), make([]float64, n*Lanes), newColumns(p, Lanes)
		Uniforms(NewKey(1, n, "x"), 0, 0, 1, x)
		Normals(NewKey(1, n, "normal"), 0, y)
		for i := range n {
			x[i*Lanes+singular] = 0.1 + 0.6*float64(i%2)
		}
		NewRedrawn(n, p, Lanes, 0, 1).Fit(x, y, out, 0)
		for l := range Lanes {
			for _, v := range []float64{out.RSS[l], out.W[0][l], out.W[p-1][l], out.Var[0][l]} {
				if math.IsNaN(v) != (l == singular) {
					t.Errorf("n = %d, lane %d: got %v", n, l, v)
				}
			}
		}
	}
}

// At degree 30 and n = p + 1, some designs are beyond float64. Those trials must fail rather than be wrong.
func TestRedrawnIsRightOrNaNAtTheHighestDegree(t *testing.T) {
	const n, p, trials = 32, 31, 50 * Lanes
	r, out, failed := NewRedrawn(n, p, Lanes, 0, 1), newColumns(p, Lanes), 0
	for first := int64(0); first < trials; first += Lanes {
		x, y := uniformsOf(1, n, first, 0, 1), normalsOf(1, n, first)
		r.Fit(slices.Clone(x), slices.Clone(y), out, 0)
		for l, got := range out.RSS {
			if math.IsNaN(got) {
				failed++
			} else if want := oneDegreeRSS(lane(x, l), lane(y, l)); math.Abs(got-want) > 1e-4 {
				t.Errorf("trial %d: RSS = %v, want %v", first+int64(l), got, want)
			}
		}
	}
	if failed == trials {
		t.Error("every trial failed")
	}
}

// oneDegreeRSS is RSS at n = p + 1, where the residuals lie along the weights of the highest divided difference.
func oneDegreeRSS(x, y []float64) float64 {
	v := slices.Repeat([]float64{1}, len(x))
	for i := range x {
		for j := range x {
			if j != i {
				v[i] /= x[i] - x[j]
			}
		}
	}
	return math.Pow(floats.Dot(v, y), 2) / floats.Dot(v, v)
}

func TestPolynomial(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	x, z, want := make([]float64, 2100), make([]float64, 2100), make([]float64, 2100)
	for i := range x {
		x[i], z[i] = float64(random.IntN(100)-50), float64(random.IntN(100)) // whole numbers, so nothing is rounded
		want[i] = 3 - 2*x[i] + 5*x[i]*x[i]*x[i] + z[i]/4
	}
	if Polynomial([]float64{3, -2, 0, 5}, 0.25, x, z); !slices.Equal(z, want) {
		t.Errorf("got %v..., want %v...", z[:4], want[:4])
	}
}

func TestNothingIsAllocatedPerTrial(t *testing.T) {
	const n, p = 300, 4
	key, x, y, out := NewKey(1, n, "normal"), make([]float64, n*Lanes), make([]float64, n*Lanes), newColumns(p, Lanes)
	f, r := NewFixed(newBasis(t, evenPoints(n, 0, 1), p), make([]float64, n), 1), NewRedrawn(n, p, Lanes, 0, 1)
	var s Scratch
	allocations := testing.AllocsPerRun(3, func() {
		Uniforms(key, 0, 0, 1, x)
		Normals(key, 0, y)
		f.Fit(y, &s, out, 0)
		r.Fit(x, y, out, 0)
		Central(y, 0)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestRedrawnScratchCountsWhatIsHeld(t *testing.T) {
	r := NewRedrawn(1000, 13, Lanes, 0, 1)
	held := 8 * int64(len(r.values[0])+len(r.values[1])+len(r.terms)*len(r.terms[0])*maxWidth+len(r.work))
	if got := RedrawnScratch(1000, 13, Lanes); got != held {
		t.Errorf("RedrawnScratch = %d; %d bytes are held", got, held)
	}
}

func TestShortSlicesNeverReachTheAssembly(t *testing.T) {
	const n, p = 5, 2
	f, r := NewFixed(newBasis(t, evenPoints(n, 0, 1), p), make([]float64, n), 1), NewRedrawn(n, p, Lanes, 0, 1)
	v := make([]float64, n*Lanes)
	for name, call := range map[string]func(){
		"Normals":      func() { Normals(Key{}, 0, v[1:]) },
		"Uniforms":     func() { Uniforms(Key{}, 0, 0, 1, v[1:]) },
		"Polynomial":   func() { Polynomial(v, 1, v[Lanes:], v) },
		"Fixed z":      func() { f.Fit(v[Lanes:], new(Scratch), newColumns(p, Lanes), 0) },
		"Fixed out":    func() { f.Fit(v, new(Scratch), newColumns(p, Lanes), 1) },
		"Redrawn x":    func() { r.Fit(v[Lanes:], v, newColumns(p, Lanes), 0) },
		"Redrawn out":  func() { r.Fit(v, v, newColumns(p-1, Lanes), 0) },
		"CountCovered": func() { CountCovered(v, 0, 1, v, v[1:]) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

// simulate draws and fits maxWidth trials, with x fixed and with x redrawn, in batches of the given width.
func simulate(t *testing.T, n, p, width int) (fixed, redrawn *Columns) {
	fixed, redrawn = newColumns(p, maxWidth), newColumns(p, maxWidth)
	f := NewFixed(newBasis(t, evenPoints(n, 0, 1), p), evenPoints(n, 1, 2), 0.3)
	s, r := NewStreams(width), NewRedrawn(n, p, width, 0, 1)
	x, z := make([]float64, n*width), make([]float64, n*width)
	for at := 0; at < maxWidth; at += width {
		s.Uniforms(NewKey(1, n, "x"), int64(at), 0, 1, x)
		s.Normals(NewKey(1, n, "normal"), int64(at), z)
		f.Fit(z, new(Scratch), fixed, at)
		r.Fit(x, z, redrawn, at)
	}
	return fixed, redrawn
}

func TestWidthChangesNoBits(t *testing.T) {
	for _, n := range []int{7, 20, 300, 700} {
		wantFixed, wantRedrawn := simulate(t, n, 7, Lanes)
		for width := 2 * Lanes; width <= maxWidth; width *= 2 {
			fixed, redrawn := simulate(t, n, 7, width)
			if !reflect.DeepEqual(fixed, wantFixed) || !reflect.DeepEqual(redrawn, wantRedrawn) {
				t.Errorf("n = %d: batches of %d differ from batches of %d", n, width, Lanes)
			}
		}
	}
}
