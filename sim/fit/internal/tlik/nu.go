package tlik

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/internal/basis"
)

// gridSteps divides the range of η. In small samples the profile likelihood
// often has a maximum at each end, and may have another between them.
const gridSteps = 8

// A search is the memory of EstimateNu.
type search struct {
	grid [gridSteps + 1]Point
	next Point
}

// EstimateNu takes best, the maximum at the highest η allowed, and moves it to
// the maximum over η too. normal is the least-squares fit.
func (c *Climber) EstimateNu(best, normal *Point) error {
	if err := c.fillGrid(normal, best); err != nil {
		return err
	}
	grid := &c.search.grid
	best.LogLik = math.Inf(-1)
	consider := func(p *Point) {
		if p.LogLik > best.LogLik {
			best.Set(p)
		}
	}
	if grid[0].slope <= 0 {
		consider(&grid[0])
	}
	if grid[gridSteps].slope >= 0 {
		consider(&grid[gridSteps])
	}
	for i := range gridSteps {
		if lo, hi := &grid[i], &grid[i+1]; lo.slope > 0 && hi.slope <= 0 {
			if err := c.refine(&c.search.next, lo, hi); err != nil {
				return err
			}
			consider(&c.search.next)
		}
	}
	if math.IsInf(best.LogLik, -1) {
		return ErrStalled
	}
	return nil
}

// fillGrid follows the maximum in from each end of the range, and keeps the
// higher of the two at each step.
func (c *Climber) fillGrid(normal, heavy *Point) error {
	grid, next := &c.search.grid, &c.search.next
	next.Set(heavy)
	for i := gridSteps; i >= 0; i-- {
		if i == 0 {
			next.Set(normal)
		}
		if err := c.climbAt(next, heavy.Eta*float64(i)/gridSteps); err != nil {
			return err
		}
		grid[i].Set(next)
	}
	for i := 1; i <= gridSteps; i++ {
		if c.climbAt(next, grid[i].Eta) != nil {
			next.Set(&grid[i])
		}
		gain := next.LogLik - grid[i].LogLik
		if gain > 0 {
			grid[i].Set(next)
		}
		if math.Abs(gain) < 1e-9*float64(len(c.z)) {
			break // the paths have met
		}
	}
	return nil
}

// refine finds in p the η between lo and hi at which the profile is level, by
// Newton's method, or bisection where that would leave the bracket.
func (c *Climber) refine(p, lo, hi *Point) error {
	if p.Set(lo); hi.LogLik > lo.LogLik {
		p.Set(hi)
	}
	below, above := lo.Eta, hi.Eta
	for range 100 {
		eta := p.Eta - p.slope/p.bend
		if !(p.bend < 0 && eta >= below && eta <= above) {
			eta = (below + above) / 2
		}
		done := math.Abs(eta-p.Eta) <= 1e-7*hi.Eta
		if err := c.climbAt(p, eta); err != nil || done {
			return err
		}
		if p.slope > 0 {
			below = eta
		} else {
			above = eta
		}
	}
	return ErrStalled
}

func (c *Climber) climbAt(p *Point, eta float64) error {
	p.Eta = eta
	if err := c.climb(p); err != nil {
		return err
	}
	c.profile(p)
	return nil
}

// profile sets the slope and bend of p, and c.drift. The information must be
// that of p, factored without damping.
func (c *Climber) profile(p *Point) {
	slope, bend := logConstantSlopes(p.Eta)
	p.slope, p.bend = slope*float64(len(c.z)), bend*float64(len(c.z))
	for i, z := range c.z {
		z2 := z * z
		shrink := 1 / (1 + p.Eta*z2)
		t := z2 * shrink
		second, third := logTails(p.Eta, t, z2)
		p.slope += (second - t) / 2
		p.bend += t*t/2 - third
		c.a[i] = z * (shrink - t) * shrink // the derivative of ρ′ in η
	}
	for k, q := range c.tangent.Q {
		c.cross[k] = basis.Dot(q, c.a)
	}
	c.cross[c.tangent.P] = basis.Dot(c.z, c.a)
	c.information.solve(c.drift, c.cross)
	p.bend += floats.Dot(c.cross, c.drift)
}

// logTails serves log(1 + ηz²) = s + s²/2 + s³/3 + …, where s = ηt. It returns
// that series from its second term on over η², and from its third over η³.
func logTails(eta, t, z2 float64) (second, third float64) {
	if s := eta * t; s < 0.01 {
		third = t * t * t * (1.0/3 + s*(1.0/4+s*(1.0/5+s*(1.0/6+s*(1.0/7+s/8)))))
	} else {
		third = (math.Log1p(eta*z2) - s - s*s/2) / (eta * eta * eta)
	}
	return t*t/2 + eta*third, third
}
