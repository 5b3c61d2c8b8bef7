package diagnose

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

// The hypotheses here take the data as given, and ask what was done with them.

func reordered(q inquiry) string {
	name := "your coefficients"
	if q.part == standard.SE {
		name = "your standard errors"
	}
	switch {
	case q.mostly(func(t *trial) bool {
		got, want := q.part.Of(t.Got), q.expected(t)
		return floats.Distance(got, reversed(want), 2) < 0.01*floats.Distance(got, want, 2) ||
			t.P() == 1 && t.Digits > 2
	}) && q.someHaveSlopes(),
		q.part == standard.W && q.rightAfter(reversed):
		return name + " are in reverse order; expected the lowest power first"
	case q.predicts(func(t *trial) []float64 { return slices.Concat(q.expected(t)[1:], q.expected(t)[:1]) }):
		return name + " have the intercept last; expected it first"
	}
	return ""
}

// rightAfter reports whether a repair makes w right in every trial. It suits
// likelihoods whose maximiser is not unique.
func (q inquiry) rightAfter(repair func([]float64) []float64) bool {
	return q.always(func(t *trial) bool { return passes(q.Standard, t, repair(t.Got.W)) })
}

func passes(s *standard.Standard, t *trial, w []float64) bool {
	e := t.Got
	e.W = w
	again, err := s.Judge(t.Data, e, nil)
	return err == nil && !again.Wrong[standard.W]
}

// changedOneByOne looks for a function that was applied to each coefficient.
func changedOneByOne(q inquiry) string {
	each := func(f func(float64) float64) bool {
		return q.predicts(func(t *trial) []float64 { return mapped(t.Want.W, f) })
	}
	first := q.wrong[0]
	factor := floats.Dot(first.Got.W, first.Want.W) / floats.Dot(first.Want.W, first.Want.W)
	cutoff := 0.0
	for _, t := range q.wrong {
		for j, w := range t.Got.W {
			if w == 0 {
				cutoff = max(cutoff, math.Abs(t.Want.W[j]))
			}
		}
	}
	switch {
	case each(func(float64) float64 { return 0 }) && cutoff > 1:
		return "your w is all zeros"
	case each(math.Abs):
		return "your w has lost its signs"
	case each(func(w float64) float64 { return -w }):
		return "your w has the wrong sign"
	case each(func(w float64) float64 { return max(w, 0) }):
		return "your w has 0 in place of each negative coefficient"
	case cutoff > 0 && each(func(w float64) float64 { return zeroUpTo(cutoff, w) }):
		return fmt.Sprintf("your w has 0 in place of small coefficients, up to %.2g in size", cutoff)
	case each(func(w float64) float64 { return factor * w }):
		return fmt.Sprintf("your w is %.8g times the right one", factor)
	}
	return ""
}

func zeroUpTo(cutoff, v float64) float64 {
	if math.Abs(v) <= cutoff {
		return 0
	}
	return v
}

// otherVariable looks for the right curve, written in powers of (x − shift)/unit.
func otherVariable(q inquiry) string {
	for _, v := range []struct {
		name string
		of   func(x []float64) (shift, unit float64)
	}{
		{"x − mean(x)", func(x []float64) (float64, float64) { return stat.Mean(x, nil), 1 }},
		{"x − min(x)", func(x []float64) (float64, float64) { return floats.Min(x), 1 }},
		{"x/max|x|", func(x []float64) (float64, float64) { return 0, floats.Norm(x, math.Inf(1)) }},
		{"standardised x", func(x []float64) (float64, float64) { return stat.MeanStdDev(x, nil) }},
		{"standardised x", func(x []float64) (float64, float64) { return stat.PopMeanStdDev(x, nil) }},
		{"x mapped to [0, 1]", func(x []float64) (float64, float64) {
			return floats.Min(x), floats.Max(x) - floats.Min(x)
		}},
		{"x mapped to [−1, 1]", func(x []float64) (float64, float64) {
			return (floats.Max(x) + floats.Min(x)) / 2, (floats.Max(x) - floats.Min(x)) / 2
		}},
	} {
		if q.predicts(func(t *trial) []float64 {
			shift, unit := v.of(t.Data.X)
			return q.ExpectedW(mapped(t.Data.X, func(x float64) float64 { return (x - shift) / unit }),
				t.Data.Y, t.Data.Degree)
		}) {
			return "your w is for powers of " + v.name + "; convert it back to powers of x"
		}
	}
	if q.always(isOrthonormal) {
		return "your coefficients are for orthogonal polynomials; expected those of the plain powers of x"
	}
	return ""
}

// isOrthonormal tests what holds in any orthonormal basis beside the constant:
// the squares of the coefficients add up to the explained sum of squares.
func isOrthonormal(t *trial) bool {
	slopes, total := t.Got.W[1:], totalSquares(t)
	return t.P() > 1 && math.Abs(floats.Dot(slopes, slopes)+t.RSS-total) <= 1e-7*total
}

func totalSquares(t *trial) float64 { return stat.PopVariance(t.Data.Y, nil) * float64(t.N()) }

func otherModel(q inquiry) string {
	switch {
	case q.predicts(func(t *trial) []float64 { return slices.Concat([]float64{0}, t.Want.W[1:]) }):
		return "your intercept is 0, though the other coefficients are right; add back what centring took away"
	case q.always(func(t *trial) bool { return t.Got.W[0] == 0 }):
		return "your fit has no intercept; X needs a column of ones"
	case q.predicts(func(t *trial) []float64 { return slices.Concat(t.Got.W[:1], t.Want.W[1:]) }) &&
		q.someHaveSlopes() && q.always(func(t *trial) bool { return t.Digits < 7 }):
		return "your intercept is wrong, though the other coefficients are right"
	case q.predicts(func(t *trial) []float64 { return append(q.ExpectedW(t.Data.X, t.Data.Y, t.Data.Degree-1), 0) }):
		return "your fit is one degree too low; degree d has d + 1 coefficients"
	}
	return ""
}

func otherEstimator(q inquiry) string {
	names := []string{standard.MLE, standard.Laplace}
	for _, nu := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20, 30} {
		names = append(names, fmt.Sprint("t:", nu))
	}
	for _, name := range names {
		other, err := standard.New(name, 7)
		if err != nil || name == q.Expect || name == standard.MLE && !q.ByObjective() {
			continue
		}
		if !q.always(func(t *trial) bool { return passes(other, t, t.Got.W) }) {
			continue
		}
		if name == standard.MLE {
			return "your w is the least-squares solution, which " + q.setting + " mle and unbiased check"
		}
		return fmt.Sprintf("your w maximises the %s likelihood, which %s %[1]s checks", name, q.setting)
	}
	return ""
}

// ridge solves Xᵀ(y − Xw) = λw for λ.
func ridge(q inquiry) string {
	if q.ByObjective() {
		return ""
	}
	for _, form := range []struct {
		text     string
		perRow   bool
		freeTerm int // how many leading coefficients go unpenalised
	}{{"", false, 0}, {"", false, 1}, {"·n", true, 0}, {"·n", true, 1}} {
		penalised := func(t *trial) []float64 {
			w := slices.Clone(t.Got.W)
			clear(w[:form.freeTerm])
			if form.perRow {
				floats.Scale(float64(t.N()), w)
			}
			return w
		}
		t := q.wrong[0]
		lambda := floats.Dot(gradient(t), penalised(t)) / floats.Dot(penalised(t), penalised(t))
		if lambda > 0 && q.always(func(t *trial) bool {
			g := gradient(t)
			return floats.Distance(g, floats.ScaleTo(make([]float64, len(g)), lambda, penalised(t)), 2) <=
				0.01*floats.Norm(g, 2)+1e-14*t.Norm*t.Norm*t.Scale
		}) {
			return fmt.Sprintf("your w is shrunk by a ridge penalty: %.3g%s is added to the diagonal of XᵀX",
				lambda, form.text)
		}
	}
	return ""
}

// gradient returns Xᵀ(y − Xw) at the reply, which least squares makes zero.
func gradient(t *trial) []float64 {
	g, x := make([]float64, t.P()), standard.Powers(t.Data.X, t.P())
	for i, r := range t.Residuals(t.Got.W) {
		floats.AddScaled(g, r, x.RawRowView(i))
	}
	return g
}
