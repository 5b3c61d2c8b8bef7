// Package experiments runs simulation studies, and sets each measured figure
// beside its Monte Carlo error, exact theory and a verdict.
//
// Describe a [Study], pass it to [Run], and read the rows of the [Result].
package experiments

import (
	"github.com/mlesim/mlesim/sim"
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
}
