package main

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/experiments/checkpoint"
	"github.com/mlesim/mlesim/report"
)

// outputFlags say where a Result goes.
type outputFlags struct {
	format report.Format
	files  []string
	plots  plotFlags
}

func (f *outputFlags) bind(c *cobra.Command) {
	bindValue(c.Flags(), &f.format, report.ParseFormat, "format", "text", "the `format` of standard output: text, json, csv, markdown, latex, junit or html")
	c.Flags().StringArrayVar(&f.files, "out", nil, "also write a `file`, in the format that its extension names; may be repeated")
	_ = c.MarkFlagFilename("out") // the flag exists
	var names []string
	for _, format := range report.Formats() {
		names = append(names, string(format))
	}
	completeWith(c, "format", names...)
	f.plots.bind(c)
}

// check refuses, before the work is done, a file that could not be written, or
// that is one of the inputs or holds stored work.
func (f *outputFlags) check(inputs ...string) error {
	if err := f.plots.check(); err != nil {
		return err
	}
	for _, path := range f.files {
		if _, err := report.FormatOf(path); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
		if err := atomicfile.Check(path); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
		if err := keepStored(path); err != nil {
			return err
		}
	}
	return refuseOverwrite(f.files, inputs...)
}

// keepStored keeps --out from replacing a checkpoint, a shard or a submitted study.
func keepStored(path string) error {
	if kind := checkpoint.KindOf(path); kind != "" {
		return fmt.Errorf("--out %s would overwrite a %s: give another name, or delete that file", path, kind)
	}
	return nil
}

// deliver writes the outcome of a run, which may be a partial result together
// with an error, and returns the error that ends the command.
func (f *outputFlags) deliver(a *app, r *experiments.Result, runErr error) error {
	if r == nil {
		return failed(runErr)
	}
	if r.Run.Command == nil {
		r.Run.Command = append([]string{"mlesim"}, a.args...)
	}
	switch err := f.write(a, r); {
	case err != nil:
		return failed(err)
	case runErr != nil:
		return failed(runErr)
	case r.Verdict == experiments.Fail:
		return errVerdict
	}
	return nil
}

// write tries every destination, so that one failure does not lose the result.
// Files come first: a closed pipe on standard output ends the process.
func (f *outputFlags) write(a *app, r *experiments.Result) error {
	var first error
	keep := func(err error) {
		if first == nil {
			first = err
		}
	}
	for _, path := range f.files {
		format, err := report.FormatOf(path)
		if err == nil {
			err = atomicfile.Write(path, func(w io.Writer) error { return report.Write(w, r, format, report.Options{}) })
		}
		keep(err)
	}
	keep(f.plots.write(a, r))
	if f.format != "text" {
		for _, warning := range r.Warnings {
			a.warn(warning)
		}
	}
	buffered := bufio.NewWriter(a.stdout)
	keep(report.Write(buffered, r, f.format, report.Options{Color: wantsColor(a.stdout)}))
	keep(buffered.Flush())
	return first
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColor(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }
