package likelihood

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

// isSeparated decides by a linear programme. With signs sᵢ = 2yᵢ − 1, the maximum
// exists exactly if some weights wᵢ ≥ 1 give Σ wᵢsᵢxᵢ = 0 (Stiemke's alternative to a
// separating plane). The programme finds how close to 0 that sum can come.
func isSeparated(t *testing.T, design [][]float64, y []float64) bool {
	n, p := len(y), len(design)
	a, b := mat.NewDense(p, n+2*p, nil), make([]float64, p)
	cost, basis := make([]float64, n+2*p), make([]int, p)
	for j, column := range design {
		for i, x := range column {
			a.Set(j, i, (2*y[i]-1)*x)
			b[j] -= a.At(j, i)
		}
		a.Set(j, n+2*j, 1)
		a.Set(j, n+2*j+1, -1)
		cost[n+2*j], cost[n+2*j+1] = 1, 1
		basis[j] = n + 2*j
		if b[j] < 0 {
			basis[j]++
		}
	}
	gap, _, err := lp.Simplex(cost, a, b, 1e-10, basis)
	if err != nil {
		t.Fatal(err)
	}
	return gap > 1e-7
}

// randomDesign has an intercept, and up to three columns. Some take few values, so
// that rows often lie on the separating plane itself.
func randomDesign(random *rand.Rand) (design [][]float64, fullRank bool) {
	n := 6 + random.IntN(30)
	design = [][]float64{slices.Repeat([]float64{1}, n)}
	for range 1 + random.IntN(3) {
		column, levels := make([]float64, n), random.IntN(4)
		for i := range column {
			column[i] = random.NormFloat64()
			if levels > 1 {
				column[i] = float64(random.IntN(levels))
			}
		}
		design = append(design, column)
	}
	return design, mat.Cond(mat.NewDense(len(design), n, slices.Concat(design...)), 2) < 1e6
}

func TestSeparationAgreesWithALinearProgramme(t *testing.T) {
	predictors := []string{"a + b*u", "a + b*u + c*v", "a + b*u + c*v + d*w"}
	random, separated := rand.New(rand.NewPCG(1, 2)), 0
	for count := 0; count < 1000; {
		design, fullRank := randomDesign(random)
		if !fullRank {
			continue
		}
		count++
		columns, truth := table{"y": make([]float64, len(design[0]))}, []float64{random.NormFloat64()}
		for k, column := range design[1:] {
			columns["uvw"[k:k+1]], truth = column, append(truth, 2*random.NormFloat64())
		}
		link := [...]string{"logistic", "logistic", "logistic", "pnorm"}[count%4]
		f, d := prepare(t, "y ~ bernoulli("+link+"("+predictors[len(design)-2]+"))", columns)
		if err := f.Draw(d.Y, d.X, truth, random); err != nil {
			t.Fatal(err)
		}
		want := isSeparated(t, design, d.Y)
		if want {
			separated++
		}
		for _, start := range [][]float64{nil, truth} {
			_, err := f.Fit(d, Options{Start: start})
			failure, failed := errors.AsType[*FitError](err)
			if failed != want || failed && failure.Cause != Separated {
				t.Errorf("design %d, %s from %v: separated is %v, and the fit gave %v", count, link, start, want, err)
			}
			if _, err := f.Fit(d, Options{Start: start, Firth: true}); err != nil {
				t.Errorf("design %d, %s from %v: %v", count, link, start, err)
			}
		}
	}
	if separated < 200 || separated > 800 {
		t.Errorf("%d designs were separated, which leaves too few of one kind", separated)
	}
}

// Every outcome of four subjects at each of five doses, weighted by its chance, must
// give the exact figures of docs/examples/studies/firth.toml.
func TestEveryOutcomeOfFirthsStudy(t *testing.T) {
	f, d := prepare(t, "y ~ binomial(4, logistic(a + b*x))", table{"x": {-2, -1, 0, 1, 2}, "y": make([]float64, 5)})
	truth := []float64{0, 1}
	var failures, mleBias, firthBias, commonBias float64
	for _, counts := range combin.Cartesian([]int{5, 5, 5, 5, 5}) {
		chance := 1.0
		for i, count := range counts {
			d.Y[i] = float64(count)
			chance *= distuv.Binomial{N: 4, P: 1 / (1 + math.Exp(-d.X[0][i]))}.Prob(d.Y[i])
		}
		e, err := f.Fit(d, Options{Start: truth, Firth: true})
		if err != nil {
			t.Fatalf("%v: %v", counts, err)
		}
		miss := e.Theta[1] - 1
		firthBias += chance * miss
		e, err = f.Fit(d, Options{Start: truth})
		if err != nil {
			failures += chance
			continue
		}
		mleBias += chance * (e.Theta[1] - 1)
		commonBias += chance * miss
	}
	got := []float64{failures, mleBias / (1 - failures), firthBias, commonBias / (1 - failures)}
	want := []float64{0.038838789691, 0.184728095616, 0.019641847609, -0.049168250472}
	if !floats.EqualApprox(got, want, 1e-8) {
		t.Errorf("got %v, want %v", got, want)
	}
}
