package main

import (
	"context"
	"fmt"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/claims"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/suggest"
)

type verifyFlags struct {
	study  study.Flags
	output output.Flags
	list   bool
}

func newVerifyCommand(con *console.Console) *cobra.Command {
	var f verifyFlags
	c := &cobra.Command{
		Use:   "verify [CLAIM...]",
		Short: "Reproduce the statistical claims of maximum likelihood",
		Long: `Run an experiment for each claim of the theory, and print its statement, formula, evidence and
verdict. Name claims to see their full tables. The exit status is 1 if a claim fails.`,
		Example: `  mlesim verify
  mlesim verify --list
  mlesim verify beta-bias coverage --trials 1e6
  mlesim verify overfitting --out overfitting.html`,
		Args: func(_ *cobra.Command, names []string) error { return checkClaimNames(names) },
		RunE: func(c *cobra.Command, names []string) error {
			if f.list {
				con.WarnOfUnused(c.Flags().Changed, "with --list", "trials", "seed", "alpha", "workers")
			}
			return f.run(c.Context(), con, names)
		},
	}
	for _, claim := range claims.List() {
		c.ValidArgs = append(c.ValidArgs, claim.Name)
	}
	flags.Bind(c, setting.Key{Name: "list", Value: setting.Bool(&f.list), Usage: "name the claims, and test none"})
	flags.Bind(c, f.study.Pick("trials", "seed", "alpha", "workers")...)
	flags.Bind(c, f.output.Keys()...)
	return c
}

func checkClaimNames(names []string) error {
	var known []string
	for _, claim := range claims.List() {
		known = append(known, claim.Name)
	}
	for _, name := range names {
		if slices.Contains(known, name) {
			continue
		}
		if near, likely := suggest.Nearest(name, known); likely {
			return fmt.Errorf("unknown claim %q; did you mean %q?", name, near)
		}
		return fmt.Errorf("unknown claim %q; see mlesim verify --list", name)
	}
	return nil
}

func (f *verifyFlags) run(ctx context.Context, con *console.Console, names []string) error {
	if err := f.output.Check(con); err != nil {
		return err
	}
	if f.list {
		return f.listClaims(con, names)
	}
	s := f.study.Base()
	s.Claims = names
	options, wipe := con.RunOptions(f.study.Workers)
	result, err := claims.Verify(ctx, s, options)
	wipe()
	return f.output.Deliver(con, result, err)
}

// listClaims prints a line for each claim, or in another format a result without rows.
func (f *verifyFlags) listClaims(con *console.Console, names []string) error {
	list := slices.DeleteFunc(claims.List(), func(c experiments.Claim) bool {
		return len(names) > 0 && !slices.Contains(names, c.Name)
	})
	if f.output.Format != "text" || len(f.output.Files) > 0 || f.output.PlotFolder != "" || console.IsTerminal(con.Stdout) {
		result := experiments.NewResult("verify", experiments.Study{}, 0, time.Now())
		result.Claims = list
		return f.output.Deliver(con, result, nil)
	}
	lines := tabwriter.NewWriter(con.Stdout, 0, 0, 2, ' ', 0)
	for _, claim := range list {
		fmt.Fprintf(lines, "%s\t%s\n", claim.Name, claim.Statement)
	}
	return console.Failed(lines.Flush())
}
