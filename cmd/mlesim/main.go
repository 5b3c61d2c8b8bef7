// Mlesim checks estimators by simulation. Run it without arguments for help.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/suggest"
)

func main() {
	a := &app{args: os.Args[1:], stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(a.execute(untilSignal()))
}

// An app is one invocation of mlesim.
type app struct {
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer

	warned sync.Map
	// inputs lists the files that the study was read from, which no output may replace.
	inputs []string
}

// commands has one entry for each command, added by that command's file.
var commands []func(*app) *cobra.Command

// execute runs the command line and returns the exit status.
func (a *app) execute(ctx context.Context) int {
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
		c := newCommand(a)
		c.Flags().SortFlags = false
		root.AddCommand(c)
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", ".FlagUsagesWrapped 100"))
	root.SetFlagErrorFunc(explainFlagError)
	root.SetArgs(append([]string{}, a.args...))
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	return a.exitStatus(ctx, root.ExecuteContext(ctx))
}

// warn prints a warning, but the same one only once. Any goroutine may call it.
func (a *app) warn(message string) {
	if _, again := a.warned.LoadOrStore(message, true); !again {
		fmt.Fprintf(a.stderr, "mlesim: warning: %s\n", printable(message))
	}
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

// noArgs refuses a stray word, which is most often part of a list with spaces in it.
func noArgs(c *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes flags only, and %q is none: write lists without spaces, as in --n 10,20", c.Name(), args[0])
	}
	return nil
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
