// Package surface works out a model's log-likelihood, score, information and
// Firth's adjustment at any θ, a column at a time. docs/likelihood.md has the formulas.
package surface

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/law"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/internal/vec"
)

// A Surface is the log-likelihood of one model, on the data that it was last
// given. Matrices are p×p, row by row. It is not safe for concurrent use.
type Surface struct {
	*terms
	law   *law.Law
	table *tape.Table
	p     int

	// Rows go through the table a block at a time, so that its memory does not grow
	// with n. Data that fit in one block keep all that does not change with θ.
	block   int
	columns [][]float64
	values  []float64
	// from and to bound the rows in the table. from is −1 if there are none.
	from, to int
	// theta is what the table's predictors were worked out for, if placed.
	theta           []float64
	placed, careful bool
	// unbounded says that a design is not finite in some row.
	unbounded bool

	// sums, factors and scratch are working memory.
	sums, factors, scratch []float64
}

// New returns the surface of a law whose arguments are the programs, in so many
// variables and parameters.
func New(l *law.Law, programs []tape.Program, variables, p int) (*Surface, error) {
	t, err := newTerms(l, programs, variables, p)
	if err != nil {
		return nil, err
	}
	const cells = 1 << 22
	block := min(1024, cells/t.graph.Size())
	return &Surface{
		terms: t, law: l, table: t.graph.NewTable(), p: p, block: block, from: -1, theta: make([]float64, p),
		sums: make([]float64, p*p), factors: make([]float64, p), scratch: vec.Make(block),
	}, nil
}

// Parameters returns p.
func (s *Surface) Parameters() int { return s.p }

// MarginCount returns the number of the law's margins that θ could cross.
func (s *Surface) MarginCount() int { return len(s.margins) }

// Concave reports whether the observed information is the expected one, by its
// form. The log-likelihood then has at most one maximum.
func (s *Surface) Concave() bool {
	return !slices.ContainsFunc(s.pairs, func(q pair) bool { return q.observed != q.information })
}

// Unadjusted reports whether Firth's A is 0 by its form, as it is for poisson(a + b*x).
func (s *Surface) Unadjusted() bool {
	return !slices.ContainsFunc(s.predictors, func(p *predictor) bool { return p.adjustment != tape.Zero })
}

// Plain reports whether the model is a regression through the usual links, which
// seldom has a second maximum.
func (s *Surface) Plain() bool { return s.plain }

// IsSlope reports whether a parameter multiplies a column, in a sum with others.
func (s *Surface) IsSlope(j int) bool {
	return slices.ContainsFunc(s.predictors, func(p *predictor) bool {
		k := slices.Index(p.parameters, j)
		return k >= 0 && len(p.design) > 1 && s.graph.IsColumn(p.design[k])
	})
}

// SetData gives it a column for each variable, and the response. It keeps the slices.
func (s *Surface) SetData(x [][]float64, y []float64) {
	s.columns, s.values = x, y
	s.from = -1
	s.careful, s.unbounded = false, false
	s.table.SetCareful(false)
}

// Data returns what SetData was given.
func (s *Surface) Data() (x [][]float64, y []float64) { return s.columns, s.values }

// load puts a block of rows in the table.
func (s *Surface) load(from int) {
	if from == s.from {
		return
	}
	s.from, s.to = from, min(from+s.block, len(s.values))
	s.placed = false
	s.table.SetRows(s.to - from)
	s.table.Bind(s.y, s.values[from:s.to])
	for k, input := range s.x {
		s.table.Bind(input, s.columns[k][from:s.to])
	}
	s.table.Changed(dataStage)
	for _, p := range s.predictors {
		for k, factor := range p.design {
			p.terms[k] = s.table.Column(factor)
			p.columns[k] = p.terms[k]
			if !vec.Finite(p.terms[k]) {
				p.clean(k)
				s.unbounded = true
			}
		}
	}
}

// clean serves a design such as 1/dose or log(dose) at a dose of 0. An infinite
// predictor does not move with θ, so its row tells nothing of θ through it.
func (p *predictor) clean(k int) {
	p.cleaned[k] = append(p.cleaned[k][:0], p.terms[k]...)
	for i, v := range p.cleaned[k] {
		if math.IsInf(v, 0) {
			p.cleaned[k][i] = 0
		}
	}
	p.columns[k] = p.cleaned[k]
}

// place puts a block of rows in the table, with their predictors at θ.
func (s *Surface) place(from int, theta []float64) {
	s.load(from)
	if s.placed && slices.Equal(theta, s.theta) {
		return
	}
	copy(s.theta, theta)
	s.placed = true
	for _, p := range s.predictors {
		for k, j := range p.parameters {
			p.weights[k] = theta[j]
		}
		vec.Combine(s.table.Room(p.input), p.weights, p.terms)
	}
	s.table.Changed(thetaStage)
}

// again reports whether sums that hold a NaN are worth a second pass, in which
// zero times infinity is zero. Few data need that: a dose of 0, or a chance that underflows.
func (s *Surface) again(sums []float64) bool {
	if s.careful || !slices.ContainsFunc(sums, math.IsNaN) {
		return false
	}
	s.careful = true
	s.table.SetCareful(true)
	return true
}

// inside reports whether the rows in the table keep within the law's margins.
func (s *Surface) inside() bool {
	for _, margin := range s.margins {
		if !vec.Within(s.table.Values(margin), 0, math.Inf(1)) {
			return false
		}
	}
	return true
}

// Margins sets each entry to the least value of one of the law's margins.
func (s *Surface) Margins(least, theta []float64) {
	vec.Fill(least, math.Inf(1))
	for from := 0; from < len(s.values); from += s.block {
		s.place(from, theta)
		for k, margin := range s.margins {
			least[k] = min(least[k], slices.Min(s.table.Values(margin)))
		}
	}
}

// LogLikelihood returns −Inf where θ gives the data no chance, or no law.
func (s *Surface) LogLikelihood(theta []float64) float64 {
	var sum float64
	for from := 0; from < len(s.values); from += s.block {
		s.place(from, theta)
		if !s.inside() {
			return math.Inf(-1)
		}
		sum += vec.Sum(s.table.Column(s.logDensity))
	}
	if s.again([]float64{sum}) {
		return s.LogLikelihood(theta)
	}
	if math.IsNaN(sum) || math.IsInf(sum, 0) {
		return math.Inf(-1)
	}
	return sum
}

// Measure sets the score U and the expected information F. It reports whether θ
// gives a law, and both are finite.
func (s *Surface) Measure(score, information, theta []float64) bool {
	clear(score)
	clear(information)
	for from := 0; from < len(s.values); from += s.block {
		s.place(from, theta)
		if !s.inside() {
			return false
		}
		for k := range s.pairs {
			if q := &s.pairs[k]; q.first == q.second {
				s.addOwn(score, information, q)
			} else {
				s.addMatrix(information, q, q.information)
			}
		}
	}
	// Only an argument on the very edge of its domain gives more information.
	const most = 1e200
	if vec.Finite(score) && vec.Within(information, -most, most) {
		return !s.unbounded || !math.IsInf(s.LogLikelihood(theta), -1)
	}
	return (s.again(score) || s.again(information)) && s.Measure(score, information, theta)
}

// Information sets F alone, which needs no response.
func (s *Surface) Information(information, theta []float64) bool {
	return s.matrix(information, theta, func(q *pair) tape.Node { return q.information })
}

// Observed sets the negative Hessian, and reports whether it is finite.
func (s *Surface) Observed(observed, theta []float64) bool {
	return s.matrix(observed, theta, func(q *pair) tape.Node { return q.observed })
}

func (s *Surface) matrix(sum, theta []float64, share func(*pair) tape.Node) bool {
	clear(sum)
	for from := 0; from < len(s.values); from += s.block {
		s.place(from, theta)
		if !s.inside() {
			return false
		}
		for k := range s.pairs {
			s.addMatrix(sum, &s.pairs[k], share(&s.pairs[k]))
		}
	}
	return vec.Finite(sum) || s.again(sum) && s.matrix(sum, theta, share)
}

// Adjustment sets Firth's A, given V = F⁻¹, and reports whether it is finite.
func (s *Surface) Adjustment(adjustment, theta, covariance []float64) bool {
	clear(adjustment)
	for from := 0; from < len(s.values); from += s.block {
		s.place(from, theta)
		for k := range s.pairs {
			s.spread(&s.pairs[k], covariance)
		}
		s.table.Changed(covarianceStage)
		for _, p := range s.predictors {
			s.addVector(adjustment, p, p.adjustment)
		}
	}
	vec.Scale(adjustment, 0.5, adjustment)
	return vec.Finite(adjustment) || s.again(adjustment) && s.Adjustment(adjustment, theta, covariance)
}

// spread works out the covariance of two predictors in each row.
func (s *Surface) spread(q *pair, covariance []float64) {
	sum := s.table.Room(q.covariance)
	clear(sum)
	scratch, factors := s.scratch[:len(sum)], s.factors[:len(q.second.parameters)]
	for a, j := range q.first.parameters {
		for b, k := range q.second.parameters {
			factors[b] = covariance[j*s.p+k]
		}
		vec.Combine(scratch, factors, q.second.columns[:len(factors)])
		vec.MulAdd(sum, scratch, q.first.columns[a], sum)
	}
}

// addVector adds Xᵀ·share, where X is the predictor's design.
func (s *Surface) addVector(sum []float64, p *predictor, share tape.Node) {
	if share == tape.Zero {
		return
	}
	count := len(p.parameters)
	vec.Dots(s.sums[:count], s.table.Column(share), p.columns[:count])
	scatter(sum, p.parameters, s.sums)
}

// scatter adds each value to its place in sum.
func scatter(sum []float64, places []int, values []float64) {
	for k, v := range values[:len(places)] {
		sum[places[k]] += v
	}
}

// addOwn adds a predictor's part of the score, and its information with itself.
func (s *Surface) addOwn(score, information []float64, q *pair) {
	p := q.first
	shares, weights := s.table.Column(p.score), s.table.Column(q.information)
	vec.Cross(s.factors, s.sums, shares, weights, p.columns[:len(p.parameters)])
	scatter(score, p.parameters, s.factors)
	scatter(information, p.cells, s.sums)
}

// addMatrix adds X₁ᵀ·diag(share)·X₂ and, for two predictors, its transpose.
func (s *Surface) addMatrix(sum []float64, q *pair, share tape.Node) {
	if share == tape.Zero {
		return
	}
	weights, count := s.table.Column(share), len(q.second.parameters)
	if q.first == q.second {
		vec.Gram(s.sums[:count*count], weights, q.first.columns[:count])
		scatter(sum, q.first.cells, s.sums)
		return
	}
	weighted := s.scratch[:len(weights)]
	for a, j := range q.first.parameters {
		vec.Mul(weighted, weights, q.first.columns[a])
		vec.Dots(s.sums[:count], weighted, q.second.columns[:count])
		for b, k := range q.second.parameters {
			sum[j*s.p+k] += s.sums[b]
			sum[k*s.p+j] += s.sums[b]
		}
	}
}
