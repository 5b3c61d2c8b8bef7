// Mlesim checks estimators by simulation. Run it without arguments for help.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/suggest"
)

func main() {
	postponeCollection()
	con := &console.Console{Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(execute(untilSignal(), con))
}

// commands lists the commands. Each has a file of its name.
var commands = []func(*console.Console) *cobra.Command{
	newCompareCommand,
	newFitCommand,
	newGenerateCommand,
	newMergeCommand,
	newReportCommand,
	newRunCommand,
	newSequenceCommand,
	newSubmitCommand,
	newSummarizeCommand,
	newTestCommand,
	newVerifyCommand,
}

// execute runs the command line and returns the exit status.
func execute(ctx context.Context, con *console.Console) int {
	root := &cobra.Command{
		Use:   "mlesim",
		Short: "Check estimators by simulation",
		Long: `mlesim checks estimators by simulation. It draws data from y = f(x, w) + noise, refits them many
times, and sets each figure beside its Monte Carlo error, exact theory and a verdict.

Exit status: 0 all is well, 1 a verdict failed, 2 bad usage or input, 3 the work could not be done.`,
		Example: `  mlesim run --trials 10000
  mlesim verify
  mlesim test --expect mle -- python3 my_fit.py
  mlesim fit data.csv --degree 2 --trials 10000`,
		Version:                    experiments.Version(),
		Args:                       unknownCommand,
		RunE:                       func(c *cobra.Command, _ []string) error { return c.Help() },
		SuggestionsMinimumDistance: 2,
		SilenceErrors:              true,
		SilenceUsage:               true,
	}
	for _, newCommand := range commands {
		c := newCommand(con)
		c.Flags().SortFlags = false
		flags.WarnOfRepeats(c, con.Warn)
		root.AddCommand(c)
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", ".FlagUsagesWrapped 100"))
	root.SetFlagErrorFunc(explainFlagError)
	root.SetArgs(append([]string{}, con.Args...))
	root.SetIn(con.Stdin)
	root.SetOut(con.Stdout)
	root.SetErr(con.Stderr)
	return exitStatus(ctx, con, await(ctx, con, root.ExecuteContext))
}

func unknownCommand(c *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := c.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("unknown command %q; mlesim --help lists them", args[0])
}

// explainFlagError turns pflag's errors into one line that names the fix.
func explainFlagError(c *cobra.Command, err error) error {
	switch e := err.(type) {
	case *pflag.InvalidValueError:
		return fmt.Errorf("--%s: %w", e.GetFlag().Name, e.Unwrap())
	case *pflag.NotExistError:
		if !c.HasParent() && c.Flags().NArg() > 0 {
			return unknownCommand(c, c.Flags().Args())
		}
		typed := e.GetSpecifiedName()
		if short := e.GetSpecifiedShortnames(); short != "" {
			typed, _, _ = strings.Cut(short, "=")
		}
		if near, likely := nearestFlag(c, typed); likely {
			return fmt.Errorf("%w; did you mean --%s?", err, near)
		}
	}
	return fmt.Errorf("%w; see %s --help", err, c.CommandPath())
}

func nearestFlag(c *cobra.Command, typed string) (name string, likely bool) {
	var names []string
	c.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	return suggest.Nearest(typed, names)
}

// filesEndingIn completes an argument with the files that have these extensions.
func filesEndingIn(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}
