// Package fittask makes the tasks of `mlesim fit` out of its flags and a data file.
package fittask

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/fit"
)

// Flags say what is to be fitted, and to which rows and columns.
type Flags struct {
	// Shared holds what all the tasks have in common.
	Shared experiments.FitTask
	File   datafile.Options

	// The lists of columns are kept as they were written, until the header can tell where a name ends.
	xLists, yLists, byLists   []string
	weightColumn, sigmaColumn string
	model, where              string
	start, lower, upper       values
}

// Keys returns the keys that set f.
func (f *Flags) Keys() setting.Keys {
	d := &f.Shared.Data
	return setting.Keys{{
		Name: "y-col", Value: setting.One(&f.yLists, oneList),
		Usage: "the `column` to explain, by name or number (default y, else the last of two); " +
			"a list gives one fit each",
	}, {
		Name: "x-col", Value: setting.Items(&f.xLists, oneList),
		Usage: "`list` of the columns that explain it (default those in the model, else x, else the first of two)",
	}, {
		Name: "by-col", Value: setting.Items(&f.byLists, oneList),
		Usage: "`list` of columns whose values part the rows into groups, with one fit each",
	}, {
		Name: "weight-col", Value: setting.One(&f.weightColumn, setting.Word),
		Usage: "a `column` of weights: a row's variance is beta over its weight",
	}, {
		Name: "sigma-col", Value: setting.One(&f.sigmaColumn, setting.Word),
		Usage: "a `column` with each row's known SD; standard errors are then not scaled by the residuals",
	}, {
		Name: "where", Value: setting.One(&f.where, setting.Word),
		Usage: "keep the rows for which this `formula` holds, such as 'x > 0 and x <= 5'",
	}, {
		Name: "degree", Value: setting.One(&d.Degree, setting.WholeFrom(0)), Default: "1",
		Usage: "the `degree` of the polynomial in the first x column; further ones enter linearly",
	}, {
		Name: "no-intercept", Value: setting.Bool(&d.NoIntercept),
		Usage: "leave out the polynomial's constant term",
	}, {
		Name: "model", Value: setting.One(&f.model, setting.Word),
		Usage: "a `formula` in columns and parameters, such as 'v ~ Vmax*S/(Km+S)', " +
			"or a law, such as 'y ~ gamma(shape, rate)'",
	}, {
		Name: "start", Value: setting.One(&f.start, valuesOf(setting.Number)),
		Usage: "starting values, as a `list` in order or as NAME=VALUE,... for some (default: searched for)",
	}, {
		Name: "lower", Value: setting.One(&f.lower, valuesOf(bound)),
		Usage: "lower bounds, as a `list` like that of --start; -Inf is none",
	}, {
		Name: "upper", Value: setting.One(&f.upper, valuesOf(bound)),
		Usage: "upper bounds, as a `list` like that of --start; Inf is none",
	}, {
		Name: "estimator", Value: setting.One(&f.Shared.Estimator, setting.Word),
		Usage: "the `name` of the estimator: unbiased (the default), mle, min-mse, hc0 to hc3 and cluster:COLUMN " +
			"are least squares; laplace, t:NU and t resist outliers; a law takes mle (the default) or firth",
		Choices: append(fit.Names(), "firth"),
	}, {
		Name: "se-type", Value: setting.One(&f.Shared.SE, seType), Default: string(fit.Classical),
		Usage:   "the `type` of standard errors: classical, or hc0 to hc3 for noise of unequal variance",
		Choices: []string{string(fit.Classical), string(fit.HC0), string(fit.HC1), string(fit.HC2), string(fit.HC3)},
	}}
}

func seType(text string) (fit.SEType, error) { return fit.SEType(strings.ToLower(text)), nil }

// oneList keeps a list of columns whole.
func oneList(text string) ([]string, error) {
	_, err := setting.Word(text)
	return []string{text}, err
}

// splitColumns reads lists in which a name with a comma stands in double quotes, unless it is the whole list.
func splitColumns(lists []string, isColumn func(string) bool) (all []string, err error) {
	for _, text := range lists {
		names := []string{text}
		switch {
		case isColumn(text):
		case strings.HasPrefix(text, `"`) || strings.Contains(text, `,"`):
			names, err = csv.NewReader(strings.NewReader(text)).Read()
			if err != nil || slices.Contains(names, "") {
				return nil, fmt.Errorf(`%q is no list of names: write one like dose,"mass, dry"`, text)
			}
		default:
			names, err = setting.ListOf(setting.Word)(text)
			if err != nil {
				return nil, err
			}
		}
		all = append(all, names...)
	}
	return all, nil
}

// Check refuses flags that do not go together, before any data are read.
func (f *Flags) Check(given func(flag string) bool) error {
	for _, flag := range []string{"start", "lower", "upper"} {
		if given(flag) && !given("model") {
			return fmt.Errorf("--%s is for a formula: give --model too, or leave it out", flag)
		}
	}
	switch {
	case given("model") && (given("degree") || given("no-intercept")):
		return errors.New("--model is the whole curve: leave out --degree and --no-intercept")
	case given("weight-col") && given("sigma-col"):
		return errors.New("--weight-col and --sigma-col both weigh the rows: give only one of the two")
	case f.Shared.Data.Degree > 30:
		return fmt.Errorf("--degree %d is past the limit of 30: use a lower degree", f.Shared.Data.Degree)
	}
	return nil
}
