package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/experiments"
)

func init() { commands = append(commands, newRunCommand) }

type runFlags struct {
	trial     trialFlags
	scenario  scenarioFlags
	estimator estimatorFlags
	output    outputFlags
}

func newRunCommand(a *app) *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:   "run",
		Short: "Simulate, refit, and tabulate bias, spread and coverage",
		Long: `Draw y = f(x, w) + noise, refit every trial, and compare the estimates of w and of the noise
variance beta with exact theory. Lists multiply into a grid of scenarios.`,
		Example: `  mlesim run --trials 10000
  mlesim run --n 10,20,50 --beta 0.09,4
  mlesim run --w 1,2,3 --degree 1 --out result.json
  mlesim run --noise laplace --n 100 --estimators unbiased,laplace
  mlesim run --engine reference`,
		Args: noArgs,
		RunE: func(c *cobra.Command, _ []string) error { return f.run(c.Context(), a) },
	}
	f.trial.bind(c, "10000")
	f.scenario.bind(c)
	f.estimator.bind(c)
	f.output.bind(c)
	return c
}

func (f *runFlags) run(ctx context.Context, a *app) error {
	if err := f.output.check(); err != nil {
		return err
	}
	study := f.trial.study()
	f.estimator.apply(&study)
	var err error
	if study.Scenarios, study.Skipped, err = f.scenario.scenarios(a); err != nil {
		return err
	}
	options, wipe := a.runOptions(f.trial.workers)
	options.Timeout = f.estimator.timeout
	result, err := experiments.Run(ctx, study, options)
	wipe()
	return f.output.deliver(a, result, err)
}
