package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/experiments"
)

func init() { commands = append(commands, newCompareCommand) }

type compareFlags struct {
	alpha  float64
	output outputFlags
}

func newCompareCommand(a *app) *cobra.Command {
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
				return errors.New("compare takes two saved results, the baseline first: mlesim compare OLD.json NEW.json")
			}
			if args[0] == "-" && args[1] == "-" {
				return errors.New("only one result can come from standard input: give the other as a file")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error { return f.run(a, args[0], args[1]) },
	}
	bindValue(c.Flags(), &f.alpha, parseShare, "alpha", "1e-6", "the `probability` with which correct code may fail, over the whole command")
	f.output.bind(c)
	return c
}

func (f *compareFlags) run(a *app, oldPath, newPath string) error {
	if err := f.output.check(); err != nil {
		return err
	}
	if err := refuseOverwrite(f.output.files, oldPath, newPath); err != nil {
		return err
	}
	old, err := a.readResult(oldPath)
	if err != nil {
		return err
	}
	current, err := a.readResult(newPath)
	if err != nil {
		return err
	}
	result, err := experiments.Compare(old, current, f.alpha)
	if err != nil {
		return fmt.Errorf("cannot compare %s with %s: %w", oldPath, newPath, err)
	}
	result.Comparison.Old.Name, result.Comparison.New.Name = oldPath, newPath
	return f.output.deliver(a, result, nil)
}

// refuseOverwrite keeps --out from replacing a file that the command reads.
func refuseOverwrite(outputs []string, inputs ...string) error {
	for _, output := range outputs {
		for _, input := range inputs {
			written, writtenErr := os.Stat(output)
			read, readErr := os.Stat(input)
			if writtenErr == nil && readErr == nil && os.SameFile(written, read) {
				return fmt.Errorf("--out %s would replace the input: give another name", output)
			}
		}
	}
	return nil
}
