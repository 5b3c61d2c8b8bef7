package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/longrun"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
)

// submitKeys are what a study file may hold for submit alone.
var submitKeys = []string{"shards", "dir", "wait"}

func newRunCommand(con *console.Console) *cobra.Command {
	var settings study.Flags
	var long longrun.Flags
	longKeys := append(long.Keys(), long.EstimatesKey())
	c := &cobra.Command{
		Use:   "run [STUDY.toml | RESULT.json]",
		Short: "Simulate, refit, and tabulate bias, spread and coverage",
		Long: `Draw y = f(x, w) + noise, refit every trial, and compare the estimates of w and of the noise
variance beta with exact theory. Lists multiply into a grid of scenarios.

With --data, --generator or --set it is any study: say how the data arise, and try any estimator on them.

The keys of a study file are the names of the flags, and flags override them. Given a saved result,
run does its study again.`,
		Example: `  mlesim run --trials 10000
  mlesim run --n 10,20,50 --beta 0.09,4
  mlesim run --w 1,2,3 --degree 1 --out result.json
  mlesim run --noise laplace --n 100 --estimators unbiased,laplace
  mlesim run --set b=0,1 --data 'x ~ normal(0,1); y ~ normal(b*x, exp(x))' \
    --model 'y ~ a + b*x' --estimators unbiased,hc3
  mlesim run study.toml --trials 1e9 --checkpoint progress.json
  mlesim run study.toml --shard 3/8 --out shards/3.json`,
		Args:              study.AtMostOneFile,
		ValidArgsFunction: filesEndingIn("toml", "json"),
		RunE: func(c *cobra.Command, args []string) error {
			options := settings.Options(con, c, slices.Concat(settings.RunnerKeys(), longKeys), submitKeys...)
			s, err := settings.Load(con, options, args)
			if err != nil {
				return err
			}
			long.WarnOfUnused(con, c.Flags().Changed)
			return long.Run(c.Context(), con, s, settings.Workers, settings.Timeout)
		},
	}
	flags.Bind(c, slices.Concat(settings.Keys(), longKeys)...)
	flags.Arrange(c,
		flags.Group{Title: "Trials", Names: settings.TrialKeys().Names()},
		flags.Group{Title: "Size and noise", Names: []string{"n", "beta", "sigma", "precision", "noise"}},
		flags.Group{Title: "A curve", Names: []string{"w", "degree", "truth"}},
		flags.Group{Title: "Any study", Names: append(settings.ProcessKeys().Names(), "model")},
		flags.Group{Title: "Fixed x", Names: settings.CurveKeys().Names()},
		flags.Group{Title: "Estimators", Names: append(settings.EstimatorKeys().Names(), "timeout", "allow-exec")},
		flags.Group{Title: "Output", Names: []string{"format", "out", "plots", "plot-format", "save-estimates"}},
		flags.Group{Title: "Running"},
	)
	return c
}
