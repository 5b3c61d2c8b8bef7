package sim

import (
	"errors"
	"fmt"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/trial"
)

// An Estimator takes part in a simulation. With neither New nor Command it is
// the built-in one of that name (see [fit.ByName]).
type Estimator struct {
	Name string `json:"name"`
	// New makes an instance of your own estimator. Each goroutine calls it once
	// per scenario, so an instance may keep state without locks.
	New func() fit.Estimator `json:"-"`
	// NewMethod does the same for an estimator of any targets, on any data.
	NewMethod func() trial.Method `json:"-"`
	// Command is a program and its arguments that speak the estimator protocol,
	// and Dir the folder to start it in.
	Command []string `json:"command,omitempty"`
	Dir     string   `json:"dir,omitempty"`
	// Expect names the theory that your own estimator or program is held to: that
	// of a built-in estimator, or "valid" for any unbiased method whose
	// intervals cover. Without it, its rows have no verdict.
	Expect string `json:"expect,omitempty"`
}

// BuiltIn reports whether e stands for a built-in estimator.
func (e Estimator) BuiltIn() bool { return e.New == nil && len(e.Command) == 0 }

// check refuses an estimator that cannot run on the resolved scenario.
func (e Estimator) check(s Scenario) error {
	builtIn, err := fit.ByName(e.Name)
	switch {
	case e.Name == "":
		return errors.New("an estimator has no name: give each one")
	case e.BuiltIn() && err != nil:
		return err
	case e.BuiltIn():
		if sized, ok := builtIn.(interface{ Check(n, p int) error }); ok {
			return sized.Check(s.N, s.P())
		}
	case err == nil:
		return fmt.Errorf("%q is the name of a built-in estimator: give yours another", e.Name)
	case e.New != nil && len(e.Command) > 0:
		return fmt.Errorf("estimator %q has both a function and a command: give it only one", e.Name)
	case len(e.Command) > 0 && (s.Model != "" || len(s.MoreX) > 0 || s.NoIntercept):
		return fmt.Errorf("the estimator protocol covers polynomials only, so %q cannot fit this model: use a built-in estimator", e.Name)
	}
	return nil
}
