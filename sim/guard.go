package sim

import (
	"fmt"

	"github.com/mlesim/mlesim/sim/trial"
)

// guarded stands between a user's method and the simulation, so that a fault in
// it cannot spoil the data of the others or end the process.
type guarded struct {
	trial.Method
	buffers, columns [][]float64
}

func (g *guarded) Estimate(d trial.Data, out []trial.Estimate) (err error) {
	defer catch(&err)
	g.columns = g.columns[:0]
	for k, column := range d.Columns {
		if k == len(g.buffers) {
			g.buffers = append(g.buffers, nil)
		}
		g.columns = append(g.columns, copyInto(&g.buffers[k], column))
	}
	d.Columns = g.columns
	return g.Method.Estimate(d, out)
}

// A fault is a panic or a broken contract. Unlike a failed fit, it ends the run.
type fault struct{ error }

// catch, when deferred, turns a panic into a fault.
func catch(err *error) {
	if r := recover(); r != nil {
		*err = fault{fmt.Errorf("it panicked: %v", r)}
	}
}

func copyInto(buffer *[]float64, values []float64) []float64 {
	*buffer = append((*buffer)[:0], values...)
	return *buffer
}
