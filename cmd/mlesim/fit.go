package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
)

type fitFlags struct {
	task     experiments.FitTask
	xColumns []string
	yColumn  string
	formula  string
	file     datafile.Options
	study    study.Flags
	output   output.Flags
}

func newFitCommand(con *console.Console) *cobra.Command {
	var f fitFlags
	c := &cobra.Command{
		Use:   "fit DATA",
		Short: "Fit a curve to your data, and see how far the fit can be trusted",
		Long: `Fit a polynomial, a linear model or any formula to the data in a CSV, TSV, text or xlsx file
(- is standard input). With --trials, take the fit as the truth, simulate new data at the same x,
and report each coefficient's bias, spread and real coverage.`,
		Example: `  mlesim fit data.csv --degree 2
  mlesim fit data.csv --y-col loss --x-col air,water --se-type hc3
  mlesim fit data.csv --estimator t:4
  mlesim fit data.csv --model 'w0*x/(w1+x)' --start 200,0.1 --trials 10000 --out fit.html`,
		Args: oneDataFile,
		RunE: func(c *cobra.Command, args []string) error {
			if err := f.check(c, con, args[0]); err != nil {
				return err
			}
			return f.run(c.Context(), con, args[0])
		},
	}
	f.bind(c)
	return c
}

func oneDataFile(_ *cobra.Command, args []string) error {
	switch len(args) {
	case 0:
		return errors.New("fit needs a data file, or - for standard input, as in: mlesim fit data.csv")
	case 1:
		return nil
	}
	return fmt.Errorf("fit takes one data file, but got %q and %q: quote a formula, and write lists without spaces",
		args[0], args[1])
}

func (f *fitFlags) bind(c *cobra.Command) {
	d := &f.task.Data
	flags.Bind(c, setting.Keys{{
		Name: "y-col", Value: setting.One(&f.yColumn, setting.Word),
		Usage: "the `column` to explain, by name or number (default y, else the last of two)",
	}, {
		Name: "x-col", Value: setting.Items(&f.xColumns, parseColumnNames),
		Usage: "`list` of the columns that explain it (default x, else the first of two)",
	}, {
		Name: "degree", Value: setting.One(&d.Degree, setting.WholeFrom(0)), Default: "1",
		Usage: "the `degree` of the polynomial in the first x column; further ones enter linearly",
	}, {
		Name: "no-intercept", Value: setting.Bool(&d.NoIntercept),
		Usage: "leave out the constant term",
	}, {
		Name: "model", Value: setting.One(&f.formula, setting.Word),
		Usage: "a `formula` to fit instead, in the x columns and w0, w1, ..., such as 'w0*x/(w1+x)'",
	}, {
		Name: "start", Value: setting.One(&d.Start, setting.ListOf(setting.Number)),
		Usage: "`list` of starting values for the formula's w0, w1, ...",
	}, {
		Name: "estimator", Value: setting.One(&f.task.Estimator, setting.Word), Default: "unbiased",
		Usage: "the `name` of the estimator: unbiased, mle and min-mse are least squares; " +
			"laplace, t:NU and t resist outliers",
		Choices: fit.Names(),
	}, {
		Name: "se-type", Value: setting.Text(&f.task.SE), Default: string(fit.Classical),
		Usage:   "the `type` of standard errors: classical, or hc0 to hc3 for noise of unequal variance",
		Choices: []string{string(fit.Classical), string(fit.HC0), string(fit.HC1), string(fit.HC2), string(fit.HC3)},
	}}...)
	shared := f.study.Pick("level", "trials", "seed", "alpha", "workers")
	shared.Find("trials").Default = "" // nothing is simulated unless it is asked for
	flags.Bind(c, shared...)
	f.file.AddFlags(c.Flags())
	flags.Bind(c, f.output.Keys()...)
}

// parseColumnNames reads a list in which a name with a comma stands in double quotes.
func parseColumnNames(text string) ([]string, error) {
	if !strings.HasPrefix(text, `"`) && !strings.Contains(text, `,"`) {
		return setting.ListOf(setting.Word)(text)
	}
	names, err := csv.NewReader(strings.NewReader(text)).Read()
	if err != nil || slices.Contains(names, "") {
		return nil, fmt.Errorf(`%q is no list of names: write one like dose,"mass, dry"`, text)
	}
	return names, nil
}

// check refuses flags that do not go together, before any data are read.
func (f *fitFlags) check(c *cobra.Command, con *console.Console, path string) error {
	switch given := c.Flags().Changed; {
	case given("model") && (given("degree") || given("no-intercept")):
		return errors.New("--model is the whole curve: leave out --degree and --no-intercept")
	case given("start") && !given("model"):
		return errors.New("--start is for a formula: give --model too, or leave it out")
	case f.task.Data.Degree > 30:
		return fmt.Errorf("--degree %d is past the limit of 30: use a lower degree", f.task.Data.Degree)
	case f.task.Data.Degree == 0 && len(f.xColumns) > 1:
		return fmt.Errorf("--degree 0 leaves the column %q out of the fit: take it out of --x-col instead",
			f.xColumns[0])
	}
	if f.study.Trials.Count == 0 {
		con.WarnOfUnused(c.Flags().Changed, "without --trials, since nothing is simulated", "seed", "alpha", "workers")
	}
	return f.output.Check(con, path)
}

func (f *fitFlags) run(ctx context.Context, con *console.Console, path string) error {
	f.file.Stdin, f.file.Warn = con.Stdin, con.Warn
	f.file.Coefficients = f.coefficients()
	data, err := f.file.ReadXY(path, f.xColumns, f.yColumn)
	if err != nil {
		return err
	}
	task := f.task
	task.SE = fit.SEType(strings.ToLower(string(task.SE)))
	task.Data.X, task.Data.MoreX = data.X[0], data.X[1:]
	task.Data.Y = data.Y
	task.XNames, task.YName = data.XNames, data.YName
	task.Dropped, task.Origin = data.Dropped, data.Origin
	task.Data.Level = f.study.Estimators.Level
	task.Trials = f.study.Trials.Count
	task.Seed, task.Alpha = f.study.Trials.Seed, f.study.Trials.Alpha
	if f.formula != "" {
		task.Data.Model, err = f.parseModel(data.XNames)
		if err != nil {
			return err
		}
	}
	options, wipe := con.RunOptions(f.study.Workers)
	result, err := experiments.Fit(ctx, task, options)
	wipe()
	return f.output.Deliver(con, result, err)
}

// coefficients is p, as far as the flags tell it.
func (f *fitFlags) coefficients() int {
	d := f.task.Data
	if f.formula != "" {
		return len(d.Start)
	}
	p := d.Degree + max(len(f.xColumns), 1)
	if d.NoIntercept {
		p--
	}
	return p
}

func (f *fitFlags) parseModel(variables []string) (*model.Formula, error) {
	formula, err := model.ParseFormula(f.formula, variables...)
	if errors.Is(err, model.ErrUnknownName) && len(f.xColumns) == 0 {
		return nil, fmt.Errorf("--model: %w, or choose other columns with --x-col", err)
	} else if err != nil {
		return nil, fmt.Errorf("--model: %w", err)
	}
	for k, name := range variables {
		if !formula.Uses(k) && len(f.xColumns) > 0 {
			return nil, fmt.Errorf("--model does not use the column %q: take it out of --x-col, "+
				"or write it in the formula, between backquotes if it looks like a coefficient", name)
		}
	}
	if p, have := formula.NumCoefficients(), len(f.task.Data.Start); p != have && p > 0 {
		return nil, fmt.Errorf("--start needs one value for each of the formula's coefficients: "+
			"%d, not %d; rough guesses will do", p, have)
	}
	return formula, nil
}
