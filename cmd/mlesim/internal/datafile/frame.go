package datafile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
)

// A Choice names the columns that a fit needs.
type Choice struct {
	// X and Y default to the columns named x and y, else to the first and the last
	// of two. Further Y, and the columns that are Aside or Labels, do not count among those.
	X, Y []string
	// NoX reads no x. With OptionalX there is none unless a default is plain.
	NoX, OptionalX bool
	// Aside holds numbers that are neither x nor y, such as weights, and Also those that may be.
	Aside, Also []string
	// Labels hold any text.
	Labels []string
	// KeepMissing gives NaN for a missing number, where its row would be left out.
	KeepMissing bool
}

// A Frame holds the columns of a Choice, in its order.
type Frame struct {
	X, Y, Aside, Also []Numbers
	Labels            []Labels
	// Lines holds each row's line in the file.
	Lines   []int32
	Dropped int // rows left out for an empty or NA cell
	// Origin is for the report to state: pass it on in the FitTask.
	Origin *result.Origin
}

// Numbers is a column. Its Name is spelled as it was asked for. A default column
// has its name in the header; with no header they are x (or x1, x2, ...) and y.
type Numbers struct {
	Name   string
	Values []float64
}

// Labels is a column of text. Row i holds Levels[Codes[i]], and the levels are in
// the order of their first rows.
type Labels struct {
	Name   string
	Levels []string
	Codes  []int32

	codeOf map[string]int32
}

func (l *Labels) add(text string) {
	code, met := l.codeOf[text]
	if !met {
		text = strings.Clone(text) // it is a piece of a far longer one
		code = int32(len(l.Levels))
		l.Levels = append(l.Levels, text)
		l.codeOf[text] = code
	}
	l.Codes = append(l.Codes, code)
}

// OpenWhole is Open for a table that is to be loaded into memory.
func (o Options) OpenWhole(path string, wanted []string) (*Table, error) {
	if len(wanted) == 0 {
		wanted = []string{"x", "y"}
	}
	return open(path, wanted, maxBytes, o)
}

// Columns lists the names in the header, each once.
func (t *Table) Columns() (names []string) {
	met := map[string]bool{"": true}
	for _, name := range t.names {
		if !met[name] {
			met[name] = true
			names = append(names, name)
		}
	}
	return names
}

// Resembling returns the header's own spelling of a name in any letter case, if it has one.
func (t *Table) Resembling(name string) (column string, found bool) {
	if places := matches(t.names, name); len(places) > 0 {
		return t.names[places[0]], true
	}
	return "", false
}

// NameOf turns a column's position into its name, if the header has one. Any other value comes back as it is.
func (t *Table) NameOf(asked string) string {
	place := position(asked, len(t.names))
	if place == 0 || len(matches(t.names, asked)) > 0 || len(matches(t.names, t.names[place-1])) != 1 {
		return strings.TrimSpace(asked)
	}
	return t.names[place-1]
}

// Load reads the chosen columns. coefficients is the p of the limit on n·p, or 0.
func (t *Table) Load(c Choice, coefficients int) (*Frame, error) {
	t.coefficients = coefficients
	others := slices.Concat(c.Y[min(1, len(c.Y)):], c.Aside, c.Also, c.Labels)
	places := make([]int, len(others))
	for i, name := range others {
		j, err := t.find(name)
		if err != nil {
			return nil, err
		}
		places[i], others[i] = j, t.nameAsked(name, j)
	}
	also := len(others) - len(c.Labels) - len(c.Also)
	at, names, err := t.chooseBeside(c, slices.Concat(places[:also], places[also+len(c.Also):]))
	if err != nil {
		return nil, err
	}
	xs := len(at) - 1
	at, names = append(at, places...), append(names, others...)
	ys := xs + max(1, len(c.Y))
	for i := xs + 1; i < ys; i++ {
		if slices.Index(at, at[i]) < i {
			return nil, t.chosenTwice(names[i])
		}
	}

	numbers := len(at) - len(c.Labels)
	columns := make([]Column, len(at))
	for i := range columns {
		columns[i].Optional = c.KeepMissing && i < numbers
	}
	f := new(Frame)
	for i := numbers; i < len(at); i++ {
		columns[i] = Column{Kind: Label, Shown: true}
		f.Labels = append(f.Labels, Labels{Name: names[i], codeOf: map[string]int32{}})
	}
	values, dropped, err := t.loadWith(columns, at, func(row *Row) {
		f.Lines = append(f.Lines, int32(row.Line))
		for k := range f.Labels {
			f.Labels[k].add(row.Labels[numbers+k])
		}
	})
	if err != nil {
		return nil, err
	}
	all := make([]Numbers, numbers)
	for i := range all {
		all[i] = Numbers{Name: names[i], Values: values[i]}
	}
	f.X, f.Y = all[:xs:xs], all[xs:ys:ys]
	f.Aside, f.Also = all[ys:ys+len(c.Aside)], all[ys+len(c.Aside):]
	f.Dropped, f.Origin = dropped, t.origin
	return f, nil
}

// nameAsked is the name of the column at j, which was asked for by name or by position.
func (t *Table) nameAsked(asked string, j int) string {
	if len(matches(t.names, asked)) > 0 {
		return strings.TrimSpace(asked)
	}
	if t.names != nil && t.names[j] != "" {
		return t.names[j]
	}
	return fmt.Sprint("column ", j+1)
}

// chooseBeside is chooseXY for a table in which some columns are taken.
func (t *Table) chooseBeside(c Choice, taken []int) (at []int, names []string, err error) {
	y := ""
	if len(c.Y) > 0 {
		y = c.Y[0]
	}
	all := t.columns
	defer func() { t.columns = all }()
	if rest := without(all, taken); len(rest) >= 2 || c.NoX || c.OptionalX {
		t.columns = rest
	}
	noDefaultX := len(c.X) == 0 && len(matches(t.names, "x")) == 0 && len(t.columns) != 2
	if c.NoX || c.OptionalX && noDefaultX {
		return t.chooseY(y)
	}
	if len(c.X) > 1 && y == "" && len(matches(t.names, "y")) == 0 {
		y = t.lastLeft(c.X)
	}
	return t.chooseXY(c.X, y)
}

func without(places, dropped []int) []int {
	return slices.DeleteFunc(slices.Clone(places), func(j int) bool { return slices.Contains(dropped, j) })
}

// lastLeft names the column that is left beside the given ones, if that is one alone.
func (t *Table) lastLeft(chosen []string) string {
	rest := t.columns
	for _, name := range chosen {
		rest = without(rest, matches(t.names, name))
	}
	if len(rest) != 1 || t.names == nil {
		return ""
	}
	t.warnf("took %s as y, since no other column is left; choose with --y-col", t.mention(rest[0]))
	return t.names[rest[0]]
}

// chooseY is chooseXY for a fit without an x. The default is y, else the only column of numbers.
func (t *Table) chooseY(name string) (at []int, names []string, err error) {
	if name == "" && len(matches(t.names, "y")) > 0 {
		name = "y"
	}
	at = slices.DeleteFunc(slices.Clone(t.columns), func(j int) bool { return !t.numeric[j] && len(t.columns) > 1 })
	if name != "" {
		j, err := t.find(name)
		if err != nil {
			return nil, nil, err
		}
		at = []int{j}
	}
	if len(at) != 1 {
		return nil, nil, fmt.Errorf("%s: %s; choose with --y-col", t.name, t.describe())
	}
	return at, []string{t.variableName(name, at[0], 0, 0)}, nil
}

func (t *Table) chosenTwice(name string) error {
	return fmt.Errorf("%s: column %s is chosen twice; give --x-col and --y-col different columns", t.name, show(name))
}
