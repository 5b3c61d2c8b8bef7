package process

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/internal/law"
	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/model"
)

// A Process is a checked Spec. Once made, it does not change.
type Process struct {
	spec Spec
	// names holds n and then the parameters.
	names []string

	// columns holds the fixed ones and then one for each line.
	columns []column
	lines   []*line
	slots   []slot
	// generated holds the columns of a generator that targets read.
	generated []column
	// rowNumber is the slot of i.
	rowNumber int
	addsNoise bool

	// model is the statement that the built-in estimators fit. It has no Right
	// side if there is none.
	model    syntax.Statement
	targets  []target
	measures []*measure
}

// A column is a slot with a name.
type column struct {
	name string
	slot int
	line *line // nil if it is fixed
}

// hidden reports whether estimators are kept from seeing the column.
func (c column) hidden() bool { return strings.HasPrefix(c.name, "_") }

// A line defines a column, or a truth.
type line struct {
	syntax.Statement
	name string
	// where says which line it is, for an error.
	where string
	// once lists the steps that take all rows at once. Where the line names
	// itself, byRow and then late are run for one row after another.
	once, byRow, late []*step
	// mean is the slot of MEAN in NAME ~ MEAN, or −1.
	mean int
}

// A LineError is a mistake in one of the data lines.
type LineError struct {
	// Line counts the lines of Spec.Data from 1.
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("data line %d, %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// New checks a Spec.
func New(spec Spec) (*Process, error) {
	p := &Process{spec: spec}
	if len(spec.Grids) == 0 {
		p.spec.Grids = []Grid{{}}
	}
	var err error
	p.names, err = namesOf(spec.Grids)
	if err != nil {
		return nil, err
	}
	p.rowNumber = p.addFixed(rowNumbers{})
	for _, stage := range []func() error{p.checkOrigin, p.readColumns, p.readData, p.readModel, p.readTargets, p.readMeasures} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Names returns n and then the parameters, in the order of a Scenario's Values.
func (p *Process) Names() []string { return slices.Clone(p.names) }

func (p *Process) drawsFromModel() bool {
	return strings.TrimSpace(p.spec.Data) == "" && p.spec.Generator == nil
}

func (p *Process) checkOrigin() error {
	s := p.spec
	switch {
	case s.Generator != nil && (s.Data != "" || len(s.Columns) > 0):
		return errors.New("a generator takes the place of data lines and fixed columns: give only one of the two")
	case p.drawsFromModel() && s.Model == "":
		return errors.New("nothing says how the data arise: give data lines, a generator, or a model to draw from")
	case (!p.drawsFromModel() || len(s.Columns) > 0) && (s.Design != "" || s.XRange != [2]float64{}):
		return errors.New("design and x-range place the x of a model that is drawn from, and these data have their " +
			"own: leave them out, and write a line such as x ~ uniform(0, 1)")
	}
	return nil
}

func (p *Process) readColumns() error {
	for _, c := range p.spec.Columns {
		switch {
		case len(c.Values) == 0 || len(c.Values) != len(p.spec.Columns[0].Values):
			return fmt.Errorf("the fixed column %q has %d values: give every column the same number, and at least one",
				c.Name, len(c.Values))
		case slices.ContainsFunc(c.Values, func(v float64) bool { return !finite(v) }):
			return fmt.Errorf("the fixed column %q has a value that is missing or infinite: correct it", c.Name)
		case p.column(c.Name) != nil || slices.Contains(p.names[1:], c.Name):
			return fmt.Errorf("%q is a fixed column, and is defined again: rename one of the two", c.Name)
		}
		p.columns = append(p.columns, column{name: c.Name, slot: p.addFixed(given(c.Values))})
	}
	return nil
}

// addFixed adds a slot that no line defines.
func (p *Process) addFixed(op operation) int {
	p.slots = append(p.slots, slot{})
	p.lines = append(p.lines, &line{once: []*step{{operation: op, out: len(p.slots) - 1}}})
	return len(p.slots) - 1
}

// column returns the column of that name, or nil.
func (p *Process) column(name string) *column {
	i := slices.IndexFunc(p.columns, func(c column) bool { return c.name == name })
	if i < 0 {
		return nil
	}
	return &p.columns[i]
}

func (p *Process) readData() error {
	count := 0
	for number, text := range strings.Split(p.spec.Data, "\n") {
		statements, err := syntax.NewText(strings.TrimRight(text, "\r")).Statements()
		count += len(statements)
		if count > maxLines {
			return errors.New("the data lines are past the limit of 1,000: use fewer, or a generator")
		}
		for i := 0; i < len(statements) && err == nil; i++ {
			err = p.addLine(statements[i], fmt.Sprint("data line ", number+1))
		}
		if err != nil {
			return &LineError{Line: number + 1, Err: err}
		}
	}
	if count == 0 && !p.drawsFromModel() && p.spec.Generator == nil {
		return errors.New("the data hold only comments: write a line such as y ~ normal(0, 1)")
	}
	return nil
}

func (p *Process) addLine(s syntax.Statement, where string) error {
	if s.Sign == nil {
		return s.Right.Text.ErrorAt(firstOf(s.Right), "a data line is NAME = FORMULA, NAME ~ LAW(...) or NAME ~ MEAN")
	}
	name := s.Left.Name
	switch {
	case s.Left.Kind != syntax.Name || name == "":
		return s.Left.Errorf("only a name can stand to the left of %s in a data line", s.Sign.Name)
	case slices.Contains([]string{"n", "i", "pi", "NA"}, name):
		return s.Left.Errorf("%s has a meaning of its own: give the column another name", name)
	case p.column(name) != nil || slices.Contains(p.names, name):
		return s.Left.Errorf("%s is defined twice: give this column another name", syntax.Spell(name))
	}
	l := &line{Statement: s, name: name, where: where, mean: -1}
	slot, err := p.lowerLine(l)
	if err != nil {
		return err
	}
	p.lines, p.columns = append(p.lines, l), append(p.columns, column{name: name, slot: slot, line: l})
	return nil
}

// firstOf returns where a formula starts.
func firstOf(n *syntax.Node) int {
	for n.Kind == syntax.Operator && len(n.Args) == 2 {
		n = n.Args[0]
	}
	return n.From
}

func isDraw(n *syntax.Node) bool { return n.Kind == syntax.Call && law.Find(n.Name) != nil }

// readModel settles the model, and makes it the data if there are no others.
func (p *Process) readModel() (err error) {
	if p.spec.Model == "" {
		if last := p.lines[len(p.lines)-1]; last.Sign != nil && last.Sign.Name == "~" {
			p.model = last.Statement
		}
		return nil
	}
	p.model, err = syntax.NewText(p.spec.Model).Statement()
	if err == nil && p.model.Sign != nil && p.model.Sign.Name != "~" {
		err = p.model.Sign.Errorf("a model is RESPONSE ~ MEAN: write ~ here")
	}
	if err == nil && p.drawsFromModel() {
		err = p.drawFromModel()
	}
	if err != nil {
		return fmt.Errorf("model: %w", err)
	}
	return nil
}

func (p *Process) drawFromModel() error {
	drawn := p.model
	if drawn.Sign == nil {
		drawn.Left = &syntax.Node{Kind: syntax.Name, Name: "y", Text: drawn.Right.Text}
		drawn.Sign = &syntax.Node{Kind: syntax.Operator, Name: "~", Text: drawn.Right.Text}
	}
	if drawn.Left.Kind != syntax.Name {
		return drawn.Left.Errorf("data cannot be drawn for a response that is a formula: give data lines too")
	}
	if mentions(drawn.Right, "x") && p.column("x") == nil && !slices.Contains(p.names, "x") {
		if err := p.placeX(); err != nil {
			return err
		}
	}
	return p.addLine(drawn, "model")
}

// placeX adds the column x, by the design.
func (p *Process) placeX() error {
	// A curve has the same defaults and limits.
	curve, err := sim.Scenario{Design: p.spec.Design, XRange: p.spec.XRange}.Resolve()
	if err != nil {
		return err
	}
	lo, hi := curve.XRange[0], curve.XRange[1]
	if curve.Design != model.Uniform {
		p.columns = append(p.columns, column{name: "x", slot: p.addFixed(points{curve.Design, lo, hi})})
		return nil
	}
	s, err := syntax.NewText(fmt.Sprintf("x ~ uniform(%v, %v)", lo, hi)).Statement()
	return cmp.Or(err, p.addLine(s, "design"))
}

func mentions(root *syntax.Node, name string) bool {
	return root != nil && root.Find(func(n *syntax.Node) bool { return n.Kind == syntax.Name && n.Name == name }) != nil
}

// response returns the column that the model explains, or nil if that is a
// formula or no column. A model that names none explains y, or else the last line.
func (p *Process) response() *column {
	switch left := p.model.Left; {
	case left != nil && left.Kind == syntax.Name:
		return p.column(left.Name)
	case left != nil || len(p.columns) == 0:
		return nil
	}
	return cmp.Or(p.column("y"), &p.columns[len(p.columns)-1])
}

// NoiseVariance returns the name of the target that is the variance of the
// noise: beta, unless a parameter has that name.
func (p *Process) NoiseVariance() string {
	if slices.Contains(p.names, sim.Beta) || mentions(p.model.Right, sim.Beta) && p.column(sim.Beta) == nil {
		return "noise_variance"
	}
	return sim.Beta
}
