package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/experiments"
)

func init() { commands = append(commands, newReportCommand) }

func newReportCommand(a *app) *cobra.Command {
	var output outputFlags
	c := &cobra.Command{
		Use:   "report RESULT.json",
		Short: "Write a saved result in any format, with its plots",
		Long: `Write a result that any command saved with --out FILE.json, or - for standard input. Nothing is
simulated or run again. The exit status is that of the result's verdict.`,
		Example: `  mlesim report result.json
  mlesim report result.json --out report.html --out tables.tex
  mlesim report result.json --plots figures --plot-format pdf`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("report takes one saved result, as in: mlesim report result.json --out report.html")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(_ *cobra.Command, args []string) error {
			result, err := a.readResult(args[0])
			if err != nil {
				return err
			}
			if err := output.check(); err != nil {
				return err
			}
			if result.Run.Command == nil {
				result.Run.Command = []string{} // this command did not make it
			}
			return output.deliver(a, result, nil)
		},
	}
	output.bind(c)
	return c
}

// readResult reads a saved result from a file, or from standard input for "-".
func (a *app) readResult(path string) (*experiments.Result, error) {
	in, name := a.stdin, "standard input"
	if path != "-" {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is a folder: name the result's file, or join shards with mlesim merge", path)
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("%w; save a result with --out FILE.json", err)
		}
		defer file.Close()
		in, name = file, path
	}
	result, err := experiments.ReadResult(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return result, nil
}
