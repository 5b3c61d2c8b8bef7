// Package output delivers a result: to standard output, to files and as plots. It
// also reads a saved one back.
package output

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/experiments/checkpoint"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/report"
)

// Flags say where a Result goes.
type Flags struct {
	Format report.Format
	Files  []string
	// PlotFolder takes each plot, in a file of its own for each of PlotFormats.
	PlotFolder  string
	PlotFormats []string
}

// Keys returns the keys that set f.
func (f *Flags) Keys() setting.Keys {
	var formats []string
	for _, format := range report.Formats() {
		formats = append(formats, string(format))
	}
	return setting.Keys{{
		Name: "format", Value: setting.One(&f.Format, report.ParseFormat), Default: "text", Choices: formats,
		Usage: "the `format` of standard output: text, json, csv, markdown, latex, junit or html",
	}, {
		Name: "out", Value: setting.Each(&f.Files, setting.Verbatim), Path: setting.File,
		Usage: "also write a `file`, in the format that its extension names; may be repeated",
	}, {
		Name: "plots", Value: setting.One(&f.PlotFolder, setting.Word), Path: setting.Folder,
		Usage: "also write each plot as a file in this `folder`",
	}, {
		Name: "plot-format", Value: setting.List(&f.PlotFormats, parsePlotFormat), Choices: plotFormats,
		Usage: "the `formats` of those files: svg, png or pdf (default svg)",
	}}
}

// HasJSON reports whether the result goes anywhere in the form that can be read back.
func (f *Flags) HasJSON() bool {
	return f.Format == report.JSON || slices.ContainsFunc(f.Files, func(path string) bool {
		format, _ := report.FormatOf(path)
		return format == report.JSON
	})
}

// Check refuses, before the work is done, a file that could not be written, or
// that holds stored work, or is among these inputs or the console's.
func (f *Flags) Check(con *console.Console, inputs ...string) error {
	if err := f.checkPlots(); err != nil {
		return err
	}
	for _, path := range f.Files {
		if _, err := report.FormatOf(path); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
		if err := CheckFile(con, "--out", path, inputs...); err != nil {
			return err
		}
	}
	return nil
}

// CheckFile is Check for the one file that a flag names.
func CheckFile(con *console.Console, flag, path string, inputs ...string) error {
	if err := atomicfile.Check(path); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	if kind := checkpoint.KindOf(path); kind != "" {
		return fmt.Errorf("%s %s would overwrite a %s: give another name, or delete that file", flag, path, kind)
	}
	for _, input := range slices.Concat(inputs, con.Inputs) {
		if IsInput(con, path, input) {
			return fmt.Errorf("%s %s would replace the input: give another name", flag, path)
		}
	}
	return nil
}

// IsInput reports whether path leads to an input, which for "-" is the file that the
// shell opened as standard input.
func IsInput(con *console.Console, path, input string) bool {
	if input != "-" {
		return SamePath(path, input)
	}
	stdin, isFile := con.Stdin.(*os.File)
	if !isFile {
		return false
	}
	opened, openedErr := stdin.Stat()
	named, namedErr := os.Stat(path)
	return openedErr == nil && namedErr == nil && opened.Mode().IsRegular() && os.SameFile(opened, named)
}

// SamePath reports whether two paths lead to one file, which need not exist yet.
func SamePath(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	a, b = filepath.Clean(a), filepath.Clean(b)
	if filepath.Base(a) != filepath.Base(b) || filepath.Dir(a) == a {
		return false
	}
	return SamePath(filepath.Dir(a), filepath.Dir(b))
}

// Deliver writes the outcome of a run, which may be a partial result together
// with an error, and returns the error that ends the command.
func (f *Flags) Deliver(con *console.Console, r *experiments.Result, runErr error) error {
	if r == nil {
		return console.Failed(runErr)
	}
	if r.Run.Command == nil {
		r.Run.Command = append([]string{"mlesim"}, con.Args...)
	}
	writeErr := f.write(con, r)
	if writeErr != nil && runErr != nil {
		con.Inform("%v", runErr) // only one of them can end the command
	}
	if writeErr == nil && runErr != nil {
		informOfPartial(con, r)
	}
	err := cmp.Or(writeErr, runErr)
	if err == nil && r.Verdict == experiments.Fail {
		return console.ErrVerdict
	}
	return console.Failed(err)
}

// informOfPartial says how much of its work a run that ended early has kept.
func informOfPartial(con *console.Console, r *experiments.Result) {
	var done int64
	for _, o := range r.Outcomes {
		done += o.Trials
	}
	if planned := r.Study.Trials * int64(len(r.Outcomes)); done < planned {
		con.Inform("the result is partial: it holds %d of %d trials", done, planned)
	}
}

// write tries every destination, so that one failure does not lose the result, and
// returns the first error. Files come first: a closed pipe on standard output ends the process.
func (f *Flags) write(con *console.Console, r *experiments.Result) error {
	var errs []error
	for _, path := range f.Files {
		errs = append(errs, writeFile(path, r))
	}
	errs = append(errs, f.writePlots(con, r))
	if f.Format != "text" {
		for _, warning := range r.Warnings {
			con.Warn(warning)
		}
	}
	color := console.IsTerminal(con.Stdout) && os.Getenv("NO_COLOR") == ""
	buffered := bufio.NewWriter(con.Stdout)
	errs = append(errs, report.Write(buffered, r, f.Format, report.Options{Color: color}))
	errs = append(errs, buffered.Flush())
	return cmp.Or(errs...)
}

func writeFile(path string, r *experiments.Result) error {
	format, err := report.FormatOf(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return report.Write(w, r, format, report.Options{}) })
}

// ReadResult reads a saved result from a file, or from standard input for "-".
func ReadResult(con *console.Console, path string) (*experiments.Result, error) {
	return read(con, path, experiments.ReadResult)
}

// ReadPacked is ReadResult that leaves the rows packed.
func ReadPacked(con *console.Console, path string) (*experiments.Packed, error) {
	return read(con, path, experiments.ReadPacked)
}

func read[T any](con *console.Console, path string, decode func(io.Reader) (*T, error)) (*T, error) {
	in, name := con.Stdin, "standard input"
	if path != "-" {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is a folder: name the result's file, or join shards with mlesim merge", path)
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("%w; save a result with --out FILE.json", err)
		}
		defer file.Close()
		in, name = file, path
	}
	stored, err := decode(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return stored, nil
}
