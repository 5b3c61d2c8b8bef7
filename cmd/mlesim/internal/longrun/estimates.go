package longrun

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/atomicfile"
)

func (f *Flags) checkEstimates(con *console.Console, study experiments.Study) error {
	switch extension := strings.ToLower(filepath.Ext(f.estimates)); {
	case f.checkpoint != "" || f.sharded():
		return errors.New("--save-estimates needs every trial in one run: leave out --checkpoint and --shard")
	case study.Sequence != nil:
		return errors.New("--save-estimates is for curves, and this is a study of sequences: leave the flag out")
	case f.estimates == "-":
		return errors.New("--save-estimates cannot share standard output with the report: give a file name")
	case !slices.Contains([]string{".csv", ".txt", ""}, extension):
		return fmt.Errorf("--save-estimates writes CSV, not %s: give a name that ends in .csv", extension)
	}
	return output.CheckFile(con, "--save-estimates", f.estimates)
}

// runSavingEstimates runs the study, and writes every trial's estimates to path. The
// file is put in place if the run gives a result, even a partial one.
func runSavingEstimates(ctx context.Context, path string, study experiments.Study,
	o experiments.Options) (*experiments.Result, error) {
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, &experiments.InputError{Err: fmt.Errorf("--save-estimates: %w", err)}
	}
	defer file.Abort()
	w := estimatesWriter{out: csv.NewWriter(file), scenarios: map[string]int{}}
	if err := w.number(study); err != nil {
		return nil, err
	}
	// The file keeps the first error in writing, for Commit to return.
	_ = w.out.Write(w.header())
	o.Observe = study.EachEstimate(w.write)
	result, runErr := experiments.Run(ctx, study, o)
	if result == nil {
		return nil, runErr
	}
	w.out.Flush()
	if err := file.Commit(); err != nil {
		return result, fmt.Errorf("--save-estimates: %w", err)
	}
	return result, runErr
}

// estimateColumns follow the scenario's number and its settings.
var estimateColumns = []string{"trial", "estimator", "target", "true", "estimate", "se", "df", "lower", "upper"}

// An estimatesWriter writes estimates as CSV, in long form.
type estimatesWriter struct {
	out       *csv.Writer
	settings  []string
	scenarios map[string]int // their numbers, by label
	label     experiments.Label
	record    []string // starts with the cells of label
}

// number gives each scenario its number, and each setting that any of them has a column.
func (w *estimatesWriter) number(study experiments.Study) error {
	prepared, err := experiments.Prepare(study, experiments.Options{})
	if err != nil {
		return err
	}
	for i, label := range labelsOf(prepared.Study()) {
		w.scenarios[label.String()] = i + 1
		for _, s := range label {
			if !slices.Contains(w.settings, s.Name) {
				w.settings = append(w.settings, s.Name)
			}
		}
	}
	return nil
}

// header puts "scenario_" before a setting whose name another column has.
func (w *estimatesWriter) header() []string {
	header := []string{"scenario"}
	for _, name := range w.settings {
		if name == "scenario" || slices.Contains(estimateColumns, name) {
			name = "scenario_" + name
		}
		header = append(header, output.CellText(name))
	}
	return append(header, estimateColumns...)
}

func (w *estimatesWriter) write(e *experiments.Estimate) error {
	if !slices.Equal(e.Scenario, w.label) {
		w.label = e.Scenario
		w.record = []string{strconv.Itoa(w.scenarios[e.Scenario.String()])}
		for _, name := range w.settings {
			value := e.Scenario.Get(name)
			if value == "" {
				value = "default" // an empty cell would drop the row from a summary
			}
			if _, err := strconv.ParseFloat(value, 64); err != nil {
				value = output.CellText(value)
			}
			w.record = append(w.record, value)
		}
	}
	w.record = append(w.record[:1+len(w.settings)], e.Trial, output.CellText(e.Estimator), output.CellText(e.Target))
	for _, v := range [...]float64{e.Truth, e.Value, e.SE, e.DF, e.Lower, e.Upper} {
		w.record = append(w.record, asNumber(v))
	}
	if err := w.out.Write(w.record); err != nil {
		return fmt.Errorf("--save-estimates: %w", err)
	}
	return nil
}

// asNumber writes every digit, and R's words for the rest.
func asNumber(v float64) string {
	if math.IsNaN(v) {
		return "NA"
	}
	return strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+")
}
