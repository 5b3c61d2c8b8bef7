package main

import (
	"github.com/spf13/cobra"
)

func init() { commands = append(commands, newRunCommand) }

type runFlags struct {
	study  studyFlags
	long   longRunFlags
	output outputFlags
}

func newRunCommand(a *app) *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:   "run [STUDY.toml | RESULT.json]",
		Short: "Simulate, refit, and tabulate bias, spread and coverage",
		Long: `Draw y = f(x, w) + noise, refit every trial, and compare the estimates of w and of the noise
variance beta with exact theory. Lists multiply into a grid of scenarios.

The keys of a study file are the names of the flags, and flags override them. Given a saved result,
run does its study again.`,
		Example: `  mlesim run --trials 10000
  mlesim run --n 10,20,50 --beta 0.09,4
  mlesim run --w 1,2,3 --degree 1 --out result.json
  mlesim run --noise laplace --n 100 --estimators unbiased,laplace
  mlesim run study.toml --trials 1e9 --checkpoint progress.json
  mlesim run study.toml --shard 3/8 --out shards/3.json`,
		Args: atMostOneStudy,
		RunE: func(c *cobra.Command, args []string) error {
			study, err := f.study.load(a, c, args, submitKeys...)
			if err != nil {
				return err
			}
			return f.long.run(c.Context(), a, study, f.study.trial.workers, f.study.estimator.timeout, &f.output)
		},
	}
	f.study.bind(c)
	f.long.bind(c)
	f.output.bind(c)
	f.long.estimates.bind(c)
	return c
}
