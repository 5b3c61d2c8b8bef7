package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/atomicfile"
)

// estimatesFlag is --save-estimates, with the file that it is writing.
type estimatesFlag struct {
	path string

	file      *atomicfile.File
	out       *csv.Writer
	settings  []string
	label     experiments.Label
	scenarios map[string]int
	record    []string // starts with the cells of label
}

func (f *estimatesFlag) bind(c *cobra.Command) {
	bindValue(c.Flags(), &f.path, parseWord, "save-estimates", "", "write every trial's estimates to a CSV `file`, in the long form that summarize reads")
	_ = c.MarkFlagFilename("save-estimates", "csv") // the flag exists
}

// start makes a run with these options write its estimates, if the flag was
// given. Call finish after the run.
func (f *estimatesFlag) start(study experiments.Study, options *experiments.Options, inputs []string) (err error) {
	if f.path == "" {
		return nil
	}
	if f.path == "-" {
		return errors.New("--save-estimates cannot share standard output with the report: give a file name")
	}
	if slices.ContainsFunc(inputs, func(input string) bool { return samePath(f.path, input) }) {
		return fmt.Errorf("--save-estimates %s would replace the input: give another name", f.path)
	}
	if extension := strings.ToLower(filepath.Ext(f.path)); !slices.Contains([]string{".csv", ".txt", ""}, extension) {
		return fmt.Errorf("--save-estimates writes CSV, not %s: give a name that ends in .csv", extension)
	}
	if err := f.number(study); err != nil {
		return err
	}
	if f.file, err = atomicfile.Create(f.path); err != nil {
		return fmt.Errorf("--save-estimates: %w", err)
	}
	f.out, options.Observe = csv.NewWriter(f.file), study.EachEstimate(f.write)
	// The writer keeps an error for finish.
	_ = f.out.Write(slices.Concat([]string{"scenario"}, f.settings, []string{"trial", "estimator", "target", "true", "estimate", "se", "df", "lower", "upper"}))
	return nil
}

// number gives each scenario its number, and each setting that any of them has a column.
func (f *estimatesFlag) number(study experiments.Study) error {
	f.scenarios = map[string]int{}
	for i, scenario := range study.Scenarios {
		resolved, err := scenario.Resolve()
		if err != nil {
			return err
		}
		label := experiments.LabelOf(resolved)
		f.scenarios[label.String()] = i + 1
		for _, s := range label {
			if !slices.Contains(f.settings, s.Name) {
				f.settings = append(f.settings, s.Name)
			}
		}
	}
	return nil
}

func (f *estimatesFlag) write(e *experiments.Estimate) error {
	if !slices.Equal(e.Scenario, f.label) {
		f.label, f.record = e.Scenario, []string{strconv.Itoa(f.scenarios[e.Scenario.String()])}
		for _, name := range f.settings {
			value := e.Scenario.Get(name)
			if value == "" {
				value = "default" // an empty cell would drop the row from a summary
			}
			f.record = append(f.record, asText(value))
		}
	}
	f.record = append(f.record[:1+len(f.settings)], e.Trial, asText(e.Estimator), e.Target)
	for _, v := range [...]float64{e.Truth, e.Value, e.SE, e.DF, e.Lower, e.Upper} {
		f.record = append(f.record, asNumber(v))
	}
	if err := f.out.Write(f.record); err != nil {
		return fmt.Errorf("--save-estimates: %w", err)
	}
	return nil
}

// finish puts the file in place if the run gave a result, even a partial one.
// It returns the run's error, or else its own.
func (f *estimatesFlag) finish(result *experiments.Result, runErr error) error {
	if f.file == nil {
		return runErr
	}
	defer f.file.Abort()
	if result == nil {
		return runErr
	}
	f.out.Flush()
	err := f.out.Error()
	if err == nil {
		err = f.file.Commit()
	}
	if err != nil {
		return fmt.Errorf("--save-estimates: %w", err)
	}
	return runErr
}

// asNumber writes every digit, and R's words for the rest.
func asNumber(v float64) string {
	if math.IsNaN(v) {
		return "NA"
	}
	return strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+")
}

// asText puts an apostrophe before what a spreadsheet would run as a formula.
func asText(s string) string {
	if start := strings.TrimLeft(s, " \t\r"); start != "" && strings.ContainsAny(start[:1], "=+-@") {
		return "'" + s
	}
	return s
}
