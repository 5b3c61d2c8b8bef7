package theory

import (
	"math"

	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
)

// The estimators of a law.
const (
	mle   = "mle"
	firth = "firth"
)

// scale returns the form of the sd, if the model is a normal law.
func (f *Fit) scale() process.Scale {
	if f.regression == nil {
		return process.NoScale
	}
	return f.regression.scale
}

// isSD reports whether the target is the s of normal(MEAN, s).
func (t *Target) isSD() bool { return t.IsBeta() && t.fit.scale() == process.SDScale }

// normalLawExpectation holds mle and firth to least squares with z intervals. What
// firth divides RSS by depends on the parameter whose bias it removes.
func normalLawExpectation(e sim.Estimator, f *Fit) expectation {
	x := expectation{owner: e.Name + " ", builtIn: e.BuiltIn()}
	switch name, scale := theoryName(e), f.scale(); {
	case name != mle && name != firth, f.DF() == 0 && scale != process.KnownScale:
		return x
	case name == mle || scale == process.KnownScale:
		x.divisor = float64(f.N)
	case scale == process.VarianceScale:
		x.divisor = f.DF()
	case scale == process.SDScale:
		x.divisor = f.DF() - 0.5
	default:
		return x
	}
	x.family = leastSquares
	return x
}

// rootOfRSSOver returns the law of √(RSS/divisor) − √β, which is a multiple of χ(m).
func (f *Fit) rootOfRSSOver(divisor float64) Law {
	m := f.DF()
	mean, unit := meanOfChi(m), math.Sqrt(f.Beta*m/divisor)
	l := Law{Bias: unit*mean - math.Sqrt(f.Beta), Variance: unit * unit * (1 - mean*mean), Order: 4}
	l.Spread = math.Sqrt(l.Variance)
	// The kurtosis of χ(m) falls from 3.87 at m = 1 towards 3, and is below 3 + 1/m².
	l.SquareSpread = l.Variance * math.Sqrt(2+1/(m*m))
	return l
}

// meanOfChi returns the mean of χ(m) over √m.
func meanOfChi(m float64) float64 {
	if m >= 1000 { // the logarithms would cancel
		return 1 - 1/(4*m) + 1/(32*m*m) + 5/(128*m*m*m)
	}
	above, _ := math.Lgamma((m + 1) / 2)
	below, _ := math.Lgamma(m / 2)
	return math.Exp(above-below) * math.Sqrt(2/m)
}

// scaleCoverage returns how often the z interval of v or s holds it. Its standard
// error is v̂·√(2/n) or ŝ/√(2n), so that depends on RSS alone.
func (t *Target) scaleCoverage() float64 {
	reach, power := t.critical()*math.Sqrt(2/float64(t.fit.N)), 1.0
	if t.isSD() {
		reach, power = reach/2, 2
	}
	// above is the chance that the estimate, times a factor, exceeds the truth.
	above := func(factor float64) float64 {
		if factor <= 0 {
			return 0
		}
		return dist.ChiSquared(t.divisor/math.Pow(factor, power), t.fit.DF()).Upper
	}
	return above(1+reach) - above(1-reach)
}

// rejectsWithKnownSD returns the chance that a z interval misses a value so many true
// SDs from the truth. The noise has √β times the sd that the model takes as known.
func (t *Target) rejectsWithKnownSD(shift float64) float64 {
	reach := t.critical() / math.Sqrt(t.fit.Beta)
	return dist.Normal(reach-shift).Upper + dist.Normal(reach+shift).Upper
}
