package datafile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile/internal/clock"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/trial"
)

// chooseXY returns the places and names of the x columns, followed by y's.
func (t *Table) chooseXY(xColumns []string, yColumn string) (at []int, names []string, err error) {
	names = slices.Concat(xColumns, []string{yColumn})
	if len(xColumns) == 0 {
		names = []string{"", yColumn}
	}
	at = make([]int, len(names))
	y := len(names) - 1
	for i, name := range names {
		at[i] = -1
		if name == "" && i == y && len(matches(t.names, "y")) > 0 {
			names[i] = "y"
		} else if name == "" && i < y && len(matches(t.names, "x")) > 0 {
			names[i] = "x"
		}
		if names[i] != "" {
			at[i], err = t.find(names[i])
			if err != nil {
				return nil, nil, err
			}
		}
	}
	if slices.Contains(at, -1) {
		if len(t.columns) != 2 || y != 1 {
			return nil, nil, t.cannotChoose(at)
		}
		first, last := t.columns[0], t.columns[1]
		switch open := at[0] < 0 && at[1] < 0; {
		case at[0] == last || at[1] == first || open && (t.stem(first) == "y" || t.stem(last) == "x"):
			first, last = last, first
		case open && t.stem(first) != "x" && t.stem(last) != "y":
			t.warnf("took %s as x and %s as y, by position; choose with --x-col and --y-col",
				t.mention(first), t.mention(last))
		}
		at[0], at[1] = first, last
	}
	for i, j := range at {
		if slices.Index(at, j) < i {
			return nil, nil, t.chosenTwice(names[i])
		}
		names[i] = t.variableName(names[i], j, i, y)
	}
	return at, names, nil
}

// mention is what a message calls the column at j.
func (t *Table) mention(j int) string {
	if t.names == nil || t.names[j] == "" {
		return "column " + strconv.Itoa(j+1)
	}
	return show(t.names[j])
}

// stem is a column's name without its unit: "y" for "Y (mg)".
func (t *Table) stem(j int) string {
	if t.names == nil {
		return ""
	}
	name := strings.Trim(t.names[j], "'")
	if end := strings.IndexAny(name, "([/"); end >= 0 {
		name = name[:end]
	}
	return strings.ToLower(strings.TrimSpace(name))
}

// variableName names the column at j, which is the ith of xs predictors, or y after them.
func (t *Table) variableName(asked string, j, i, xs int) string {
	switch {
	case asked != "" && len(matches(t.names, asked)) > 0:
		return strings.TrimSpace(asked)
	case t.names != nil && t.names[j] != "":
		return t.names[j]
	case i == xs:
		return "y"
	case xs == 1:
		return "x"
	}
	return "x" + strconv.Itoa(i+1)
}

func (t *Table) cannotChoose(at []int) error {
	if len(t.columns) < 2 {
		return fmt.Errorf("%s: a fit needs an x and a y column, but %s; "+
			"separate the cells with commas, semicolons, tabs or spaces", t.name, t.describe())
	}
	var flags []string
	if at[0] < 0 {
		flags = append(flags, "--x-col")
	}
	if at[len(at)-1] < 0 {
		flags = append(flags, "--y-col")
	}
	return fmt.Errorf("%s: %s; choose with %s", t.name, t.describe(), strings.Join(flags, " and "))
}

// ReadX loads one column: by default the one named x, else the only one, else the first of two.
func (o Options) ReadX(path, column string) ([]float64, error) {
	name := column
	if name == "" {
		name = "x"
	}
	t, err := open(path, []string{name}, maxBytes, o)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	var j int
	switch {
	case column != "" || len(matches(t.names, name)) > 0:
		j, err = t.find(name)
	case t.maybeComma && o.Decimal == "":
		err = fmt.Errorf("%s: line %d is ambiguous: its comma could separate two columns or be a decimal comma; %s",
			t.name, t.firstLine,
			o.fix("give --x-col 1 for the first, or --decimal comma for the second", "add a header, x,y or x"))
	case len(t.columns) == 2 && (t.stem(t.columns[0]) == "y" || t.stem(t.columns[1]) == "x"):
		j = t.columns[1]
	case len(t.columns) == 1 || len(t.columns) == 2:
		j = t.columns[0]
		if len(t.columns) == 2 && t.stem(j) != "x" && t.stem(t.columns[1]) != "y" {
			t.warnf("took %s as x, by position; choose with --x-col", t.mention(j))
		}
	default:
		err = fmt.Errorf("%s: %s; choose with --x-col", t.name, t.describe())
	}
	if err != nil {
		return nil, err
	}
	values, _, err := t.load([]int{j})
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

// The largest n, and n·p, that anything downstream takes.
const maxRows, maxRowsTimesP = 10_000_000, 200_000_000

func (t *Table) checkRows(n int) error {
	switch p := t.coefficients; {
	case n > maxRows:
		return fmt.Errorf("%s: it has more than the limit of 10 million rows; use a sample of them", t.name)
	case p > 0 && n > maxRowsTimesP/p:
		return fmt.Errorf("%s: with %d coefficients, more than %d rows are past the limit of 200 million on n·p; "+
			"use fewer rows or fewer coefficients", t.name, p, maxRowsTimesP/p)
	}
	return nil
}

func (t *Table) load(at []int) (values [][]float64, dropped int, err error) {
	return t.loadWith(make([]Column, len(at)), at, func(*Row) {})
}

// loadWith returns the values of the columns that are no labels, which come last, and shows each row to visit.
func (t *Table) loadWith(columns []Column, at []int, visit func(*Row)) (values [][]float64, dropped int, err error) {
	t.readsTimes = true
	lines := t.source.countLines()
	// Not every line is a row, so count those before taking memory for far too many.
	// The margin spares a file at the limit a second pass for the sake of its header.
	if t.checkRows(lines-lines/1000) != nil {
		n := 0
		if _, err := t.scan(columns, at, func(*Row) error { n++; return t.checkRows(n) }); err != nil {
			return nil, 0, err
		}
		lines = n
	}
	rows := min(lines+1, int(t.source.bytes.Size())/(2*len(at))+1)
	for _, c := range columns {
		if c.Kind != Label {
			values = append(values, make([]float64, 0, rows))
		}
	}
	s := t.newScan(columns, at, func(row *Row) error {
		if err := t.checkRows(len(values[0]) + 1); err != nil {
			return err
		}
		for i := range values {
			values[i] = append(values[i], row.Numbers[i])
		}
		visit(row)
		return nil
	})
	if err := s.run(); err != nil {
		return nil, 0, err
	}
	s.settleTimes(values)
	if t.lines != allLines || s.ledger.lines[aboveTable].count+s.ledger.lines[belowTable].count+len(t.units) > 0 {
		t.origin = &result.Origin{File: t.name, FirstLine: t.topLine(), LastLine: s.lastUsed, Units: t.units}
	}
	return values, s.ledger.lines[incompleteRow].count, nil
}

// find returns the place of the column with that name, or at that position from 1.
func (t *Table) find(name string) (int, error) {
	found := matches(t.names, name)
	place := position(name, t.width)
	if len(found) == 1 {
		if place > 0 && place != found[0]+1 {
			t.warnf("took %s as the name of column %d, and not as a position", show(name), found[0]+1)
		}
		return found[0], nil
	}
	if len(found) > 1 {
		return 0, fmt.Errorf("%s: columns %d and %d are both named %s; rename one, or choose it by its number",
			t.name, found[0]+1, found[1]+1, show(name))
	}
	if place > 0 {
		return place - 1, nil
	}
	if t.isSeries(name) {
		return 0, t.inRows(name)
	}
	return 0, fmt.Errorf("%s: there is no column %s; %s", t.name, show(name), t.describe())
}

func (l *layout) isSeries(name string) bool { return len(matches(l.series, name)) > 0 }

const transpose = "transpose the table, so that each series is a column under its name"

func (t *Table) inRows(name string) error {
	return fmt.Errorf("%s: %s names a row, so its series seem to run in rows, and mlesim reads columns; %s",
		t.name, show(name), transpose)
}

// Header returns the name of each column, or nil if the file has none.
func (t *Table) Header() []string { return t.names }

// List returns the columns that a flag's value names. A column's whole name is
// that column, commas and all.
func (t *Table) List(value string) []string { return splitLists(t.names, value) }

func splitLists(header []string, values ...string) (names []string) {
	for _, value := range values {
		items, err := setting.ListOf(setting.Word)(value)
		if err == nil && len(matches(header, value)) == 0 {
			names = append(names, items...)
		} else if value != "" {
			names = append(names, value)
		}
	}
	return names
}

// position reads name as the number of one of width columns, from 1, or returns 0.
func position(name string, width int) int {
	place, err := strconv.Atoi(strings.TrimSpace(name))
	if err != nil || place < 1 || place > width {
		return 0
	}
	return place
}

func (t *Table) describe() string {
	if t.names == nil {
		if t.width == 1 {
			return "it has one column, and no header"
		}
		text := fmt.Sprintf("it has no header, so its columns go by number, 1 to %d", t.width)
		if t.sideways {
			text += " (if its series run in rows, " + transpose + ")"
		}
		return text
	}
	var names []string
	for _, j := range t.columns {
		names = append(names, t.names[j])
	}
	if len(names) == 1 {
		return "its only column is " + show(names[0])
	}
	return "its columns are " + showAll(names)
}

// matches returns the places of name in names: spelled exactly if there are
// any, else without regard to letter case, spacing and the form of accents.
func matches(names []string, name string) []int {
	name = strings.TrimSpace(name)
	folded := fold(name)
	var exact, loose []int
	for j, have := range names {
		switch {
		case have == "":
		case have == name:
			exact = append(exact, j)
		case strings.EqualFold(fold(have), folded):
			loose = append(loose, j)
		}
	}
	if exact != nil {
		return exact
	}
	return loose
}

func fold(name string) string {
	return strings.Join(strings.Fields(norm.NFKC.String(name)), " ")
}

// ReadAll loads every column of numbers or times, under its name. A lone one without a name is x.
func (o Options) ReadAll(path string) (data trial.Data, err error) {
	t, err := open(path, nil, maxBytes, o)
	if err != nil {
		return data, err
	}
	defer t.Close()
	var at []int
	for _, j := range t.columns {
		switch {
		case !t.holdsValues(j) || j < len(t.example) && clock.WhyNot(t.example[j]) != "":
			t.warnf("left out %s, which does not hold numbers", t.mention(j))
		case t.names != nil && t.names[j] != "":
			at, data.Names = append(at, j), append(data.Names, t.names[j])
		case len(t.columns) == 1:
			at, data.Names = append(at, j), append(data.Names, "x")
		default:
			return data, fmt.Errorf("%s: column %d has no name for the data lines to use; add a header", t.name, j+1)
		}
	}
	if len(at) == 0 {
		return data, fmt.Errorf("%s: no column holds numbers; %s", t.name, t.describe())
	}
	data.Columns, _, err = t.load(at)
	return data, err
}
