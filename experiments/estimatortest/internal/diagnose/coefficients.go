package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

// The hypotheses here take the data as given, and ask what was done with them.

func reordered(q inquiry) string {
	name, order := "your coefficients", "the lowest power first"
	if q.part != standard.W {
		name = strings.TrimSuffix(q.subject(), " are")
	}
	if q.wrong[0].Data.Matrix != nil {
		order = "any intercept first, and then the columns in their order"
	}
	afterIntercept := func(change func(first, rest []float64) []float64) bool {
		return q.predicts(func(t *trial) []float64 {
			want := q.expected(t)
			if !standard.HasIntercept(t.Data) {
				return change(nil, want)
			}
			return change(want[:1], want[1:])
		})
	}
	switch {
	case q.mostly(func(t *trial) bool {
		return t.P() == 1 && t.Digits > 2 || t.P() > 1 && q.decides(t, reversed(q.expected(t)))
	}) && q.someHaveSlopes(),
		q.part == standard.W && q.ByObjective() && q.rightAfter(reversed):
		return name + " are in reverse order; expected " + order
	case afterIntercept(func(first, rest []float64) []float64 { return slices.Concat(rest, first) }):
		return name + " have the intercept last; expected it first"
	case afterIntercept(func(first, rest []float64) []float64 { return slices.Concat(first, reversed(rest)) }):
		return name + " are in reverse order after the intercept; expected " + order
	}
	return ""
}

// rightAfter reports whether a repair makes w right in every trial. It suits
// likelihoods whose maximiser is not unique.
func (q inquiry) rightAfter(repair func([]float64) []float64) bool {
	return q.always(func(t *trial) bool { return !t.IllConditioned() && passes(q.Standard, t, repair(t.Got.W)) })
}

func passes(s *standard.Standard, t *trial, w []float64) bool {
	again, err := s.Judge(t.Data, standard.Reply{W: w}, nil)
	return err == nil && again.Failure == nil && !again.Wrong[standard.W]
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
			columns := standard.Columns(t.Data)
			shifts, units := make([]float64, len(columns)), make([]float64, len(columns))
			for j, column := range columns {
				shifts[j], units[j] = v.of(column)
			}
			return q.answerTo(standard.MapColumns(t.Data, func(j int, x float64) float64 {
				return (x - shifts[j]) / units[j]
			}))
		}) {
			if q.wrong[0].Data.Matrix != nil {
				return "your w is for " + v.name + ", in each column x; convert it back to the columns as sent"
			}
			return "your w is for powers of " + v.name + "; convert it back to powers of x"
		}
	}
	if q.wrong[0].Data.Matrix == nil && q.IsLeastSquares() && q.marks(isOrthonormal) {
		return "your coefficients are for orthogonal polynomials; expected those of the plain powers of x"
	}
	return ""
}

// isOrthonormal tests what holds in any orthonormal basis beside the constant:
// the squares of the coefficients add up to the explained sum of squares.
func isOrthonormal(t *trial, w []float64) bool {
	explained := totalSquares(t) - t.RSS
	return t.P() > 1 && explained > 0 && math.Abs(floats.Dot(w[1:], w[1:])-explained) <= 1e-7*explained
}

func totalSquares(t *trial) float64 { return stat.PopVariance(t.Data.Y, nil) * float64(t.N()) }

func otherModel(q inquiry) string {
	if q.always(func(t *trial) bool { return !standard.HasIntercept(t.Data) }) {
		withIntercept := func(t *trial) []float64 {
			r := t.Data
			r.Intercept = true
			w := q.answerTo(r)
			return w[min(1, len(w)):]
		}
		// Dummies for every level leave no room for one.
		if q.within(func(t *trial) bool { return len(withIntercept(t)) > 0 }).predicts(withIntercept) {
			return `your fit has an intercept, or centres the data, though "intercept" is false`
		}
		return ""
	}
	switch {
	case q.predicts(func(t *trial) []float64 { return slices.Concat([]float64{0}, t.Want.W[1:]) }):
		return "your intercept is 0, though the other coefficients are right; add back what centring took away"
	case q.marks(throughOrigin) && q.Family == nil && !q.IsRobust():
		return "your fit has no intercept; X needs a column of ones"
	case q.predicts(func(t *trial) []float64 { return slices.Concat(t.Got.W[:1], t.Want.W[1:]) }) &&
		q.someHaveSlopes() && q.always(func(t *trial) bool { return t.Digits < 7 }):
		return "your intercept is wrong, though the other coefficients are right"
	case q.wrong[0].Data.Matrix == nil && q.predicts(func(t *trial) []float64 {
		r := t.Data
		r.Degree--
		return append(q.answerTo(r), 0)
	}):
		return "your fit is one degree too low; degree d has d + 1 coefficients"
	}
	return ""
}

// throughOrigin reports whether w is the least-squares fit with its first coefficient held at 0.
func throughOrigin(t *trial, w []float64) bool {
	g := gradient(t, t.Residuals(w))
	return w[0] == 0 && !t.IllConditioned() && floats.Norm(g[1:], 2) <= 1e-6*math.Abs(g[0])+100*gradientRounding(t)
}

func otherEstimator(q inquiry) string {
	names := []string{standard.MLE, standard.Laplace}
	for _, nu := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20, 30} {
		names = append(names, fmt.Sprint("t:", nu))
	}
	for _, name := range names {
		other, err := standard.New(standard.Settings{Expect: name, Digits: 7, Strict: true})
		if err != nil || name == q.Expect || name == standard.MLE && !q.ByObjective() {
			continue
		}
		if q.wrong[0].IllConditioned() || !q.marks(func(t *trial, w []float64) bool { return passes(other, t, w) }) {
			continue
		}
		if name == standard.MLE {
			return "your w is the least-squares solution, which " + q.names.Expect + " mle and unbiased check"
		}
		return fmt.Sprintf("your w maximises the %s likelihood, which %s %[1]s checks", name, q.names.Expect)
	}
	return ""
}

// gradient returns Xᵀr, which the right fit makes zero for its residuals r.
func gradient(t *trial, residuals []float64) []float64 {
	g := make([]float64, t.P())
	for i, r := range residuals {
		floats.AddScaled(g, r, t.X.RawRowView(i))
	}
	return g
}

func gradientRounding(t *trial) float64 { return 1e-14 * t.Norm * t.Norm * t.Scale }
