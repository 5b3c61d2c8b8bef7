package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/submit"
)

type submitFlags struct {
	submit submit.Flags
	study  study.Flags
}

func newSubmitCommand(con *console.Console) *cobra.Command {
	var f submitFlags
	c := &cobra.Command{
		Use:   "submit [STUDY.toml | RESULT.json] --shards N --dir DIR [-- SBATCH-OPTIONS]",
		Short: "Run a study on a Slurm cluster",
		Long: `Submit a job array with one task for each shard, and a job that merges them into DIR/result.json.
Tasks keep checkpoints, and go on from them after a requeue or the time limit. Submitting again
runs only what is unfinished. The study is given as for run.`,
		Example: `  mlesim submit study.toml --shards 100 --dir results -- --time=1:00:00 --cpus-per-task=8
  mlesim submit study.toml --shards 100 --dir results --wait --out report.html
  mlesim submit study.toml --shards 100 --dir results --dry-run`,
		ValidArgsFunction: filesEndingIn("toml", "json"),
		RunE:              func(c *cobra.Command, args []string) error { return f.run(c, con, args) },
	}
	flags.Bind(c, slices.Concat(f.submit.Keys(), f.study.Keys(), f.submit.Output.Keys())...)
	flags.Hide(c, "workers") // it stays, so as to be refused with a reason
	return c
}

func (f *submitFlags) run(c *cobra.Command, con *console.Console, args []string) error {
	var sbatchOptions []string
	if at := c.ArgsLenAtDash(); at >= 0 {
		args, sbatchOptions = args[:at], args[at:]
	}
	if err := study.AtMostOneFile(c, args); err != nil {
		return err
	}
	extra := slices.Concat(f.submit.Keys(), f.study.RunnerKeys(), f.submit.Output.Keys())
	options := f.study.Options(con, c, extra, "workers", "checkpoint", "checkpoint-every")
	s, err := f.study.Load(con, options, args)
	if err != nil {
		return err
	}
	if f.study.Workers != 0 {
		return errors.New("a task uses the CPUs that Slurm gives it: " +
			"in place of --workers, end the command with -- --cpus-per-task=N")
	}
	f.submit.WarnOfUnused(con, c.Flags().Changed)
	return f.submit.Run(c.Context(), con, s, f.study.Timeout, sbatchOptions)
}
