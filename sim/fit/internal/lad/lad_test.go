package lad

import (
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/mlesim/mlesim/sim/internal/basis"
)

func solve(t testing.TB, s *Solver, b *basis.Basis, y []float64) (Solution, []float64) {
	t.Helper()
	w, start := make([]float64, b.P), make([]float64, b.N)
	b.Project(w, start, y)
	sol, err := s.Solve(b.Q, y, start)
	if err != nil {
		t.Fatal(err)
	}
	b.Coefficients(w, sol.Coords)
	return sol, w
}

// everyVertex tries each polynomial through p of the points, which must be small integers.
func everyVertex(x, y []float64, p int) (least float64, tied bool) {
	design := mat.NewDense(len(x), p, nil)
	design.Apply(func(i, j int, _ float64) float64 { return math.Pow(x[i], float64(j)) }, design)
	least = math.Inf(1)
	var best []float64
	for _, rows := range combin.Combinations(len(x), p) {
		a, b := mat.NewDense(p, p, nil), mat.NewVecDense(p, nil)
		for k, i := range rows {
			a.SetRow(k, design.RawRowView(i))
			b.SetVec(k, y[i])
		}
		var w, fitted mat.VecDense
		if math.Abs(mat.Det(a)) < 0.5 || w.SolveVec(a, b) != nil {
			continue
		}
		fitted.MulVec(design, &w)
		switch sum := floats.Distance(y, fitted.RawVector().Data, 1); {
		case sum < least-1e-9:
			least, best, tied = sum, w.RawVector().Data, false
		case sum < least+1e-9 && floats.Distance(best, w.RawVector().Data, 1) > 1e-7:
			tied = true
		}
	}
	return least, tied
}

// Data on a small grid are full of repeated points, surplus zeros and level edges.
func TestAgainstEveryVertex(t *testing.T) {
	problems := 1000
	if os.Getenv("MLESIM_LONG") != "" {
		problems = 60_000
	}
	random := rand.New(rand.NewPCG(1, 2))
	var s Solver
	ties := 0
	for range problems {
		p := 1 + random.IntN(4)
		n, levels := p+random.IntN(8), 2+random.IntN(6)
		x, y, years := make([]float64, n), make([]float64, n), make([]float64, n)
		for i := range x {
			x[i], y[i] = float64(random.IntN(7)-3), float64(random.IntN(levels))
			years[i] = x[i] + 2020
		}
		b, err := basis.New(years, p-1, nil, false)
		if err != nil {
			continue // too few distinct x
		}
		got, _ := solve(t, &s, b, y)
		least, tied := everyVertex(x, y, p)
		if math.Abs(got.Sum-least) > 1e-10 || got.Tied != tied {
			t.Fatalf("x = %v, y = %v, p = %d: sum %v, tied %v; want %v, %v", x, y, p, got.Sum, got.Tied, least, tied)
		}
		if tied {
			ties++
		}
	}
	if ties < problems/10 || ties > problems*9/10 {
		t.Errorf("%d of %d problems were tied; both kinds should be common", ties, problems)
	}
}

func TestManyTiesAndAHugeOutlier(t *testing.T) {
	// At every x, most y lie on 3 + 2x, which makes that the only minimiser.
	const n = 30_000
	random := rand.New(rand.NewPCG(3, 4))
	x, y := make([]float64, n), make([]float64, n)
	for i := range x {
		x[i] = float64(i % 50)
		y[i] = 3 + 2*x[i] + []float64{0, 0, 0, 0, 0, 1, 4, -1}[random.IntN(8)]
	}
	b, err := basis.New(x, 4, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, outlier := range []float64{0, 1e15, -1e100} {
		y[7] = outlier
		if sol, w := solve(t, new(Solver), b, y); sol.Tied || !floats.EqualApprox(w, []float64{3, 2, 0, 0, 0}, 1e-11) {
			t.Errorf("outlier %g: w = %v, tied %v", outlier, w, sol.Tied)
		}
	}
}
