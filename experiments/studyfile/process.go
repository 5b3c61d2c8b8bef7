package studyfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/process"
)

// processSettings holds the settings of a study whose data come from lines, a generator,
// or a model with named parameters. It takes n, the noise, x and the model from curveSettings.
type processSettings struct {
	Data      []string
	Generator []string
	Known     []string
	Weights   string
	// The formula of a parameter is its list of values.
	Set, Targets, Nulls, Measures []process.Definition
}

// originKeys are the keys that make a study one of a process.
var originKeys = []string{"data", "generator", "set"}

// keys returns the keys that set p.
func (p *processSettings) keys() setting.Keys {
	generator := setting.One(&p.Generator, splitCommand)
	generator.Form, generator.SetWords = setting.Single, func(words []string) { p.Generator = words }
	return setting.Keys{{
		Name: "data", Value: setting.Each(&p.Data, setting.Word), Replaces: []string{"generator"},
		Usage: "the `lines` that say how the data arise, parted by newlines or semicolons, " +
			"such as 'x ~ uniform(0,1); y ~ normal(a + b*x, 1)'",
	}, {
		Name: "set", Value: named(&p.Set),
		Usage: "a parameter and its values, as `NAME=LIST`; may be repeated, and the lists multiply",
	}, {
		Name: "generator", Value: generator, Replaces: []string{"data"},
		Usage: "a `COMMAND`, or a function FILE.R:NAME or FILE.py:NAME, that draws the data in place of --data",
	}, {
		Name: "known", Value: setting.List(&p.Known, setting.Word),
		Usage: "`list` of the model's parameters that are held at their set values",
	}, {
		Name: "weights", Value: setting.Text(&p.Weights),
		Usage: "a `formula` in columns, for least squares: a row's variance is beta over its weight",
	}, {
		Name: "target", Value: named(&p.Targets),
		Usage: "a truth beyond the parameters, as `NAME=FORMULA`; may be repeated",
	}, {
		Name: "null", Value: named(&p.Nulls),
		Usage: "the value that power tests for a target, as `NAME=VALUE` (default 0); may be repeated",
	}, {
		Name: "measure", Value: named(&p.Measures),
		Usage: "a measure of your own, as `NAME=FORMULA` in hat(TARGET), se(TARGET) and parameters; may be repeated",
	}}
}

func named(into *[]process.Definition) setting.Value {
	value := setting.Each(into, parseDefinition)
	value.Form = setting.Named
	return value
}

var definition = regexp.MustCompile("(?s)^\\s*(?:`([^`]+)`|([^=`]*[^=`\\s]))\\s*=\\s*([^=\\s].*)$")

func parseDefinition(text string) (process.Definition, error) {
	parts := definition.FindStringSubmatch(text)
	if parts == nil {
		return process.Definition{}, fmt.Errorf("%q is not NAME=VALUE: write it like b=0.5", text)
	}
	return process.Definition{Name: parts[1] + parts[2], Formula: strings.TrimSpace(parts[3])}, nil
}

// overlaid puts the overlay's definitions in the place of those with their names,
// and after the rest. A name that the overlay repeats gets both, as one list.
func overlaid(under, over []process.Definition) []process.Definition {
	all := slices.Clone(under)
	for k, d := range over {
		sameName := func(other process.Definition) bool { return other.Name == d.Name }
		switch i := slices.IndexFunc(all, sameName); {
		case i < 0:
			all = append(all, d)
		case slices.ContainsFunc(over[:k], sameName):
			all[i].Formula += "," + d.Formula
		default:
			all[i] = d
		}
	}
	return all
}

// processStudy returns the study of a process that the settings describe.
func (l *loader) processStudy() (experiments.Study, error) {
	for _, key := range []string{"w", "degree", "truth"} {
		if l.has(key) {
			return experiments.Study{}, &ConflictError{
				format: "%s describes a curve, and this study has %s, %s or %s: " +
					"write the curve out in the data or the model",
				keys: append([]string{key}, originKeys...),
			}
		}
	}
	study, err := l.decodeStudy()
	if err != nil {
		return study, err
	}
	study.Process, err = l.spec()
	if err != nil {
		return study, err
	}
	var gridKeys setting.Keys
	for _, name := range []string{"n", "set", "beta", "sigma", "precision", "noise"} {
		gridKeys = append(gridKeys, *l.keys.Find(name))
	}
	spec := study.Process
	err = l.eachGrid(gridKeys, func() error {
		grid, err := l.processGrid()
		spec.Grids = append(spec.Grids, grid)
		return err
	})
	if err != nil {
		return study, err
	}
	// A top that leaves some parameter to the tables has no scenarios of its own.
	if len(spec.Grids) > max(1, len(l.file.scenarios)) && len(spec.Grids[0].Set) < len(spec.Grids[1].Set) {
		spec.Grids = spec.Grids[1:]
	}
	return study, l.checkLines(spec)
}

// spec returns all of the process that holds for the whole study.
func (l *loader) spec() (*process.Spec, error) {
	p, over := l.settings.process, l.Overlay.process
	curves := l.settings.curves
	spec := &process.Spec{
		Data:     strings.Join(p.Data, "\n"),
		Design:   model.Design(curves.Design),
		XRange:   curves.Grid.Base.XRange,
		Model:    curves.Grid.Base.Model,
		Known:    p.Known,
		Weights:  p.Weights,
		Targets:  overlaid(p.Targets, l.given("target", over.Targets)),
		Nulls:    overlaid(p.Nulls, l.given("null", over.Nulls)),
		Measures: overlaid(p.Measures, l.given("measure", over.Measures)),
	}
	if p.Generator != nil {
		spec.Generator = &process.Program{Command: p.Generator}
	}
	if p.Generator != nil && !l.Given("generator") {
		dir, err := filepath.Abs(filepath.Dir(l.file.path))
		if err != nil {
			return nil, err
		}
		spec.Generator.Dir = dir
	}
	curves.XFile.AllColumns = curves.XFile.Column == ""
	fixed, err := curves.points(l.Options)
	for k, values := range fixed.Columns {
		spec.Columns = append(spec.Columns, process.Column{Name: fixed.Names[k], Values: values})
	}
	return spec, err
}

func (l *loader) given(key string, definitions []process.Definition) []process.Definition {
	if l.Given(key) {
		return definitions
	}
	return nil
}

// processGrid returns the grid that the settings describe at present.
func (l *loader) processGrid() (grid process.Grid, err error) {
	curves := l.settings.curves
	grid.N, grid.Noise = curves.N, curves.Grid.Noise
	for _, d := range overlaid(l.settings.process.Set, l.given("set", l.Overlay.process.Set)) {
		values, err := setting.ListOf(parseValue)(d.Formula)
		if err != nil {
			return grid, fmt.Errorf("the value of %s: %w", d.Name, err)
		}
		grid.Set = append(grid.Set, process.Parameter{Name: d.Name, Values: values})
	}
	grid.Beta, err = curves.variances()
	return grid, err
}

// parseValue spells a number as a formula does, and leaves a formula as it is.
func parseValue(text string) (string, error) {
	if number, err := setting.Number(text); err == nil {
		return experiments.NumberSetting("", number).Value, nil
	}
	return text, nil
}

// checkLines points at the line of the file that holds a mistake in the data.
func (l *loader) checkLines(spec *process.Spec) error {
	data := l.file.top.find("data")
	if data == nil || l.overridden["data"] {
		return nil
	}
	_, err := process.New(*spec)
	mistake, inLine := errors.AsType[*process.LineError](err)
	if !inLine {
		return nil // running the study names any other
	}
	before := mistake.Line - 1
	for k, value := range data.values {
		if count := 1 + strings.Count(value, "\n"); before >= count {
			before -= count
			continue
		}
		return fmt.Errorf("%s, line %d, %w", l.file.path, data.lines[k]+before, mistake.Err)
	}
	return err
}
