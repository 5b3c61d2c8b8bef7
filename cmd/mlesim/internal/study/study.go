// Package study makes a study out of a command line: its flags, over a study file
// or a saved result.
package study

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

// Flags holds the settings of a study, and those of the machine that runs it. A
// command binds those that it takes.
type Flags struct {
	studyfile.Settings
	Workers   int
	Timeout   time.Duration
	allowExec bool
	// startsSaved says that a saved result's programs needed allowExec.
	startsSaved bool
}

// RunnerKeys returns the keys that say how a study is run, and change no result.
func (f *Flags) RunnerKeys() setting.Keys {
	return setting.Keys{{
		Name: "workers", Value: setting.One(&f.Workers, setting.WholeFrom(1)),
		Usage: "the greatest `number` of goroutines (default all allowed CPUs); it changes no result",
	}, {
		Name: "timeout", Value: setting.One(&f.Timeout, flags.Duration), Default: "60s",
		Usage: "the `time` for which an outside estimator may stay silent",
	}, {
		Name: "allow-exec", Value: setting.Bool(&f.allowExec),
		Usage: "let a saved result start the programs that it names",
	}}
}

// Keys returns all the keys of a command that runs any study.
func (f *Flags) Keys() setting.Keys {
	return slices.Concat(f.TrialKeys(), f.CurveKeys(), f.ProcessKeys(), f.EstimatorKeys(), f.RunnerKeys())
}

// Pick returns the named ones among Keys.
func (f *Flags) Pick(names ...string) setting.Keys {
	var picked setting.Keys
	for _, name := range names {
		picked = append(picked, *f.Keys().Find(name))
	}
	return picked
}

// Options returns the flags as an overlay for a study file. The file may also set
// the extra keys, and hold the ignored ones, which are for another command.
func (f *Flags) Options(con *console.Console, c *cobra.Command, extra setting.Keys,
	ignored ...string) studyfile.Options {
	return studyfile.Options{
		Overlay:  f.Settings,
		Given:    c.Flags().Changed,
		Extra:    extra,
		Ignored:  append(ignored, "help"),
		ReadData: func(file studyfile.DataFile) (trial.Data, error) { return readData(con, file) },
		Open:     con.Open,
		Warn:     con.Warn,
	}
}

func readData(con *console.Console, file studyfile.DataFile) (trial.Data, error) {
	con.Inputs = append(con.Inputs, file.Path)
	reader := datafile.Options{Stdin: con.Stdin, Warn: con.Warn}
	reader.AddFlags(new(pflag.FlagSet)) // so that its messages offer those flags
	reader.Decimal = file.Decimal
	reader.Encoding = file.Encoding
	reader.Sheet = file.Sheet
	reader.Lines = file.Lines
	if file.AllColumns {
		return reader.ReadAll(file.Path)
	}
	x, err := reader.ReadX(file.Path, file.Column)
	return trial.Data{Names: []string{"x"}, Columns: [][]float64{x}}, err
}

// AtMostOneFile tells a study's file from a stray part of a list with spaces in it.
func AtMostOneFile(c *cobra.Command, args []string) error {
	for i, arg := range args {
		_, notNumber := setting.ListOf(setting.Number)(strings.Trim(arg, ","))
		_, missing := os.Stat(arg)
		if i > 0 || missing != nil && (notNumber == nil || !strings.ContainsAny(arg, `./\`)) {
			return fmt.Errorf("%s takes flags and one study file, and %q is neither: "+
				"write lists without spaces, as in --n 10,20", c.Name(), arg)
		}
	}
	return nil
}

// Load returns the study that the options describe, over the file in args if there is one.
func (f *Flags) Load(con *console.Console, o studyfile.Options, args []string) (experiments.Study, error) {
	study, err := f.load(con, o, args)
	if err != nil {
		return study, err
	}
	programs := Programs(study)
	for _, p := range programs {
		con.AddProgram(p.Command, p.Dir)
	}
	if len(programs) == 0 {
		con.WarnOfUnused(o.Given, "in a study without an outside program", "timeout")
	}
	if !f.startsSaved {
		con.WarnOfUnused(o.Given, "unless a saved result names a program", "allow-exec")
	}
	return study, nil
}

// Programs returns the outside programs of a study: its estimators', and its generator.
func Programs(study experiments.Study) []process.Program {
	var programs []process.Program
	for _, e := range study.Estimators {
		if len(e.Command) > 0 {
			programs = append(programs, process.Program{Command: e.Command, Dir: e.Dir})
		}
	}
	if p := study.Process; p != nil && p.Generator != nil {
		programs = append(programs, *p.Generator)
	}
	return programs
}

func (f *Flags) load(con *console.Console, o studyfile.Options, args []string) (experiments.Study, error) {
	if len(args) == 0 {
		return o.Study()
	}
	path := args[0]
	con.Inputs = append(con.Inputs, path)
	file, err := os.Open(path)
	if err != nil {
		return experiments.Study{}, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	in := bufio.NewReader(file)
	switch {
	case !isJSON(path, in):
		return o.Read(path, in)
	case o.Sequences:
		return experiments.Study{}, fmt.Errorf("%s is not a study file in TOML: "+
			"repeat a saved result with mlesim run; a source file goes after --source", path)
	}
	return f.loadSaved(o, path, in)
}

// isJSON looks at how the file starts, so that a pipe or an odd name works too.
func isJSON(path string, in *bufio.Reader) bool {
	// An error comes again when the file is read. The search passes any byte order mark.
	start, _ := in.Peek(256)
	first := slices.IndexFunc(start, func(b byte) bool { return b > ' ' && b < 0x7f })
	return first >= 0 && start[first] == '{' || strings.EqualFold(filepath.Ext(path), ".json")
}
