package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout"
)

// A Plot is one of the figures of a result's HTML page.
type Plot struct {
	// Name differs from those of the result's other plots, and is safe as the
	// stem of a file name.
	Name  string
	chart chart.Chart
}

// Plots returns the figures of the result, in the order of its page.
func Plots(r *experiments.Result) []Plot {
	var plots []Plot
	taken := map[string]bool{}
	for _, c := range layout.Document(r).Charts() {
		stem := fileStem(c.Name)
		name := stem
		for i := 2; taken[name]; i++ {
			name = fmt.Sprintf("%s-%d", stem, i)
		}
		taken[name] = true
		plots = append(plots, Plot{name, c})
	}
	return plots
}

// Write draws the plot in the format "svg", "png" or "pdf".
func (p Plot) Write(w io.Writer, format string) error { return p.chart.Write(w, format) }

// fileStem keeps the letters and digits of a name, which may have come from a user.
func fileStem(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	if len(words) == 0 {
		return "plot"
	}
	stem := strings.Join(words, "-")
	return stem[:min(len(stem), 80)]
}
