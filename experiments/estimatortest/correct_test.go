package estimatortest_test

import (
	"errors"
	"math"
	"os"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments/estimatortest"
	"github.com/mlesim/mlesim/sim/fit"
)

// These are correct estimators, written without the code that judges them.

var long = os.Getenv("MLESIM_LONG") != ""

// A solver returns the least-squares w, and the diagonal of (XᵀX)⁻¹.
type solver func(x *mat.Dense, y *mat.VecDense) (w, variance []float64, err error)

func byNormalEquations(x *mat.Dense, y *mat.VecDense) (w, variance []float64, err error) {
	return withRidge(0)(x, y)
}

func withRidge(lambda float64) solver {
	return func(x *mat.Dense, y *mat.VecDense) (w, variance []float64, err error) {
		var gram, inverse mat.Dense
		var moments, solution mat.VecDense
		gram.Mul(x.T(), x)
		for j := range gram.RawMatrix().Rows {
			gram.Set(j, j, gram.At(j, j)+lambda)
		}
		moments.MulVec(x.T(), y)
		if err := errors.Join(solution.SolveVec(&gram, &moments), inverse.Inverse(&gram)); err != nil {
			return nil, nil, err
		}
		for j := range solution.Len() {
			variance = append(variance, inverse.At(j, j))
		}
		return solution.RawVector().Data, variance, nil
	}
}

// byQR is modified Gram–Schmidt on [X y].
func byQR(x *mat.Dense, y *mat.VecDense) (w, variance []float64, err error) {
	_, p := x.Dims()
	r, rest, qy := mat.NewTriDense(p, mat.Upper, nil), mat.Col(nil, 0, y), mat.NewVecDense(p, nil)
	q := make([][]float64, p)
	for j := range q {
		q[j] = mat.Col(nil, j, x)
		for k := range j {
			r.SetTri(k, j, floats.Dot(q[k], q[j]))
			floats.AddScaled(q[j], -r.At(k, j), q[k])
		}
		r.SetTri(j, j, floats.Norm(q[j], 2))
		floats.Scale(1/r.At(j, j), q[j])
		qy.SetVec(j, floats.Dot(q[j], rest))
		floats.AddScaled(rest, -qy.AtVec(j), q[j])
	}
	var inverse mat.TriDense
	if err := inverse.InverseTri(r); err != nil {
		return nil, nil, err
	}
	w, variance = fromFactor(mat.DenseCopyOf(&inverse), qy)
	return w, variance, nil
}

func bySVD(x *mat.Dense, y *mat.VecDense) (w, variance []float64, err error) {
	var svd mat.SVD
	if !svd.Factorize(x, mat.SVDThin) {
		return nil, nil, errors.New("no SVD")
	}
	var u, v mat.Dense
	var uy mat.VecDense
	svd.UTo(&u)
	svd.VTo(&v)
	uy.MulVec(u.T(), y)
	values := svd.Values(nil)
	v.Apply(func(_, j int, value float64) float64 { return value / values[j] }, &v)
	w, variance = fromFactor(&v, &uy)
	return w, variance, nil
}

// fromFactor finishes a fit in which w = F·c and (XᵀX)⁻¹ = F·Fᵀ.
func fromFactor(f *mat.Dense, c *mat.VecDense) (w, variance []float64) {
	for j := range c.Len() {
		row := f.RawRowView(j)
		w, variance = append(w, floats.Dot(row, c.RawVector().Data)), append(variance, floats.Dot(row, row))
	}
	return w, variance
}

func design(d fit.Data) *mat.Dense {
	x := mat.NewDense(len(d.X), d.Degree+1, nil)
	x.Apply(func(i, j int, _ float64) float64 { return math.Pow(d.X[i], float64(j)) }, x)
	return x
}

func residuals(d fit.Data, w []float64) []float64 {
	r := slices.Clone(d.Y)
	for i, x := range d.X {
		power := 1.0
		for _, c := range w {
			r[i], power = r[i]-c*power, power*x
		}
	}
	return r
}

// ols is a least-squares fit, from which the tests derive right and wrong replies.
type ols struct {
	fit.Data
	w, variance []float64
	n, p, rss   float64
}

func (o ols) reply(beta float64) fit.Estimate {
	return fit.Estimate{W: o.w, Beta: &beta, SE: apply(o.variance, func(v float64) float64 {
		return math.Sqrt(beta * v)
	})}
}

func mle(o ols) fit.Estimate { return o.reply(o.rss / o.n) }

func unbiased(o ols) fit.Estimate {
	e := o.reply(o.rss / (o.n - o.p))
	e.DF = o.n - o.p
	return e
}

func withLimits(e fit.Estimate, multiple float64) fit.Estimate {
	for j, w := range e.W {
		e.Lower, e.Upper = append(e.Lower, w-multiple*e.SE[j]), append(e.Upper, w+multiple*e.SE[j])
	}
	return e
}

// quantiles spares the tests most of their time.
var quantiles sync.Map

func tQuantile(p, df float64) float64 {
	q, known := quantiles.Load([2]float64{p, df})
	if !known {
		q = distuv.StudentsT{Sigma: 1, Nu: df}.Quantile(p)
		quantiles.Store([2]float64{p, df}, q)
	}
	return q.(float64)
}

func apply(values []float64, f func(float64) float64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = f(v)
	}
	return out
}

func estimator(solve solver, finish func(ols) fit.Estimate) fit.Func {
	return func(d fit.Data) (fit.Estimate, error) {
		w, variance, err := solve(design(d), mat.NewVecDense(len(d.Y), d.Y))
		if err != nil {
			return fit.Estimate{}, err
		}
		r := residuals(d, w)
		return finish(ols{d, w, variance, float64(len(r)), float64(len(w)), floats.Dot(r, r)}), nil
	}
}

func builtIn(name string) fit.Func {
	e, err := fit.ByName(name)
	if err != nil {
		panic(err)
	}
	return e.Fit
}

// byEM fits the t likelihood by reweighting, in at most so many steps.
func byEM(nu float64, steps int) fit.Func {
	return func(d fit.Data) (fit.Estimate, error) {
		w, r, s2 := make([]float64, d.Degree+1), d.Y, math.Inf(1)
		for range steps {
			x, y, weights := design(d), slices.Clone(r), apply(r, func(v float64) float64 { return 1 / (nu + v*v/s2) })
			for i, weight := range weights {
				floats.Scale(math.Sqrt(weight), x.RawRowView(i))
				y[i] *= math.Sqrt(weight)
			}
			step, _, err := byQR(x, mat.NewVecDense(len(y), y))
			if err != nil {
				return fit.Estimate{}, err
			}
			floats.Add(w, step)
			old := s2
			r = residuals(d, w)
			s2 = floats.Dot(weights, apply(r, func(v float64) float64 { return v * v })) / floats.Sum(weights)
			if math.Abs(s2-old) < 1e-11*s2 {
				break
			}
		}
		return fit.Estimate{W: w, Beta: new(s2 * nu / (nu - 2))}, nil
	}
}

func TestCorrectSolversPass(t *testing.T) {
	seeds := uint64(1)
	solvers := map[string]solver{"normal equations": byNormalEquations} // they come nearest to the tolerances
	if long {
		seeds = 100
		solvers["QR"] = byQR
		solvers["SVD"] = bySVD
	}
	for name, solve := range solvers {
		for expect, finish := range map[string]func(ols) fit.Estimate{"mle": mle, "unbiased": unbiased} {
			for seed := range seeds {
				if err := (estimatortest.Battery{Expect: expect, Seed: seed + 1}).Check(estimator(solve,
					finish)); err != nil {
					t.Errorf("%s, seed %d: %v", name, seed+1, err)
				}
			}
		}
	}
}

func TestEveryRightFormPasses(t *testing.T) {
	from := func(finish func(ols) fit.Estimate) fit.Func { return estimator(byQR, finish) }
	exact := func(o ols) fit.Estimate { return withLimits(unbiased(o), tQuantile((1+o.Level)/2, o.n-o.p)) }
	for _, tt := range []struct {
		name, expect string
		f            fit.Func
	}{
		{"w alone", "mle", from(func(o ols) fit.Estimate { return fit.Estimate{W: o.w} })},
		{"se without df", "unbiased", from(func(o ols) fit.Estimate { return o.reply(o.rss / (o.n - o.p)) })},
		{"the MLE with df", "mle", from(func(o ols) fit.Estimate { e := mle(o); e.DF = o.n - o.p; return e })},
		{"t limits", "unbiased", from(exact)},
		{"z limits", "mle", from(func(o ols) fit.Estimate {
			return withLimits(mle(o), distuv.UnitNormal.Quantile((1+o.Level)/2))
		})},
		{"the MLE with t limits", "mle", from(func(o ols) fit.Estimate {
			return withLimits(mle(o), tQuantile((1+o.Level)/2, o.n-o.p))
		})},
		{"the MLE with exact limits", "mle", from(func(o ols) fit.Estimate {
			e := exact(o)
			e.Beta, e.SE = new(o.rss/o.n), nil
			return e
		})},
		{"least squares", "valid", from(unbiased)},
		{"wide intervals", "valid", from(func(o ols) fit.Estimate { return withLimits(unbiased(o), 5) })},
		{"least absolute deviations", "valid", after(builtIn("laplace"), func(e *fit.Estimate) {
			*e = fit.Estimate{W: e.W}
		})},
		{"the other median", "laplace", mirrored(builtIn("laplace"))},
		{"EM", "t:4", byEM(4, 5000)},
	} {
		b := estimatortest.Battery{Expect: tt.expect, Seed: 1, Trials: 1000}
		seeds := uint64(1)
		if long {
			b.Trials, seeds = 0, 10
		} else if tt.expect != "valid" {
			b.Trials = 200
		}
		for ; b.Seed <= seeds; b.Seed++ {
			if err := b.Check(tt.f); err != nil {
				t.Errorf("%s, seed %d: %v", tt.name, b.Seed, err)
			}
		}
	}
}

// mirrored fits −y, and so breaks ties the other way.
func mirrored(f fit.Func) fit.Func {
	negate := func(v float64) float64 { return -v }
	return after(before(f, func(d *fit.Data) {
		d.Y = apply(d.Y, negate)
	}), func(e *fit.Estimate) { e.W = apply(e.W, negate) })
}

func before(f fit.Func, change func(*fit.Data)) fit.Func {
	return func(d fit.Data) (fit.Estimate, error) {
		change(&d)
		return f(d)
	}
}

func after(f fit.Func, change func(*fit.Estimate)) fit.Func {
	return func(d fit.Data) (fit.Estimate, error) {
		e, err := f(d)
		if err == nil {
			change(&e)
		}
		return e, err
	}
}

func BenchmarkDefaultBattery(b *testing.B) {
	for b.Loop() {
		if err := estimatortest.Check(estimator(bySVD, unbiased), "unbiased"); err != nil {
			b.Fatal(err)
		}
	}
}
