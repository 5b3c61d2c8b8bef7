package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
)

type summarizeFlags struct {
	estimate, truth, se, df, lower, upper, method, replicate string // columns
	by                                                       []string

	trueValue float64 // NaN unless given
	summary   experiments.Summary
	study     study.Flags
	file      datafile.Options
	output    output.Flags
}

func newSummarizeCommand(con *console.Console) *cobra.Command {
	f := summarizeFlags{trueValue: math.NaN()}
	c := &cobra.Command{
		Use:     "summarize FILE --estimate-col C (--true-value V | --true-col C)",
		Aliases: []string{"summarise"},
		Short:   "Give performance measures for another program's estimates",
		Long: `Read a table with one row for each replicate and method, and give bias, precision, coverage and
power, each with its Monte Carlo error. FILE is delimited text, an .xlsx workbook, or - for
standard input.`,
		Example: `  mlesim summarize results.csv --estimate-col b --true-value 0.5 --se-col se
  mlesim summarize results.csv --estimate-col b --true-col theta --se-col se \
      --method-col method --ref OLS --replicate-col rep --by-col n,rho`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("summarize takes one file of estimates, or - for standard input; " +
					"write lists without spaces, as in --by-col n,rho")
			}
			return nil
		},
		RunE: func(c *cobra.Command, args []string) error {
			if c.Flags().Changed("level") && f.se == "" && f.lower == "" {
				con.Warn("--level has no effect without intervals: give --se-col, or --lower-col and --upper-col")
			}
			return f.run(c.Context(), con, args[0])
		},
	}
	word := func(into *string, name, usage string) setting.Key {
		return setting.Key{Name: name, Value: setting.One(into, setting.Word), Usage: usage}
	}
	flags.Bind(c,
		word(&f.estimate, "estimate-col", "the `column` of estimates; an empty or NA cell is a failed fit"),
		setting.Key{
			Name: "true-value", Value: setting.One(&f.trueValue, setting.Number),
			Usage: "the true `value` of what is estimated",
		},
		word(&f.truth, "true-col", "the `column` of true values, in place of --true-value"),
		word(&f.se, "se-col", "the `column` of standard errors"),
		word(&f.df, "df-col", "the `column` of degrees of freedom, for t intervals in place of z"),
		word(&f.lower, "lower-col", "the `column` of lower interval limits, used in place of the standard errors"),
		word(&f.upper, "upper-col", "the `column` of upper interval limits"),
		word(&f.method, "method-col", "the `column` that names the method"),
		word(&f.summary.Reference, "ref", "the `method` that relative precision compares with (default the first)"),
		setting.Key{
			Name: "by-col", Value: setting.List(&f.by, setting.Word),
			Usage: "`list` of the columns that tell scenarios apart",
		},
		word(&f.replicate, "replicate-col", "the `column` that names the data set, by which methods are paired"),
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
	switch hasValue := !math.IsNaN(f.trueValue); {
	case f.estimate == "":
		return errors.New("name the column of estimates with --estimate-col")
	case !hasValue && f.truth == "":
		return errors.New("give the true value with --true-value, or its column with --true-col")
	case hasValue && f.truth != "":
		return errors.New("--true-value and --true-col both give the true value: leave out one")
	case (f.lower == "") != (f.upper == ""):
		return errors.New("an interval has two limits: give both --lower-col and --upper-col")
	case f.df != "" && f.se == "":
		return errors.New("--df-col shapes the intervals formed from standard errors: give --se-col too")
	case f.summary.Reference != "" && f.method == "":
		return errors.New("--ref names one of several methods: give their column with --method-col")
	}
	for i, name := range f.by {
		if slices.Index(f.by, name) < i || name == f.method || name == f.replicate || name == f.estimate {
			return fmt.Errorf("--by-col: the column %q is named twice: give it one role", name)
		}
	}
	if f.df != "" && f.lower != "" {
		con.Warn("--df-col has no effect with --lower-col and --upper-col, which give the intervals")
	}
	return f.output.Check(con, path)
}

func (f *summarizeFlags) run(ctx context.Context, con *console.Console, path string) error {
	if err := f.check(con, path); err != nil {
		return err
	}
	r := f.newReader()
	var names []string
	for _, c := range r.columns {
		names = append(names, c.Name)
	}
	f.file.Stdin, f.file.Warn = con.Stdin, con.Warn
	table, err := datafile.Open(path, names, f.file)
	if err != nil {
		return err
	}
	defer table.Close()
	f.summary.Source, f.summary.Reference = table.Name(), norm.NFC.String(f.summary.Reference)
	f.summary.Level = f.study.Estimators.Level
	result, err := experiments.Summarize(ctx, f.summary, func(visit func(*experiments.Estimate) error) error {
		return table.Scan(r.columns, func(row *datafile.Row) error {
			if err := visit(r.read(row)); err != nil {
				return fmt.Errorf("%s: line %d: %w", table.Name(), row.Line, err)
			}
			return nil
		})
	})
	return f.output.Deliver(con, result, err)
}

// An estimateReader turns rows into estimates. For each column it knows the
// field of the estimate that the cell goes to.
type estimateReader struct {
	columns  []datafile.Column
	numbers  []*float64
	labels   []*string
	estimate experiments.Estimate
	names    map[string]string // methods and scenarios, so that a row allocates nothing for them
}

func (f *summarizeFlags) newReader() *estimateReader {
	nan := math.NaN()
	r := &estimateReader{names: map[string]string{}, estimate: experiments.Estimate{
		Scenario: make(experiments.Label, len(f.by)), Estimator: "all", Target: f.estimate,
		Truth: f.trueValue, SE: nan, DF: math.Inf(1), Lower: nan, Upper: nan,
	}}
	add := func(c datafile.Column, number *float64, label *string) {
		if c.Name != "" {
			r.columns = append(r.columns, c)
			r.numbers = append(r.numbers, number)
			r.labels = append(r.labels, label)
		}
	}
	e := &r.estimate
	add(datafile.Column{Name: f.estimate, Optional: true}, &e.Value, nil)
	add(datafile.Column{Name: f.truth}, &e.Truth, nil)
	add(datafile.Column{Name: f.se, Optional: true}, &e.SE, nil)
	if f.lower == "" {
		add(datafile.Column{Name: f.df, Kind: datafile.Unbounded, Optional: true}, &e.DF, nil)
	} else {
		e.DF = nan // a row without limits has no interval, rather than one of another kind
	}
	add(datafile.Column{Name: f.lower, Kind: datafile.Unbounded, Optional: true}, &e.Lower, nil)
	add(datafile.Column{Name: f.upper, Kind: datafile.Unbounded, Optional: true}, &e.Upper, nil)
	add(datafile.Column{Name: f.method, Kind: datafile.Label, Shown: true}, nil, &e.Estimator)
	add(datafile.Column{Name: f.replicate, Kind: datafile.Label}, nil, &e.Trial)
	for i, name := range f.by {
		e.Scenario[i].Name = name
		add(datafile.Column{Name: name, Kind: datafile.Label, Shown: true}, nil, &e.Scenario[i].Value)
	}
	return r
}

func (r *estimateReader) read(row *datafile.Row) *experiments.Estimate {
	for i, label := range r.labels {
		switch text := row.Labels[i]; {
		case label == nil:
			*r.numbers[i] = row.Numbers[i]
		case *label == text:
		case label == &r.estimate.Trial:
			*label = text
		default:
			name, known := r.names[text]
			if !known {
				name = norm.NFC.String(text)
				r.names[text] = name
			}
			*label = name
		}
	}
	return &r.estimate
}
