// Package estimatefile reads tables of estimates: long ones, with a row for each
// replicate and method, wide ones, with a column for each method, and those that
// run --save-estimates writes.
package estimatefile

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"golang.org/x/text/unicode/norm"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile"
	"github.com/mlesim/mlesim/experiments"
)

// Columns says where a file keeps what, as the flags of summarize do. The zero
// Columns asks for a file that a run saved.
type Columns struct {
	// Each of these is a column, or a list with one for each column of estimates.
	Estimate, Truth, SE, DF, Lower, Upper, P string
	// TrueValues take the place of Truth.
	TrueValues []float64

	Method, Replicate string
	By                []string
}

// IsZero reports whether c says nothing.
func (c *Columns) IsZero() bool { return len(c.names()) == 0 && len(c.TrueValues) == 0 }

func (c *Columns) names() []string {
	names := []string{c.Estimate, c.Truth, c.SE, c.DF, c.Lower, c.Upper, c.P, c.Method, c.Replicate}
	return slices.DeleteFunc(append(names, c.By...), func(name string) bool { return name == "" })
}

// A File is an open table of estimates.
type File struct {
	*datafile.Table
	// Level is that of the file's interval limits, or 0 if it does not say.
	Level float64

	scenario  experiments.Label
	series    []*series
	columns   []datafile.Column
	fields    []field // one for each of columns
	pairsRows bool    // a row is a replicate, and has no name
	rowLevel  float64
	names     map[string]string // methods and scenarios, so that a row allocates nothing for them
	hasDF     map[method]bool   // filled in once a row lacks its df
	normal    []method          // those that have no df
}

// A series is one column of estimates, with its estimate in the current row.
type series struct {
	experiments.Estimate
	readsDF bool
}

// A field is where the cells of a column go.
type field struct {
	number *float64
	label  *string
	recurs bool // the label has few values
}

type method struct{ estimator, target string }

// Open opens a file, or standard input for "-".
func Open(path string, c Columns, o datafile.Options) (*File, error) {
	wanted := c.names()
	if c.IsZero() {
		wanted = SavedColumns
	}
	table, err := datafile.Open(path, wanted, o)
	if err != nil {
		return nil, err
	}
	f := &File{Table: table, names: map[string]string{}}
	if c.IsZero() {
		err = f.bindSaved()
	} else {
		err = f.bind(c)
	}
	if err != nil {
		table.Close()
		return nil, err
	}
	return f, nil
}

// IsWide reports whether a row holds several estimates.
func (f *File) IsWide() bool { return len(f.series) > 1 }

// Each passes every estimate to visit, as experiments.Summarize asks.
func (f *File) Each(visit func(*experiments.Estimate) error) error {
	return f.Scan(f.columns, func(row *datafile.Row) error {
		f.read(row)
		if f.rowLevel != f.Level {
			return fmt.Errorf("%s: line %d: its level is %g, and the first row's %g: summarise the runs one at a time",
				f.Name(), row.Line, f.rowLevel, f.Level)
		}
		for _, s := range f.series {
			if s.readsDF && math.IsNaN(s.DF) && !math.IsNaN(s.Value+s.SE) {
				if err := f.supplyDF(s, row); err != nil {
					return err
				}
			}
			if err := visit(&s.Estimate); err != nil {
				return fmt.Errorf("%s: line %d: %w", f.Name(), row.Line, err)
			}
		}
		return nil
	})
}

func (f *File) read(row *datafile.Row) {
	for i, field := range f.fields {
		switch text := row.Labels[i]; {
		case field.label == nil:
			*field.number = row.Numbers[i]
		case *field.label == text:
		case field.recurs:
			*field.label = f.intern(text)
		default:
			*field.label = text
		}
	}
	if f.pairsRows {
		line := strconv.Itoa(row.Line)
		for _, s := range f.series {
			s.Trial = line
		}
	}
}

func (f *File) intern(text string) string {
	name, known := f.names[text]
	if !known {
		name = norm.NFC.String(text)
		f.names[text] = name
	}
	return name
}

// supplyDF gives a z interval to an estimate whose method has no df in any row.
// Where other rows have one, this row's is lost, and z would be too narrow.
func (f *File) supplyDF(s *series, current *datafile.Row) error {
	if f.hasDF == nil {
		if err := f.findDF(); err != nil {
			return err
		}
		f.read(current)
	}
	m := method{s.Estimator, s.Target}
	if f.hasDF[m] {
		return nil
	}
	s.DF = math.Inf(1)
	if !slices.Contains(f.normal, m) {
		f.normal = append(f.normal, m)
	}
	return nil
}

// findDF is a pass of its own, which a file with no gaps in its df is spared.
func (f *File) findDF() error {
	f.hasDF = map[method]bool{}
	return f.Scan(f.columns, func(row *datafile.Row) error {
		f.read(row)
		for _, s := range f.series {
			if !math.IsNaN(s.DF) {
				f.hasDF[method{s.Estimator, s.Target}] = true
			}
		}
		return nil
	})
}

// Warnings says what Each had to assume.
func (f *File) Warnings() (warnings []string) {
	for _, m := range f.normal {
		warnings = append(warnings, fmt.Sprintf("The method %q has no degrees of freedom for %s, "+
			"so it was given normal (z) intervals. In small samples they are too narrow.", m.estimator, m.target))
	}
	return warnings
}
