package law

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/sim/internal/vec"
)

// negbinomial is a Poisson count whose mean is itself a gamma draw. Its variance
// is mean + mean²/size.
var negbinomial = &Law{
	Name:      "negbinomial",
	Arguments: []Argument{{"mean", meanCount}, {"size", shape}},
	draw: eachRow(func(args []float64, src rand.Source) float64 {
		factor := distuv.Gamma{Alpha: args[1], Beta: args[1], Src: src}.Rand()
		if !meanCount.Has(args[0] * factor) {
			return math.Round(args[0] * factor) // the count would differ by a millionth at most
		}
		return drawPoisson(float64(args[0]*factor), src)
	}),
	Likelihood: &Likelihood{
		Support:    wholeCount,
		Let:        "S = mean + size",
		LogDensity: "rise0(size, y) - lgamma(y + 1) + y*log(mean/S) - size*log1p(mean/size)",
		Mean:       "mean",
		Variance:   "mean + mean^2/size",
		Location:   "y",
		// With a larger size the law is Poisson's to rounding, which would fake a maximum.
		Margins: []Margin{
			zero("mean"), zero("size"), {"1e6*(mean + 1) - size", "size is infinite, which makes it a poisson"},
		},
		Derivatives: Derivatives{
			Score: []string{"(y/mean - 1)*size/S", "rise1(size, y) - log1p(mean/size) + (mean - y)/S"},
			Observed: []string{
				"y/mean/mean - (y + size)/S^2", "(mean - y)/S^2", "(mean - y)/S^2 - mean/(size*S) - rise2(size, y)",
			},
			Information: []string{"size/S/(mean + tiny)", "0", "k22(mean, size)"},
			Adjustment:  [][]string{{"0", "0", "0"}, {"-1/S^2", "t12(mean, size)", "t22(mean, size)"}},
		},
		Functions: []Function{
			{"rise0", func(size, y float64) float64 { return rise(0, size, y) }},
			{"rise1", func(size, y float64) float64 { return rise(1, size, y) }},
			{"rise2", func(size, y float64) float64 { return rise(2, size, y) }},
			{"k22", func(mean, size float64) float64 { return sizeTermsOf(mean, size).k22 }},
			{"t12", func(mean, size float64) float64 { return sizeTermsOf(mean, size).t12 }},
			{"t22", func(mean, size float64) float64 { return sizeTermsOf(mean, size).t22 }},
		},
	},
}

// rise returns log Γ(r+y) − log Γ(r) for a count y, or its first or second
// derivative in r. A plain difference would lose the digits that matter where r is
// large, so this takes terms one by one until Stirling's series holds, and then
// subtracts the two series term by term.
func rise(order int, r, y float64) (sum float64) {
	const large = 30
	for ; y > 0 && (r < large || y < 8); r, y = r+1, y-1 {
		switch order {
		case 0:
			sum += vec.LogOf(r)
		case 1:
			sum += 1 / r
		default:
			sum -= 1 / (r * r)
		}
	}
	if y == 0 {
		return sum
	}
	// Each tail is a polynomial in 1/x², over a power of x.
	tails := [...][4]float64{
		{1. / 12, -1. / 360, 1. / 1260, -1. / 1680},
		{-1. / 12, 1. / 120, -1. / 252, 1. / 240},
		{1. / 6, -1. / 30, 1. / 42, -1. / 30},
	}
	tail := func(x float64) (value float64) {
		for _, c := range slices.Backward(tails[order][:]) {
			value = value/(x*x) + c
		}
		return value / [...]float64{x, x * x, x * x * x}[order]
	}
	s := r + y
	sum += tail(s) - tail(r)
	gap := y / (r * s) // 1/r − 1/s
	switch order {
	case 0:
		return sum + (float64((r-0.5)*math.Log1p(y/r)) - y) + float64(y*vec.LogOf(s))
	case 1:
		return sum + math.Log1p(y/r) + float64(gap/2)
	}
	return sum - float64(gap*(1+(0.5/r+0.5/s)))
}

// sizeTerms are the entries of the information and the adjustment that have no closed form.
type sizeTerms struct{ k22, t12, t22 float64 }

func sizeTermsOf(mean, r float64) sizeTerms {
	switch {
	case !notNegative.Has(mean) || !shape.Has(r):
		return sizeTerms{math.NaN(), math.NaN(), math.NaN()}
	case mean < 1e-150:
		return sizeTerms{}
	case mean+40*(mean/r) < 400: // the chances fall off after so many counts, or a few times more
		return sumSizeTerms(mean, r)
	}
	return integrateSizeTerms(mean, r)
}

// sumSizeTerms adds up the expectations count by count. u is the score in the
// size r, and bend its derivative.
func sumSizeTerms(mean, r float64) (t sizeTerms) {
	s := mean + r
	ratio := mean / s
	chance := vec.ExpOf(-r * math.Log1p(mean/r))
	u := -logGap(mean / r)
	bend := ratio * ratio / r
	for y := 0.0; ; y++ {
		term := float64(chance * u * u)
		t.k22 += term
		t.t12 += chance * (mean - y) / (r + y)
		t.t22 += float64(chance * u * math.FMA(u, u, bend))
		if y > mean+2 && term <= 1e-17*t.k22 && chance < 1e-12 {
			break
		}
		change := (mean - y) / ((r + y) * s) // 1/(r+y) − 1/s
		u += change
		bend -= float64(change * (1/(r+y) + 1/s))
		chance *= ratio * (r + y) / (y + 1)
	}
	t.t12 /= s * s
	return t
}

// integrateSizeTerms takes a time that does not grow with the mean. Both
// ψ′(r+y) and 1/(r+y) are integrals of exp(−(r+y)v) over v, so their expectations
// are integrals of the generating function G = E[exp(−yv)]. The trapezoid rule in
// log v converges geometrically.
func integrateSizeTerms(mean, r float64) (t sizeTerms) {
	const step = 0.25
	s := mean + r
	growth := vec.ExpOf(step)
	for v := 1e-6 * min(1, r) / (s + 1); r*v < 50; v *= growth {
		fall := -math.Expm1(-v)
		lag := v - fall
		if v < 0.01 {
			lag = powerSeries(v, func(k float64) float64 { return 1 / (k + 1) }) / 2
		}
		x := mean * fall / r
		logG := -r * math.Log1p(x)
		g := vec.ExpOf(logG)
		// excess is G − exp(−mean·v), and slope is ∂G/∂r.
		excess := -g * math.Expm1(-math.FMA(mean, lag, r*logShortfall(x)))
		slope := -g * logGap(x)
		inner := float64(-lag/fall*math.Expm1(logG)) - float64(excess)
		weight := step * v * vec.ExpOf(-r*v)
		t.k22 += float64(weight * inner)
		t.t12 += float64(weight * excess)
		t.t22 -= float64(weight * v * (inner + 2*slope/fall))
	}
	t.t12 /= s
	return t
}

// logShortfall returns x − log(1+x), with all its digits for a small x.
func logShortfall(x float64) float64 {
	if x > 0.01 {
		return x - math.Log1p(x)
	}
	return powerSeries(x, func(k float64) float64 { return k / (k + 1) }) / 2
}

// logGap returns log(1+x) − x/(1+x), likewise.
func logGap(x float64) float64 {
	if x > 0.01 {
		return math.Log1p(x) - x/(1+x)
	}
	return x*x/(1+x) - logShortfall(x)
}

// powerSeries returns x² − c(2)·x³ + c(2)·c(3)·x⁴ − ..., for an x up to 0.01.
func powerSeries(x float64, c func(k float64) float64) float64 {
	sum := 1.0
	for k := 9.0; k >= 2; k-- {
		sum = math.FMA(-x*c(k), sum, 1)
	}
	return float64(x * x * sum)
}
