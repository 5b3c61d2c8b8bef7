package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/schedule"
)

func init() { commands = append(commands, newTestCommand) }

type testFlags struct {
	battery  estimatortest.Battery
	builtIn  string
	trial    trialFlags
	scenario scenarioFlags
	output   outputFlags
	// ownCases holds the flags that replace the default cases.
	ownCases *pflag.FlagSet
}

func newTestCommand(a *app) *cobra.Command {
	var f testFlags
	c := &cobra.Command{
		Use:   "test --expect NAME [flags] -- COMMAND...",
		Short: "Check your own estimator, in any language, and name its bugs",
		Long: `Send a battery of data sets to a program, and check its fits: each against the built-in fit, all
against exact properties, and their bias, spread and coverage against theory. Scenario flags, such
as --n and --degree, replace the battery's cases with your own.

The program reads one request per line, and writes one reply per line:
  -> {"id": 0, "degree": 1, "level": 0.95, "x": [0.0, 1.0, 2.0], "y": [1.0, 0.0, 2.0]}
  <- {"id": 0, "w": [0.5, 0.5], "beta": 0.5}
w has the lowest power first, and beta is the noise variance. beta, se, df, lower and upper are optional.

What to expect:
  mle       least squares, with beta and any standard errors from RSS/n
  unbiased  least squares, with them from RSS/(n-p)
  laplace   least absolute deviations
  t:NU      the maximum of the t likelihood with NU degrees of freedom
  valid     any method: w and beta have no bias, and intervals do not cover too little`,
		Example: `  mlesim test --expect mle -- python3 my_fit.py
  mlesim test --expect unbiased --out junit.xml -- Rscript my_fit.R
  mlesim test --expect valid --degree 1 --n 15,50 -- ./theil-sen
  mlesim test --expect unbiased --estimator mle`,
		RunE: func(c *cobra.Command, args []string) error { return f.run(c, a, args) },
	}
	f.bind(c)
	return c
}

func (f *testFlags) bind(c *cobra.Command) {
	flags, b := c.Flags(), &f.battery
	bindValue(flags, &b.Expect, parseWord, "expect", "", "the `name` of what the estimator should be: mle, unbiased, laplace, t:NU or valid")
	bindValue(flags, &f.builtIn, parseWord, "estimator", "", "test the built-in estimator of this `name`, in place of a command")
	bindValue(flags, &b.MinDigits, parsePositive, "min-digits", "8", "the `number` of digits to which fits must agree with the built-in one")
	flags.BoolVar(&b.Strict, "strict", false, "ask for --min-digits on ill-conditioned data too")
	bindValue(flags, &b.MaxFailures, parseAllowance, "max-failures", "0", "the `number` of fits that may fail, or a share such as 0.01 or 1%")
	bindTimeout(c, &b.Timeout)
	bindLevel(c, &b.Level)
	bindEngine(c, &b.Engine)
	f.trial.bind(c, "")
	flags.Lookup("trials").Usage = "the `number` of data sets in each statistical case (default 1000, or 4000 for valid)"
	_ = flags.MarkHidden("workers") // a ceiling, which one process never reaches
	f.output.bind(c)
	completeWith(c, "expect", "mle", "unbiased", "laplace", "t:4", "valid")
	completeWith(c, "estimator", fit.Names()...)

	var scenario cobra.Command
	f.scenario.bind(&scenario)
	f.ownCases = scenario.Flags()
	f.ownCases.SortFlags = false
	flags.AddFlagSet(f.ownCases)
	_ = flags.MarkHidden("model") // it stays, so as to be refused with a reason
}

// parseAllowance reads a count, or a share below 1.
func parseAllowance(text string) (float64, error) {
	number, percent := strings.CutSuffix(text, "%")
	v, err := parseNumber(number)
	if err != nil || v < 0 || percent && v >= 100 || !percent && v > 1 && v != float64(int64(v)) {
		return 0, fmt.Errorf("%q is no allowance: give a count such as 5, or a share below 1 such as 0.01 or 1%%", text)
	}
	if percent {
		v /= 100
	}
	return v, nil
}

func (f *testFlags) subject(c *cobra.Command, args []string) (sim.Estimator, error) {
	switch {
	case f.battery.Expect == "":
		return sim.Estimator{}, errors.New("say what the estimator should be, with --expect mle, unbiased, laplace, t:NU or valid")
	case len(args) > 0 && f.builtIn != "":
		return sim.Estimator{}, errors.New("both --estimator and a command name what to test: give only one of them")
	case len(args) == 0 && f.builtIn == "":
		return sim.Estimator{}, errors.New("there is nothing to test: end with -- and a command, as in -- python3 my_fit.py, or give --estimator")
	case c.ArgsLenAtDash() > 0:
		return sim.Estimator{}, fmt.Errorf("%q stands before --: put the whole command after it", args[0])
	}
	return sim.Estimator{Name: f.builtIn, Command: args}, nil
}

func (f *testFlags) run(c *cobra.Command, a *app, args []string) error {
	subject, err := f.subject(c, args)
	if err != nil {
		return err
	}
	if err := f.output.check(f.scenario.xFile); err != nil {
		return err
	}
	b := f.battery
	b.Trials, b.Seed, b.Alpha = f.trial.trials, f.trial.seed, f.trial.alpha
	var skipped []experiments.Label
	own := false
	f.ownCases.VisitAll(func(flag *pflag.Flag) { own = own || flag.Changed })
	if own {
		if b.Scenarios, skipped, err = f.scenario.scenarios(a); err != nil {
			return err
		}
	}
	for _, cell := range skipped {
		a.warn(fmt.Sprintf("skipping %v, which has fewer points than coefficients", cell))
	}
	options, wipe := a.runOptions(1)
	b.Progress = throttled(options.Progress)
	result, err := b.Run(c.Context(), subject)
	wipe()
	return f.output.deliver(a, result, err)
}

// throttled passes on news of single fits about ten times a second.
func throttled(show func(schedule.Progress)) func(done, total int64) {
	if show == nil {
		return nil
	}
	var last time.Time
	return func(done, total int64) {
		if time.Since(last) > 100*time.Millisecond {
			last = time.Now()
			show(schedule.Progress{Done: done, Total: total, Fraction: float64(done) / float64(total)})
		}
	}
}
