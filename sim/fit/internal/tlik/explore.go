package tlik

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/internal/basis"
)

const (
	// looseFit is the variance of a fitted value, in squared scales, from which
	// one observation can hold the curve at a maximum of its own.
	looseFit = 0.3
	// escape is how far to push the curve from an observation, in standard errors.
	escape = 8
	// From this η on, a close fit to a part of the data is often the highest
	// maximum, so each rival also sets out with a small scale.
	tightTails = 0.5
	// level is the difference in log-likelihood within which maxima are equally high.
	level = 1e-9
)

// Maximise climbs from each start, and then from rivals of the highest maximum
// until none leads higher. It leaves that maximum in best, and reports whether
// another is as high, as when a pair of points at one x can swap roles.
func (c *Climber) Maximise(best *Point, starts []Point) (tied bool, err error) {
	best.LogLik = math.Inf(-1)
	for {
		height, failure := best.LogLik, error(nil)
		for i := range starts {
			switch err := c.climb(&starts[i]); {
			case errors.Is(err, ErrUnbounded):
				return false, err
			case err != nil:
				failure = err
			case starts[i].LogLik > best.LogLik+level:
				best.Set(&starts[i])
				tied = false
			case starts[i].LogLik >= best.LogLik-level:
				tied = tied || c.apart(best, &starts[i])
			}
		}
		if math.IsInf(best.LogLik, -1) {
			return false, failure
		}
		if best.LogLik == height {
			return tied, nil
		}
		if err := c.findRivals(best); err != nil {
			return false, err
		}
		starts = c.rivals
	}
}

// apart reports whether two maxima are different curves.
func (c *Climber) apart(p, q *Point) bool {
	c.surface.Residuals(c.a, p.At)
	c.surface.Residuals(c.b, q.At)
	return floats.Distance(c.a, c.b, math.Inf(1)) > p.Scale/100
}

// findRivals sets c.rivals. Local maxima differ in which observations they
// treat as outliers, so each rival reverses that choice for one observation
// where the fit is loose. A large, regular design has none.
func (c *Climber) findRivals(best *Point) error {
	if err := c.observe(best); err != nil {
		return err
	}
	c.rivals = c.rivals[:0]
	p := len(best.At)
	c.cross[p] = 0
	for i, z := range c.z {
		for k, q := range c.tangent.Q {
			c.cross[k] = q[i]
		}
		c.information.solve(c.step, c.cross)
		variance := floats.Dot(c.cross, c.step)
		if variance < looseFit {
			continue
		}
		shift := z // through an outlier
		if best.Eta*z*z < 0.25 {
			shift = -math.Copysign(escape*math.Sqrt(variance), z)
		}
		floats.Scale(shift/variance, c.step)
		c.step[p] = 0
		rival := c.newRival(p)
		c.move(rival, best)
		if best.Eta >= tightTails {
			tight := c.newRival(p)
			tight.Set(rival)
			tight.Scale /= 8
		}
	}
	return nil
}

// newRival extends c.rivals, with the memory of an earlier one if there is any.
func (c *Climber) newRival(p int) *Point {
	last := len(c.rivals)
	if last == cap(c.rivals) {
		c.rivals = append(c.rivals, Point{})
	}
	c.rivals = c.rivals[:last+1]
	c.rivals[last].At = basis.Sized(c.rivals[last].At, p)
	return &c.rivals[last]
}
