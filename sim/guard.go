package sim

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/trial"
)

// A Fault is a panic or a broken contract in a user's code. Unlike a failed
// fit, it ends a simulation.
type Fault struct {
	// Message says what was broken, or gives the value of the panic.
	Message  string
	Panicked bool
	// Site is where the panic began, as in "fit.go:12", if that is known.
	Site string
}

func (f *Fault) Error() string {
	if f.Panicked {
		return "it panicked: " + f.Message
	}
	return f.Message
}

// Guard stands between an estimator of p coefficients and its caller, as in
// every simulation. It calls build on the first fit, hands over copies of the
// data in memory that it reuses, and returns a [*Fault] for a panic or for an
// estimate of the wrong length.
func Guard(build func() fit.Estimator, p int) fit.Estimator {
	var estimator fit.Estimator
	var x, y, start, weights []float64
	var moreX columnCopier
	return fit.Func(func(d fit.Data) (e fit.Estimate, err error) {
		defer catch(&err)
		if estimator == nil {
			estimator = build()
		}
		d.X, d.Y = copyInto(&x, d.X), copyInto(&y, d.Y)
		d.Start, d.MoreX = copyInto(&start, d.Start), moreX.copy(d.MoreX)
		d.Weights = copyInto(&weights, d.Weights)
		e, err = estimator.Fit(d)
		return e, cmp.Or(err, checkLengths(e, p))
	})
}

// guarded does for a user's method what Guard does for an estimator of curves.
type guarded struct {
	trial.Method
	columns columnCopier
	copies  bool
}

// guard spares the copy of the data where a method has a LeavesDataAlone.
func guard(method trial.Method) *guarded {
	_, leavesDataAlone := method.(interface{ LeavesDataAlone() })
	return &guarded{Method: method, copies: !leavesDataAlone}
}

func (g *guarded) Estimate(d trial.Data, out []trial.Estimate) (err error) {
	defer catch(&err)
	if g.copies {
		d.Columns = g.columns.copy(d.Columns)
	}
	return g.Method.Estimate(d, out)
}

func checkLengths(e fit.Estimate, p int) error {
	switch {
	case len(e.W) != p:
		return faultf("it gave %d coefficients, and the model has %d", len(e.W), p)
	case len(e.SE) != 0 && len(e.SE) != p:
		return faultf("it gave %d standard errors for %d coefficients", len(e.SE), p)
	case len(e.Lower) != len(e.Upper) || len(e.Lower) != 0 && len(e.Lower) != p:
		return faultf("it gave %d lower and %d upper limits for %d coefficients", len(e.Lower), len(e.Upper), p)
	}
	return nil
}

func faultf(format string, args ...any) error { return &Fault{Message: fmt.Sprintf(format, args...)} }

// catch, when deferred, turns a panic into a Fault.
func catch(err *error) {
	if r := recover(); r != nil {
		*err = &Fault{Message: fmt.Sprint(r), Panicked: true, Site: panicSite()}
	}
}

// panicSite names the line outside the runtime and libraries where a panic began.
func panicSite() string {
	const ownFrames = 3 // Callers, panicSite and catch
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.Contains(frame.File, "@v") {
			return fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
		}
	}
	return ""
}

// A columnCopier keeps its buffers apart from the list that it hands out, which
// the user's code may change too.
type columnCopier struct{ buffers, columns [][]float64 }

func (c *columnCopier) copy(columns [][]float64) [][]float64 {
	c.columns = c.columns[:0]
	for k, column := range columns {
		if k == len(c.buffers) {
			c.buffers = append(c.buffers, nil)
		}
		c.columns = append(c.columns, copyInto(&c.buffers[k], column))
	}
	return c.columns
}

func copyInto(buffer *[]float64, values []float64) []float64 {
	*buffer = append((*buffer)[:0], values...)
	return *buffer
}
