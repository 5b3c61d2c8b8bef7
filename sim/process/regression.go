package process

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/model"
)

// A Regression describes a scenario in which the response is the model's mean,
// linear in its parameters, plus noise. That noise is independent from row to
// row, and of the columns. It holds facts of the lines, and no theory.
type Regression struct {
	Noise model.Noise
	// SD and Weights have a value for each row that counts, all above 0. The same
	// rows count in every trial.
	SD, Weights []float64
	// Size bounds the length, over those rows, of the weighted terms of the mean.
	Size float64

	// Design holds the column that each parameter is multiplied by. It is nil
	// unless Columns is FixedColumns.
	Parameters int
	Design     [][]float64
	Columns    ColumnKind

	// Targets are those that are linear in the parameters, and whose truth is their
	// value in the lines.
	Targets []LinearTarget
	// Incomplete names the estimators that may be given fewer rows.
	Incomplete []string

	// Scale is how a model that is a normal law gives its sd, and ScaleName the
	// parameter there, if that is a target.
	Scale     Scale
	ScaleName string
}

// A Scale is the form of the sd in normal(MEAN, sd).
type Scale int

const (
	// NoScale is that of a model that is a mean.
	NoScale Scale = iota
	// KnownScale has no parameter. The Weights are one over its squares.
	KnownScale
	// SDScale is s, VarianceScale is sqrt(v), and OtherScale any other formula in one parameter.
	SDScale
	VarianceScale
	OtherScale
)

// A ColumnKind says how the design of a Regression varies from trial to trial.
type ColumnKind int

const (
	FixedColumns ColumnKind = iota
	// PolynomialColumns span the first powers of one uniform draw, from 1 on.
	PolynomialColumns
	// LinearColumns are sums of uniform and normal draws, and of terms with finitely many values.
	LinearColumns
	OtherColumns
)

// A LinearTarget is Σ Factors[j] times parameter j, plus a constant.
type LinearTarget struct {
	Name    string
	Factors []float64
}

// Regression returns nil unless the lines show that the scenario is one. The
// estimators are those of the study.
func (s *Source) Regression(estimators []sim.Estimator) *Regression {
	if s.fitsLaw() {
		return s.normalRegression()
	}
	d := s.decompose(true)
	if d == nil || d.design == nil || !d.weightOf.isFixed() || len(d.rows) < len(d.design) ||
		slices.ContainsFunc(d.usedSlots(), func(slot int) bool { return d.mayBeMissing(d.slot(slot)) }) {
		return nil
	}
	r := &Regression{Weights: d.inRows(d.weightOf, nil), Parameters: len(d.design), Columns: d.columnKind()}
	r.Noise, r.SD = d.spread()
	r.Size = d.size(r.Weights)
	notPositive := func(v float64) bool { return !(v > 0 && finite(v)) }
	if r.SD == nil || slices.ContainsFunc(slices.Concat(r.SD, r.Weights), notPositive) || !finite(r.Size) {
		return nil
	}
	for j := 0; j < len(d.design) && r.Columns == FixedColumns; j++ {
		r.Design = append(r.Design, d.inRows(d.design[j], nil))
	}
	for _, o := range s.outputs() {
		if factors := d.factorsOf(o); factors != nil {
			r.Targets = append(r.Targets, LinearTarget{o.name, factors})
		}
	}
	for _, e := range estimators {
		if c := s.column(clusterColumn(e)); c != nil && !d.isFinite(d.slot(c.slot)) {
			r.Incomplete = append(r.Incomplete, e.Name)
		}
	}
	return r
}

// present returns the terms that are not 0 in all rows that count.
func (d *decomposition) present(p polynomial) polynomial {
	return slices.DeleteFunc(slices.Clone(p), func(t term) bool {
		return !slices.ContainsFunc(d.rows, func(row int) bool { return at(t.factor, row) != 0 })
	})
}

// spread returns the law of the noise, and its SD in each row. Normal draws add
// up to a normal one, but any other must be alone.
func (d *decomposition) spread() (model.Noise, []float64) {
	draws, sd := d.present(d.draws), make([]float64, len(d.rows))
	law, _ := model.ParseNoise("normal")
	for _, t := range draws {
		if d.atoms[t.atoms[0]].kind == noiseAtom {
			law = d.noise
		}
		for i, row := range d.rows {
			sd[i] = math.Hypot(sd[i], at(t.factor, row))
		}
	}
	if !law.IsNormal() && len(draws) > 1 {
		return law, nil
	}
	return law, sd
}

// size is +Inf where a column has no known bound, and so may drown the noise in rounding.
func (d *decomposition) size(weights []float64) (size float64) {
	parts, multiples := d.addends()
	for k, p := range parts {
		for _, t := range d.present(p) {
			length := 0.0
			for i, v := range d.inRows(p, t.atoms) {
				length = math.Hypot(length, v*math.Sqrt(weights[i]))
			}
			for _, j := range t.atoms {
				length *= d.atoms[j].bound
			}
			size += math.Abs(multiples[k]) * length
		}
	}
	return size
}

func (d *decomposition) columnKind() ColumnKind {
	var random polynomial
	isPolynomial, isLinear := true, true
	for _, p := range d.design {
		for _, t := range d.present(p) {
			isPolynomial = isPolynomial && len(constant(t.factor...)[0].factor) == 1 && len(t.atoms) < len(d.design)
			if len(t.atoms) > 0 {
				random = append(random, t)
			}
		}
	}
	for _, t := range random {
		first, kind := random[0].atoms[0], d.atoms[t.atoms[0]].kind
		isPolynomial = isPolynomial && kind == uniformAtom && t.atoms[0] == first && t.atoms[len(t.atoms)-1] == first
		isDiscrete := !slices.ContainsFunc(t.atoms, func(k int) bool { return d.atoms[k].kind != bernoulliAtom })
		isDraw := len(t.atoms) == 1 && (kind == uniformAtom || kind == normalAtom)
		isLinear = isLinear && (isDiscrete || isDraw && len(constant(t.factor...)[0].factor) == 1)
	}
	switch {
	case len(random) == 0:
		return FixedColumns
	case isPolynomial:
		return PolynomialColumns
	case isLinear:
		return LinearColumns
	}
	return OtherColumns
}

// factorsOf returns those of an output that is a LinearTarget, or nil.
func (d *decomposition) factorsOf(o output) []float64 {
	if o.formula == nil {
		return nil
	}
	program, err := d.compile(o, d.fitting)
	if err != nil || !program.IsLinear() {
		return nil
	}
	factors, slopes := gradientOf(len(d.values))
	var value [1]float64
	tape.NewVectorMachine(program).Run(value[:], slopes, nil, d.values)
	if value[0] != d.truthOf(o.name) || !(floats.Norm(factors, 1) > 0) {
		return nil
	}
	return factors
}
