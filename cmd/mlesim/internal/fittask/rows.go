package fittask

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/model"
)

const maxGroups = 10_000

// A view is the loaded columns as the formulas see them, for one y column.
type view struct {
	*plan
	frame *datafile.Frame
	y     datafile.Numbers
}

// A group is some rows, by their places in the frame.
type group struct {
	name              string
	rows              []int32
	dropped, excluded int
}

func (p *plan) tasks(frame *datafile.Frame) (tasks []experiments.FitTask, err error) {
	groupOf, names, err := groupsIn(frame.Labels[:p.by], len(frame.Lines), maxGroups/len(frame.Y))
	if err != nil {
		return nil, err
	}
	dropped := 0
	for _, y := range frame.Y {
		v := view{p, frame, y}
		groups, err := v.sort(groupOf, names)
		if err != nil {
			return nil, err
		}
		whole := v.wholeTask()
		for _, g := range groups {
			dropped += g.dropped
			if len(g.rows)+g.dropped > 0 || p.by == 0 { // --where may be there to leave a group out
				tasks = append(tasks, v.taskOf(g, whole))
			}
		}
	}
	if !slices.ContainsFunc(tasks, func(t experiments.FitTask) bool { return len(t.Data.Y) > 0 }) {
		return nil, errors.New("no row is left to fit: each lacks a value, fails --where or has a weight of 0")
	}
	if dropped > 0 && p.File.Warn != nil {
		p.File.Warn(fmt.Sprintf("%s: left out %d of the observations, for an empty or NA cell",
			p.table.Name(), dropped))
	}
	return tasks, nil
}

// groupsIn numbers each row's combination of labels, in the order of their first rows.
func groupsIn(labels []datafile.Labels, rows, limit int) (groupOf []int32, names []string, err error) {
	groupOf, names = make([]int32, rows), []string{""}
	for _, l := range labels {
		numbers, before := map[[2]int32]int32{}, names
		names = nil
		for i, code := range l.Codes {
			key := [2]int32{groupOf[i], code}
			number, met := numbers[key]
			if !met {
				number = int32(len(names))
				numbers[key] = number
				names = append(names, joined(before[key[0]], l.Levels[code]))
			}
			if len(names) > limit {
				return nil, nil, fmt.Errorf("the groups are past the limit of 10,000 fits: "+
					"give --by-col a column with fewer values than %q", l.Name)
			}
			groupOf[i] = number
		}
	}
	return groupOf, names, nil
}

func joined(names ...string) string { return strings.Join(without(names, ""), "/") }

// column returns the values of a name in a formula. yAs is a name for the y column that outranks the header.
func (v view) column(name, yAs string) []float64 {
	also := slices.Index(v.choice.Also, name)
	switch {
	case name == yAs || name == "y" && also < 0:
		return v.y.Values
	case also >= 0:
		return v.frame.Also[also].Values
	case slices.Contains(v.xAs, name):
		return v.frame.X[slices.Index(v.xAs, name)].Values
	case name == "x" && len(v.frame.X) > 0:
		return v.frame.X[0].Values
	}
	return v.rowNumbers()
}

func (v view) rowNumbers() []float64 {
	numbers := make([]float64, len(v.y.Values))
	for i := range numbers {
		numbers[i] = float64(i + 1)
	}
	return numbers
}

func (v view) evaluate(formula *model.Formula, yAs string) []float64 {
	var columns [][]float64
	for _, name := range formula.Variables() {
		columns = append(columns, v.column(name, yAs))
	}
	values := make([]float64, len(v.y.Values))
	formula.NewEvaluator().Values(values, columns, nil)
	return values
}

// sort puts each row that counts in its group, and counts the others.
func (v view) sort(groupOf []int32, names []string) ([]group, error) {
	groups := make([]group, len(names))
	for k, name := range names {
		groups[k].name = name
		if len(v.frame.Y) > 1 {
			groups[k].name = joined(name, v.y.Name)
		}
	}
	var holds []float64
	if v.condition != nil {
		holds = v.evaluate(v.condition, "")
	}
	used := slices.Concat(v.frame.X, v.frame.Aside, v.frame.Also, []datafile.Numbers{v.y})
	for i, number := range groupOf {
		g := &groups[number]
		switch {
		case holds != nil && holds[i] == 0:
			g.excluded++
		case slices.ContainsFunc(used, func(c datafile.Numbers) bool { return math.IsNaN(c.Values[i]) }):
			g.dropped++
		case holds != nil && math.IsNaN(holds[i]):
			return nil, fmt.Errorf("%s: --where has no value on line %d: keep that row out with a condition "+
				"that has one, as in x > 0 and log(x) < 2", v.table.Name(), v.frame.Lines[i])
		case v.weightColumn != "" && v.frame.Aside[0].Values[i] == 0:
			g.excluded++
		default:
			if err := v.checkWeight(i); err != nil {
				return nil, err
			}
			g.rows = append(g.rows, int32(i))
		}
	}
	return groups, nil
}

func (v view) checkWeight(row int) error {
	if len(v.frame.Aside) == 0 {
		return nil
	}
	value, rule := v.frame.Aside[0].Values[row], "a weight must be 0 or more"
	if v.sigmaColumn != "" {
		rule = "an SD must be above 0, and from 1e-150 to 1e150"
	}
	if value > 0 && (v.sigmaColumn == "" || value >= 1e-150 && value <= 1e150) {
		return nil
	}
	return fmt.Errorf("%s: on line %d, %q is %v, and %s: correct that row, or leave it out with --where",
		v.table.Name(), v.frame.Lines[row], v.frame.Aside[0].Name, value, rule)
}

// wholeTask has all the rows of the frame, even those that do not count.
func (v view) wholeTask() experiments.FitTask {
	task := v.Shared
	d := &task.Data
	task.Lines, task.Origin = v.frame.Lines, v.frame.Origin
	task.Where = v.where
	d.Y, task.YName = v.y.Values, v.y.Name
	if v.isTransformed() {
		d.Y, task.YName = v.evaluate(v.named.Response, v.yAs), v.outline.Left
	}
	if x := v.variables(); len(x) > 0 {
		for _, column := range x {
			task.XNames, d.MoreX = append(task.XNames, column.Name), append(d.MoreX, column.Values)
		}
		d.X, d.MoreX = d.MoreX[0], d.MoreX[1:]
	}
	if len(v.frame.Aside) > 0 {
		d.Weights, task.WeightName = v.frame.Aside[0].Values, v.frame.Aside[0].Name
	}
	if v.sigmaColumn != "" {
		d.Weights, d.KnownVariance = slices.Clone(d.Weights), true
		for i, sd := range d.Weights {
			d.Weights[i] = 1 / (sd * sd)
		}
	}
	for _, clusters := range v.frame.Labels[v.by:] {
		task.Estimator = "cluster:" + clusters.Name
		for _, code := range clusters.Codes {
			d.Clusters = append(d.Clusters, float64(code))
		}
	}
	return task
}

// variables returns the x columns in the order of the model, among which may be the row's number.
func (v view) variables() (columns []datafile.Numbers) {
	if v.named == nil {
		return v.frame.X
	}
	for k, name := range v.named.Arguments[0].Variables() {
		if at := slices.Index(v.xAs, name); at >= 0 {
			columns = append(columns, v.frame.X[at])
		} else if v.uses(k) {
			columns = append(columns, datafile.Numbers{Name: model.RowVariable, Values: v.rowNumbers()})
		}
	}
	return columns
}

func (v view) taskOf(g group, task experiments.FitTask) experiments.FitTask {
	task.Group = g.name
	task.Dropped, task.Excluded = g.dropped, g.excluded
	if v.by == 0 { // a row without a label belongs to no group
		task.Dropped += v.frame.Dropped
	}
	d := &task.Data
	task.Lines = gather(task.Lines, g.rows)
	d.X, d.Y = gather(d.X, g.rows), gather(d.Y, g.rows)
	d.Weights, d.Clusters = gather(d.Weights, g.rows), gather(d.Clusters, g.rows)
	d.MoreX = slices.Clone(d.MoreX)
	for k, column := range d.MoreX {
		d.MoreX[k] = gather(column, g.rows)
	}
	return task
}

// gather copies nothing if the rows are all that there are.
func gather[T any](column []T, rows []int32) []T {
	if len(column) == 0 || len(column) == len(rows) {
		return column
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = column[row]
	}
	return picked
}
