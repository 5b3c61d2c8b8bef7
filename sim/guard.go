package sim

import (
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/sim/fit"
)

// guarded stands between a user's estimator and the simulation, so that a
// fault in it cannot spoil the data of the others or end the process.
type guarded struct {
	make        func() fit.Estimator
	estimator   fit.Estimator
	x, y, start []float64
	moreX       [][]float64
}

// A crash is a panic in an estimator. Unlike a failed fit, it ends the run.
type crash struct{ message string }

func (c crash) Error() string { return "it panicked: " + c.message }

func (g *guarded) Fit(d fit.Data) (e fit.Estimate, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = crash{fmt.Sprint(r)}
		}
	}()
	if g.estimator == nil {
		g.estimator, g.moreX = g.make(), make([][]float64, len(d.MoreX))
	}
	d.X, d.Y, d.Start = copyInto(&g.x, d.X), copyInto(&g.y, d.Y), copyInto(&g.start, d.Start)
	for k, column := range d.MoreX {
		copyInto(&g.moreX[k], column)
	}
	if len(d.MoreX) > 0 {
		d.MoreX = g.moreX
	}
	return g.estimator.Fit(d)
}

func copyInto(buffer *[]float64, values []float64) []float64 {
	*buffer = append((*buffer)[:0], values...)
	return *buffer
}

// checkReply returns an error if an estimator crashed or broke its contract.
// A fit that merely failed is no such error.
func checkReply(e fit.Estimate, err error, p int) error {
	if c, crashed := err.(crash); crashed {
		return c
	}
	switch {
	case err != nil:
	case len(e.W) != p:
		return fmt.Errorf("it gave %d coefficients, and the model has %d", len(e.W), p)
	case len(e.SE) != 0 && len(e.SE) != p:
		return fmt.Errorf("it gave %d standard errors for %d coefficients", len(e.SE), p)
	case len(e.Lower) != len(e.Upper) || len(e.Lower) != 0 && len(e.Lower) != p:
		return fmt.Errorf("it gave %d lower and %d upper limits for %d coefficients", len(e.Lower), len(e.Upper), p)
	}
	return nil
}

// cloneEstimate copies an Estimate out of its estimator's memory.
func cloneEstimate(e fit.Estimate) fit.Estimate {
	e.W, e.SE, e.Lower, e.Upper = slices.Clone(e.W), slices.Clone(e.SE), slices.Clone(e.Lower), slices.Clone(e.Upper)
	if e.Beta != nil {
		e.Beta = new(*e.Beta)
	}
	return e
}
