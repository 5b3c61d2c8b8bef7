package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/result"
)

// A Band is where a known answer puts a figure. One end may be infinite.
type Band struct {
	Low, High float64
	// MCSE is the error of the answer, if that came from a simulation too.
	MCSE float64
}

// slack is what is not held against a value: its own rounding, and that of the
// numbers that it came from.
func slack(value, rounding float64) float64 { return 1e-9*math.Abs(value) + rounding }

// test joins the evidence that the figure is below the band and above it.
func (b Band) test(method string, tooLow, tooHigh func(end float64) float64) Test {
	switch {
	case math.IsInf(b.High, 1):
		return Test{Method: method + ", one-sided", P: tooLow(b.Low)}
	case math.IsInf(b.Low, -1):
		return Test{Method: method + ", one-sided", P: tooHigh(b.High)}
	}
	return Test{Method: method, P: dist.Tails{Lower: tooLow(b.Low), Upper: tooHigh(b.High)}.TwoSided()}
}

func approximately(t Test) Test {
	t.Note, t.Reason = "the test is approximate", result.ReasonApproximateTest
	return t
}

// ShareIn tests a count of independent events. An answer with an error counts
// as a share of as many trials as would give that error.
func ShareIn(hits, trials int64, b Band) Test {
	if b.MCSE == 0 {
		return b.test("exact binomial",
			func(p float64) float64 { return binomial(hits, trials, p).Lower },
			func(p float64) float64 { return binomial(hits, trials, p).Upper })
	}
	centre := b.Low/2 + b.High/2
	if math.IsInf(centre, 0) {
		centre = min(math.Abs(b.Low), math.Abs(b.High))
	}
	// At 0 and 1, the error is taken for that of one event.
	theirs := max(centre*(1-centre), b.MCSE) / b.MCSE / b.MCSE
	k, n := float64(hits), float64(trials)
	tooFew := func(k, p float64) float64 { return dist.FewerThan(k, n, min(max(p, 0), 1)*theirs, theirs) }
	return approximately(b.test("two-sample binomial",
		func(p float64) float64 { return tooFew(k, p) },
		func(p float64) float64 { return tooFew(n-k, 1-p) }))
}

// MedianIn tests the median of the values by their signs.
func MedianIn(values []float64, rounding float64, b Band) Test {
	tooLow := func(values []float64, end float64) float64 {
		slices.Sort(values)
		end -= slack(end, rounding)
		n := float64(len(values))
		below, _ := slices.BinarySearch(values, end)
		if b.MCSE == 0 {
			return dist.Binomial(float64(below), n, 0.5).Upper
		}
		// Share the gap between the answer's error and the signs in the likeliest way.
		signs := func(below int) float64 { return max(0, 2*float64(below)-n-1) / math.Sqrt(n) }
		z := signs(below)
		for k := below - 1; k >= 0 && signs(k+1) > 0; k-- {
			z = min(z, math.Hypot(signs(k), (end-values[k])/b.MCSE))
		}
		return dist.Normal(z).Upper
	}
	negated := make([]float64, len(values))
	for i, v := range values {
		negated[i] = -v
	}
	low := func(end float64) float64 { return tooLow(values, end) }
	high := func(end float64) float64 { return tooLow(negated, -end) }
	if b.MCSE == 0 {
		return b.test("exact sign", low, high)
	}
	return approximately(b.test("sign", low, high))
}

// A Mean is a mean over trials, or a figure that behaves as one.
type Mean struct {
	measure.Figure
	measure.Skew
	Trials int64
	// Rounding bounds what it takes over from the numbers that it came from.
	Rounding float64
}

func (m Mean) slack() float64 { return slack(m.Value, m.Rounding) }

// IsConstant reports whether the terms differ by no more than rounding.
func (m Mean) IsConstant() bool { return m.MCSE*math.Sqrt(float64(m.Trials)) <= m.slack() }

// MeanIn tests a mean that has no theoretical SD to lean on.
func MeanIn(m Mean, b Band) Test {
	if m.Trials < MinApproximate {
		note := fmt.Sprintf("an approximate test needs %d trials", MinApproximate)
		return None(note).Because(result.ReasonTooFewTrials)
	}
	if m.IsConstant() {
		m.Skew = measure.Skew{}
	}
	se, n := math.Hypot(m.MCSE, b.MCSE), float64(m.Trials)
	// The answer's own trials, of which there are taken to be at least 1,000, lean the other way.
	fewer := 0.0
	if m.MCSE > 0 {
		fewer = min(b.MCSE/m.MCSE, math.Sqrt(n/MinApproximate))
	}
	own, theirs := m.Times(m.MCSE/se), m.Times(-b.MCSE/se)
	short := func(gap, own, theirs float64) float64 {
		if gap <= m.slack() {
			return 0.5
		}
		z := hall((gap-m.slack())/se, max(own, fewer*theirs)/math.Sqrt(n))
		return dist.Student(z, n-1).Upper
	}
	t := approximately(b.test("approximate z, corrected for skewness",
		func(end float64) float64 { return short(end-m.Value, own.Right, theirs.Right) },
		func(end float64) float64 { return short(m.Value-end, own.Left, theirs.Left) }))
	if math.IsNaN(t.P) {
		return None("the estimates are too large to test")
	}
	return t
}

// NoPassFarOut keeps a figure from passing if it lies far outside the band, and
// only the allowance for skewness has spared it. It may still fail.
func (t Test) NoPassFarOut(f measure.Figure, b Band) Test {
	const farOut, spared = 6, 0.85 // in Monte Carlo errors, and as a share of them
	z := max(b.Low-f.Value, f.Value-b.High) / math.Hypot(f.MCSE, b.MCSE)
	if z > farOut && t.P > dist.Normal(spared*z).Upper {
		t.Note = "it leans on a few large trials, so that more trials might yet close the gap"
		t.Reason = result.ReasonUnsettled
	}
	return t
}

// hall returns the normal deviate of a mean that falls z standard errors short of
// its expectation, when its terms lean towards that by skewness/√trials (Hall
// 1992, JRSS B 54:221–228).
//
// A sample that falls short has missed some of the tail, and so understates its
// skewness too, the more so the larger that is. The lean is raised for this, by a
// factor found by simulation. The cubic is flat at z = 3/lean, and is kept so
// beyond: a larger gap is no evidence against a tail that heavy.
func hall(z, lean float64) float64 {
	lean *= 1 + 80*lean*lean
	z = min(z, 3/lean, 1e9)
	return max(0, z-lean*z*z/3+lean*lean*z*z*z/27-lean/6)
}
