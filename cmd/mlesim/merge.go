package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/slurm"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/checkpoint"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
)

func newMergeCommand(con *console.Console) *cobra.Command {
	var partial bool
	var out output.Flags
	c := &cobra.Command{
		Use:   "merge DIR | SHARD.json...",
		Short: "Join shards into the result of the whole study",
		Long: `Join the shards that run --shard saved. The rows are those of the unsplit run, bit for bit.
Nothing is fitted again, and no program that the study names is started.`,
		Example: `  mlesim merge shards --out result.json --out report.html
  mlesim merge 1.json 2.json 3.json
  mlesim merge shards --partial`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("merge needs the shards: name their folder, or their files")
			}
			if err := out.Check(con); err != nil {
				return err
			}
			result, err := merge(con, args, partial)
			if err != nil {
				return err
			}
			return out.Deliver(con, result, nil)
		},
	}
	flags.Bind(c, setting.Key{
		Name: "partial", Value: setting.Bool(&partial),
		Usage: "report on the shards that are there, though some are missing or damaged",
	})
	flags.Bind(c, out.Keys()...)
	return c
}

// merge joins the shards in the given files and folders.
func merge(con *console.Console, paths []string, partial bool) (*experiments.Result, error) {
	merged, err := checkpoint.Merge(paths, checkpoint.MergeOptions{SkipDamaged: partial, Warn: con.Warn})
	if err != nil {
		return nil, err
	}
	s, err := study.OfShards(merged.Header)
	if err != nil {
		return nil, err
	}
	missing := merged.Missing()
	gap := slurm.Missing(missing, merged.Header.Shards)
	if len(missing) > 0 && !partial {
		return nil, fmt.Errorf("%s: run what is missing, or see the rest with --partial", gap)
	}
	result, err := merged.Result(s)
	if err == nil && len(missing) > 0 {
		result.Warnings = append(result.Warnings, "Of the study's parts, "+gap+".")
	}
	return result, err
}
