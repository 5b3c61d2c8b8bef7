package longrun

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/estimatefile"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/sim"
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
	if study.Common {
		con.Warn("--save-estimates writes every trial, so summarize will give the figures as they are without --common")
	}
	return output.CheckFile(con, "--save-estimates", f.estimates)
}

// runSavingEstimates runs the study, and writes every trial's estimates to path. The
// file is put in place if the run gives a result, even a partial one.
func runSavingEstimates(ctx context.Context, path string, study experiments.Study,
	o experiments.Options) (*experiments.Result, error) {
	var result *experiments.Result
	var runErr error
	started, written := false, false
	err := atomicfile.Write(path, func(file io.Writer) error {
		started = true
		result, runErr = writeEstimates(ctx, file, study, o)
		if _, lost := errors.AsType[spoolError](runErr); lost || result == nil {
			return runErr
		}
		written = true
		return nil
	})
	switch {
	case !started:
		return nil, &experiments.InputError{Err: fmt.Errorf("--save-estimates: %w", err)}
	case written && err != nil:
		return result, fmt.Errorf("--save-estimates: %w", err)
	}
	return result, runErr
}

func writeEstimates(ctx context.Context, file io.Writer, study experiments.Study,
	o experiments.Options) (*experiments.Result, error) {
	isProgram := func(e sim.Estimator) bool { return len(e.Command) > 0 }
	if study.Process == nil || !slices.ContainsFunc(study.Estimators, isProgram) {
		return writeAll(ctx, file, study, o)
	}
	// Which targets a program reports is known only at the end, so its lines wait.
	spool, err := os.CreateTemp("", "mlesim-estimates-")
	if err != nil {
		return nil, spoolError{err}
	}
	if os.Remove(spool.Name()) != nil { // where an open file can be removed, not even a kill leaves it behind
		defer os.Remove(spool.Name())
	}
	defer spool.Close()
	buffer := bufio.NewWriter(spool) // it keeps the first error, for Flush to return
	result, runErr := writeAll(ctx, buffer, study, o)
	if result == nil {
		return nil, runErr
	}
	err = buffer.Flush()
	if err == nil {
		err = copyReported(file, io.NewSectionReader(spool, 0, math.MaxInt64), result.Rows)
	}
	if err != nil {
		return result, spoolError{err}
	}
	return result, runErr
}

type spoolError struct{ cause error }

func (e spoolError) Error() string {
	return fmt.Sprintf("--save-estimates: cannot keep a temporary copy (%v); set TMPDIR", e.cause)
}

// writeAll leaves it to out to keep the first error in writing, as an atomicfile does.
func writeAll(ctx context.Context, out io.Writer, study experiments.Study,
	o experiments.Options) (*experiments.Result, error) {
	w := estimatesWriter{out: csv.NewWriter(out), scenarios: map[string]int{}}
	if err := w.number(study); err != nil {
		return nil, err
	}
	defer w.out.Flush()
	_ = w.out.Write(w.header())
	o.Observe = study.EachEstimate(w.write)
	return experiments.Run(ctx, study, o)
}

// copyReported copies the header, and the lines whose estimator has rows for their target.
func copyReported(to io.Writer, from io.Reader, rows []experiments.Row) error {
	type report struct{ estimator, target string }
	reported := map[report]bool{}
	for _, row := range rows {
		reported[report{output.CellText(row.Estimator), output.CellText(row.Target)}] = true
	}
	in, out := csv.NewReader(from), csv.NewWriter(to)
	defer out.Flush()
	header, err := in.Read()
	if err != nil {
		return err
	}
	_ = out.Write(header)
	estimator, target := slices.Index(header, "estimator"), slices.Index(header, "target")
	for {
		line, err := in.Read()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if len(rows) == 0 || reported[report{line[estimator], line[target]}] {
			_ = out.Write(line)
		}
	}
}

// An estimatesWriter writes estimates as CSV, in long form.
type estimatesWriter struct {
	out       *csv.Writer
	settings  []string
	hasTests  bool
	level     float64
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
	w.hasTests, w.level = study.Process != nil, prepared.Study().Level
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
	columns := estimatefile.SavedColumns
	if w.hasTests {
		columns = slices.Concat(columns, estimatefile.TestColumns)
	}
	header := []string{"scenario"}
	for _, name := range w.settings {
		if name == "scenario" || slices.Contains(columns, name) {
			name = "scenario_" + name
		}
		header = append(header, output.CellText(name))
	}
	return append(header, columns...)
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
	if w.hasTests {
		w.record = append(w.record, asNumber(e.P), asNumber(e.Null), asNumber(w.level))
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
