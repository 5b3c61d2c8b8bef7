// Package trial holds what a simulation passes around. A [Source] draws [Data]
// from a known truth, and each [Method] turns them into an [Estimate] of some
// of its targets. Implement the two to study any estimator of anything.
package trial

import (
	"math/rand/v2"
	"slices"
)

// Data is one data set: named columns of numbers.
type Data struct {
	Names   []string
	Columns [][]float64

	// Level is the confidence level of a method's own interval limits, and Random
	// the generator for a method that draws, such as a bootstrap. The simulation
	// sets both.
	Level  float64
	Random *rand.Rand
}

// Column returns the column of that name, or nil.
func (d Data) Column(name string) []float64 {
	i := slices.Index(d.Names, name)
	if i < 0 {
		return nil
	}
	return d.Columns[i]
}

// An Estimand is a target with its true value.
type Estimand struct {
	Name string
	// Truth is NaN if each trial has its own.
	Truth float64
	// Null is the value that power tests.
	Null float64
}

// A Source says how the data of one scenario arise. Several goroutines use it
// at once, so it must not change.
type Source interface {
	Estimands() []Estimand
	// NewDrawer is called once by each goroutine.
	NewDrawer() Drawer
}

// A Drawer draws one data set at a time, and may reuse its memory for the next.
// An error ends the run.
type Drawer interface {
	Draw(*Trial) (Data, error)
}

// A Trial is all that a draw may depend on. That is what makes a result the
// same for any number of workers, shards and restarts.
type Trial struct {
	// Number counts the trials from 0.
	Number int64
	// Random starts afresh for each trial, from the study's seed and Number.
	// It also serves as the Src of gonum's distributions.
	Random *rand.Rand
	// Truths holds the Truth of each estimand. Draw fills in those that are NaN.
	Truths []float64
}

// A Method estimates targets from data, and never sees their truth. Each
// goroutine has its own, so it may keep state without locks.
type Method interface {
	// Targets names what it estimates, among the estimands of the source.
	Targets() []string
	// Estimate sets out[i] for target i, or leaves it zero for no estimate.
	// An error counts as a failed fit, which is never redrawn.
	Estimate(d Data, out []Estimate) error
}
