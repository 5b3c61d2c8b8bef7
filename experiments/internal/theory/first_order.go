package theory

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/likelihood"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/process"
)

// FirstOrder is the theory of a scenario of data lines whose model is the true one:
// the bias to order 1/n (Cox and Snell 1968; Box 1971 for a mean), and the
// Cramér–Rao bound as the spread. It holds only as n grows, so it gives no verdict,
// and speaks only where exact theory does not.
type FirstOrder struct {
	exact      *Oracle
	estimators []sim.Estimator
	// expansion is worked out when rows are made, so that planning a study stays quick.
	expansion func() *expansion
}

// An expansion holds the first-order terms of each target.
type expansion struct {
	ofLaw   bool
	targets map[string]terms
}

// terms are those of a target g(θ), where θ̂ has the bias b and the covariance V.
type terms struct {
	// inherited is ∇gᵀb, curvature is ½tr(V∇²g), and sd is √(∇gᵀV∇g).
	inherited, curvature, sd float64
}

// NewFirstOrder returns the theory of a source, behind any exact one.
func NewFirstOrder(source *process.Source, estimators []sim.Estimator, trials int64, exact *Oracle) *FirstOrder {
	// Redrawn columns are averaged over so many rows, which gives the terms to about 1%.
	const enough = 50_000
	leading := int(min(trials, int64(1+enough/source.N())))
	lazily := sync.OnceValue(func() *expansion { return expand(source.TrueModel(leading)) })
	return &FirstOrder{exact, estimators, lazily}
}

// expand returns nil if there is no such theory.
func expand(m *process.TrueModel) *expansion {
	if m == nil {
		return nil
	}
	// The rows of k trials together have 1/k of the bias and covariance of one.
	fitted, factor := m.Model, float64(m.Trials)
	if m.Law == "" {
		fitted, factor = withUnitNoise(m.Arguments[0]), factor*m.Variance
	}
	bias, covariance := firstOrderOf(fitted, m.X, m.Theta, factor)
	if bias == nil {
		return nil
	}
	x := &expansion{ofLaw: m.Law != "", targets: map[string]terms{}}
	v := mat.NewDense(len(bias), len(bias), covariance)
	for _, t := range m.Targets {
		gradient := mat.NewVecDense(len(bias), t.Gradient)
		x.targets[t.Name] = terms{
			inherited: floats.Dot(t.Gradient, bias),
			curvature: floats.Dot(t.Hessian, covariance) / 2,
			sd:        math.Sqrt(mat.Inner(gradient, v, gradient)),
		}
	}
	return x
}

// withUnitNoise returns normal(mean, 1), whose maximum likelihood is least squares.
// To first order, the bias and covariance of that depend on the noise only as
// multiples of its variance.
func withUnitNoise(mean *model.Formula) *model.Model {
	one, _ := model.ParseFormula("1")
	m := &model.Model{Law: "normal", Arguments: []*model.Formula{mean, one}}
	for j := range mean.NumCoefficients() {
		m.Parameters = append(m.Parameters, mean.Coefficient(j))
	}
	return m
}

// firstOrderOf returns multiples of the bias and the covariance, or nil.
func firstOrderOf(m *model.Model, x [][]float64, theta []float64, factor float64) (bias, covariance []float64) {
	fitter, err := likelihood.New(m)
	if err != nil || math.IsInf(factor, 0) {
		return nil, nil
	}
	bias, covariance, err = fitter.FirstOrder(x, theta)
	if err != nil {
		return nil, nil
	}
	floats.Scale(factor, bias)
	floats.Scale(factor, covariance)
	for j, b := range bias {
		if math.Abs(b) < 1e-10*math.Sqrt(covariance[j*len(bias)+j]) {
			bias[j] = 0 // but for rounding
		}
	}
	return bias, covariance
}

// curveBias returns the first-order bias of least squares on a formula. It is nil if
// that is linear in w, and NaN if unknown.
func curveBias(s sim.Scenario, f *Fit) []float64 {
	mean, err := model.ParseFormula(s.Model, s.Variables...)
	if err != nil || mean.IsLinear() {
		return nil
	}
	x, factor := s.Points(), s.Beta*f.Noise.Moment(2)
	if f.Redrawn { // many even points stand for the uniform ones
		const points = 4096
		half := (s.XRange[1] - s.XRange[0]) / (2 * points)
		x = floats.Span(make([]float64, points), s.XRange[0]+half, s.XRange[1]-half)
		factor *= points / float64(s.N)
	}
	bias, _ := firstOrderOf(withUnitNoise(mean), append([][]float64{x}, s.MoreX...), s.W, factor)
	if bias == nil {
		return slices.Repeat([]float64{math.NaN()}, f.P)
	}
	return bias
}

// Expect answers for mle and firth of a law, and for least squares on a mean.
func (o *FirstOrder) Expect(c *rows.Cell) (rows.Expected, bool) {
	a := approximation{truth: c.Truth}
	if o.exact != nil {
		if expected, known := o.exact.Expect(c); known {
			a.exact = expected.(*Target)
		}
	}
	name := theoryName(Oracle{Estimators: o.estimators}.estimatorOf(c))
	if (name == firth || IsLeastSquares(name)) && c.Errors.N > 0 && o.expansion() != nil {
		x := o.expansion()
		t, found := x.targets[c.Target]
		a.known = found && (x.ofLaw && (name == mle || name == firth) || !x.ofLaw && name != firth)
		a.bias, a.sd = t.curvature+t.inherited, t.sd
		if name == firth {
			a.bias = t.curvature // it removes the bias of the parameters as they are written
		}
	}
	switch {
	case a.known:
		return a, true
	case a.exact != nil:
		return a.exact, true
	}
	return nil, false
}

// An approximation is first-order theory for one cell.
type approximation struct {
	exact           *Target
	known           bool
	truth, bias, sd float64
}

func (a approximation) predict(m result.Measure) float64 {
	switch {
	case m == result.Mean:
		return a.truth + a.bias
	case m == result.Bias:
		return a.bias
	case m == result.RelativeBias && a.truth != 0:
		return a.bias / a.truth
	case m == result.SD:
		return a.sd
	}
	return math.NaN()
}

func (a approximation) Covers(m result.Measure) bool {
	return !math.IsNaN(a.predict(m)) || a.exact != nil && a.exact.Covers(m)
}

func (a approximation) Check(row *result.Row) {
	if a.exact != nil && a.exact.Covers(row.Measure) {
		a.exact.Check(row)
		if row.Theory.Defined() || !a.exact.HasVariance() || math.IsNaN(a.exact.law.Bias) {
			return
		}
	}
	if value := a.predict(row.Measure); !math.IsNaN(value) {
		row.Theory, row.Approximate = result.Number(value), true
		row.Note = rows.JoinNotes(row.Note, "first-order theory holds only as n grows")
	}
}
