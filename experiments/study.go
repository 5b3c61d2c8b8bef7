// Package experiments runs simulation studies, and sets each measured figure
// beside its Monte Carlo error, exact theory and a verdict.
//
// Describe a [Study], pass it to [Run], and read the rows of the [Result].
package experiments

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/sim"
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
	// Estimators defaults to mle and unbiased. The first is the one that
	// relative_precision compares with.
	Estimators []sim.Estimator `json:"estimators,omitempty"`
	// Scenarios defaults to the one zero scenario.
	Scenarios []sim.Scenario `json:"scenarios,omitempty"`
	// Sources, if there are any, take the place of Scenarios. They are for data
	// of any kind, and for estimators that have NewMethod.
	Sources []Source `json:"sources,omitempty"`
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

const (
	minTrials    = 2
	maxTrials    = 1e12
	maxScenarios = 100_000
)

// An InputError says that what was asked for is wrong, rather than that the
// work failed.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// resolveSettings fills in and checks the settings that every kind of study has.
func (s *Study) resolveSettings() error {
	s.Trials, s.Alpha = cmp.Or(s.Trials, 10_000), cmp.Or(s.Alpha, 1e-6)
	switch {
	case s.Trials < minTrials:
		return fmt.Errorf("trials is %d: a Monte Carlo error needs at least 2", s.Trials)
	case s.Trials > maxTrials:
		return fmt.Errorf("trials is %d, past the limit of 1e12: ask for fewer", s.Trials)
	case !(s.Alpha >= 1e-15 && s.Alpha < 1):
		return fmt.Errorf("alpha is %g: give a probability from 1e-15 to below 1, such as 1e-6", s.Alpha)
	}
	return nil
}

// resolveRegression does the same for a study of curve fitting.
func (s *Study) resolveRegression() error {
	s.Level, s.Engine = cmp.Or(s.Level, 0.95), cmp.Or(s.Engine, sim.Fast)
	if len(s.Estimators) == 0 {
		s.Estimators = []sim.Estimator{{Name: "mle"}, {Name: "unbiased"}}
	}
	for _, e := range s.Estimators {
		if err := checkExpect(e); err != nil {
			return err
		}
	}
	if len(s.Scenarios) > maxScenarios {
		return tooManyScenarios(float64(len(s.Scenarios)))
	}
	if s.Scenarios = slices.Clone(s.Scenarios); len(s.Scenarios) == 0 {
		s.Scenarios = []sim.Scenario{{}}
	}
	for i, scenario := range s.Scenarios {
		resolved, err := scenario.Resolve()
		if err != nil {
			return s.blame(i, err)
		}
		s.Scenarios[i] = resolved
	}
	return nil
}

func tooManyScenarios(count float64) error {
	return fmt.Errorf("%.0f scenarios are past the limit of 100,000: shorten a list or split the study", count)
}

// blame names the scenario that an error concerns, if there are several.
func (s *Study) blame(i int, err error) error {
	if len(s.Scenarios) == 1 {
		return err
	}
	return fmt.Errorf("scenario %d (%v): %w", i+1, cellLabel(s.Scenarios[i]), err)
}
