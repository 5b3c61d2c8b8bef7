package process

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/suggest"
)

// A Scenario is one cell of a Grid.
type Scenario struct {
	// Values holds one for each of the process's Names. The first is n.
	Values []float64
	// Beta and Noise are zero unless a line adds noise.
	Beta  float64
	Noise string
}

// N returns the number of rows.
func (s Scenario) N() int { return int(s.Values[0]) }

// namesOf returns n, and then the parameters in the order in which they are first set.
func namesOf(grids []Grid) ([]string, error) {
	names := []string{"n"}
	for _, g := range grids {
		for k, p := range g.Set {
			switch {
			case p.Name == "n":
				return nil, errors.New("n cannot be set as a parameter: it has a setting of its own")
			case p.Name == "" || syntax.IsReserved(p.Name):
				return nil, fmt.Errorf("%q cannot be set: give the parameter another name", p.Name)
			case len(names) > maxTargets:
				return nil, errors.New("the parameters are past the limit of 1,000: set fewer")
			case slices.ContainsFunc(g.Set[:k], func(other Parameter) bool { return other.Name == p.Name }):
				return nil, fmt.Errorf("%q is set twice: give all its values in one list", p.Name)
			case !slices.Contains(names, p.Name):
				names = append(names, p.Name)
			}
		}
	}
	return names, nil
}

// Scenarios returns the cells of every grid, with n varying fastest. One that
// comes twice is left out the second time.
func (p *Process) Scenarios() ([]Scenario, error) {
	count := 0.0
	for _, g := range p.spec.Grids {
		size := float64(max(1, len(g.N))) * float64(max(1, len(g.Beta))) * float64(max(1, len(g.Noise)))
		for _, parameter := range g.Set {
			size *= float64(len(parameter.Values))
		}
		count += size
	}
	if count > maxScenarios {
		return nil, fmt.Errorf("%.0f scenarios are past the limit of 100,000: shorten a list or split the study", count)
	}
	var scenarios []Scenario
	seen := map[string]bool{}
	for _, g := range p.spec.Grids {
		cells, err := p.cellsOf(g)
		if err != nil {
			return nil, err
		}
		for _, cell := range cells {
			if key := fmt.Sprint(cell); !seen[key] {
				seen[key], scenarios = true, append(scenarios, cell)
			}
		}
	}
	return scenarios, nil
}

func (p *Process) cellsOf(g Grid) ([]Scenario, error) {
	lists, err := p.listsOf(g)
	if err != nil {
		return nil, err
	}
	// A choice picks one formula from each list. The last to be crossed varies fastest.
	choices := [][]*scalar{make([]*scalar, len(lists))}
	for k := range lists {
		j := (k + 1) % len(lists)
		var crossed [][]*scalar
		for _, choice := range choices {
			for _, formula := range lists[j] {
				choice[j] = formula
				crossed = append(crossed, slices.Clone(choice))
			}
		}
		choices = crossed
	}
	noises, err := p.noisesOf(g)
	if err != nil {
		return nil, err
	}
	var cells []Scenario
	for _, cell := range noises {
		for _, choice := range choices {
			cell.Values, err = p.valuesOf(choice)
			if err != nil {
				return nil, err
			}
			cells = append(cells, cell)
		}
	}
	return cells, nil
}

// listsOf returns the formulas of each of the process's names.
func (p *Process) listsOf(g Grid) ([][]*scalar, error) {
	rows := g.N
	if len(p.spec.Columns) > 0 && len(rows) > 0 {
		return nil, errors.New("the fixed columns set n: leave it out")
	} else if len(p.spec.Columns) > 0 {
		rows = []string{strconv.Itoa(len(p.spec.Columns[0].Values))}
	} else if len(rows) == 0 {
		rows = []string{"20"}
	}
	lists := make([][]*scalar, len(p.names))
	for _, parameter := range append([]Parameter{{"n", rows}}, g.Set...) {
		j := slices.Index(p.names, parameter.Name)
		for _, text := range parameter.Values {
			formula, err := newScalar(text, p.names)
			if err != nil {
				return nil, fmt.Errorf("the value of %s: %w", parameter.Name, err)
			}
			lists[j] = append(lists[j], formula)
		}
	}
	if j := slices.IndexFunc(lists, func(list []*scalar) bool { return len(list) == 0 }); j >= 0 {
		return nil, fmt.Errorf("%s has no value in some scenarios: set it in all of them", p.names[j])
	}
	return lists, nil
}

// noisesOf returns a scenario, still without values, for each law and variance of the noise.
func (p *Process) noisesOf(g Grid) ([]Scenario, error) {
	if !p.addsNoise && len(g.Beta)+len(g.Noise) > 0 {
		return nil, errors.New("beta, sigma, precision and noise describe what a line NAME ~ MEAN adds, and there " +
			"is no such line: leave them out, or set a parameter of that name")
	} else if !p.addsNoise {
		return []Scenario{{}}, nil
	}
	var noises []Scenario
	for k := range max(1, len(g.Noise)) {
		for j := range max(1, len(g.Beta)) {
			// A curve has the same defaults and limits.
			curve, err := sim.Scenario{Noise: itemOf(g.Noise, k), Beta: itemOf(g.Beta, j)}.Resolve()
			if err != nil {
				return nil, err
			}
			noises = append(noises, Scenario{Beta: curve.Beta, Noise: curve.Noise})
		}
	}
	return noises, nil
}

// itemOf returns an item of a list, or zero if the list is empty.
func itemOf[T any](list []T, i int) (item T) {
	if len(list) > 0 {
		item = list[i]
	}
	return item
}

// valuesOf works out one formula for each name, each after those that it uses.
func (p *Process) valuesOf(formulas []*scalar) ([]float64, error) {
	values := make([]float64, len(formulas))
	begun, done := make([]bool, len(formulas)), make([]bool, len(formulas))
	var settle func(j int) error
	settle = func(j int) error {
		if done[j] {
			return nil
		} else if begun[j] {
			return fmt.Errorf("the value of %s depends on itself: give one of the parameters a number", p.names[j])
		}
		begun[j] = true
		for _, step := range formulas[j].program {
			if step.Op != tape.Coefficient {
				continue
			}
			if err := settle(step.Index); err != nil {
				return err
			}
		}
		values[j], done[j] = tidy(formulas[j], values), true
		if !finite(values[j]) {
			return fmt.Errorf("the value of %s is %g: give a finite number", p.names[j], values[j])
		}
		return nil
	}
	for j := range formulas {
		if err := settle(j); err != nil {
			return nil, err
		}
	}
	return values, p.checkSize(values[0])
}

// tidy returns a formula's value to 15 digits, so that 0.1*3 is the scenario
// 0.3. A plain number keeps all of its own.
func tidy(formula *scalar, values []float64) float64 {
	value := formula.at(values)
	if len(formula.program) > 2 {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
	}
	return cmp.Or(value, 0) // never −0
}

func (p *Process) checkSize(n float64) error {
	switch {
	case n < 1 || n != math.Trunc(n):
		return fmt.Errorf("n is %g: give a positive whole number of rows", n)
	case n > maxN:
		return fmt.Errorf("n = %.0f is past the limit of 10 million: use fewer rows", n)
	case n*float64(len(p.columns)) > maxCells:
		return fmt.Errorf("n times the columns is %.0f·%d, past the limit of 200 million: use fewer rows or lines",
			n, len(p.columns))
	}
	return nil
}

// unknownTarget is the error for a name that should be among the targets.
func unknownTarget(name string, targets []string) error {
	return suggest.Unknown("target", name, targets)
}

// Unused names the parameters that are set, but stand neither in the Spec's formulas
// nor in the others that are given. A generator may use any.
func (p *Process) Unused(others ...string) []string {
	if p.spec.Generator != nil {
		return nil
	}
	formulas := append([]string{p.spec.Weights}, others...)
	for _, d := range slices.Concat(p.spec.Targets, p.spec.Nulls, p.spec.Measures) {
		formulas = append(formulas, d.Formula)
	}
	for _, g := range p.spec.Grids {
		formulas = append(formulas, g.N...)
		for _, parameter := range g.Set {
			formulas = append(formulas, parameter.Values...)
		}
	}
	roots := []*syntax.Node{p.model.Left, p.model.Right}
	for _, l := range p.lines {
		roots = append(roots, l.Right)
	}
	for _, formula := range formulas {
		if root, err := syntax.NewText(formula).Formula(); err == nil {
			roots = append(roots, root)
		}
	}
	return slices.DeleteFunc(slices.Clone(p.names[1:]), func(name string) bool {
		return slices.ContainsFunc(roots, func(root *syntax.Node) bool { return mentions(root, name) })
	})
}
