// Package process turns a few lines that say how data arise into a source of
// trials, for each scenario of a grid of parameters:
//
//	x ~ uniform(-2, 2)
//	y ~ bernoulli(logistic(a + b*x))
//
// Most programs put a [Spec] in a study, and package experiments does the rest.
// [New] and [Process.Source] are for those that want the data themselves. The other
// methods of a [Source] tell package experiments what to run, and which theory holds.
package process

import "github.com/mlesim/mlesim/sim/model"

// A Spec says how the data of a study arise, and what is estimated from them.
// Each field is the key of a study file with the same name.
type Spec struct {
	// Grids lists the scenarios. The default is the one zero Grid.
	Grids []Grid `json:"grids,omitempty"`

	// Data holds the lines, parted by newlines or semicolons.
	Data string `json:"data,omitempty"`
	// Columns are the same in every trial, and set n.
	Columns []Column `json:"columns,omitempty"`
	// Generator is a program that draws the data, in place of Data.
	Generator *Program `json:"generator,omitempty"`
	// With neither, Model is drawn from too, at the x that Design places on XRange.
	Design model.Design `json:"design,omitempty"`
	XRange [2]float64   `json:"x_range,omitzero"`

	// Model is what the built-in estimators fit. The default is the last line, if it has ~.
	Model string `json:"model,omitempty"`
	// Known names the model's parameters that are held at their set values.
	Known []string `json:"known,omitempty"`
	// Weights is a formula in columns: a row's variance is β over its weight.
	Weights string `json:"weights,omitempty"`

	// Targets are truths beyond the parameters, and Nulls the values that power
	// tests in place of 0.
	Targets []Definition `json:"targets,omitempty"`
	Nulls   []Definition `json:"nulls,omitempty"`
	// Measures are formulas in hat(TARGET), se(TARGET) and parameters, whose
	// means are reported.
	Measures []Definition `json:"measures,omitempty"`
}

// A Grid stands for every combination of its lists.
type Grid struct {
	// N holds numbers of rows, or formulas for them in the parameters. The default is 20.
	N   []string    `json:"n,omitempty"`
	Set []Parameter `json:"set,omitempty"`
	// Beta and Noise are the variance and the law of what a line NAME ~ MEAN adds.
	// The defaults are 0.09 and normal.
	Beta  []float64 `json:"beta,omitempty"`
	Noise []string  `json:"noise,omitempty"`
}

// A Parameter lists the values of one name: numbers, or formulas in the others and n.
type Parameter struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// A Definition gives a name to a formula.
type Definition struct {
	Name    string `json:"name"`
	Formula string `json:"formula"`
}

// A Column is a named column of numbers.
type Column struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// A Program is a command with its arguments, and the folder to start it in.
type Program struct {
	Command []string `json:"command"`
	Dir     string   `json:"dir,omitempty"`
}

// The limits, checked before any memory is taken.
const (
	maxLines     = 1000
	maxTargets   = 1000
	maxScenarios = 100_000
	maxN         = 10_000_000
	maxCells     = 200_000_000 // n times the columns
)
