package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/longrun"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
	"github.com/mlesim/mlesim/sim/sequence"
)

func newSequenceCommand(con *console.Console) *cobra.Command {
	var settings study.Flags
	var long longrun.Flags
	runKeys := slices.Concat(settings.Pick("workers"), long.Keys())
	c := &cobra.Command{
		Use:   "sequence [STUDY.toml]",
		Short: "Compare likelihood objectives on token sequences",
		Long: `Draw sequences from a known source, fit them under the autoregressive, masked and permutation
objectives, and score each fit exactly. kl is the fit's divergence from the source in nats, and floor
is the part of it that no amount of data removes. Lists multiply into a grid of scenarios.

A source file holds a Markov chain of any order, or a hidden Markov model:
  {"kind": "markov", "length": 5, "initial": [0.5, 0.5], "transition": [[0.9, 0.1], [0.2, 0.8]]}
  {"kind": "hmm", "length": 5, "initial": [...], "transition": [[...]], "emission": [[...]]}`,
		Example: `  mlesim sequence --source markov2 --mask 1,3
  mlesim sequence --objective autoregressive --context 0,1,2 --sequences 100,1000
  mlesim sequence --source markov2 --segment 2 --memory 0,1,2
  mlesim sequence --objective permutation --learner xlnet --sequences 30000 --trials 2
  mlesim sequence --source my-source.json --out result.html`,
		Args:              study.AtMostOneFile,
		ValidArgsFunction: filesEndingIn("toml"),
		RunE: func(c *cobra.Command, args []string) error {
			options := settings.Options(con, c, runKeys, submitKeys...)
			options.Sequences = true
			s, err := settings.Load(con, options, args)
			if err != nil {
				return err
			}
			long.WarnOfUnused(con, c.Flags().Changed)
			return long.Run(c.Context(), con, s, settings.Workers, 0)
		},
	}
	flags.Bind(c, slices.Concat(settings.SequenceKeys(), runKeys)...)
	namesOrFiles := cobra.FixedCompletions(sequence.BuiltinNames(), cobra.ShellCompDirectiveDefault)
	_ = c.RegisterFlagCompletionFunc("source", namesOrFiles) // the flag exists
	return c
}
