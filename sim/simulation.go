// Package sim draws data sets from a source, has each method estimate from them,
// and tallies the errors. A [Scenario] is the built-in source: a curve with noise.
//
// It knows no theory, so it cannot borrow the answers that it is meant
// to check; package experiments supplies those.
//
// Most programs only fill in a [Scenario] and an [Estimator], and leave the run to
// package experiments. [Simulation] is for those that want the bare tallies.
package sim

import (
	"time"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/suggest"
	"github.com/mlesim/mlesim/sim/trial"
)

// An Engine is a way to draw data and to do least squares.
type Engine string

const (
	// Fast fits eight trials at a time in vector kernels. It is the default.
	Fast Engine = "fast"
	// Reference is the plain loop on gonum, with one QR factorisation per trial.
	// It has a random stream of its own, and serves as a cross-check.
	Reference Engine = "reference"
)

func (e Engine) check() error {
	if e == "" || e == Fast || e == Reference {
		return nil
	}
	return suggest.Unknown("engine", string(e), []string{string(Fast), string(Reference)})
}

// CPUPath names the kernels that this machine runs: "avx512", "avx2" or "portable".
// Both give the same bits.
func CPUPath() string { return kernel.Path() }

// A Simulation is one scenario with the estimators to try on it. Its tallies
// hold a quantity for each target of each estimator, and then one for each of
// Statistics. The targets of a curve are "beta", "w0", "w1", ...
type Simulation struct {
	Scenario Scenario
	// Source, if set, takes the place of Scenario, Engine and Target. Its
	// tallies have a Detail. If its Drawers are schedule.Preparers, they hear of each
	// stretch of trials first, and its method Batch() int64 may ask for long ones.
	// If it has a method Name() string, the seeds of programs depend on that.
	// A method Size() (rows, bytes int64) tells the memory of a Drawer and the rows of its data.
	Source     trial.Source
	Estimators []Estimator
	Trials     int64
	Seed       uint64
	// Level is that of confidence intervals. Zero means 0.95.
	Level  float64
	Engine Engine
	// Target holds the coefficients that errors are measured from. The default
	// is the scenario's W, padded with zeros; a misspecified fit must give it.
	Target []float64
	// Detail gives the tallies of a curve's coefficients a Detail too. Least
	// squares is then entered trial by trial, which is slower.
	Detail bool
	// Keep is the number of leading trials whose estimates the tallies keep.
	Keep int64
	// KeepMore raises Keep for some estimators, by name. They keep no more intervals.
	KeepMore map[string]int64

	// Common sets aside every estimate of a trial that some estimator did not
	// finish. It needs a Source. Observe still sees them all.
	Common bool

	Statistics []Statistic
	// Observe is called with every trial, without its Data, in order and from
	// one goroutine at a time. An error from it ends the run.
	Observe func(Trial) error

	// Timeout and Warn apply to estimators that are programs.
	Timeout time.Duration
	Warn    func(string)
}

// A Trial is one data set and what each estimator made of it. Its slices are
// valid only during the call that receives it.
type Trial struct {
	Number int64
	// Data and Estimates are for curves, and the estimators that fit them.
	Data fit.Data
	// Estimates and Errors follow the order of the estimators. Where a fit
	// failed, the error is not nil.
	Estimates []fit.Estimate
	Errors    []error
	// Entries has every target of every estimator. Only Observe gets them.
	Entries []Entry
}

// An Entry is one estimator's estimate of one target, with the truth and the
// limits that its coverage was judged by.
type Entry struct {
	Estimator string
	Estimand  trial.Estimand
	Estimate  trial.Estimate
	Failed    bool
}

// A Statistic is a further quantity to tally, under the given names.
type Statistic struct {
	Estimator, Target string
	// Of is called from several goroutines at once. NaN leaves the trial out.
	Of func(Trial) float64
	// New takes the place of Of, and is called once by each goroutine. Its function
	// gets Estimator's estimates of the targets in Uses, in the trials that gave them all.
	New  func() func([]trial.Estimate) float64
	Uses []string
}
