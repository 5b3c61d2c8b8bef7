package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/report"
)

var plotFormats = []string{"svg", "png", "pdf"}

// plotFlags say where the plots of a Result go, each in a file of its own.
type plotFlags struct {
	dir     string
	formats []string
}

func (f *plotFlags) bind(c *cobra.Command) {
	bindValue(c.Flags(), &f.dir, parseWord, "plots", "", "also write each plot as a file in this `folder`")
	bindList(c.Flags(), &f.formats, parsePlotFormat, "plot-format", "the `formats` of those files: svg, png or pdf (default svg)")
	_ = c.MarkFlagDirname("plots") // the flag exists
	completeWith(c, "plot-format", plotFormats...)
}

func parsePlotFormat(text string) (string, error) {
	if format := strings.ToLower(text); slices.Contains(plotFormats, format) {
		return format, nil
	}
	return "", fmt.Errorf("unknown plot format %q: use svg, png or pdf", text)
}

// check makes the folder, and refuses one that cannot be written to.
func (f *plotFlags) check() error {
	if f.dir == "" {
		if len(f.formats) > 0 {
			return errors.New("--plot-format has no plots to apply to: add --plots FOLDER")
		}
		return nil
	}
	err := os.MkdirAll(f.dir, 0o777)
	if err == nil {
		err = atomicfile.Check(filepath.Join(f.dir, "plot.svg"))
	}
	if err != nil {
		return fmt.Errorf("--plots needs a folder that can be written to: %w", err)
	}
	return nil
}

func (f *plotFlags) write(a *app, r *experiments.Result) error {
	if f.dir == "" {
		return nil
	}
	plots, formats := report.Plots(r), f.formats
	if len(plots) == 0 {
		a.warn("this result has no plots, so none were written to " + f.dir)
	}
	if len(formats) == 0 {
		formats = plotFormats[:1]
	}
	for _, plot := range plots {
		for _, format := range formats {
			path := filepath.Join(f.dir, plot.Name+"."+format)
			if err := atomicfile.Write(path, func(w io.Writer) error { return plot.Write(w, format) }); err != nil {
				return err
			}
		}
	}
	return nil
}
