package studyfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/trial"
)

// curveSettings is a grid of scenarios: how data are drawn, and what curve is fitted.
type curveSettings struct {
	Grid experiments.Grid
	// N holds numbers, or with data lines also formulas, in place of Grid.N.
	N []string
	// Sigma and Precision are other ways to give Grid.Beta.
	Sigma, Precision []float64
	Design           string
	XFile            DataFile
}

// A DataFile names a table of numbers, and says how to read it.
type DataFile struct {
	Path, Column             string
	Decimal, Encoding, Sheet string
	Lines                    string // FROM:TO, the lines that hold the table
	// AllColumns asks for every numeric column, in place of one x.
	AllColumns bool
}

// explicitPoints are the keys that give the points themselves, and not a design.
var explicitPoints = []string{"x", "x-file", "x-col"}

// keys returns the keys that set c. They are those that a [[scenario]] table takes.
func (c *curveSettings) keys() setting.Keys {
	grid, base := &c.Grid, &c.Grid.Base
	return setting.Keys{{
		Name: "n", Value: setting.List(&c.N, parseRows), Replaces: explicitPoints,
		Usage: "`list` of numbers of observations (default 20)",
	}, {
		Name: "w", Value: setting.One(&base.W, setting.ListOf(setting.Number)), Vector: true,
		Usage: "the true `coefficients`, lowest power first " +
			"(default 0.31,7.99,-25.43,17.37, cut or padded to fit --degree)",
		Replaces: []string{"truth"},
	}, {
		Name: "degree", Value: setting.List(&grid.Degree, setting.WholeFrom(0)),
		Usage: "`list` of degrees to fit (default that of --w); a lower one is a misspecified fit",
	}, {
		Name: "beta", Value: setting.List(&grid.Beta, setting.Positive), Replaces: []string{"sigma", "precision"},
		Usage: "`list` of noise variances (default 0.09)",
	}, {
		Name: "sigma", Value: setting.List(&c.Sigma, setting.Positive), Replaces: []string{"beta", "precision"},
		Usage: "`list` of noise SDs, in place of --beta",
	}, {
		Name: "precision", Value: setting.List(&c.Precision, setting.Positive), Replaces: []string{"beta", "sigma"},
		Usage: "`list` of noise precisions, 1/variance, in place of --beta",
	}, {
		Name: "noise", Value: setting.List(&grid.Noise, setting.Word),
		Usage:   "`list` of noise laws: " + strings.Join(model.NoiseNames(), ", ") + " (default normal)",
		Choices: []string{"normal", "laplace", "t:5", "uniform", "contaminated:0.05:10"},
	}, {
		Name: "design", Value: setting.One(&c.Design, setting.Word), Replaces: explicitPoints,
		Usage:   "the `name` of a way to place x: even (default), chebyshev, or uniform, redrawn in every trial",
		Choices: []string{string(model.Even), string(model.Chebyshev), string(model.Uniform)},
	}, {
		Name: "x-range", Value: setting.One(&base.XRange, parseRange), Vector: true, Replaces: explicitPoints,
		Usage: "the ends `lo,hi` of the design (default 0,1)",
	}, {
		Name: "x", Value: setting.One(&base.X, setting.ListOf(setting.Number)), Vector: true,
		Usage:    "your own `points`, which set n",
		Replaces: []string{"x-file", "x-col", "n", "design", "x-range"},
	}, {
		Name: "x-file", Value: setting.One(&c.XFile.Path, setting.Word), Path: setting.File,
		Usage:    "read your own points from a data `file`; with --data, every numeric column is a fixed one",
		Replaces: []string{"x", "n", "design", "x-range"},
	}, {
		Name: "x-col", Value: setting.One(&c.XFile.Column, setting.Word),
		Usage: "the `column` of --x-file that holds them",
	}, {
		Name: "decimal", Value: setting.Text(&c.XFile.Decimal),
		Usage: "the data file's decimal `MARK`, point or comma, where a number like 1,234 leaves it open",
	}, {
		Name: "encoding", Value: setting.Text(&c.XFile.Encoding),
		Usage: "the data file's text encoding, by `NAME`, such as windows-1251 (default: detected)",
	}, {
		Name: "sheet", Value: setting.Text(&c.XFile.Sheet),
		Usage: "the `NAME` of the sheet to read in a workbook (default: the first with the columns)",
	}, {
		Name: "lines", Value: setting.Text(&c.XFile.Lines),
		Usage: "the lines `FROM:TO` of the data file that hold the table, header included (default: all)",
	}, {
		Name: "truth", Value: setting.One(&base.Truth, setting.Word), Replaces: []string{"w", "model"},
		Usage: "the true curve as a `formula` in x, such as 'sin(2*pi*x)', in place of --w",
	}, {
		Name: "model", Value: setting.One(&base.Model, setting.Word), Replaces: []string{"truth", "degree"},
		Usage: "the `formula` to fit, such as 'y ~ a + b*x' (default the last data line). Without --data it is " +
			"drawn from too: at --set, or at --w if it is in x and w0, w1, ...",
	}}
}

// parseRows reads a whole number, or leaves what may be a formula for later.
func parseRows(text string) (string, error) {
	if _, notNumber := setting.Number(text); notNumber != nil && strings.ContainsFunc(text, unicode.IsLetter) {
		return text, nil
	}
	n, err := setting.WholeFrom(1)(text)
	return strconv.Itoa(n), err
}

func parseRange(text string) ([2]float64, error) {
	ends, err := setting.ListOf(setting.Number)(text)
	if err != nil {
		return [2]float64{}, err
	}
	if len(ends) != 2 || ends[0] >= ends[1] {
		return [2]float64{}, fmt.Errorf("%q is no range: give two numbers, the lower one first, as in 0,1", text)
	}
	return [2]float64(ends), nil
}

var (
	errTwoNoises = &ConflictError{
		format: "%s, %s and %s are three ways to set the noise: give only one of them",
		keys:   []string{"beta", "sigma", "precision"},
	}
	errTwoPoints = &ConflictError{
		format: "both %s and %s give the points: use only one of them",
		keys:   []string{"x", "x-file"},
	}
	errColumnOfNothing = &ConflictError{
		format: "%s names a column of %s: give that too",
		keys:   []string{"x-col", "x-file"},
	}
	errNoReader = errors.New("x-file needs a reader of data files: set Options.ReadData, or list the points as x")
)

// grid returns the grid with its sizes, variances and points in place.
func (c curveSettings) grid(o Options) (grid experiments.Grid, err error) {
	grid = c.Grid
	grid.Base.Design = model.Design(c.Design)
	for _, text := range c.N {
		n, err := setting.WholeFrom(1)(text)
		if err != nil {
			return grid, fmt.Errorf("n: %w", err)
		}
		grid.N = append(grid.N, n)
	}
	grid.Beta, err = c.variances()
	if err != nil {
		return grid, err
	}
	data, err := c.points(o)
	if len(data.Columns) > 1 {
		return grid, fmt.Errorf("%s gave %d columns, and x is one: name it with x-col", c.XFile.Path, len(data.Columns))
	} else if len(data.Columns) == 1 {
		grid.Base.X = data.Columns[0]
	}
	return grid, err
}

// variances returns β, in whichever of its three forms it was given.
func (c curveSettings) variances() ([]float64, error) {
	variances := slices.Clone(c.Grid.Beta)
	for _, sigma := range c.Sigma {
		variances = append(variances, roundVariance(sigma*sigma))
	}
	for _, precision := range c.Precision {
		variances = append(variances, roundVariance(1/precision))
	}
	if len(variances) > max(len(c.Grid.Beta), len(c.Sigma), len(c.Precision)) {
		return nil, errTwoNoises
	}
	return variances, nil
}

// points returns the columns that x or x-file gives, if either does.
func (c curveSettings) points(o Options) (none trial.Data, _ error) {
	switch x := c.Grid.Base.X; {
	case c.XFile.Path == "" && c.XFile.Column != "":
		return none, errColumnOfNothing
	case c.XFile.Path == "" && x == nil:
		return none, nil
	case c.XFile.Path == "":
		return trial.Data{Names: []string{"x"}, Columns: [][]float64{x}}, nil
	case x != nil:
		return none, errTwoPoints
	case o.ReadData == nil:
		return none, errNoReader
	}
	return o.ReadData(c.XFile)
}

// roundVariance makes sigma = 0.1 the same scenario as beta = 0.01. The floor
// keeps an underflow from reading as "not given".
func roundVariance(beta float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(max(beta, 1e-300), 'g', 15, 64), 64)
	return rounded
}

// curveStudy returns the study of curves that the settings describe, over a file if there is one.
func (l *loader) curveStudy() (experiments.Study, error) {
	for _, key := range l.settings.process.keys() {
		if l.has(key.Name) {
			return experiments.Study{}, &ConflictError{
				format: "%s is for a study that has %s, %s or %s: give one of them, or leave it out",
				keys:   append([]string{key.Name}, originKeys...),
			}
		}
	}
	study, err := l.decodeStudy("mle", "unbiased")
	if err != nil {
		return study, err
	}
	err = l.eachGrid(l.settings.curves.keys(), func() error { return l.addCurves(&study) })
	return study, err
}

// decodeStudy decodes the top of the file, and returns the study without its scenarios.
func (l *loader) decodeStudy(defaultEstimators ...string) (experiments.Study, error) {
	s := &l.settings
	if err := l.decodeTop(s.trials.keys(), s.curves.keys(), s.process.keys(), s.estimators.keys()); err != nil {
		return experiments.Study{}, err
	}
	estimators := s.estimators
	err := l.file.addPrograms(&estimators, !l.overridden["exec"])
	study := s.Base()
	study.Estimators = estimators.list(defaultEstimators...)
	return study, err
}

// addCurves adds the grid that the settings describe at present.
func (l *loader) addCurves(study *experiments.Study) error {
	grid, err := l.settings.curves.grid(l.Options)
	if err != nil {
		return err
	}
	scenarios, skipped, err := grid.Scenarios()
	if err != nil {
		return err
	}
	// Without a file a repeat is a slip in a list, which stays in for the study's own check to name.
	keepRepeats := l.file.path == ""
	for _, scenario := range scenarios {
		if keepRepeats || l.isNew(experiments.LabelOf(scenario), "") {
			study.Scenarios = append(study.Scenarios, scenario)
		}
	}
	for _, label := range skipped {
		if keepRepeats || l.isNew(label, "") {
			study.Skipped = append(study.Skipped, label)
		}
	}
	return checkSize(float64(len(l.seen)))
}
