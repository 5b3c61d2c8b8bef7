package main

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

type generateFlags struct {
	trial int64
	study study.Flags
	files []string
}

// runOnlyFlags change no data. They are taken so that a run's command line can be pasted whole.
var runOnlyFlags = []string{
	"trials", "workers", "alpha", "level", "estimators", "exec", "known", "weights", "target", "null", "measure",
}

func newGenerateCommand(con *console.Console) *cobra.Command {
	var f generateFlags
	c := &cobra.Command{
		Use:   "generate [STUDY.toml]",
		Short: "Print the data of one trial as CSV",
		Long:  "Print the columns of one trial, exactly as run draws them with the same flags, study file and seed.",
		Example: `  mlesim generate --trial 137
  mlesim generate --n 50 --w 1,2 --sigma 0.5 --out data.csv
  mlesim generate study.toml --n 40 --set b=1`,
		Args: study.AtMostOneFile,
		RunE: func(c *cobra.Command, args []string) error { return f.run(c, con, args) },
	}
	flags.Bind(c, setting.Key{
		Name: "trial", Value: setting.One(&f.trial, setting.WholeFrom[int64](0)), Default: "0",
		Usage: "the `number` of the trial, counted from 0",
	})
	flags.Bind(c, slices.Concat(f.study.Pick("seed"), f.study.CurveKeys(),
		f.study.Pick("data", "set", "generator", "engine", "allow-exec"))...)
	flags.Bind(c, setting.Key{
		Name: "out", Value: setting.Each(&f.files, setting.Verbatim), Usage: "also write the CSV to a `file`",
	})
	for _, name := range runOnlyFlags {
		c.Flags().String(name, "", "")
		flags.Hide(c, name)
	}
	return c
}

func (f *generateFlags) run(c *cobra.Command, con *console.Console, args []string) error {
	if c.Flags().Changed("trials") && !c.Flags().Changed("trial") {
		return errors.New("generate prints one trial: choose it with --trial, not --trials")
	}
	options := f.study.Options(con, c, nil)
	options.Ignored = nil // all that tells run how to run
	s, err := f.study.Load(con, options, args)
	if err != nil {
		return err
	}
	for _, path := range f.files {
		// The command line of a run may name its saved result here.
		ext := strings.ToLower(filepath.Ext(path))
		if !slices.Contains([]string{"", ".csv", ".txt", ".dat"}, ext) {
			return fmt.Errorf("--out %s: generate writes CSV only, so give a name that ends in .csv", path)
		}
		if err := output.CheckFile(con, "--out", path); err != nil {
			return err
		}
	}
	draw := drawCurve
	if s.Process != nil {
		draw = drawProcess
	}
	con.WarnOfUnused(c.Flags().Changed, "on the data of a trial", runOnlyFlags...)
	data, err := draw(s, f.trial)
	if err != nil {
		return err
	}
	for _, path := range f.files {
		if err := atomicfile.Write(path, func(w io.Writer) error { return writeData(w, data) }); err != nil {
			return console.Failed(err)
		}
	}
	return console.Failed(writeData(con.Stdout, data))
}

func checkOneScenario(count int) error {
	if count == 1 {
		return nil
	}
	return fmt.Errorf("the flags make a grid of %d scenarios, and generate prints one data set: "+
		"give each flag one value", count)
}

func drawCurve(s experiments.Study, number int64) (none trial.Data, _ error) {
	if s.Sequence != nil {
		return none, errors.New("generate prints columns of numbers, and this is a study of sequences")
	}
	if err := checkOneScenario(len(s.Scenarios) + len(s.Skipped)); err != nil {
		return none, err
	}
	sampler, err := sim.NewSampler(s.Scenarios[0], s.Seed, s.Engine)
	if err != nil {
		return none, err
	}
	d, err := sampler.Trial(number)
	return trial.Data{Names: []string{"x", "y"}, Columns: [][]float64{d.X, d.Y}}, err
}

func drawProcess(s experiments.Study, number int64) (none trial.Data, _ error) {
	p, err := process.New(*s.Process)
	if err != nil {
		return none, err
	}
	scenarios, err := p.Scenarios()
	if err := cmp.Or(err, checkOneScenario(len(scenarios))); err != nil {
		return none, err
	}
	source, err := p.Source(scenarios[0], process.Options{Seed: s.Seed})
	if err != nil {
		return none, err
	}
	return source.NewDrawer().Draw(&trial.Trial{Number: number})
}

func writeData(w io.Writer, d trial.Data) error {
	out := csv.NewWriter(w) // it keeps the first error for Flush
	record := make([]string, len(d.Names))
	for k, name := range d.Names {
		record[k] = output.CellText(name)
	}
	_ = out.Write(record)
	for row := 0; len(record) > 0 && row < len(d.Columns[0]); row++ {
		for k, column := range d.Columns {
			record[k] = datum(column[row])
		}
		_ = out.Write(record)
	}
	out.Flush()
	return out.Error()
}

// datum returns the shortest exact text, and timestamps without an exponent.
func datum(v float64) string {
	if math.IsNaN(v) {
		return "NA"
	}
	if size := max(v, -v); size >= 1 && size < 1e15 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
