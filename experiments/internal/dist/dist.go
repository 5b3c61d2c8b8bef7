// Package dist gives tail probabilities that stay right where gonum's do not:
// far out, at huge degrees of freedom, and for the noncentral χ².
package dist

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// Past this many degrees of freedom, the normal approximations below are better
// than gonum's series, which stop after a fixed number of terms.
const manyDF = 1e5

// Tails holds P(X ≤ x) and P(X ≥ x). Each keeps its relative precision when small.
type Tails struct{ Lower, Upper float64 }

// TwoSided returns the p-value that doubles the smaller tail.
func (t Tails) TwoSided() float64 { return min(1, 2*min(t.Lower, t.Upper)) }

// Normal returns the tails of the standard normal law at z.
func Normal(z float64) Tails {
	return Tails{distuv.UnitNormal.CDF(z), distuv.UnitNormal.CDF(-z)}
}

// NormalAbove returns the z that the standard normal exceeds with probability p.
func NormalAbove(p float64) float64 { return -distuv.UnitNormal.Quantile(p) }

// Student returns the tails of Student's t.
func Student(t, df float64) Tails {
	if df > manyDF {
		return Normal(t * (1 - 1/(4*df)) / math.Sqrt(1+t*t/(2*df)))
	}
	law := distuv.StudentsT{Sigma: 1, Nu: df}
	return Tails{law.CDF(t), law.CDF(-t)}
}

// PValue returns the two-sided p-value of a statistic: by t, or by z if df is 0.
func PValue(statistic, df float64) float64 {
	switch {
	case math.IsNaN(statistic) || df < 0:
		return math.NaN()
	case df == 0 || df > 1e12:
		return math.Erfc(math.Abs(statistic) / math.Sqrt2)
	case math.Abs(statistic) > 1e100:
		return 0
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: df}.CDF(-math.Abs(statistic))
}

// ChiSquared returns the tails of χ² with df > 0 degrees of freedom.
func ChiSquared(x, df float64) Tails {
	switch {
	case math.IsNaN(x):
		return Tails{x, x}
	case x <= 0:
		return Tails{0, 1}
	case math.IsInf(x, 1):
		return Tails{1, 0}
	case df > manyDF:
		// Wilson and Hilferty: the cube root is nearly normal.
		v := 2 / (9 * df)
		return Normal((math.Expm1(math.Log1p((x-df)/df)/3) + v) / math.Sqrt(v))
	}
	return Tails{mathext.GammaIncReg(df/2, x/2), mathext.GammaIncRegComp(df/2, x/2)}
}

// ChiSquaredAbove returns the x that χ² exceeds with probability p.
func ChiSquaredAbove(p, df float64) float64 {
	if df > manyDF {
		v := 2 / (9 * df)
		root := 1 - v + NormalAbove(p)*math.Sqrt(v)
		return df * root * root * root
	}
	return 2 * mathext.GammaIncRegCompInv(df/2, p)
}

// NoncentralChiSquared returns the tails of the χ² whose mean is df + shift.
func NoncentralChiSquared(x, df, shift float64) Tails {
	return Tails{
		OverNoncentral(df, shift, func(df float64) float64 { return ChiSquared(x, df).Lower }),
		OverNoncentral(df, shift, func(df float64) float64 { return ChiSquared(x, df).Upper }),
	}
}

// OverNoncentral turns a probability under the central χ², as a function of its
// degrees of freedom, into that under the noncentral one, which is χ²(df + 2K)
// with K Poisson of mean shift/2. Where K spreads widely, both factors are
// smooth in it, and a sum over every few values is exact to rounding.
func OverNoncentral(df, shift float64, central func(df float64) float64) float64 {
	if shift == 0 {
		return central(df)
	}
	mean := shift / 2
	sd := math.Sqrt(mean)
	step := max(1, math.Floor(sd/3))
	first := max(0, math.Floor(mean-12*sd))
	var sum, total float64
	for i := range int((24*sd + 30) / step) {
		k := first + float64(i)*step
		weight := math.Exp(logPoisson(k, mean))
		sum, total = sum+weight*central(df+2*k), total+weight
	}
	return sum / total
}

// logPoisson is the log of the Poisson probability, up to a term in the mean alone.
func logPoisson(k, mean float64) float64 {
	if mean < 1e4 {
		return distuv.Poisson{Lambda: mean}.LogProb(k)
	}
	// Stirling's series, since log k! and k·log(mean) would cancel.
	return -deviance(k, mean) - math.Log(k/mean)/2 - 1/(12*k)
}

// deviance returns k·log(k/mean) − (k − mean) without cancellation.
func deviance(k, mean float64) float64 {
	if k == 0 {
		return mean
	}
	d := (k - mean) / mean
	if math.Abs(d) < 1e-4 {
		return mean * d * d * (1.0/2 - d/6 + d*d/12)
	}
	return k*math.Log1p(d) - (k - mean)
}

// Binomial returns the tails at k of the count of n events of probability p.
func Binomial(k, n, p float64) Tails {
	if n*p*(1-p) > 1e5 {
		// The signed root of the deviance is normal to a relative 1e-3 of the tail.
		root := func(k float64) float64 {
			return math.Copysign(math.Sqrt(2*(deviance(k, n*p)+deviance(n-k, n*(1-p)))), k-n*p)
		}
		return Tails{Normal(root(min(k+0.5, n))).Lower, Normal(root(max(k-0.5, 0))).Upper}
	}
	if k > n*p {
		far, at := binomialDown(n-k, n, 1-p)
		return Tails{1 - far + at, far}
	}
	far, at := binomialDown(k, n, p)
	return Tails{far, 1 - far + at}
}

// FewerThan returns the one-sided p-value of k events in n trials being too few
// beside the other count, where counts need not be whole. It is that of the
// signed root of the deviance, with half an event moved for continuity.
func FewerThan(k, n, otherK, otherN float64) float64 {
	k, otherK = k+0.5, otherK-0.5
	if k/n >= otherK/otherN {
		return 0.5
	}
	p := (k + otherK) / (n + otherN)
	sum := deviance(k, n*p) + deviance(n-k, n*(1-p)) + deviance(otherK, otherN*p) + deviance(otherN-otherK,
		otherN*(1-p))
	return Normal(math.Sqrt(2 * max(0, sum))).Upper
}

// binomialDown sums the probabilities from k, which is below the mean, down to 0.
func binomialDown(k, n, p float64) (sum, atK float64) {
	atK = math.Exp(distuv.Binomial{N: n, P: p}.LogProb(k))
	for term := atK; term > 1e-17*sum; k-- {
		sum += term
		term *= k / (n - k + 1) * (1 - p) / p
	}
	return sum, atK
}
