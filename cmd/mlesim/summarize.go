package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/estimatefile"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
)

type summarizeFlags struct {
	columns  estimatefile.Columns
	hasLevel bool
	summary  experiments.Summary
	study    study.Flags
	file     datafile.Options
	output   output.Flags
}

func newSummarizeCommand(con *console.Console) *cobra.Command {
	var f summarizeFlags
	c := &cobra.Command{
		Use:     "summarize FILE [--estimate-col C (--true-value V | --true-col C)]",
		Aliases: []string{"summarise"},
		Short:   "Give performance measures for another program's estimates",
		Long: `Read a table with one row for each replicate and method, and give bias, precision, coverage and
power, each with its Monte Carlo error. FILE is delimited text, an .xlsx workbook, or - for
standard input. For a wide file, with a column for each method, give lists of columns. A file from
run --save-estimates needs no flags.`,
		Example: `  mlesim summarize results.csv --estimate-col b --true-value 0.5 --se-col se
  mlesim summarize results.csv --estimate-col b --true-col theta --se-col se \
      --method-col method --ref OLS --replicate-col rep --by-col n,rho
  mlesim summarize wide.csv --estimate-col ols,iv --se-col se_ols,se_iv --true-value 0.5`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("summarize takes one file of estimates, or - for standard input; " +
					"write lists without spaces, as in --by-col n,rho")
			}
			return nil
		},
		RunE: func(c *cobra.Command, args []string) error {
			f.hasLevel = c.Flags().Changed("level")
			return f.run(c.Context(), con, args[0])
		},
	}
	word := func(into *string, name, usage string) setting.Key {
		return setting.Key{Name: name, Value: setting.One(into, setting.Word), Usage: usage}
	}
	flags.Bind(c,
		word(&f.columns.Estimate, "estimate-col",
			"the `column` of estimates, or a list of them; an empty or NA cell is a failed fit"),
		setting.Key{
			Name: "true-value", Value: setting.One(&f.columns.TrueValues, setting.ListOf(setting.Number)),
			Usage: "the true `value` of what is estimated, or a list with one for each column of estimates",
		},
		word(&f.columns.Truth, "true-col", "the `column` of true values, in place of --true-value"),
		word(&f.columns.SE, "se-col", "the `column` of standard errors"),
		word(&f.columns.DF, "df-col", "the `column` of degrees of freedom, for t intervals in place of z"),
		word(&f.columns.Lower, "lower-col",
			"the `column` of lower interval limits, used in place of the standard errors"),
		word(&f.columns.Upper, "upper-col", "the `column` of upper interval limits"),
		word(&f.columns.P, "p-col", "the `column` of p-values, which then give the power"),
		word(&f.columns.Method, "method-col", "the `column` that names the method"),
		word(&f.summary.Reference, "ref", "the `method` that relative precision compares with (default the first)"),
		setting.Key{
			Name: "by-col", Value: setting.List(&f.columns.By, setting.Word),
			Usage: "`list` of the columns that tell scenarios apart",
		},
		word(&f.columns.Replicate, "replicate-col",
			"the `column` that names the data set, by which methods are paired"),
		f.study.Pick("level")[0],
		setting.Key{
			Name: "normal-mcse", Value: setting.Bool(&f.summary.NormalMCSE),
			Usage: "give the textbook Monte Carlo errors, which assume normal estimates, as rsimsum does",
		},
	)
	f.file.AddFlags(c.Flags())
	flags.Bind(c, f.output.Keys()...)
	return c
}

func (f *summarizeFlags) check(con *console.Console, path string) error {
	c := &f.columns
	switch hasValue := len(c.TrueValues) > 0; {
	case c.IsZero():
	case c.Estimate == "":
		return errors.New("name the column of estimates with --estimate-col")
	case !hasValue && c.Truth == "":
		return errors.New("give the true value with --true-value, or its column with --true-col")
	case hasValue && c.Truth != "":
		return errors.New("--true-value and --true-col both give the true value: leave out one")
	case (c.Lower == "") != (c.Upper == ""):
		return errors.New("an interval has two limits: give both --lower-col and --upper-col")
	case c.DF != "" && c.SE == "":
		return errors.New("--df-col shapes the intervals formed from standard errors: give --se-col too")
	case f.summary.Reference != "" && c.Method == "" && !strings.Contains(c.Estimate, ","):
		return errors.New("--ref names one of several methods: give their column with --method-col")
	case f.hasLevel && c.SE == "" && c.Lower == "" && c.P == "":
		con.Warn("--level has no effect without intervals: give --se-col, or --lower-col and --upper-col")
	}
	for i, name := range c.By {
		if slices.Index(c.By, name) < i || name == c.Method || name == c.Replicate || name == c.Estimate {
			return fmt.Errorf("--by-col: the column %q is named twice: give it one role", name)
		}
	}
	if c.DF != "" && c.Lower != "" {
		con.Warn("--df-col has no effect with --lower-col and --upper-col, which give the intervals")
	}
	return f.output.Check(con, path)
}

func (f *summarizeFlags) run(ctx context.Context, con *console.Console, path string) error {
	if err := f.check(con, path); err != nil {
		return err
	}
	f.file.Stdin, f.file.Warn = con.Stdin, con.Warn
	file, err := estimatefile.Open(path, f.columns, f.file)
	if err != nil {
		return err
	}
	defer file.Close()
	f.summary.Source, f.summary.Reference = file.Name(), norm.NFC.String(f.summary.Reference)
	f.summary.Wide = file.IsWide()
	f.summary.Level = cmp.Or(file.Level, f.study.Base().Level)
	if f.hasLevel && f.summary.Level != f.study.Base().Level {
		return fmt.Errorf("%s holds intervals at the level %g: leave out --level", file.Name(), file.Level)
	}
	if f.columns.IsZero() && file.Level == 0 && !f.hasLevel {
		con.Warn(file.Name() + " does not state the level of its intervals; if it was not 0.95, give --level")
	}
	result, err := experiments.Summarize(ctx, f.summary, file.Each)
	if result != nil {
		result.Warnings = append(result.Warnings, file.Warnings()...)
	}
	return f.output.Deliver(con, result, err)
}
