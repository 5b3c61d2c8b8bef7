package fittask

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/model"
)

// A plan settles which columns of a table the flags and formulas mean.
type plan struct {
	*Flags
	table   *datafile.Table
	header  []string
	outline model.Outline
	choice  datafile.Choice
	// by counts the Labels of the choice that make groups. One more holds the clusters.
	by int

	// named is the model, unless that is a polynomial, or a formula in w0, w1, ... without a response.
	named *model.Model
	// xAs holds the name by which named knows each of the choice's X, and yAs that of its Y.
	xAs []string
	yAs string
	// condition is that of --where, or nil.
	condition *model.Formula
}

// Read returns a task for each group. If no groups were asked for, there is one, without a Group.
func (f *Flags) Read(path string) (_ []experiments.FitTask, err error) {
	p := &plan{Flags: f}
	if f.model != "" {
		p.outline, err = model.OutlineOf(f.model)
		if err != nil {
			return nil, fmt.Errorf("--model: %w", err)
		}
	}
	p.table, err = f.File.OpenWhole(path, p.wanted())
	if err != nil {
		return nil, err
	}
	defer p.table.Close()
	p.header = p.table.Columns()
	for _, stage := range []func() error{p.chooseByFlags, p.chooseByModel, p.chooseByCondition} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	frame, err := p.table.Load(p.choice, p.coefficients())
	if err != nil {
		return nil, err
	}
	if err := p.refuseDates(frame); err != nil {
		return nil, err
	}
	if err := p.settleModel(frame); err != nil {
		return nil, err
	}
	p.warnOfUnscaledSDs()
	return p.tasks(frame)
}

func (p *plan) clusterColumn() string {
	column, found := strings.CutPrefix(p.Shared.Estimator, "cluster:")
	if !found {
		return ""
	}
	return column
}

// wanted lists names that the header should have, which helps to find it.
func (p *plan) wanted() []string {
	var names []string
	for _, list := range slices.Concat(p.xLists, p.yLists, p.byLists) {
		if strings.Contains(list, `"`) { // the reader splits the other lists itself
			quoted, _ := splitColumns([]string{list}, func(string) bool { return false }) // a fault is told later
			names = append(names, quoted...)
		} else {
			names = append(names, list)
		}
	}
	if len(p.yLists) == 0 {
		names = append(names, without(p.outline.LeftNames, "y", model.RowVariable, "pi")...)
	}
	return without(append(names, p.weightColumn, p.sigmaColumn, p.clusterColumn()), "")
}

func without(names []string, dropped ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(dropped, name) })
}

func (p *plan) has(column string) bool { return slices.Contains(p.header, column) }

// spelling returns the header's own for a column that was asked for.
func (p *plan) spelling(asked string) string {
	column, _ := p.table.Resembling(asked)
	return cmp.Or(column, asked)
}

func (p *plan) columnsIn(flag string, lists []string) ([]string, error) {
	names, err := splitColumns(lists, func(text string) bool {
		_, found := p.table.Resembling(text)
		return found
	})
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	for i, name := range names {
		names[i] = p.table.NameOf(name)
	}
	return names, nil
}

func (p *plan) chooseByFlags() error {
	c := &p.choice
	var errs [3]error
	c.X, errs[0] = p.columnsIn("x-col", p.xLists)
	c.Y, errs[1] = p.columnsIn("y-col", p.yLists)
	c.Labels, errs[2] = p.columnsIn("by-col", p.byLists)
	p.by = len(c.Labels)
	c.Labels = without(append(c.Labels, p.clusterColumn()), "")
	c.Aside = without([]string{p.weightColumn, p.sigmaColumn}, "")
	// Each group has missing values of its own to count.
	c.KeepMissing = p.by > 0 || len(c.Y) > 1
	return cmp.Or(errs[:]...)
}

func (p *plan) chooseByModel() error {
	c, degree := &p.choice, p.Shared.Data.Degree
	switch {
	case p.model == "" && degree == 0 && len(c.X) > 1:
		return fmt.Errorf("--degree 0 leaves the column %q out of the fit: take it out of --x-col instead", c.X[0])
	case p.model == "":
		c.OptionalX = degree == 0
	case p.outline.Left == "" && len(p.outline.Numbered) > 0 && !p.numbersAreColumns():
		p.chooseForNumbered()
	default:
		return p.chooseForNamed()
	}
	return nil
}

// numbersAreColumns tells a*w1 + b*w2 on columns of those names from a formula in w0, w1, ...
func (p *plan) numbersAreColumns() bool {
	return !slices.Contains(p.outline.Numbered, "w0") && len(without(p.outline.Numbered, p.header...)) == 0
}

// chooseForNumbered adds the columns that a formula in w0, w1, ... names, in any letter case.
func (p *plan) chooseForNumbered() {
	c, names := &p.choice, without(p.outline.RightNames, "pi")
	c.OptionalX = len(names) == 0
	if _, isColumn := p.table.Resembling("x"); slices.Contains(names, "x") && (len(c.X) == 1 || !isColumn) {
		return // x is the lone x column, so there is no other
	}
	for _, name := range names {
		column, found := p.table.Resembling(name)
		if found && !slices.ContainsFunc(c.X, func(asked string) bool { return p.spelling(asked) == column }) {
			c.X = append(c.X, column)
		}
	}
	if len(p.xLists) == 0 && len(c.X) == 1 && strings.EqualFold(c.X[0], "x") {
		c.X = nil // which is that column, under the name x
	}
}

// chooseForNamed reads the model against the header, and takes the columns that it uses.
func (p *plan) chooseForNamed() (err error) {
	if err := p.chooseResponse(); err != nil {
		return err
	}
	asked := p.otherNames()
	columns := slices.Clone(p.header)
	for name := range asked {
		columns = append(without(columns, name), name)
	}
	slices.Sort(columns[len(columns)-len(asked):])
	if p.yAs != "" { // a model without a response explains the last column
		columns = append(without(columns, p.yAs), p.yAs)
	}
	p.named, err = model.ParseModel(p.model, columns, nil)
	if err != nil {
		return p.modelError(err)
	}
	if len(p.named.Parameters) == 0 && p.named.Law == "" {
		return errors.New("--model has nothing to fit: write each parameter out, as in y ~ a + b*x, " +
			"or list the columns of a linear model in --x-col")
	}
	for _, name := range p.named.Parameters {
		if column, found := p.named.Lookalike(name); found && p.File.Warn != nil {
			p.File.Warn(fmt.Sprintf("the model fits %q as a parameter; did you mean the column %q?", name, column))
		}
	}

	c, given := &p.choice, p.choice.X
	c.X = nil
	for k, name := range p.named.Arguments[0].Variables() {
		column, renamed := asked[name]
		if !renamed {
			column = name
		}
		switch {
		case name == model.RowVariable && !p.has(name):
			c.KeepMissing = c.KeepMissing || p.uses(k) // or a row that is left out would not be counted
		case name == p.yAs && p.outline.Left != "" && p.uses(k):
			return fmt.Errorf("--model has %q on both sides of ~: solve for it, "+
				"or put what the right side needs, such as a binomial's total, in a column of its own", name)
		case slices.ContainsFunc(c.X, func(other string) bool { return p.spelling(other) == p.spelling(column) }):
			return fmt.Errorf("--model has two names for the column %q: use one of them", p.spelling(column))
		case p.uses(k):
			c.X, p.xAs = append(c.X, column), append(p.xAs, name)
		}
	}
	for _, name := range given {
		if !slices.ContainsFunc(c.X, func(used string) bool { return p.spelling(used) == p.spelling(name) }) {
			return fmt.Errorf("--model does not use the column %q: take it out of --x-col, or write it in the formula",
				name)
		}
	}
	c.NoX = len(c.X) == 0
	c.X = without(c.X, "")
	if p.outline.Left != "" {
		p.alsoRead(p.named.Response, p.yAs)
	}
	return nil
}

// uses reports whether any argument of the named model has its k-th variable.
func (p *plan) uses(k int) bool {
	return slices.ContainsFunc(p.named.Arguments, func(f *model.Formula) bool { return f.Uses(k) })
}

// chooseResponse settles which name on the left of ~ is the y column.
func (p *plan) chooseResponse() error {
	c, left := &p.choice, p.outline.LeftNames
	inHeader := slices.IndexFunc(left, p.has)
	switch {
	case p.outline.Left == "":
		p.yAs = "y"
		if len(c.Y) == 1 && p.has(p.spelling(c.Y[0])) {
			p.yAs = p.spelling(c.Y[0])
		} else if rest := without(p.header, p.outline.RightNames...); len(c.Y) == 0 && len(rest) > 0 && !p.has("y") {
			p.yAs = rest[len(rest)-1] // the likely one, though the reader has the last word
		}
	case slices.Contains(left, "y") && (len(c.Y) > 0 || !p.has("y")):
		p.yAs = "y"
	case len(c.Y) == 0 && inHeader >= 0:
		c.Y, p.yAs = []string{left[inHeader]}, left[inHeader]
	case len(c.Y) == 1 && slices.Contains(left, p.spelling(c.Y[0])):
		p.yAs = p.spelling(c.Y[0])
	case len(c.Y) > 0:
		return fmt.Errorf("--model explains %s, and --y-col names another column: leave out --y-col, "+
			"or write y in the model for its columns", p.outline.Left)
	case len(without(left, model.RowVariable, "pi")) == 0:
		return errors.New("--model has no column to the left of ~: name the one to explain")
	}
	return nil
}

// otherNames returns the names of x columns that the header lacks, each with what to
// ask the reader for. That is nothing for the default x.
func (p *plan) otherNames() map[string]string {
	asked, x := map[string]string{}, p.choice.X
	for k, name := range x {
		if _, found := p.table.Resembling(name); found && !p.has(name) {
			asked[name] = name
		} else if !found && len(x) > 1 {
			asked[fmt.Sprint("x", k+1)] = name
		}
	}
	right := p.outline.RightNames
	switch {
	case p.has("x") || !slices.Contains(right, "x"):
	case len(x) == 1:
		asked["x"] = x[0]
	case len(x) == 0 && !slices.ContainsFunc(right, p.has):
		asked["x"] = ""
	}
	return asked
}

// alsoRead adds the header's columns in a formula to the choice, apart from one.
func (p *plan) alsoRead(formula *model.Formula, except string) {
	c := &p.choice
	for k, name := range formula.Variables() {
		switch {
		case name == except || !formula.Uses(k) || slices.Contains(c.Also, name):
		case p.has(name):
			c.Also = append(c.Also, name)
		case name == model.RowVariable:
			c.KeepMissing = true
		}
	}
}

// chooseByCondition reads --where, in which a lone x column is also x, and the y column y.
func (p *plan) chooseByCondition() (err error) {
	if p.where == "" {
		return nil
	}
	columns := append(without(p.header, "y"), "y")
	if !p.has("x") && len(p.choice.X) <= 1 && !p.choice.NoX {
		columns = append(columns, "x")
	}
	p.condition, err = model.ParseColumn(p.where, columns, nil)
	if err != nil {
		return p.conditionError(err)
	}
	p.alsoRead(p.condition, "")
	return nil
}

// coefficients is p, as far as the flags tell it.
func (p *plan) coefficients() int {
	d := p.Shared.Data
	switch {
	case p.named != nil:
		return len(p.named.Parameters)
	case p.model != "":
		return len(p.outline.Numbered)
	case d.NoIntercept:
		return d.Degree + max(len(p.choice.X), 1) - 1
	}
	return d.Degree + max(len(p.choice.X), 1)
}

// settleModel puts the model, with its start and bounds, in the shared task.
func (p *plan) settleModel(frame *datafile.Frame) (err error) {
	task := &p.Shared
	switch {
	case p.model == "":
		return nil
	case p.named == nil:
		task.Data.Model, err = p.parseNumbered(frame)
		if err != nil {
			return err
		}
	case p.named.Law == "":
		task.Data.Model = p.named.Arguments[0]
	default:
		task.Law = p.named
		return p.setStartAndBounds(p.named.Parameters)
	}
	var parameters []string
	for j := range task.Data.Model.NumCoefficients() {
		parameters = append(parameters, task.Data.Model.Coefficient(j))
	}
	return p.setStartAndBounds(parameters)
}

func (p *plan) parseNumbered(frame *datafile.Frame) (*model.Formula, error) {
	var variables []string
	for _, column := range frame.X {
		variables = append(variables, column.Name)
	}
	formula, err := model.ParseFormula(p.model, variables...)
	if errors.Is(err, model.ErrUnknownName) && len(p.xLists) == 0 {
		return nil, fmt.Errorf("%w, or choose other columns with --x-col", p.modelError(err))
	} else if err != nil {
		return nil, p.modelError(err)
	}
	for k, name := range variables {
		if !formula.Uses(k) && len(p.xLists) > 0 {
			return nil, fmt.Errorf("--model does not use the column %q: take it out of --x-col, "+
				"or write it in the formula, between backquotes if it looks like a coefficient", name)
		}
	}
	return formula, nil
}
