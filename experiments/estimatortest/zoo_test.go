package estimatortest_test

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// A bug is a wrong estimator, and what the first finding must say of it.
type bug struct {
	name, expect string
	f            fit.Func
	want         string
}

func from(finish func(ols) fit.Estimate) fit.Func { return estimator(byQR, finish) }

func withBeta(beta func(ols) float64) fit.Func {
	return from(func(o ols) fit.Estimate { return o.reply(beta(o)) })
}

func withSE(se func(o ols, j int) float64) fit.Func {
	return from(func(o ols) fit.Estimate {
		e := unbiased(o)
		for j := range e.SE {
			e.SE[j] = se(o, j)
		}
		return e
	})
}

func withMultiple(multiple func(ols) float64) fit.Func {
	return from(func(o ols) fit.Estimate { return withLimits(unbiased(o), multiple(o)) })
}

func eachNumber(f func(float64) float64) fit.Func {
	return after(from(mle), func(e *fit.Estimate) { e.W, e.SE, *e.Beta = apply(e.W, f), apply(e.SE, f), f(*e.Beta) })
}

func printed(format byte, precision int) func(float64) float64 {
	return func(v float64) float64 {
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, format, precision, 64), 64)
		return v
	}
}

func firstRows(count func(n, p int) int) fit.Func {
	return before(from(mle), func(d *fit.Data) {
		k := count(len(d.X), d.Degree+1)
		d.X, d.Y = d.X[:k], d.Y[:k]
	})
}

func single(v float64) float64 { return float64(float32(v)) }

func varianceBugs() []bug {
	return []bug{
		{"divides by n−1", "mle", withBeta(func(o ols) float64 {
			return o.rss / (o.n - 1)
		}), "your β is RSS/(n−1); expected RSS/n."},
		{"counts degree as p", "unbiased", withBeta(func(o ols) float64 {
			return o.rss / (o.n - o.p + 1)
		}), "RSS/(n−p+1); expected RSS/(n−p)"},
		{"knows only lines", "unbiased", withBeta(func(o ols) float64 {
			return o.rss / max(o.n-2, 0)
		}), "your β is RSS/(n−2); expected RSS/(n−p)"},
		{"is the other one", "mle", from(unbiased), "RSS/(n−p); expected RSS/n (if you mean it, use expect unbiased)"},
		{"forgets to divide", "mle", withBeta(func(o ols) float64 { return o.rss }), "your β is RSS; expected RSS/n"},
		{"gives the SD", "mle", withBeta(func(o ols) float64 {
			return math.Sqrt(o.rss / o.n)
		}), "√(RSS/n), a standard deviation"},
		{"gives the precision", "mle", withBeta(func(o ols) float64 {
			return o.n / (o.rss + 1e-300)
		}), "1/(RSS/n), a precision"},
		{"halves RSS", "unbiased", withBeta(func(o ols) float64 {
			return o.rss / 2 / (o.n - o.p)
		}), "0.5 times RSS/(n−p)"},
		{"is off by a millionth", "mle", withBeta(func(o ols) float64 {
			return 1.000001 * o.rss / o.n
		}), "1.000001 times RSS/n"},
		{"takes the variance of y", "mle", withBeta(func(o ols) float64 {
			return stat.Variance(o.Y, nil)
		}), "Σ(y − mean y)²/(n−1)"},
		{"has a floor", "mle", withBeta(func(o ols) float64 { return max(o.rss/o.n, 1e-8) }), "never goes below 1e-08"},
		{"adds an epsilon", "mle", withBeta(func(o ols) float64 { return o.rss/o.n + 1e-12 }), "has 1e-12 added"},
		{"takes the shortcut to RSS", "mle", withBeta(func(o ols) float64 {
			fitted := floats.SubTo(make([]float64, len(o.Y)), o.Y, residuals(o.Data, o.w))
			return math.Abs(floats.Dot(o.Y, o.Y)-floats.Dot(o.Y, fitted)) / o.n
		}), "RSS loses its digits"},
	}
}

func intervalBugs() []bug {
	return []bug{
		{"has se from RSS/n", "unbiased", withSE(func(o ols, j int) float64 {
			return mle(o).SE[j]
		}), "standard errors come from RSS/n; expected RSS/(n−p)"},
		{"has se squared", "unbiased", withSE(func(o ols, j int) float64 {
			return math.Pow(unbiased(o).SE[j], 2)
		}), "square root is missing"},
		{"has se unscaled", "unbiased", withSE(func(o ols, j int) float64 {
			return math.Sqrt(o.variance[j])
		}), "without the factor √β"},
		{"has se reversed", "unbiased", after(from(unbiased), func(e *fit.Estimate) {
			slices.Reverse(e.SE)
		}), "standard errors are in reverse order"},
		{"inverts the diagonal", "unbiased", withSE(func(o ols, j int) float64 {
			return math.Sqrt(o.rss/(o.n-o.p)) / mat.Norm(design(o.Data).ColView(j), 2)
		}), "invert only the diagonal"},
		{"has df n−1", "unbiased", from(func(o ols) fit.Estimate {
			e := unbiased(o)
			e.DF = o.n - 1
			return e
		}), "your df is n−1; expected n−p"},
		{"uses 1.96", "unbiased", withMultiple(func(ols) float64 { return 1.96 }), "always w ± 1.96·se"},
		{"uses z", "unbiased", withMultiple(func(o ols) float64 {
			return math.Sqrt2 * math.Erfinv(o.Level)
		}), "use the normal quantile"},
		{"is one-sided", "unbiased", withMultiple(func(o ols) float64 {
			return tQuantile(o.Level, o.n-o.p)
		}), "one-sided t quantile"},
		{"ignores the level", "unbiased", withMultiple(func(o ols) float64 {
			return tQuantile(0.975, o.n-o.p)
		}), "the 95% t quantile"},
	}
}

func coefficientBugs() []bug {
	return []bug{
		{"is numpy's order", "mle", after(from(mle), func(e *fit.Estimate) {
			slices.Reverse(e.W)
		}), "coefficients are in reverse order"},
		{"has the intercept last", "mle", after(from(mle), func(e *fit.Estimate) {
			e.W = append(e.W[1:], e.W[0])
		}), "intercept last"},
		{"returns float32", "mle", eachNumber(single), "single precision"},
		{"reads float32", "mle", before(from(mle), func(d *fit.Data) {
			d.X, d.Y = apply(d.X, single), apply(d.Y, single)
		}), "reads the data in single precision"},
		{"prints %.4f", "mle", eachNumber(printed('f', 4)), "rounded to 4 decimal places"},
		{"prints %.8f", "mle", eachNumber(printed('f', 8)), "rounded to 8 decimal places"},
		{"prints float32", "mle", eachNumber(func(v float64) float64 {
			v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', -1, 32), 64)
			return v
		}), "single precision"},
		{"prints %g", "mle", eachNumber(printed('g', 6)), "rounded to 6 significant digits"},
		{"adds a ridge", "mle", estimator(withRidge(1e-8), mle), "ridge penalty: 1e-08"},
		{"clips at 0", "mle", after(from(mle), func(e *fit.Estimate) {
			e.W = apply(e.W, func(w float64) float64 { return max(w, 0) })
		}), "0 in place of each negative"},
		{"tidies small coefficients", "mle", after(from(mle), func(e *fit.Estimate) {
			e.W = apply(e.W, func(w float64) float64 { return w * math.Min(1, math.Floor(math.Abs(w)/1e-6)) })
		}), "0 in place of small coefficients"},
		{"centres x", "mle", before(from(mle), func(d *fit.Data) {
			floats.AddConst(-stat.Mean(d.X, nil), d.X)
		}), "powers of x − mean(x)"},
		{"centres y", "mle", before(from(mle), func(d *fit.Data) {
			floats.AddConst(-stat.Mean(d.Y, nil), d.Y)
		}), "intercept is wrong"},
		{"is robust", "mle", builtIn("laplace"), "maximises the laplace likelihood"},
	}
}

func dataBugs() []bug {
	cache, calls := map[[2]int][]float64{}, 0
	return []bug{
		{"drops the last row", "mle", firstRows(func(n, _ int) int {
			return n - 1
		}), "leaves out the last observation"},
		{"has a fixed buffer", "mle", firstRows(func(n, _ int) int {
			return min(n, 1024)
		}), "only the first 1024 observations"},
		{"forgets a loop's tail", "mle", firstRows(func(n, _ int) int {
			return n - n%4*min(n/16, 1)
		}), "last n mod 4 observations"},
		{"sorts x alone", "mle", before(from(mle), func(d *fit.Data) { slices.Sort(d.X) }), "sorts x without y"},
		{"assumes even x", "mle", before(from(mle), func(d *fit.Data) {
			floats.Span(d.X, d.X[0], d.X[len(d.X)-1])
		}), "evenly spaced"},
		{"keeps points in a map", "mle", before(from(mle), func(d *fit.Data) {
			points := map[float64]float64{}
			for i, x := range d.X {
				points[x] = d.Y[i]
			}
			d.X = slices.Compact(slices.Sorted(slices.Values(d.X)))
			d.Y = apply(d.X, func(x float64) float64 { return points[x] })
		}), "only the last observation at each x"},
		{"caches by size", "mle", before(from(mle), func(d *fit.Data) {
			size := [2]int{len(d.X), d.Degree}
			if cache[size] == nil {
				cache[size] = d.X
			}
			d.X = cache[size]
		}), "the x of an earlier request"},
		{"trims outliers", "mle", from(func(o ols) fit.Estimate {
			kept := fit.Data{Degree: o.Degree}
			for i, r := range residuals(o.Data, o.w) {
				if r*r <= 9*o.rss/o.n {
					kept.X, kept.Y = append(kept.X, o.X[i]), append(kept.Y, o.Y[i])
				}
			}
			e, _ := from(mle)(kept)
			return e
		}), "largest residuals"},
		{"slips once in 500", "mle", after(from(mle), func(e *fit.Estimate) {
			calls++
			if calls%500 == 0 {
				floats.AddConst(1e-3, e.W)
			}
		}), "your w "},
		{"slips on negative x", "mle", from(func(o ols) fit.Estimate {
			if floats.Min(o.X) < 0 {
				floats.AddConst(floats.Norm(o.Y, 2), o.w)
			}
			return mle(o)
		}), "only when some x is negative"},
		{"refuses degree 0", "mle", func(d fit.Data) (fit.Estimate, error) {
			if d.Degree == 0 {
				return fit.Estimate{}, errors.New("no slope")
			}
			return from(mle)(d)
		}, "only when the degree is 0"},
		{"panics on large n", "mle", before(from(mle), func(d *fit.Data) {
			_ = make([]float64, 1000)[:len(d.X)]
		}), "(at zoo_test.go:"},
	}
}

func otherBugs() []bug {
	return []bug{
		{"is least squares", "laplace", from(mle), "is the least-squares solution"},
		{"reverses w", "laplace", after(builtIn("laplace"), func(e *fit.Estimate) {
			slices.Reverse(e.W)
		}), "reverse order"},
		{"gives the scale", "laplace", after(builtIn("laplace"), func(e *fit.Estimate) {
			e.Beta = new(math.Sqrt(*e.Beta / 2))
		}), "law's scale; expected its variance, 2·scale²"},
		{"gives the squared scale", "t:4", after(builtIn("t:4"), func(e *fit.Estimate) {
			e.Beta = new(*e.Beta / 2)
		}), "law's squared scale"},
		{"has endless intervals", "unbiased", from(func(o ols) fit.Estimate {
			e := unbiased(o)
			e.Lower, e.Upper = slices.Repeat([]float64{math.Inf(-1)}, len(e.W)),
				slices.Repeat([]float64{math.Inf(1)}, len(e.W))
			return e
		}), "Inf"},
		{"stops early", "t:4", byEM(4, 12), "an iteration stops early"},
		{"has another ν", "t:4", builtIn("t:5"), "maximises the t:5 likelihood"},
		{"is the MLE", "valid", from(mle), "The cause: your β is RSS/n"},
		{"shrinks", "valid", estimator(withRidge(1e-3), unbiased), "ridge penalty: 0.001"},
		{"sends no df", "valid", withBeta(func(o ols) float64 { return o.rss / (o.n - o.p) }), "send df too"},
	}
}

func TestZoo(t *testing.T) {
	for _, b := range slices.Concat(varianceBugs(), intervalBugs(), coefficientBugs(), dataBugs(), otherBugs()) {
		t.Run(b.expect+"/"+b.name, func(t *testing.T) {
			// Fewer trials ask a subset of the default battery's requests.
			battery := estimatortest.Battery{Expect: b.expect, Seed: 1, Trials: 20}
			if long {
				battery.Trials = 0
			} else if b.expect == "valid" {
				battery.Trials = 1000
			}
			err := battery.Check(b.f)
			if err == nil {
				t.Fatal("it passed")
			}
			t.Log(err)
			if lines := strings.Split(err.Error(), "\n"); len(lines) < 2 || !strings.Contains(lines[1], b.want) {
				t.Errorf("the first finding does not say %q", b.want)
			}
		})
	}
}

func TestValidCatchesStateKeptFromAnotherCase(t *testing.T) {
	// It divides by the first data set's n for good.
	stale := func() fit.Estimator {
		inner, _ := fit.ByName("unbiased")
		firstN := 0
		return fit.Func(func(d fit.Data) (fit.Estimate, error) {
			firstN = cmp.Or(firstN, len(d.Y))
			e, err := inner.Fit(d)
			*e.Beta *= float64(len(d.Y)) / float64(firstN)
			return e, err
		})
	}
	r, err := estimatortest.Battery{Expect: "valid", Trials: 1000}.Run(t.Context(),
		sim.Estimator{Name: "stale", New: stale})
	if err != nil || r.Verdict != experiments.Fail {
		t.Errorf("got %v, %v", r.Verdict, err)
	}
}
