package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

type generateFlags struct {
	trial int64
	study study.Flags
	files []string
}

func newGenerateCommand(con *console.Console) *cobra.Command {
	var f generateFlags
	c := &cobra.Command{
		Use:   "generate",
		Short: "Print the data of one trial as CSV",
		Long:  "Print x and y of one trial, exactly as run draws them with the same flags and seed.",
		Example: `  mlesim generate --trial 137
  mlesim generate --n 50 --w 1,2 --sigma 0.5 --out data.csv`,
		Args: noArgs,
		RunE: func(c *cobra.Command, _ []string) error { return f.run(c, con) },
	}
	flags.Bind(c, setting.Key{
		Name: "trial", Value: setting.One(&f.trial, setting.WholeFrom[int64](0)), Default: "0",
		Usage: "the `number` of the trial, counted from 0",
	})
	flags.Bind(c, slices.Concat(f.study.Pick("seed"), f.study.Curves.Keys(), f.study.Pick("engine"))...)
	flags.Bind(c, setting.Key{
		Name: "out", Value: setting.Each(&f.files, setting.Verbatim), Usage: "also write the CSV to a `file`",
	})
	// A run's command line can be pasted here whole. These flags change no data.
	for _, name := range []string{"trials", "workers", "alpha", "level", "estimators"} {
		c.Flags().String(name, "", "")
		flags.Hide(c, name)
	}
	return c
}

func (f *generateFlags) run(c *cobra.Command, con *console.Console) error {
	if c.Flags().Changed("trials") && !c.Flags().Changed("trial") {
		return errors.New("generate prints one trial: choose it with --trial, not --trials")
	}
	for _, path := range f.files {
		// The command line of a run may name its saved result here.
		ext := strings.ToLower(filepath.Ext(path))
		if !slices.Contains([]string{"", ".csv", ".txt", ".dat"}, ext) {
			return fmt.Errorf("--out %s: generate writes CSV only, so give a name that ends in .csv", path)
		}
		if err := output.CheckFile("--out", path, f.study.Curves.XFile.Path); err != nil {
			return err
		}
	}
	s, err := f.study.Options(con, c, nil).Study()
	if err != nil {
		return err
	}
	if count := len(s.Scenarios) + len(s.Skipped); count > 1 {
		return fmt.Errorf("the flags make a grid of %d scenarios, and generate prints one data set: "+
			"give each flag one value", count)
	}
	sampler, err := sim.NewSampler(s.Scenarios[0], s.Seed, f.study.Estimators.Engine)
	if err != nil {
		return err
	}
	data, err := sampler.Trial(f.trial)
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

func writeData(w io.Writer, d fit.Data) error {
	buffered := bufio.NewWriter(w) // it keeps the first error for Flush
	buffered.WriteString("x,y\n")
	for i, x := range d.X {
		line := appendDatum(buffered.AvailableBuffer(), x)
		buffered.Write(append(appendDatum(append(line, ','), d.Y[i]), '\n'))
	}
	return buffered.Flush()
}

// appendDatum writes the shortest exact text, and timestamps without an exponent.
func appendDatum(line []byte, v float64) []byte {
	if size := max(v, -v); size >= 1 && size < 1e15 {
		return strconv.AppendFloat(line, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(line, v, 'g', -1, 64)
}
