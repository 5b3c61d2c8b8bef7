package main

import (
	"context"
	"fmt"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/claims"
	"github.com/mlesim/mlesim/sim/suggest"
)

func init() { commands = append(commands, newVerifyCommand) }

type verifyFlags struct {
	trial  trialFlags
	output outputFlags
	list   bool
}

func newVerifyCommand(a *app) *cobra.Command {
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
		RunE: func(c *cobra.Command, names []string) error { return f.run(c.Context(), a, names) },
	}
	for _, claim := range claims.List() {
		c.ValidArgs = append(c.ValidArgs, claim.Name)
	}
	c.Flags().BoolVar(&f.list, "list", false, "name the claims, and test none")
	f.trial.bind(c, "10000")
	f.output.bind(c)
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

func (f *verifyFlags) run(ctx context.Context, a *app, names []string) error {
	if err := f.output.check(); err != nil {
		return err
	}
	if f.list {
		return f.listClaims(a, names)
	}
	study := f.trial.study()
	study.Claims = names
	options, wipe := a.runOptions(f.trial.workers)
	result, err := claims.Verify(ctx, study, options)
	wipe()
	return f.output.deliver(a, result, err)
}

// listClaims prints a line for each claim, or in another format a result without rows.
func (f *verifyFlags) listClaims(a *app, names []string) error {
	list := slices.DeleteFunc(claims.List(), func(c experiments.Claim) bool { return len(names) > 0 && !slices.Contains(names, c.Name) })
	if f.output.format != "text" || len(f.output.files) > 0 || isTerminal(a.stdout) {
		result := experiments.NewResult("verify", experiments.Study{}, 0, time.Now())
		result.Claims = list
		return f.output.deliver(a, result, nil)
	}
	lines := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, claim := range list {
		fmt.Fprintf(lines, "%s\t%s\n", claim.Name, claim.Statement)
	}
	if err := lines.Flush(); err != nil {
		return failed(err)
	}
	return nil
}
