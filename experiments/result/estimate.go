package result

import (
	"errors"
	"math"
	"strconv"

	"github.com/mlesim/mlesim/sim"
)

// An Estimate is what one estimator made of one target in one trial. A number
// that is not there is NaN.
type Estimate struct {
	Scenario          Label
	Estimator, Target string
	// Trial names the data set. Estimators are paired by it, unless it is empty.
	Trial string
	// Value is NaN if the fit failed.
	Truth, Value float64
	// Lower and Upper are interval limits. Without them the interval comes from
	// SE and DF, which is +Inf for a z interval.
	SE, DF, Lower, Upper float64
	// Null is the value that power tests. P is its p-value, which takes the place
	// of the interval for that, and counts only if HasP is set.
	Null, P float64
	HasP    bool
}

// ErrRepeatedTrial marks two estimates that have the same scenario, estimator, target and trial.
var ErrRepeatedTrial = errors.New("remove the repeat, or name all that tells the rows apart")

// A Summary says how estimates from elsewhere are to be summarised.
type Summary struct {
	// Source names where they came from, for the report.
	Source string `json:"source"`
	// Reference is the estimator that relative_precision compares with. The
	// default is the first.
	Reference string `json:"reference"`
	// NormalMCSE asks for the textbook Monte Carlo errors of sd, relative_se_error
	// and relative_precision, which assume normal estimates.
	NormalMCSE bool `json:"normal_mcse"`
	// Level is that of the intervals formed from standard errors. Zero means 0.95.
	Level float64 `json:"level"`
	// Wide says that a row of the source holds several estimates, for the report's words.
	Wide bool `json:"wide,omitempty"`
	// PValues is set in a result whose power comes from p-values, where there were any.
	PValues bool `json:"p_values,omitempty"`
}

// Truth is what the estimates of a scenario are measured against.
type Truth struct {
	Scenario Label
	// Beta and W are those of a curve. The entries of a trial have any truth.
	Beta float64
	W    []float64
}

// EachEstimate returns a function for the option Observe that passes every
// estimate of the study to visit, with the limits that its coverage is judged
// by. Given those, Summarize finds the study's own figures, as they are without
// Common, which hides no estimate from visit. The Estimate is reused from call to call.
//
// Unless the study is of curves, a program's every target is passed, since only the
// rows of the result show which it reports.
func (s Study) EachEstimate(visit func(*Estimate) error) func(Truth, sim.Trial) error {
	// What has become of each entry so far in this scenario. An estimator of curves that
	// fits but never gives β has no estimates of it, as that is no failure.
	var fitted, given []bool
	var e Estimate
	ofCurves := s.Process == nil && len(s.Sources) == 0
	return func(truth Truth, t sim.Trial) error {
		if t.Number == 0 || len(fitted) != len(t.Entries) {
			fitted, given = make([]bool, len(t.Entries)), make([]bool, len(t.Entries))
		}
		number := strconv.FormatInt(t.Number, 10)
		for k, entry := range t.Entries {
			e = estimateOf(entry)
			e.Scenario, e.Trial = truth.Scenario, number
			fitted[k] = fitted[k] || !entry.Failed
			given[k] = given[k] || !math.IsNaN(e.Value)
			if ofCurves && fitted[k] && !given[k] {
				continue
			}
			if err := visit(&e); err != nil {
				return err
			}
		}
		return nil
	}
}

func estimateOf(entry sim.Entry) Estimate {
	e := Estimate{
		Estimator: entry.Estimator,
		Target:    entry.Estimand.Name,
		Truth:     entry.Estimand.Truth,
		Value:     entry.Estimate.Value(),
		Null:      entry.Estimand.Null,
		P:         entry.Estimate.P(),
	}
	e.HasP = !math.IsNaN(e.P)
	e.Lower, e.Upper = entry.Estimate.Limits()
	e.SE, e.DF = entry.Estimate.SE()
	if e.DF == 0 {
		e.DF = math.Inf(1)
	}
	if !(e.SE >= 0) || e.DF < 0 {
		e.SE, e.DF = math.NaN(), math.NaN()
	}
	if math.IsInf(e.SE, 1) {
		e.SE = math.NaN() // the limits say as much
	}
	return e
}
