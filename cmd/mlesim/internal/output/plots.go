package output

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/report"
)

var plotFormats = []string{"svg", "png", "pdf"}

func parsePlotFormat(text string) (string, error) {
	if format := strings.ToLower(text); slices.Contains(plotFormats, format) {
		return format, nil
	}
	return "", fmt.Errorf("unknown plot format %q: use svg, png or pdf", text)
}

// checkPlots makes the folder, and refuses one that cannot be written to.
func (f *Flags) checkPlots() error {
	if f.PlotFolder == "" {
		if len(f.PlotFormats) > 0 {
			return errors.New("--plot-format has no plots to apply to: add --plots FOLDER")
		}
		return nil
	}
	err := os.MkdirAll(f.PlotFolder, 0o777)
	if err == nil {
		err = atomicfile.Check(filepath.Join(f.PlotFolder, "plot.svg"))
	}
	if err != nil {
		return fmt.Errorf("--plots needs a folder that can be written to: %w", err)
	}
	return nil
}

func (f *Flags) writePlots(con *console.Console, r *experiments.Result) error {
	if f.PlotFolder == "" {
		return nil
	}
	plots, formats := report.Plots(r), f.PlotFormats
	if len(plots) == 0 {
		con.Warn("this result has no plots, so none were written to " + f.PlotFolder)
	}
	if len(formats) == 0 {
		formats = plotFormats[:1]
	}
	for _, plot := range plots {
		for _, format := range formats {
			path := filepath.Join(f.PlotFolder, plot.Name+"."+format)
			write := func(w io.Writer) error { return plot.Write(w, format) }
			if err := atomicfile.Write(path, write); err != nil {
				return err
			}
		}
	}
	return nil
}
