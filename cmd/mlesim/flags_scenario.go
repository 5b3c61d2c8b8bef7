package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

// scenarioFlags say how data are drawn and what curve is fitted.
type scenarioFlags struct {
	grid             experiments.Grid
	sigma, precision []float64
	design           string
	xFile, xColumn   string
	file             datafile.Options
}

func (f *scenarioFlags) bind(c *cobra.Command) {
	flags, g := c.Flags(), &f.grid
	bindList(flags, &g.N, wholeFrom(1), "n", "`list` of numbers of observations (default 20)")
	bindValue(flags, &g.Base.W, listOf(parseNumber), "w", "",
		"the true `coefficients`, lowest power first (default 0.31,7.99,-25.43,17.37, cut or padded to fit --degree)")
	bindList(flags, &g.Degree, wholeFrom(0), "degree", "`list` of degrees to fit (default that of --w); a lower one is a misspecified fit")
	bindList(flags, &g.Beta, parsePositive, "beta", "`list` of noise variances (default 0.09)")
	bindList(flags, &f.sigma, parsePositive, "sigma", "`list` of noise SDs, in place of --beta")
	bindList(flags, &f.precision, parsePositive, "precision", "`list` of noise precisions, 1/variance, in place of --beta")
	bindList(flags, &g.Noise, parseWord, "noise", "`list` of noise laws: "+strings.Join(model.NoiseNames(), ", ")+" (default normal)")
	bindValue(flags, &f.design, parseWord, "design", "", "the `name` of a way to place x: even (default), chebyshev, or uniform, redrawn in every trial")
	bindValue(flags, &g.Base.XRange, parseRange, "x-range", "", "the ends `lo,hi` of the design (default 0,1)")
	bindValue(flags, &g.Base.X, listOf(parseNumber), "x", "", "your own `points`, which set n")
	bindValue(flags, &f.xFile, parseWord, "x-file", "", "read your own points from a data `file`")
	bindValue(flags, &f.xColumn, parseWord, "x-col", "", "the `column` of --x-file that holds them")
	f.file.AddFlags(flags)
	bindValue(flags, &g.Base.Truth, parseWord, "truth", "", "the true curve as a `formula` in x, such as 'sin(2*pi*x)', in place of --w")
	bindValue(flags, &g.Base.Model, parseWord, "model", "", "a `formula` in x and w0, w1, ... to draw from at --w and to fit, such as 'w0*x/(w1+x)'")

	_ = c.MarkFlagFilename("x-file") // the flag exists
	completeWith(c, "noise", "normal", "laplace", "t:5", "uniform", "contaminated:0.05:10")
	completeWith(c, "design", string(model.Even), string(model.Chebyshev), string(model.Uniform))
}

func parseRange(text string) ([2]float64, error) {
	ends, err := listOf(parseNumber)(text)
	if err != nil {
		return [2]float64{}, err
	}
	if len(ends) != 2 || ends[0] >= ends[1] {
		return [2]float64{}, fmt.Errorf("%q is no range: give two numbers, the lower one first, as in 0,1", text)
	}
	return [2]float64(ends), nil
}

// scenarios returns the grid's scenarios, and the cells that it left out.
func (f *scenarioFlags) scenarios(a *app) ([]sim.Scenario, []experiments.Label, error) {
	g := f.grid
	g.Base.Design = model.Design(f.design)
	var err error
	if g.Beta, err = f.variances(); err != nil {
		return nil, nil, err
	}
	switch {
	case f.xFile != "" && g.Base.X != nil:
		return nil, nil, errors.New("both --x and --x-file give the points: use only one of them")
	case f.xFile != "":
		f.file.Stdin, f.file.Warn = a.stdin, a.warn
		a.inputs = append(a.inputs, f.xFile)
		if g.Base.X, err = f.file.ReadX(f.xFile, f.xColumn); err != nil {
			return nil, nil, err
		}
	case f.xColumn != "":
		return nil, nil, errors.New("--x-col names a column of --x-file: give that too")
	}
	return g.Scenarios()
}

// variances returns β, in whichever of its three forms it was given.
func (f *scenarioFlags) variances() ([]float64, error) {
	if min(len(f.grid.Beta), 1)+min(len(f.sigma), 1)+min(len(f.precision), 1) > 1 {
		return nil, errors.New("--beta, --sigma and --precision are three ways to set the noise: give only one of them")
	}
	variances := f.grid.Beta
	add := func(beta float64) {
		// Rounding makes --sigma 0.1 the same scenario as --beta 0.01. The floor
		// keeps an underflow from reading as "not given".
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(max(beta, 1e-300), 'g', 15, 64), 64)
		variances = append(variances, rounded)
	}
	for _, sigma := range f.sigma {
		add(sigma * sigma)
	}
	for _, precision := range f.precision {
		add(1 / precision)
	}
	return variances, nil
}
