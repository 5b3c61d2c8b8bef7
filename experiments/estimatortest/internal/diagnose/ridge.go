package diagnose

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

// A penalty is one way to write a ridge.
type penalty struct {
	perRow, freeIntercept bool
}

// slope returns that of the penalty at the reply's w, for λ = 1.
func (p penalty) slope(t *trial) []float64 {
	w := slices.Clone(t.Got.W)
	if p.freeIntercept && standard.HasIntercept(t.Data) {
		w[0] = 0
	}
	if p.perRow {
		floats.Scale(float64(t.N()), w)
	}
	return w
}

// score returns Xᵀ(y − μ) at the reply's w.
func (q inquiry) score(t *trial) []float64 {
	if q.Family == nil {
		return gradient(t, t.Residuals(t.Got.W))
	}
	means := mapped(standard.Curve(t.Data, t.Got.W), q.Family.Mean)
	return gradient(t, floats.SubTo(means, t.Data.Y, means))
}

// ridge solves Xᵀ(y − μ) = λw for λ, in the trials whose left side is far above its rounding.
func ridge(q inquiry) string {
	share, digits, exceptions := 1e-3, 3, 0
	if q.Family != nil {
		// An iteration stops short, and where n is large or w is small its slack outweighs the penalty.
		share, digits, exceptions = 0.05, 2, len(q.wrong)/4
	}
	for _, p := range []penalty{{false, false}, {false, true}, {true, false}, {true, true}} {
		var lambdas []float64
		for _, t := range q.wrong {
			if g, slope := q.score(t), p.slope(t); floats.Norm(g, 2) > 1000*gradientRounding(t) {
				lambdas = append(lambdas, floats.Dot(g, slope)/floats.Dot(slope, slope))
			}
		}
		if len(lambdas) < 3 {
			return ""
		}
		slices.Sort(lambdas)
		lambda := lambdas[len(lambdas)/2]
		if !(lambda > 0) || !q.allBut(exceptions, func(t *trial) bool {
			g := q.score(t)
			return floats.Distance(g, scaled(lambda, p.slope(t)), 2) <= share*floats.Norm(g, 2)+gradientRounding(t)
		}) {
			continue
		}
		size, where := fmt.Sprintf("%.*g", digits, lambda), ""
		if p.perRow {
			size += "·n"
		}
		if p.freeIntercept {
			where = ", but for the intercept"
		}
		if q.Family != nil {
			return "your w is shrunk by a ridge penalty: " + size + "·‖w‖²/2 is taken from the log-likelihood" + where
		}
		return "your w is shrunk by a ridge penalty: " + size + " is added to the diagonal of XᵀX" + where
	}
	return ""
}
