package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
)

func init() { commands = append(commands, newFitCommand) }

type fitFlags struct {
	task     experiments.FitTask
	xColumns []string
	yColumn  string
	formula  string
	file     datafile.Options
	trial    trialFlags
	output   outputFlags
}

func newFitCommand(a *app) *cobra.Command {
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
			if err := f.check(c); err != nil {
				return err
			}
			return f.run(c.Context(), a, args[0])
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
	return fmt.Errorf("fit takes one data file, but got %q and %q: quote a formula, and write lists without spaces", args[0], args[1])
}

func (f *fitFlags) bind(c *cobra.Command) {
	flags, d := c.Flags(), &f.task.Data
	bindValue(flags, &f.yColumn, parseWord, "y-col", "", "the `column` to explain, by name or number (default y, else the last of two)")
	bindValue(flags, &f.xColumns, func(text string) ([]string, error) {
		names, err := parseColumnNames(text)
		return append(f.xColumns, names...), err
	}, "x-col", "", "`list` of the columns that explain it (default x, else the first of two)")
	bindValue(flags, &d.Degree, wholeFrom(0), "degree", "1", "the `degree` of the polynomial in the first x column; further ones enter linearly")
	flags.BoolVar(&d.NoIntercept, "no-intercept", false, "leave out the constant term")
	bindValue(flags, &f.formula, parseWord, "model", "", "a `formula` to fit instead, in the x columns and w0, w1, ..., such as 'w0*x/(w1+x)'")
	bindValue(flags, &d.Start, listOf(parseNumber), "start", "", "`list` of starting values for the formula's w0, w1, ...")
	bindValue(flags, &f.task.Estimator, parseWord, "estimator", "unbiased",
		"the `name` of the estimator: unbiased, mle and min-mse are least squares; laplace, t:NU and t resist outliers")
	flags.StringVar((*string)(&f.task.SE), "se-type", string(fit.Classical), "the `type` of standard errors: classical, or hc0 to hc3 for noise of unequal variance")
	completeWith(c, "estimator", fit.Names()...)
	completeWith(c, "se-type", string(fit.Classical), string(fit.HC0), string(fit.HC1), string(fit.HC2), string(fit.HC3))
	bindLevel(c, &d.Level)
	f.trial.bind(c, "")
	f.file.AddFlags(flags)
	f.output.bind(c)
}

// parseColumnNames reads a list in which a name with a comma stands in double quotes.
func parseColumnNames(text string) ([]string, error) {
	if !strings.HasPrefix(text, `"`) && !strings.Contains(text, `,"`) {
		return listOf(parseWord)(text)
	}
	names, err := csv.NewReader(strings.NewReader(text)).Read()
	if err != nil || slices.Contains(names, "") {
		return nil, fmt.Errorf(`%q is no list of names: write one like dose,"mass, dry"`, text)
	}
	return names, nil
}

// check refuses flags that do not go together, before any data are read.
func (f *fitFlags) check(c *cobra.Command) error {
	switch given := c.Flags().Changed; {
	case given("model") && (given("degree") || given("no-intercept")):
		return errors.New("--model is the whole curve: leave out --degree and --no-intercept")
	case given("start") && !given("model"):
		return errors.New("--start is for a formula: give --model too, or leave it out")
	case f.task.Data.Degree > 30:
		return fmt.Errorf("--degree %d is past the limit of 30: use a lower degree", f.task.Data.Degree)
	case f.task.Data.Degree == 0 && len(f.xColumns) > 1:
		return fmt.Errorf("--degree 0 leaves the column %q out of the fit: take it out of --x-col instead", f.xColumns[0])
	}
	return f.output.check()
}

func (f *fitFlags) run(ctx context.Context, a *app, path string) error {
	if err := refuseOverwrite(f.output.files, path); err != nil {
		return err
	}
	f.file.Stdin, f.file.Warn, f.file.Coefficients = a.stdin, a.warn, f.coefficients()
	data, err := untilDone(ctx, func() (*datafile.Data, error) { return f.file.ReadXY(path, f.xColumns, f.yColumn) })
	if err != nil {
		return err
	}
	task := f.task
	task.SE = fit.SEType(strings.ToLower(string(task.SE)))
	task.Data.X, task.Data.MoreX, task.Data.Y = data.X[0], data.X[1:], data.Y
	task.XNames, task.YName, task.Dropped = data.XNames, data.YName, data.Dropped
	task.Trials, task.Seed, task.Alpha = f.trial.trials, f.trial.seed, f.trial.alpha
	if f.formula != "" {
		if task.Data.Model, err = f.parseModel(data.XNames); err != nil {
			return err
		}
	}
	options, wipe := a.runOptions(f.trial.workers)
	result, err := experiments.Fit(ctx, task, options)
	wipe()
	return f.output.deliver(a, result, err)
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
	if err != nil && len(f.xColumns) == 0 && strings.Contains(err.Error(), "unknown name") {
		return nil, fmt.Errorf("--model: %w, or choose other columns with --x-col", err)
	} else if err != nil {
		return nil, fmt.Errorf("--model: %w", err)
	}
	for k, name := range variables {
		if !formula.Uses(k) && len(f.xColumns) > 0 {
			return nil, fmt.Errorf("--model does not use the column %q: take it out of --x-col, or write it in the formula, between backquotes if it looks like a coefficient", name)
		}
	}
	if p, have := formula.NumCoefficients(), len(f.task.Data.Start); p != have && p > 0 {
		return nil, fmt.Errorf("--start needs one value for each of the formula's coefficients: %d, not %d; rough guesses will do", p, have)
	}
	return formula, nil
}
