package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/report"
)

func newReportCommand(con *console.Console) *cobra.Command {
	var out output.Flags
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
		ValidArgsFunction: filesEndingIn("json"),
		RunE: func(_ *cobra.Command, args []string) error {
			result, err := output.ReadResult(con, args[0])
			if err != nil {
				return err
			}
			out.Files = slices.DeleteFunc(out.Files, func(path string) bool { return isTheResult(con, path, args[0]) })
			if err := out.Check(con, args[0]); err != nil {
				return err
			}
			if result.Run.Command == nil {
				result.Run.Command = []string{} // this command did not make it
			}
			return out.Deliver(con, result, nil)
		},
	}
	flags.Bind(c, out.Keys()...)
	return c
}

// isTheResult reports, with a warning, whether an output asks for the input as it is.
// Writing it again could only lose the keys that this version does not know.
func isTheResult(con *console.Console, path, input string) bool {
	if format, _ := report.FormatOf(path); format != report.JSON || !output.IsInput(con, path, input) {
		return false
	}
	con.Warn("--out " + path + " holds this result already, and is left as it is")
	return true
}
