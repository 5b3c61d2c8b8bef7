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

	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

func init() { commands = append(commands, newGenerateCommand) }

type generateFlags struct {
	trial    int64
	seed     uint64
	engine   sim.Engine
	scenario scenarioFlags
	files    []string
}

func newGenerateCommand(a *app) *cobra.Command {
	var f generateFlags
	c := &cobra.Command{
		Use:   "generate",
		Short: "Print the data of one trial as CSV",
		Long:  "Print x and y of one trial, exactly as run draws them with the same flags and seed.",
		Example: `  mlesim generate --trial 137
  mlesim generate --n 50 --w 1,2 --sigma 0.5 --out data.csv`,
		Args: noArgs,
		RunE: func(*cobra.Command, []string) error { return f.run(a) },
	}
	bindValue(c.Flags(), &f.trial, wholeFrom[int64](0), "trial", "0", "the `number` of the trial, counted from 0")
	bindSeed(c, &f.seed)
	f.scenario.bind(c)
	bindEngine(c, &f.engine)
	c.Flags().StringArrayVar(&f.files, "out", nil, "also write the CSV to a `file`")

	// A run's command line can be pasted here whole. These flags change no data.
	var ignored trialFlags
	c.Flags().Var(&value[int64]{into: &ignored.trials, parse: wholeFrom[int64](2)}, "trials", "")
	for _, name := range []string{"workers", "alpha", "level", "estimators"} {
		c.Flags().String(name, "", "")
	}
	for _, name := range []string{"trials", "workers", "alpha", "level", "estimators"} {
		c.Flags().Lookup(name).Hidden = true
	}
	c.PreRunE = func(c *cobra.Command, _ []string) error {
		if ignored.trials > 0 && !c.Flags().Changed("trial") {
			return errors.New("generate prints one trial: choose it with --trial, not --trials")
		}
		return nil
	}
	return c
}

func (f *generateFlags) run(a *app) error {
	for _, path := range f.files {
		// The command line of a run may name its saved result here.
		if ext := strings.ToLower(filepath.Ext(path)); !slices.Contains([]string{"", ".csv", ".txt", ".dat"}, ext) {
			return fmt.Errorf("--out %s: generate writes CSV only, so give a name that ends in .csv", path)
		}
		if err := atomicfile.Check(path); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
	}
	if err := refuseOverwrite(f.files, f.scenario.xFile); err != nil {
		return err
	}
	scenarios, skipped, err := f.scenario.scenarios(a)
	if err != nil {
		return err
	}
	if count := len(scenarios) + len(skipped); count > 1 {
		return fmt.Errorf("the flags make a grid of %d scenarios, and generate prints one data set: give each flag one value", count)
	}
	sampler, err := sim.NewSampler(scenarios[0], f.seed, f.engine)
	if err != nil {
		return err
	}
	data, err := sampler.Trial(f.trial)
	if err != nil {
		return err
	}
	for _, path := range f.files {
		if err := atomicfile.Write(path, func(w io.Writer) error { return writeData(w, data) }); err != nil {
			return failed(err)
		}
	}
	return failed(writeData(a.stdout, data))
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
