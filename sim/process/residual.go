package process

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/internal/syntax"
)

// A decomposition shows that the response is the model's mean, at some values of
// its parameters, plus draws of noise.
type decomposition struct {
	*expansion
	*fitting
	values []float64
	// design holds what each parameter is multiplied by, if the mean is linear.
	design []polynomial
	// draws has a term for each draw of noise. parts holds the rest of the response,
	// and then what the mean has beside the design.
	draws polynomial
	parts []polynomial
	// weightOf gives the weights, and rows lists those that count.
	weightOf polynomial
	rows     []int
}

// decompose returns nil if it cannot show that. The noise must be independent of
// the model's columns: in all rows, or with strictly false, up to its own row.
func (s *Source) decompose(strictly bool) *decomposition {
	if s.spec.Generator != nil || s.checkModel() != nil || s.fitsLaw() {
		return nil
	}
	d := &decomposition{weightOf: constant(1)}
	var err error
	d.fitting, err = s.fittingFor(s.visible())
	if err == nil {
		d.expansion, err = s.expand()
	}
	if err != nil {
		return nil
	}
	if d.weights != nil {
		root, _ := syntax.NewText(s.spec.Weights).Formula() // fittingFor has read it
		d.weightOf = d.formula(root, d.weights, nil)
	}
	d.chooseRows()
	response := d.slot(d.slotsOf(d.Response)[0])
	if s.model.Left != nil {
		response = d.formula(s.model.Left, d.Response, nil)
	}
	columns := d.behind(strictly, slices.Concat(d.slotsOf(d.mean), d.slotsOf(d.weights))...)
	signal := constant(0)
	for _, t := range response {
		if d.isNoise(t, columns) {
			d.draws = append(d.draws, t)
		} else {
			signal = d.plus(signal, t)
		}
	}
	d.parts = []polynomial{signal}
	d.expandMean()
	if len(d.rows) == 0 || !d.matches() && !(d.design != nil && d.solve() && d.matches()) {
		return nil
	}
	return d
}

// isNoise reports whether a term is a draw of noise that none of the steps makes.
func (d *decomposition) isNoise(t term, steps []*step) bool {
	if len(t.atoms) != 1 {
		return false
	}
	at := d.atoms[t.atoms[0]]
	makesIt := func(s *step) bool { return s.out == at.slot }
	return (at.kind == normalAtom || at.kind == noiseAtom) && !slices.ContainsFunc(steps, makesIt)
}

func (d *decomposition) usedSlots() []int {
	return slices.Concat(d.slotsOf(d.Response), d.slotsOf(d.mean), d.slotsOf(d.weights))
}

// chooseRows leaves out those that are missing in every trial, or have no weight.
func (d *decomposition) chooseRows() {
	var terms polynomial
	for _, slot := range d.usedSlots() {
		terms = append(terms, d.slot(slot)...)
	}
	for row := range d.N() {
		missing := slices.ContainsFunc(terms, func(t term) bool { return math.IsNaN(at(t.factor, row)) })
		if !missing && !(d.weightOf.isFixed() && at(d.weightOf[0].factor, row) == 0) {
			d.rows = append(d.rows, row)
		}
	}
}

// expandMean takes each parameter at its truth, or else its set value. A linear
// mean is split into the design and the rest.
func (d *decomposition) expandMean() {
	parameters := map[string]polynomial{}
	for j, name := range d.Parameters {
		value := d.truthOf(name)
		if !finite(value) || !d.mean.IsLinear() {
			value = d.startOf(name)
		}
		d.values, parameters[name] = append(d.values, value), constant(value)
		if d.mean.IsLinear() {
			parameters[name] = d.newAtom(atom{kind: parameterAtom, parameter: j})
			d.design = append(d.design, constant(0))
		}
	}
	rest := constant(0)
	for _, t := range d.formula(d.model.Right, d.mean, parameters) {
		k := slices.IndexFunc(t.atoms, func(k int) bool { return d.atoms[k].kind == parameterAtom })
		if k < 0 {
			rest = d.plus(rest, t)
			continue
		}
		j := d.atoms[t.atoms[k]].parameter
		d.design[j] = d.plus(d.design[j], term{slices.Delete(slices.Clone(t.atoms), k, k+1), t.factor})
	}
	d.parts = append(d.parts, rest)
}

// addends returns polynomials, and the multiples of them that add up to 0 if the
// mean is right.
func (d *decomposition) addends() (parts []polynomial, multiples []float64) {
	multiples = []float64{1, -1}
	for j := range d.design {
		multiples = append(multiples, -d.values[j])
	}
	return slices.Concat(d.parts, d.design), multiples
}

// monomials lists the products of atoms that occur, as the terms of a polynomial.
func (d *decomposition) monomials() (all polynomial) {
	for _, t := range slices.Concat(slices.Concat(d.parts, d.design)...) {
		all = d.plus(all, term{t.atoms, []float64{0}})
	}
	return all
}

// inRows returns the factor of a product of atoms, in the rows that count.
func (d *decomposition) inRows(p polynomial, atoms []int) []float64 {
	factor, values := p.factorOf(atoms), make([]float64, len(d.rows))
	for i, row := range d.rows {
		values[i] = at(factor, row)
	}
	return values
}

// gap returns the response's factor of a product of atoms less the mean's, and
// the size of what was added up for that.
func (d *decomposition) gap(atoms []int) (gap []float64, size float64) {
	gap = make([]float64, len(d.rows))
	parts, multiples := d.addends()
	for k, p := range parts {
		if _, found := p.find(atoms); found {
			factor := d.inRows(p, atoms)
			floats.AddScaled(gap, multiples[k], factor)
			size += math.Abs(multiples[k]) * floats.Norm(factor, 2)
		}
	}
	return gap, size
}

// rounding is the share of a sum's terms that float64 may lose.
const rounding = 0x1p-48

func (d *decomposition) matches() bool {
	return !slices.ContainsFunc(d.monomials(), func(t term) bool {
		gap, size := d.gap(t.atoms)
		return !(floats.Norm(gap, 2) <= rounding*size) || !finite(size)
	})
}

// solve moves the values to those that close the gaps best. That finds the ones
// with no truth, or with a target that is not their value in the lines.
func (d *decomposition) solve() bool {
	monomials := d.monomials()
	if len(monomials)*len(d.rows)*len(d.design) > maxSpent {
		return false
	}
	var gaps []float64
	columns, size := make([][]float64, len(d.design)), 0.0
	for _, t := range monomials {
		gap, its := d.gap(t.atoms)
		gaps, size = append(gaps, gap...), size+its
		for j, p := range d.design {
			columns[j] = append(columns[j], d.inRows(p, t.atoms)...)
		}
	}
	b, err := basis.New(gaps, 0, columns, true)
	if err != nil {
		return false
	}
	coordinates, moves := make([]float64, b.P), make([]float64, b.P)
	b.Project(coordinates, gaps, gaps)
	b.Coefficients(moves, coordinates)
	for j, move := range moves {
		slack := rounding * size * math.Sqrt(b.Variance[j])
		switch {
		case math.Abs(move) <= slack:
		case math.Abs(d.values[j]+move) <= slack:
			d.values[j] = 0
		default:
			d.values[j] += move
		}
	}
	return true
}

// leavesOnlyNoise reports whether what the model leaves over is just the noise
// that the response's line adds. Otherwise its variance is not the scenario's β.
func (s *Source) leavesOnlyNoise() bool {
	switch {
	case s.spec.Weights != "":
		return false
	case s.spec.Model == "" || s.drawsFromModel():
		return true
	}
	d := s.decompose(false)
	if d == nil || s.response().hidden() {
		return false
	}
	draws := d.present(d.draws)
	return len(draws) == 1 && d.isNoise(draws[0], d.behind(false, s.response().line.mean))
}
