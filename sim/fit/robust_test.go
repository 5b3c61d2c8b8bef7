package fit

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

// noisyCubic draws n evenly spaced points on [0, 1], with t noise of scale 0.3.
func noisyCubic(source rand.Source, n int, nu float64) Data {
	d := Data{X: make([]float64, n), Y: make([]float64, n), Degree: 3}
	noise := distuv.StudentsT{Sigma: 0.3, Nu: nu, Src: source}
	for i := range n {
		d.X[i] = float64(i) / float64(n-1)
		d.Y[i] = cubicAt([]float64{0.31, 7.99, -25.43, 17.37}, d.X[i]) + noise.Rand()
	}
	return d
}

func cubicAt(w []float64, x float64) float64 { return w[0] + x*(w[1]+x*(w[2]+x*w[3])) }

func tLogLik(d Data, w []float64, scale, nu float64) (sum float64) {
	for i, x := range d.X {
		sum += distuv.StudentsT{Mu: cubicAt(w, x), Sigma: scale, Nu: nu}.LogProb(d.Y[i])
	}
	return sum
}

func TestLaplaceIsExactAtAnyScale(t *testing.T) {
	for _, unit := range []float64{1, 1e-9, 1e12} {
		est := fitNamed(t, "laplace", Data{X: []float64{0, 1, 2, 3, 4}, Y: []float64{unit, 3 * unit, 5 * unit, 7 * unit, 30 * unit}, Degree: 1})
		b := 4.2 * unit
		checkClose(t, "w", 2e-15, est.W, unit, 2*unit)
		checkClose(t, "scale, β, log-likelihood", 1e-14, []float64{est.Scale, *est.Beta, *est.LogLik}, b, 2*b*b, -5*math.Log(2*b)-5)
		// All three free residuals lie within 21 of 0, so f(0) is taken as 1/42.
		checkClose(t, "SE", 1e-14, est.SE, 21*unit*math.Sqrt(0.6), 21*unit*math.Sqrt(0.1))
		if est.Tied {
			t.Error("a unique fit is marked as tied")
		}
	}
}

func TestAnOutlierDoesNotInflateLaplaceErrors(t *testing.T) {
	d := noisyCubic(rand.NewPCG(1, 2), 30, 5)
	d.Y[11] += 100
	near := slices.Clone(fitNamed(t, "laplace", d).SE)
	d.Y[11] += 1e8
	checkClose(t, "SE", 1e-9, fitNamed(t, "laplace", d).SE, near...)
}

func TestMedianOfAnEvenSampleIsTied(t *testing.T) {
	est := fitNamed(t, "laplace", Data{X: make([]float64, 4), Y: []float64{1, 2, 4, 8}})
	if !est.Tied || est.W[0] < 2 || est.W[0] > 4 {
		t.Errorf("w = %v, tied %v; want a tie from 2 to 4", est.W, est.Tied)
	}
}

func TestNuAtItsLimits(t *testing.T) {
	light := fitNamed(t, "t", Data{X: make([]float64, 5), Y: []float64{-2, -1, 0, 1, 2}})
	if !math.IsInf(light.Nu, 1) || !light.NuAtLimit {
		t.Errorf("ν = %v, at a limit %v; want +Inf, true", light.Nu, light.NuAtLimit)
	}
	checkClose(t, "log-likelihood, β, SE", 1e-7, []float64{*light.LogLik, *light.Beta, light.SE[0]}, -8.827561, 2, math.Sqrt(0.4))

	heavy := fitNamed(t, "t", Data{X: make([]float64, 7), Y: []float64{-1e4, -30, -0.1, 0, 0.2, 50, 1e6}})
	if heavy.Nu != 1 || !heavy.NuAtLimit || heavy.Beta != nil {
		t.Errorf("got %+v, want ν = 1 at a limit, and no β", heavy)
	}
}

// The density is distuv's, and the derivatives are finite differences.
func TestStudentIsAtAMaximumOfItsLikelihood(t *testing.T) {
	d := noisyCubic(rand.NewPCG(1, 1), 300, 4)
	for _, name := range []string{"t:0.7", "t:4", "t:300", "t"} {
		est := fitNamed(t, name, d)
		// Parameters are counted from the estimate, w in standard errors.
		size := 5
		if name == "t" {
			size++
		}
		logLik := func(v []float64) float64 {
			w, nu := slices.Clone(est.W), est.Nu
			for j := range w {
				w[j] += v[j] * est.SE[j]
			}
			if name == "t" {
				nu *= math.Exp(v[5])
			}
			return tLogLik(d, w, est.Scale*math.Exp(v[4]), nu)
		}
		origin := make([]float64, size)
		checkClose(t, name+" log-likelihood", 1e-12, []float64{*est.LogLik}, logLik(origin))
		checkClose(t, name+" gradient", 1e-5, fd.Gradient(nil, logLik, origin, &fd.Settings{Formula: fd.Central, Step: 1e-5}), origin...)
		hessian := mat.NewSymDense(size, nil)
		fd.Hessian(hessian, logLik, origin, &fd.Settings{Formula: fd.Central, Step: 2e-4})
		var inverse mat.Dense
		if err := inverse.Inverse(hessian); err != nil {
			t.Fatal(err)
		}
		checkClose(t, name+" variance over SE²", 2e-4, []float64{inverse.At(0, 0), inverse.At(1, 1), inverse.At(2, 2), inverse.At(3, 3)}, -1, -1, -1, -1)
		if est.NuAtLimit || (est.Beta == nil) != (est.Nu <= 2) {
			t.Errorf("%s: %+v", name, est)
		} else if est.Beta != nil {
			checkClose(t, name+" β", 1e-14, []float64{*est.Beta}, distuv.StudentsT{Sigma: est.Scale, Nu: est.Nu}.Variance())
		}
	}
}

func TestEstimatedNuBeatsEveryFixedOne(t *testing.T) {
	source := rand.NewPCG(2, 2)
	for trial := range 200 {
		d := noisyCubic(source, 20, 3)
		free := *fitNamed(t, "t", d).LogLik
		for _, name := range []string{"t:1", "t:1.7", "t:3", "t:6", "t:20", "mle"} {
			if fixed := *fitNamed(t, name, d).LogLik; fixed > free+1e-9 {
				t.Errorf("trial %d: %s reaches %v, and t only %v", trial, name, fixed, free)
			}
		}
	}
}

func TestStudentIgnoresAWildOutlier(t *testing.T) {
	d := noisyCubic(rand.NewPCG(3, 3), 40, 4)
	d.Y[9] = 1e13
	far := fitNamed(t, "t:4", d)
	d.Y[9] = 1e80
	checkClose(t, "w", 1e-9, fitNamed(t, "t:4", d).W, far.W...)
}

func TestRobustFitsOfDataWithoutNoise(t *testing.T) {
	d, w := noisyCubic(rand.NewPCG(4, 4), 50, 4), []float64{0.31, 7.99, -25.43, 17.37}
	for i, x := range d.X {
		d.Y[i] = cubicAt(w, x)
	}
	for _, name := range []string{"laplace", "t:4", "t"} {
		est := fitNamed(t, name, d)
		checkClose(t, name+" w", 1e-13, est.W, w...)
		checkClose(t, name+" scale", 1e-14, []float64{est.Scale}, 0)
	}
}

func TestStudentWithoutAMaximum(t *testing.T) {
	d := Data{X: []float64{0, 1, 2, 3, 4}, Y: []float64{1, 3, 5, 7, 30}, Degree: 1}
	for _, name := range []string{"t:3", "t"} {
		if _, err := named(t, name).Fit(d); !errors.Is(err, ErrNoConvergence) || !strings.Contains(err.Error(), "exactly on one curve") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for _, c := range []struct {
		name string
		n, p int
		ok   bool
	}{{"t:4", 5, 4, false}, {"t:4.1", 5, 4, true}, {"t", 5, 4, true}, {"t", 4, 4, false}} {
		if err := named(t, c.name).(interface{ Check(n, p int) error }).Check(c.n, c.p); (err == nil) != c.ok {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	for _, name := range []string{"t:", "t:0", "t:-1", "t:NaN", "t:inf", "t:NU", "laplace:1"} {
		if _, err := ByName(name); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

// A run is reproducible only if no fit depends on the one before.
func TestInstancesKeepNoHistoryAndAllocateNothing(t *testing.T) {
	source := rand.NewPCG(5, 5)
	a, b := noisyCubic(source, 20, 3), noisyCubic(source, 17, 3)
	b.MoreX, b.NoIntercept = [][]float64{a.Y[:17]}, true
	for _, name := range []string{"mle", "unbiased", "laplace", "t:4", "t"} {
		e, want := named(t, name), fitNamed(t, name, b)
		if allocations := testing.AllocsPerRun(3, func() {
			_, _ = e.Fit(a)
			if got, err := e.Fit(b); err != nil || !slices.Equal(got.W, want.W) || !slices.Equal(got.SE, want.SE) {
				t.Errorf("%s: a used instance gives %+v, %v; a fresh one %+v", name, got, err, want)
			}
		}); allocations > 0 {
			t.Errorf("%s: %v allocations", name, allocations)
		}
	}
}

func BenchmarkFit(b *testing.B) {
	for _, size := range []struct {
		name    string
		n, sets int
	}{{"n=20", 20, 512}, {"n=1e6", 1e6, 1}} {
		source, sets := rand.NewPCG(6, 6), make([]Data, size.sets)
		for i := range sets {
			sets[i] = noisyCubic(source, size.n, 4)
		}
		for _, name := range []string{"mle", "laplace", "t:4", "t"} {
			b.Run(size.name+"/"+name, func(b *testing.B) {
				e := named(b, name)
				for i := 0; b.Loop(); i++ {
					if _, err := e.Fit(sets[i%len(sets)]); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// With Cauchy noise, a small sample often has its highest maximum
// where neither least squares nor least absolute deviations leads. The oracle
// runs EM from the cubics through many sets of four points.
func TestStudentFindsTheHighestMaximum(t *testing.T) {
	source, exact := rand.NewPCG(9, 9), named(t, "mle")
	random, missed := rand.New(source), 0
	const samples = 100
	for range samples {
		d := noisyCubic(source, 12, 1)
		found := *fitNamed(t, "t:1", d).LogLik
		for range 10 {
			four := Data{Degree: 3}
			for _, i := range random.Perm(len(d.X))[:4] {
				four.X, four.Y = append(four.X, d.X[i]), append(four.Y, d.Y[i])
			}
			if cauchyEM(exact, d, fitNamed(t, "mle", four).W) > found+1e-6 {
				missed++
				break
			}
		}
	}
	if missed > samples/50 {
		t.Errorf("EM found a higher maximum in %d of %d samples", missed, samples)
	}
}

// cauchyEM returns the log-likelihood that reweighted least squares reaches from w.
func cauchyEM(leastSquares Estimator, d Data, w []float64) float64 {
	n, scale := len(d.X), 0.1
	weighted := Data{X: d.X, Y: make([]float64, n), NoIntercept: true}
	for range w {
		weighted.MoreX = append(weighted.MoreX, make([]float64, n))
	}
	for range 40 {
		for i, x := range d.X {
			z := (d.Y[i] - cubicAt(w, x)) / scale
			root := math.Sqrt(2 / (1 + z*z))
			weighted.Y[i] = root * d.Y[i]
			for _, column := range weighted.MoreX {
				column[i], root = root, root*x
			}
		}
		est, err := leastSquares.Fit(weighted)
		if err != nil {
			return math.Inf(-1)
		}
		w, scale = est.W, math.Sqrt(*est.Beta)
	}
	return tLogLik(d, w, scale, 1)
}

// Either of a distant pair at one x can be the outlier. A close pair has one maximum, between them.
func TestStudentReportsEqualMaxima(t *testing.T) {
	for _, name := range []string{"t:3", "t"} {
		for gap, want := range map[float64]bool{50: true, 0.1: false} {
			d := Data{X: []float64{0, 0, 1, 1, 1, 1, 1, 1, 1, 1}, Y: []float64{0, gap, -1.3, -0.8, -0.4, 0, 0.2, 0.5, 0.9, 1.5}, Degree: 1}
			if got := fitNamed(t, name, d).Tied; got != want {
				t.Errorf("%s with a gap of %v: tied is %v", name, gap, got)
			}
		}
	}
}
