package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
	"github.com/mlesim/mlesim/experiments"
)

type compareFlags struct {
	study  study.Flags
	output output.Flags
}

func newCompareCommand(con *console.Console) *cobra.Command {
	var f compareFlags
	c := &cobra.Command{
		Use:   "compare OLD.json NEW.json",
		Short: "Say whether any figure has moved since a baseline",
		Long: `Match the rows of two saved results, and exit 1 if one has really moved or is lost. With the same
seed, engine, scenario and trials, figures must agree to rounding; otherwise, within Monte Carlo
error. Either file may be - for standard input. No command named in a file is run.`,
		Example: `  mlesim run --exec 'mine=python3 my_fit.py' --out baseline.json
  mlesim run --exec 'mine=python3 my_fit.py' --out new.json
  mlesim compare baseline.json new.json --out compare.xml`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New(
					"compare takes two saved results, the baseline first: mlesim compare OLD.json NEW.json")
			}
			if args[0] == "-" && args[1] == "-" {
				return errors.New("only one result can come from standard input: give the other as a file")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error { return f.run(con, args[0], args[1]) },
	}
	flags.Bind(c, f.study.Pick("alpha")...)
	flags.Bind(c, f.output.Keys()...)
	return c
}

func (f *compareFlags) run(con *console.Console, oldPath, newPath string) error {
	if err := f.output.Check(con, oldPath, newPath); err != nil {
		return err
	}
	old, err := output.ReadPacked(con, oldPath)
	if err != nil {
		return err
	}
	current, err := output.ReadPacked(con, newPath)
	if err != nil {
		return err
	}
	result, err := experiments.ComparePacked(old, current, f.study.Base().Alpha)
	if err != nil {
		return fmt.Errorf("cannot compare %s with %s: %w", oldPath, newPath, err)
	}
	result.Comparison.Old.Name, result.Comparison.New.Name = oldPath, newPath
	return f.output.Deliver(con, result, nil)
}
