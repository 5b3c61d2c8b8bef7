package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/fittask"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
	"github.com/mlesim/mlesim/experiments"
)

type fitFlags struct {
	task   fittask.Flags
	study  study.Flags
	output output.Flags
}

func newFitCommand(con *console.Console) *cobra.Command {
	var f fitFlags
	c := &cobra.Command{
		Use:   "fit DATA",
		Short: "Fit a curve or a law to your data, and see how far the fit can be trusted",
		Long: `Fit a polynomial, a linear model, any formula or a law to the data in a CSV, TSV, text or xlsx
file (- is standard input). A formula needs no starting values. With --trials, take the fit as the
truth, simulate new data at the same x, and report each parameter's bias, spread and real coverage.`,
		Example: `  mlesim fit data.csv --degree 2
  mlesim fit data.csv --y-col loss --x-col air,water --se-type hc3
  mlesim fit data.csv --model 'v ~ Vmax*S/(Km+S)' --trials 10000 --out fit.html
  mlesim fit data.csv --model 'y ~ a*exp(-k*t)' --sigma-col dy --target 'half=log(2)/k' --by-col well
  mlesim fit data.csv --model 'dead ~ bernoulli(logistic(a + b*dose))' --estimator firth`,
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
	shared := f.study.Pick("target", "level", "trials", "seed", "alpha", "workers")
	shared.Find("target").Usage = "a quantity to derive from the parameters, as `NAME=FORMULA`; may be repeated"
	shared.Find("trials").Default = "" // nothing is simulated unless it is asked for
	flags.Bind(c, f.task.Keys()...)
	flags.Bind(c, shared...)
	f.task.File.AddFlags(c.Flags())
	flags.Bind(c, f.output.Keys()...)
	flags.Arrange(c,
		flags.Group{Title: "The model", Names: []string{
			"model", "degree", "no-intercept", "start", "lower", "upper", "target", "estimator", "se-type", "level",
		}},
		flags.Group{Title: "The data", Names: []string{
			"y-col", "x-col", "weight-col", "sigma-col", "by-col", "where", "lines", "sheet", "decimal", "encoding",
		}},
		flags.Group{Title: "Simulation", Names: []string{"trials", "seed", "alpha", "workers"}},
		flags.Group{Title: "Output"},
	)
}

// check refuses flags that do not go together, before any data are read.
func (f *fitFlags) check(c *cobra.Command, con *console.Console, path string) error {
	if err := f.task.Check(c.Flags().Changed); err != nil {
		return err
	}
	if f.study.Base().Trials == 0 {
		con.WarnOfUnused(c.Flags().Changed, "without --trials, since nothing is simulated", "seed", "alpha")
		if !c.Flags().Changed("by-col") && !c.Flags().Changed("y-col") { // groups are fitted side by side
			con.WarnOfUnused(c.Flags().Changed, "without --trials, since nothing is simulated", "workers")
		}
	}
	return f.output.Check(con, path)
}

func (f *fitFlags) run(ctx context.Context, con *console.Console, path string) error {
	shared, base := &f.task.Shared, f.study.Base()
	shared.Targets, shared.Data.Level = f.study.Targets(), base.Level
	shared.Trials = base.Trials
	shared.Seed, shared.Alpha = base.Seed, base.Alpha
	f.task.File.Stdin, f.task.File.Warn = con.Stdin, con.Warn
	tasks, err := f.task.Read(path)
	if err != nil {
		return err
	}
	options, wipe := con.RunOptions(f.study.Workers)
	var result *experiments.Result
	if tasks[0].Group == "" {
		result, err = experiments.Fit(ctx, tasks[0], options)
	} else {
		result, err = experiments.FitEach(ctx, tasks, options)
	}
	wipe()
	return f.output.Deliver(con, result, err)
}
