package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile"
	"github.com/mlesim/mlesim/sim/sequence"
)

func init() { commands = append(commands, newSequenceCommand) }

func newSequenceCommand(a *app) *cobra.Command {
	var (
		scenario sequenceFlags
		trial    trialFlags
		long     longRunFlags
		output   outputFlags
	)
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
  mlesim sequence --objective permutation --learner xlnet --sequences 30000 --trials 2
  mlesim sequence --source my-source.json --out result.html`,
		Args:              atMostOneStudy,
		ValidArgsFunction: cobra.FixedCompletions([]string{"toml"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(c *cobra.Command, args []string) (err error) {
			var file *studyfile.File
			if len(args) > 0 {
				a.inputs = append(a.inputs, args[0])
				if file, err = readSequenceStudy(args[0]); err != nil {
					return err
				}
			}
			study, err := scenario.study(a, &trial, c.Flags(), file)
			if err != nil {
				return err
			}
			return long.run(c.Context(), a, study, trial.workers, 0, &output)
		},
	}
	scenario.bind(c.Flags())
	trial.bind(c, "")
	trials := c.Flags().Lookup("trials")
	trials.Value = &value[int64]{into: &trial.trials, parse: wholeFrom[int64](1)} // one network is worth training
	trials.Usage = "the `number` of samples to draw and fit (default 10000, or 4 with xlnet)"
	long.bind(c)
	output.bind(c)
	completeWith(c, "objective", experiments.Autoregressive, experiments.Masked, experiments.Permutation)
	completeWith(c, "learner", string(sequence.Table), string(sequence.XLNet))
	_ = c.RegisterFlagCompletionFunc("source", cobra.FixedCompletions(sequence.BuiltinNames(), cobra.ShellCompDirectiveDefault)) // the flag exists
	return c
}

// submitKeys are what a study file may hold for submit alone.
var submitKeys = []string{"shards", "dir", "wait"}

func readSequenceStudy(path string) (*studyfile.File, error) {
	file, err := readStudyFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; a source file goes after --source", err)
	}
	file.Top.Settings = slices.DeleteFunc(file.Top.Settings, func(s studyfile.Setting) bool { return slices.Contains(submitKeys, s.Key) })
	return file, nil
}

// isSequenceStudy reports whether the file has a key that only sequence studies have.
func isSequenceStudy(file *studyfile.File) bool {
	keys := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(sequenceFlags).bind(keys)
	return slices.ContainsFunc(append([]studyfile.Table{file.Top}, file.Scenarios...), func(t studyfile.Table) bool {
		return slices.ContainsFunc(t.Settings, func(s studyfile.Setting) bool { return keys.Lookup(s.Key) != nil })
	})
}

// fromSequenceFile lets a command whose flags are for curves take a sequence study.
func (f *studyFlags) fromSequenceFile(a *app, flags *pflag.FlagSet, file *studyfile.File) (study experiments.Study, err error) {
	var forCurves cobra.Command
	new(scenarioFlags).bind(&forCurves)
	new(estimatorFlags).bind(&forCurves)
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.VisitAll(func(flag *pflag.Flag) {
		if forCurves.Flags().Lookup(flag.Name) == nil {
			all.AddFlag(flag)
		} else if flag.Changed {
			err = fmt.Errorf("--%s is for curves, and %s is a study of sequences: leave the flag out", flag.Name, file.Path)
		}
	})
	if err != nil {
		return study, err
	}
	var scenario sequenceFlags
	scenario.bind(all)
	return scenario.study(a, &f.trial, all, file)
}
