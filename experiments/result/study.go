// Package result holds studies and their results as plain data, with the keys that
// they have in JSON. It is for programs that read figures and verdicts. It runs nothing
// and opens no file: package experiments does, and has aliases for the main types here.
package result

import (
	"cmp"
	"fmt"

	"github.com/mlesim/mlesim/experiments/internal/limit"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

// A Study is a set of scenarios and the estimators to try on each. Fields left
// at zero take the defaults of `mlesim run`, except that seed 0 is a seed.
type Study struct {
	// Trials is the number of data sets per scenario. The default is 10000.
	Trials int64  `json:"trials,omitempty"`
	Seed   uint64 `json:"seed"`
	// Alpha is the most that a study of correct estimators fails by chance,
	// however many rows it has. The default is 1e-6.
	Alpha float64 `json:"alpha,omitempty"`
	// Level is that of confidence intervals. The default is 0.95.
	Level  float64    `json:"level,omitempty"`
	Engine sim.Engine `json:"engine,omitempty"`
	// Estimators defaults to mle and unbiased, for curves. The first is the one that
	// relative_precision compares with.
	Estimators []sim.Estimator `json:"estimators,omitempty"`
	// Scenarios defaults to the one zero scenario.
	Scenarios []sim.Scenario `json:"scenarios,omitempty"`
	// Sources, if there are any, take the place of Scenarios. They are for data
	// of any kind, and for estimators that have NewMethod.
	Sources []Source `json:"sources,omitempty"`
	// Process, if set, says in a few lines how the data arise, and takes the place
	// of Scenarios. Running the study fills in Sources with its labels.
	Process *process.Spec `json:"process,omitempty"`
	// Common takes every measure but failures over the trials that all estimators finished.
	Common bool `json:"common,omitempty"`
	// Expectations are known answers, which give their rows a verdict.
	Expectations []Expectation `json:"expectations,omitempty"`
	// Claims names the claims for package claims to verify. None means all.
	Claims []string `json:"claims,omitempty"`
	// Skipped names the cells of a Grid that could not be run.
	Skipped []Label `json:"skipped,omitempty"`
	// Sequence, if set, takes the place of Scenarios and Estimators.
	Sequence *SequenceStudy `json:"sequence,omitempty"`
}

// A Source is one scenario of your own making.
type Source struct {
	// Scenario tells it from the others. It should name every setting that the
	// draws depend on, since a checkpoint knows the source by nothing else.
	Scenario Label        `json:"scenario"`
	Source   trial.Source `json:"-"`
}

// An Expectation is a known answer for the rows of one estimator, target and measure.
type Expectation struct {
	Estimator string  `json:"estimator"`
	Target    string  `json:"target"`
	Measure   Measure `json:"measure"`
	// Where narrows it to the scenarios that have all these settings.
	Where Label `json:"where,omitempty"`
	// One of these three is given, as a number or a formula in the scenario's settings.
	Value   string `json:"value,omitempty"`
	AtLeast string `json:"at_least,omitempty"`
	AtMost  string `json:"at_most,omitempty"`
	// MCSE is a published figure's own Monte Carlo error, and Tolerance a band around Value.
	MCSE      float64 `json:"mcse,omitempty"`
	Tolerance float64 `json:"tolerance,omitempty"`
}

// An InputError says that what was asked for is wrong, rather than that the
// work failed.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// WithDefaults returns the study with Trials and Alpha filled in and checked.
// Its error is an [*InputError].
func (s Study) WithDefaults() (Study, error) {
	s.Trials, s.Alpha = cmp.Or(s.Trials, 10_000), cmp.Or(s.Alpha, 1e-6)
	var err error
	switch {
	case s.Trials < limit.MinTrials:
		err = fmt.Errorf("trials is %d: a Monte Carlo error needs at least 2", s.Trials)
	case s.Trials > limit.MaxTrials:
		err = fmt.Errorf("trials is %d, past the limit of 1e12: ask for fewer", s.Trials)
	case !(s.Alpha >= 1e-15 && s.Alpha < 1):
		err = fmt.Errorf("alpha is %g: give a probability from 1e-15 to below 1, such as 1e-6", s.Alpha)
	default:
		return s, nil
	}
	return Study{}, &InputError{err}
}

// FormatVersion returns the version of the formats that the study's results,
// checkpoints and shards are stored in: the oldest one that can hold them.
func (s Study) FormatVersion() int {
	if len(s.Sources) > 0 || s.Process != nil || s.Common || len(s.Expectations) > 0 || s.Sequence.hasSegments() {
		return 2
	}
	return 1
}
