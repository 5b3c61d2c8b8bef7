package measure

import (
	"math"

	"github.com/mlesim/mlesim/sim/tally"
)

// ModelSE is the root mean square of the reported standard errors, from the
// moments of their squares.
func ModelSE(squares tally.Moments) Figure { return Root(Bias(squares)) }

// RelativeSEError is ModelSE / SD − 1, from errors (A) paired with squared
// standard errors (B). Its error is by the delta method, and so allows for
// kurtosis, and for a standard error that grows with the estimate's own error.
func RelativeSEError(p tally.Pair) Figure {
	if p.A.N < 2 || p.A.M2 == 0 {
		return Undefined
	}
	if p.B.Mean == 0 {
		return Figure{-1, 0}
	}
	n, model, sd := float64(p.A.N), ModelSE(p.B), SD(p.A)
	ratio, ofModel, ofSD := model.Value/sd.Value, model.MCSE/model.Value, sd.MCSE/sd.Value
	logCovariance := p.M21 / p.A.M2 / p.B.Mean / (4 * n)
	return Figure{ratio - 1, ratio * math.Sqrt(max(0, ofModel*ofModel+ofSD*ofSD-2*logCovariance))}
}

// The rest are the textbook errors, which hold for normal estimates only:
// Morris, White and Crowther (2019), Statistics in Medicine 38:2074–2102.

// NormalSD is SD with the error S/√(2(N−1)).
func NormalSD(m tally.Moments) Figure {
	s := math.Sqrt(Variance(m))
	return Figure{s, s / math.Sqrt(2*float64(m.N-1))}
}

// NormalRelativeSEError is RelativeSEError with the textbook error.
func NormalRelativeSEError(p tally.Pair) Figure {
	f := RelativeSEError(p)
	if model := ModelSE(p.B); model.Value > 0 {
		f.MCSE = (1 + f.Value) * math.Hypot(model.MCSE/model.Value, 1/math.Sqrt(2*float64(p.A.N-1)))
	}
	return f
}

// NormalRelativePrecision is Var reference / Var own − 1, each over all its
// trials, with the textbook error. p holds the trials that they share, and
// gives their correlation; with fewer than two there is no error.
func NormalRelativePrecision(own, reference tally.Moments, p tally.Pair) Figure {
	if own.N < 2 || own.M2 == 0 || reference.M2 == 0 {
		return Undefined
	}
	ratio, squaredCorrelation := Variance(reference)/Variance(own), p.M11/p.A.M2*(p.M11/p.B.M2)
	return Figure{ratio - 1, 2 * ratio * math.Sqrt(max(0, 1-squaredCorrelation)/float64(own.N-1))}
}
