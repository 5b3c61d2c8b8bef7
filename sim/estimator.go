package sim

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/suggest"
	"github.com/mlesim/mlesim/sim/trial"
)

// An Estimator takes part in a simulation. With none of New, NewMethod, Batcher
// and Command it is the built-in one of that name (see [fit.ByName]).
type Estimator struct {
	Name string `json:"name"`
	// New makes an instance of your own estimator. Each goroutine calls it once
	// per scenario, so an instance may keep state without locks.
	New func() fit.Estimator `json:"-"`
	// NewMethod does the same for an estimator of any targets, on any data.
	NewMethod func() trial.Method `json:"-"`
	// Batcher is an estimator of curves that takes many trials at once. The
	// goroutines share it; a single one asks for the trials in their order.
	Batcher Batcher `json:"-"`
	// Command is a program and its arguments that speak the estimator protocol,
	// and Dir the folder to start it in.
	Command []string `json:"command,omitempty"`
	Dir     string   `json:"dir,omitempty"`
	// Methods lists the estimators that one run of the program serves, on a
	// Source. They take the place of Name in the rows.
	Methods []string `json:"methods,omitempty"`
	// Expect names the theory that your own estimator or program is held to: that
	// of a built-in estimator, or "valid" for any unbiased method whose
	// intervals cover. Without it, its rows have no verdict.
	Expect string `json:"expect,omitempty"`

	// program is set, in a job, for each method of a program on a Source.
	program *program
}

// Names returns the names that e has in the rows: its Methods, or else its Name.
func (e Estimator) Names() []string {
	if len(e.Methods) > 0 {
		return e.Methods
	}
	return []string{e.Name}
}

// BuiltIn reports whether e stands for a built-in estimator.
func (e Estimator) BuiltIn() bool {
	return e.New == nil && e.NewMethod == nil && e.program == nil && !e.takesBatches()
}

// check refuses an estimator that cannot take part in the resolved simulation.
func (e Estimator) check(s *Simulation, estimands []trial.Estimand) error {
	switch {
	case e.Name == "":
		return errors.New("an estimator has no name: give each one")
	case e.Batcher != nil && (e.New != nil || e.NewMethod != nil || len(e.Command) > 0):
		return fmt.Errorf("estimator %q has Batcher beside New, NewMethod or Command: give it only one", e.Name)
	case e.NewMethod != nil && (e.New != nil || len(e.Command) > 0):
		return fmt.Errorf("estimator %q has NewMethod beside New or Command: give it only one", e.Name)
	case len(e.Methods) > 0 && (len(e.Command) == 0 || s.Source == nil):
		return fmt.Errorf("estimator %q lists methods, which only a program in a study with data lines or a "+
			"generator can have: leave them out", e.Name)
	case slices.Contains(e.Methods, ""):
		return fmt.Errorf("a method of estimator %q has no name: give each one", e.Name)
	case len(e.Command) > 0 && e.New == nil && s.Source != nil:
		return nil
	case e.NewMethod == nil && s.Source != nil:
		return fmt.Errorf("estimator %q fits curves only: for a source of your own, give it NewMethod", e.Name)
	case s.Source == nil:
		if err := e.checkOnCurve(s.Scenario); err != nil || e.NewMethod == nil {
			return err
		}
	}
	if _, err := findTargets(e.NewMethod().Targets(), estimands); err != nil {
		return fmt.Errorf("estimator %q: %w", e.Name, err)
	}
	return nil
}

func (e Estimator) checkOnCurve(s Scenario) error {
	builtIn, err := fit.ByName(e.Name)
	switch {
	case e.BuiltIn() && e.Name == "firth":
		return errors.New("firth needs a likelihood, and a curve has none: " +
			"draw the data from a law, as in y ~ normal(a + b*x, sqrt(v))")
	case e.BuiltIn() && err != nil:
		return err
	case e.BuiltIn() && strings.HasPrefix(e.Name, "cluster:"):
		return fmt.Errorf("%s needs a column of clusters, and a curve has none: draw the data from lines", e.Name)
	case e.BuiltIn():
		if sized, ok := builtIn.(interface{ Check(n, p int) error }); ok {
			return sized.Check(s.N, s.P())
		}
	case err == nil && !mayBeOwn(e.Name):
		return fmt.Errorf("%q is the name of a built-in estimator: give yours another", e.Name)
	case e.New != nil && len(e.Command) > 0:
		return fmt.Errorf("estimator %q has both a function and a command: give it only one", e.Name)
	case len(e.Command) > 0 && (s.Model != "" || len(s.MoreX) > 0 || s.NoIntercept):
		return fmt.Errorf("the estimator protocol covers polynomials only, so %q cannot fit this model: "+
			"use a built-in estimator", e.Name)
	}
	return nil
}

// mayBeOwn reports whether users' estimators of curves may bear a built-in one's
// name, as those in stored studies do.
func mayBeOwn(name string) bool {
	return strings.HasPrefix(name, "hc") || strings.HasPrefix(name, "cluster:")
}

// findTargets returns the place of each target among the estimands.
func findTargets(targets []string, estimands []trial.Estimand) ([]int, error) {
	if len(targets) == 0 {
		return nil, errors.New("it has no target: name at least one")
	}
	names, places := namesOf(estimands), make([]int, len(targets))
	for i, target := range targets {
		places[i] = slices.Index(names, target)
		if places[i] < 0 {
			return nil, suggest.Unknown("target", target, names)
		}
		if slices.Contains(places[:i], places[i]) {
			return nil, fmt.Errorf("it has the target %q twice: list each once", target)
		}
	}
	return places, nil
}

func namesOf(estimands []trial.Estimand) []string {
	names := make([]string, len(estimands))
	for i, e := range estimands {
		names[i] = e.Name
	}
	return names
}
