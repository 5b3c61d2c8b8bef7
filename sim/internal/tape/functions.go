package tape

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/mlesim/mlesim/sim/internal/vec"
)

// A Function is what a Call step applies.
type Function struct {
	Name  string
	value func(a float64) float64
	// slope is the derivative at a, where the function's value is v.
	slope func(a, v float64) float64
}

// each sets dst[i] to the function of x[i].
func (f Function) each(dst, x []float64) {
	for i := range dst {
		dst[i] = f.value(x[i])
	}
}

// onColumns returns the routine of package vec for the function, or else each.
func (f Function) onColumns() func(dst, x []float64) {
	switch f.Name {
	case "exp":
		return vec.Exp
	case "log", "ln":
		return vec.Log
	case "sqrt":
		return vec.Sqrt
	case "logistic":
		return func(dst, x []float64) { vec.Logistic(dst, dst, x) }
	}
	return f.each
}

// Functions lists those of one argument that a formula can call.
var Functions = []Function{
	{"exp", math.Exp, func(_, v float64) float64 { return v }},
	{"log", math.Log, func(a, _ float64) float64 { return 1 / a }},
	{"sqrt", math.Sqrt, func(_, v float64) float64 { return 0.5 / v }},
	{"sin", math.Sin, func(a, _ float64) float64 { return math.Cos(a) }},
	{"cos", math.Cos, func(a, _ float64) float64 { return -math.Sin(a) }},
	{"tan", math.Tan, func(_, v float64) float64 { return 1 + v*v }},
	{"atan", math.Atan, func(a, _ float64) float64 { return 1 / (1 + a*a) }},
	{"tanh", math.Tanh, tanhSlope},
	{"abs", math.Abs, absSlope},
	{"ln", math.Log, func(a, _ float64) float64 { return 1 / a }},
	{"log10", log10, func(a, _ float64) float64 { return 1 / (a * math.Ln10) }},
	{"log2", math.Log2, func(a, _ float64) float64 { return 1 / (a * math.Ln2) }},
	{"log1p", math.Log1p, func(a, _ float64) float64 { return 1 / (1 + a) }},
	{"expm1", math.Expm1, func(a, _ float64) float64 { return math.Exp(a) }},
	{"sinh", math.Sinh, func(a, _ float64) float64 { return math.Cosh(a) }},
	{"cosh", math.Cosh, func(a, _ float64) float64 { return math.Sinh(a) }},
	{"asin", math.Asin, func(a, _ float64) float64 { return 1 / math.Sqrt((1-a)*(1+a)) }},
	{"acos", math.Acos, func(a, _ float64) float64 { return -1 / math.Sqrt((1-a)*(1+a)) }},
	{"erf", math.Erf, func(a, _ float64) float64 { return 2 / math.SqrtPi * math.Exp(-a*a) }},
	{"erfc", math.Erfc, func(a, _ float64) float64 { return -2 / math.SqrtPi * math.Exp(-a*a) }},
	{"pnorm", pnorm, func(a, _ float64) float64 { return math.Exp(-a*a/2) / (math.Sqrt2 * math.SqrtPi) }},
	{"qnorm", qnorm, func(_, v float64) float64 { return math.Sqrt2 * math.SqrtPi * math.Exp(v*v/2) }},
	{"logistic", logistic, func(a, v float64) float64 { return v * logistic(-a) }},
	{"logit", logit, func(a, _ float64) float64 { return 1 / (a * (1 - a)) }},
	{"lgamma", lgamma, digamma},
	{"floor", math.Floor, flat},
	{"ceil", math.Ceil, flat},
	{"round", math.RoundToEven, flat},
	{"not", not, flat},
}

// A Function2 is what a Call2 step applies. NaN stands for a missing value, so
// a result that depends on one is NaN too.
type Function2 struct {
	Name  string
	value func(a, b float64) float64
	// slopes gives the derivatives in a and in b. Without it, both are 0.
	slopes func(a, b float64) (float64, float64)
}

// Functions2 lists the functions of two arguments, and the operators that are no arithmetic.
var Functions2 = []Function2{
	{"min", math.Min, func(a, b float64) (float64, float64) { return truth(a <= b), truth(a > b) }},
	{"max", math.Max, func(a, b float64) (float64, float64) { return truth(a >= b), truth(a < b) }},
	{"mod", mod, func(a, b float64) (float64, float64) { return 1, -math.Floor(a / b) }},
	{"==", func(a, b float64) float64 { return compared(a == b, a, b) }, nil},
	{"!=", func(a, b float64) float64 { return compared(a != b, a, b) }, nil},
	{"<", func(a, b float64) float64 { return compared(a < b, a, b) }, nil},
	{"<=", func(a, b float64) float64 { return compared(a <= b, a, b) }, nil},
	{">", func(a, b float64) float64 { return compared(a > b, a, b) }, nil},
	{">=", func(a, b float64) float64 { return compared(a >= b, a, b) }, nil},
	{"and", and, nil},
	{"or", func(a, b float64) float64 { return not(and(not(a), not(b))) }, nil},
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func compared(holds bool, a, b float64) float64 {
	if math.IsNaN(a) || math.IsNaN(b) {
		return math.NaN()
	}
	return truth(holds)
}

func not(a float64) float64 { return compared(a == 0, a, 0) }

// and is 0 if either side is, even if the other is missing.
func and(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return compared(true, a, b)
}

// mod has the sign of b, as in R and Python.
func mod(a, b float64) float64 {
	rest := math.Mod(a, b)
	if rest != 0 && rest < 0 != (b < 0) {
		return rest + b
	}
	return rest
}

// log10 is exact at the powers of ten, where math.Log10 gives 2.9999999999999996 for 1000.
func log10(a float64) float64 {
	v := math.Log10(a)
	if whole := math.Round(v); math.Abs(v-whole) < 1e-12 && math.Pow10(int(whole)) == a {
		return whole
	}
	return v
}

func flat(_, _ float64) float64 { return 0 }
func pnorm(a float64) float64   { return math.Erfc(-a/math.Sqrt2) / 2 }
func logit(a float64) float64   { return vec.LogOf(a / (1 - a)) }

func logistic(a float64) float64 {
	p, _ := vec.LogisticOf(a)
	return p
}

func qnorm(a float64) float64 {
	if !(a >= 0 && a <= 1) {
		return math.NaN() // gonum would panic
	}
	return mathext.NormalQuantile(a)
}

func lgamma(a float64) float64 {
	v, _ := math.Lgamma(a)
	return v
}

// digamma keeps from gonum the values at which its recurrence would never end.
func digamma(a, v float64) float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return math.NaN()
	}
	return mathext.Digamma(a)
}

// tanhSlope avoids 1 − v², which loses every digit in the tails.
func tanhSlope(a, _ float64) float64 {
	sech := 1 / math.Cosh(a)
	return sech * sech
}

// absSlope takes the middle of the two slopes at the corner.
func absSlope(a, _ float64) float64 {
	if a == 0 {
		return 0
	}
	return math.Copysign(1, a)
}
