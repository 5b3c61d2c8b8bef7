package likelihood

import (
	"errors"
	"fmt"

	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/likelihood/internal/search"
)

// A Cause says why a fit has no estimate.
type Cause int

const (
	// Separated says that a predictor tells the successes from the failures, so
	// that the maximum likelihood estimate is infinite.
	Separated Cause = iota + 1
	// Infinite is any other estimate that runs off without end.
	Infinite
	// Edge is an estimate that would lie on the edge of the law's domain, such as
	// a Poisson mean of 0.
	Edge
	// Unidentified says that the data do not tell the parameters apart.
	Unidentified
	// NotConverged is a search that ended without a verdict.
	NotConverged
	// NoStart says that no parameters were found under which the data can arise.
	NoStart
)

// A FitError is a fit without an estimate.
type FitError struct {
	Cause Cause
	// Parameter names the one that shows it most, if any does.
	Parameter string
	// Firth says that the equation was Firth's.
	Firth bool
	// edge says what holds of the law at an Edge, if that is known.
	edge string
}

// DoesNotExist reports whether these data have no estimate, so that no other start would help.
func (e *FitError) DoesNotExist() bool { return e.Cause <= Edge }

func (e *FitError) Error() string {
	subject, name := "the maximum likelihood estimate does not exist", "a parameter"
	if e.Firth {
		subject = "Firth's estimate does not exist"
	}
	if e.Parameter != "" {
		name = syntax.Spell(e.Parameter)
	}
	switch e.Cause {
	case Separated:
		return fmt.Sprintf("%s: the data are separated, so %s runs off to infinity", subject, name)
	case Infinite:
		return fmt.Sprintf("%s: %s runs off to infinity", subject, name)
	case Edge:
		if e.edge != "" {
			return subject + ": the fit runs to the edge where the law's " + e.edge
		}
		return subject + ": the fit runs to the edge of what the law's arguments can be"
	case Unidentified:
		return fmt.Sprintf("the data do not tell %s from the other parameters: "+
			"fit fewer, or centre a column that lies far from 0", name)
	case NoStart:
		return "no parameters were found under which the model gives these data a chance: " +
			"check it against the data, or give starting values"
	}
	return "the search for the estimate did not converge"
}

// failure returns the error of a search. It makes each only once, so that a failed
// trial allocates nothing.
func (f *Fitter) failure(o search.Outcome, firth bool) *FitError {
	e := FitError{Firth: firth}
	switch o.Verdict {
	case search.Infinite:
		e.Cause = Infinite
		if f.law.Likelihood.Separates && f.surface.Plain() {
			e.Cause = Separated
		}
	case search.Plateau:
		e.Cause = Infinite
	case search.Edge:
		e.Cause = Edge
	case search.Singular:
		e.Cause = Unidentified
	case search.NoStart:
		e.Cause = NoStart
	default:
		e.Cause = NotConverged
	}
	if o.Index >= 0 && e.Cause == Edge {
		e.edge = f.law.Likelihood.Margins[o.Index].Edge
	} else if o.Index >= 0 {
		e.Parameter = f.parameters[o.Index]
	}
	if f.failures[e] == nil {
		f.failures[e] = new(e)
	}
	return f.failures[e]
}

// A DataError is a row that the model cannot explain, such as a response outside
// the law's support.
type DataError struct {
	// Row counts from 0.
	Row    int
	Reason string
}

func (e *DataError) Error() string { return fmt.Sprintf("in row %d, %s", e.Row+1, e.Reason) }

var errNoLaw = errors.New("at these parameters, the model gives no law in some row")
