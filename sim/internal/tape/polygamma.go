package tape

import (
	"math"

	"github.com/mlesim/mlesim/sim/internal/vec"
)

// polygammas are the derivatives of lgamma. A Graph has them, and formulas do not.
var polygammas = []Function{
	{Name: "digamma", value: func(a float64) float64 { return polygamma(0, a) }},
	{Name: "trigamma", value: func(a float64) float64 { return polygamma(1, a) }},
	{Name: "tetragamma", value: func(a float64) float64 { return polygamma(2, a) }},
}

// bernoulliNumbers holds B₂, B₄, ..., B₁₆.
var bernoulliNumbers = [...]float64{
	1. / 6, -1. / 30, 1. / 42, -1. / 30, 5. / 66, -691. / 2730, 7. / 6, -3617. / 510,
}

// polygamma returns ψ, ψ′ or ψ″ to full precision, where gonum's Digamma has 11
// digits. The recurrence raises x until the asymptotic series holds
// (Abramowitz and Stegun 6.3.18, 6.4.6 and 6.4.11).
func polygamma(order int, x float64) float64 {
	const large, farBelow = 12, -1e4
	if !(x > farBelow) || x <= 0 && x == math.Floor(x) {
		return math.NaN()
	}
	var sum float64
	for ; x < large; x++ {
		switch order {
		case 0:
			sum -= 1 / x
		case 1:
			sum += 1 / (x * x)
		default:
			sum -= 2 / (x * x * x)
		}
	}
	var series float64
	for k := len(bernoulliNumbers); k > 0; k-- {
		factor := [...]float64{1 / float64(2*k), 1, float64(2*k + 1)}[order]
		series = math.FMA(factor, bernoulliNumbers[k-1], series) / (x * x)
	}
	switch order {
	case 0:
		return sum + (vec.LogOf(x) - 0.5/x - series)
	case 1:
		return sum + (1+0.5/x+series)/x
	}
	return sum - (1+1/x+series)/(x*x)
}
