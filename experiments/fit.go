package experiments

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mlesim/mlesim/experiments/internal/curvefit"
	"github.com/mlesim/mlesim/experiments/internal/format"
)

// Fit fits a curve or a law to real data and, if the task has trials, finds by simulation
// how the estimates would behave if that fit were the truth.
//
// A search that fails wraps [fit.ErrNoConvergence], or for a law a
// [*likelihood.FitError]. A mistake in the task is an [*InputError].
// If the simulation ends early, Fit returns both the cause
// and a partial Result.
func Fit(ctx context.Context, task FitTask, o Options) (*Result, error) {
	started := time.Now()
	fitted, err := curvefit.New(ctx, task)
	if err != nil {
		return nil, err
	}
	curve := fitted.Summary()
	if task.Trials != 0 {
		curve.Simulation, err = simulateFrom(ctx, fitted, o)
		if curve.Simulation == nil {
			return nil, err
		}
	}
	r := NewResult("fit", Study{Level: curve.Level, Seed: task.Seed}, o.Workers, started)
	setFit(r, curve)
	r.Warnings = append(fitted.Warnings(), simulationWarnings(curve)...)
	if s := curve.Simulation; s != nil {
		r.Verdict, r.Tests = s.Verdict, s.Tests
		r.Partial = s.Partial
	}
	return r, err
}

func simulationWarnings(c *CurveFit) (warnings []string) {
	// Noise without a variance draws a warning about least squares, which did not run.
	if c.Simulation == nil || !c.BetaMLE.Defined() && !c.IsLaw {
		return nil
	}
	for _, warning := range c.Simulation.Warnings {
		warnings = append(warnings, "About the simulation: "+warning)
	}
	return warnings
}

func simulateFrom(ctx context.Context, fitted *curvefit.Fit, o Options) (*Result, error) {
	study, err := fitted.Study()
	if err != nil {
		return nil, blameInput(err)
	}
	o.detail = true
	r, err := Run(ctx, study, o)
	if _, input := errors.AsType[*InputError](err); input {
		return nil, blameInput(fmt.Errorf("cannot simulate with this fit as the truth: %w", err))
	}
	return r, err
}

// setFit gives a result its fit, and a format that no reader will take for less than it is.
func setFit(r *Result, c *CurveFit) {
	r.Fit = c
	plain := c.IsNumbered() && len(c.XNames) > 0 && !c.IsLaw && !c.Weighted && c.Chi2 == nil &&
		c.Clusters+len(c.AtBound)+len(c.Derived) == 0
	if !plain || c.Simulation != nil && c.Simulation.Study.FormatVersion() > 1 {
		r.Format = format.Name(2)
	}
}
