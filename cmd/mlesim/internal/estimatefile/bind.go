package estimatefile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile"
	"github.com/mlesim/mlesim/experiments"
)

// A role is a number that goes with each estimate, and the flag that names its columns.
type role struct {
	flag, list string
	column     datafile.Column
	shared     bool // one column may serve all the estimates
	field      func(*series) *float64
}

func (c *Columns) roles() []role {
	optional := datafile.Column{Optional: true}
	unbounded := datafile.Column{Kind: datafile.Unbounded, Optional: true}
	df := c.DF
	if c.Lower != "" {
		df = ""
	}
	return []role{
		{"--estimate-col", c.Estimate, optional, false, func(s *series) *float64 { return &s.Value }},
		{"--true-col", c.Truth, datafile.Column{}, true, func(s *series) *float64 { return &s.Truth }},
		{"--se-col", c.SE, optional, false, func(s *series) *float64 { return &s.SE }},
		{"--df-col", df, unbounded, true, func(s *series) *float64 { return &s.DF }},
		{"--lower-col", c.Lower, unbounded, false, func(s *series) *float64 { return &s.Lower }},
		{"--upper-col", c.Upper, unbounded, false, func(s *series) *float64 { return &s.Upper }},
		{"--p-col", c.P, optional, false, func(s *series) *float64 { return &s.P }},
	}
}

// bind makes a series for each column of estimates, and ties the other columns to them.
func (f *File) bind(c Columns) error {
	if err := f.addSeries(&c); err != nil {
		return err
	}
	for _, r := range c.roles() {
		if err := f.bindRole(r); err != nil {
			return err
		}
	}
	for _, s := range f.series {
		s.readsDF = slices.ContainsFunc(f.fields, func(have field) bool { return have.number == &s.DF })
		f.add(datafile.Column{Name: c.Method, Kind: datafile.Label, Shown: true},
			field{label: &s.Estimator, recurs: true})
		f.add(datafile.Column{Name: c.Replicate, Kind: datafile.Label}, field{label: &s.Trial})
	}
	for i, name := range c.By {
		f.scenario[i].Name = name
		f.add(datafile.Column{Name: name, Kind: datafile.Label, Shown: true},
			field{label: &f.scenario[i].Value, recurs: true})
	}
	return nil
}

func (f *File) add(column datafile.Column, to field) {
	if column.Name != "" {
		f.columns = append(f.columns, column)
		f.fields = append(f.fields, to)
	}
}

func (f *File) addSeries(c *Columns) error {
	names := f.List(c.Estimate)
	if count := len(c.TrueValues); count > 1 && count != len(names) {
		return errUneven("--true-value", count, len(names))
	}
	// With --method-col the rows tell the methods apart, and so the columns are targets.
	columnsAreMethods := len(names) > 1 && c.Method == ""
	f.pairsRows = columnsAreMethods && c.Replicate == ""
	f.scenario = make(experiments.Label, len(c.By))
	nan := math.NaN()
	for i, name := range names {
		if slices.Index(names, name) < i {
			return fmt.Errorf("--estimate-col names %q twice: give each column once", name)
		}
		e := experiments.Estimate{
			Scenario: f.scenario, Estimator: "all", Target: name,
			SE: nan, DF: math.Inf(1), Lower: nan, Upper: nan, P: nan, HasP: c.P != "",
		}
		if len(c.TrueValues) > 0 {
			e.Truth = c.TrueValues[i%len(c.TrueValues)]
		}
		if c.Lower != "" {
			e.DF = nan // a row without limits has no interval, rather than one of another kind
		}
		if columnsAreMethods {
			e.Estimator, e.Target = f.intern(name), f.sharedTarget(c, i)
		}
		f.series = append(f.series, &series{Estimate: e})
	}
	return nil
}

// sharedTarget names what column i of a wide file estimates. Columns with
// different truths get different targets, so that nothing ranks one against the other.
func (f *File) sharedTarget(c *Columns, i int) string {
	truths := f.List(c.Truth)
	for _, value := range c.TrueValues {
		truths = append(truths, fmt.Sprint("true value ", value))
	}
	if i >= len(truths) || len(slices.Compact(slices.Clone(truths))) == 1 {
		return "estimate"
	}
	return truths[i]
}

func (f *File) bindRole(r role) error {
	names := f.List(r.list)
	if len(names) == 0 {
		return nil
	}
	if len(names) != len(f.series) && !(r.shared && len(names) == 1) {
		return errUneven(r.flag, len(names), len(f.series))
	}
	for i, s := range f.series {
		r.column.Name = names[i%len(names)]
		isGap := r.column.Name == "NA" && len(names) > 1 && r.column.Optional && r.field(s) != &s.Value
		if !isGap {
			f.add(r.column, field{number: r.field(s)})
		}
	}
	return nil
}

func errUneven(flag string, items, estimates int) error {
	return fmt.Errorf("%s lists %d and --estimate-col %d: give one for each column of estimates, in the same order",
		flag, items, estimates)
}

// In a file that a run saves, SavedColumns follow the scenario's number and its
// settings. A study of data lines has TestColumns after them.
var (
	SavedColumns = []string{"trial", "estimator", "target", "true", "estimate", "se", "df", "lower", "upper"}
	TestColumns  = []string{"p", "null", "level"}
)

// bindSaved knows the columns of run --save-estimates.
func (f *File) bindSaved() error {
	header := f.Header()
	first := slices.Index(header, "scenario") + 1
	end := slices.Index(header, SavedColumns[0])
	if first == 0 || end < first || len(header) < end+len(SavedColumns) ||
		!slices.Equal(header[end:end+len(SavedColumns)], SavedColumns) {
		return errors.New("name the column of estimates with --estimate-col; " +
			"only a file from run --save-estimates needs no flags")
	}
	c := Columns{
		Estimate: "estimate", Truth: "true", SE: "se", Lower: "lower", Upper: "upper",
		Method: "estimator", Replicate: "trial", By: header[first:end],
	}
	hasTests := slices.Equal(header[end+len(SavedColumns):], TestColumns)
	if hasTests {
		c.P = "p"
	}
	if err := f.bind(c); err != nil {
		return err
	}
	for i, name := range c.By {
		if bare, marked := strings.CutPrefix(name, "scenario_"); marked && slices.Contains(header, bare) {
			f.scenario[i].Name = bare
		}
	}
	s := f.series[0]
	f.add(datafile.Column{Name: "target", Kind: datafile.Label, Shown: true}, field{label: &s.Target, recurs: true})
	if !hasTests {
		return nil
	}
	f.add(datafile.Column{Name: "null"}, field{number: &s.Null})
	f.add(datafile.Column{Name: "level"}, field{number: &f.rowLevel})
	return f.readLevel()
}

// readLevel takes the level from the first row.
func (f *File) readLevel() error {
	found := errors.New("found")
	err := f.Scan([]datafile.Column{{Name: "level"}}, func(row *datafile.Row) error {
		f.Level = row.Numbers[0]
		return found
	})
	if err == found {
		return nil
	}
	return err
}
