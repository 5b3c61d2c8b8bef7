package sim

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/trial"
)

// A job is a checked Simulation.
type job struct {
	Simulation
	plan schedule.Plan
}

// Job checks the simulation, and returns it in the form that the scheduler runs.
func (s Simulation) Job() (schedule.Job, error) {
	s.Level = cmp.Or(s.Level, 0.95)
	estimands, err := s.resolveSource()
	if err != nil {
		return nil, err
	}
	if err := s.checkEstimators(estimands); err != nil {
		return nil, err
	}
	if s.Common && s.Source == nil {
		return nil, errors.New("common is for studies with data lines or sources, and this one is of curves: " +
			"leave it out, or write the curve as a data line")
	}
	if !(s.Level > 0 && s.Level < 1) {
		return nil, fmt.Errorf("level is %g: give a share between 0 and 1, such as 0.95", s.Level)
	}
	if s.Trials < 1 {
		return nil, fmt.Errorf("trials is %d: give a positive number", s.Trials)
	}
	s.Estimators = s.withPrograms()
	j := &job{Simulation: s}
	j.plan = j.newPlan()
	j.planTallies(&j.plan, estimands)
	return j, nil
}

func (s *Simulation) resolveSource() ([]trial.Estimand, error) {
	if s.Source == nil {
		return s.resolveCurve()
	}
	estimands := s.Source.Estimands()
	names := namesOf(estimands)
	for i, e := range estimands {
		if e.Name == "" || slices.Contains(names[:i], e.Name) {
			return nil, fmt.Errorf("estimand %d is named %q: give each a name of its own", i+1, e.Name)
		}
		if math.IsInf(e.Truth, 0) || !finite(e.Null) {
			return nil, fmt.Errorf("%q has the truth %g and the null %g: give finite numbers", e.Name, e.Truth, e.Null)
		}
	}
	return estimands, nil
}

func (s *Simulation) checkEstimators(estimands []trial.Estimand) error {
	if len(s.Estimators) == 0 {
		return errors.New("there is no estimator: name at least one, such as mle")
	}
	named := make(map[string]bool, len(s.Estimators))
	for _, e := range s.Estimators {
		if err := e.check(s, estimands); err != nil {
			return err
		}
		for _, name := range e.Names() {
			if named[name] {
				return fmt.Errorf("two estimators are named %q: list each once", name)
			}
			named[name] = true
		}
	}
	return nil
}

// sourceBlock is the size of a block when the cost of a trial is unknown: small
// enough to share a few slow trials among many cores. Stored tallies depend on it.
const sourceBlock = 16

func (j *job) Plan() schedule.Plan { return j.plan }

func (j *job) newPlan() schedule.Plan {
	if j.Source == nil {
		return j.curvePlan()
	}
	return schedule.Plan{
		Trials:    j.Trials,
		Block:     sourceBlock,
		Batch:     j.sourceBatch(),
		BatchTime: 15 * time.Second, // pays for starting an interpreter, and is little to lose to Ctrl-C
		Ordered:   j.Observe != nil,
	}
}

func (j *job) Open() (func() schedule.Worker, error) {
	source := j.Source
	var err error
	if source == nil {
		source, err = newCurveSource(j)
	}
	return func() schedule.Worker { return newWorker(j, source) }, err
}

// watched reports whether anything but the ledger looks at the trials.
func (j *job) watched() bool { return len(j.Statistics) > 0 || j.Observe != nil }

// kept returns the number of leading trials whose estimates an estimator keeps.
func (j *job) kept(estimator string) int64 { return max(j.Keep, j.KeepMore[estimator]) }
