package cases

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

// No default case is worse than these, so the normal equations and an unscaled SVD
// both keep some digits.
const (
	worstScaledCond = 5e6
	worstCond       = 1e12
)

// atDegrees returns each case at each of the plan's degrees, as far as sound methods can fit it.
func (p *Plan) atDegrees(cases []*Case) (moved []*Case) {
	seen := map[string]bool{}
	for _, original := range cases {
		for _, degree := range p.Degrees {
			c := *original
			if degree != c.P-1 {
				c.Name = fmt.Sprintf("%s, at degree %d", c.Name, degree)
				c.Scenario = atDegree(c.Scenario, degree, c.Role)
			}
			if p.resolve(&c) != nil || !c.settleRole() || seen[c.Label.String()] {
				continue
			}
			seen[c.Label.String()] = true
			moved = append(moved, &c)
		}
	}
	return moved
}

// settleRole sets an ill-conditioned probe apart. It reports whether the case can be kept.
func (c *Case) settleRole() bool {
	drawn, err := c.Draw(min(c.Trials, probeTrials))
	if err != nil {
		return false
	}
	ill := false
	for _, r := range drawn {
		d, err := standard.DesignOf(r)
		if err != nil || d.Cond > worstCond || d.ScaledCond() > worstScaledCond {
			return false
		}
		ill = ill || d.IllConditioned()
	}
	switch {
	case c.Role == Statistics:
		return !ill
	case ill:
		c.Role = Accuracy
	default:
		c.Role = Probe
	}
	return true
}

// atDegree cuts or extends a resolved scenario's curve. A small one keeps its n − p.
func atDegree(s sim.Scenario, degree int, role Role) sim.Scenario {
	const small = 12
	p, spare := degree+1, s.N-s.P()
	n := max(s.N, p+min(spare, small))
	if spare == 1 {
		n = p + 1
	}
	reach := max(-s.XRange[0], s.XRange[1])
	if s.Design == model.Given {
		s.X = slices.Clone(s.X[:min(n, len(s.X))])
		step := (floats.Max(s.X) - floats.Min(s.X)) / float64(len(s.X))
		for len(s.X) < n || len(slices.Compact(slices.Sorted(slices.Values(s.X)))) < p {
			s.X = append(s.X, floats.Min(s.X)-step)
		}
		n, reach = len(s.X), floats.Norm(s.X, math.Inf(1))
	} else if role == Statistics && degree > 4 {
		s.XRange, reach = [2]float64{-1, 1}, 1
	}

	// Each new term is about as large as the noise, or as nothing if the curve is.
	w := slices.Clone(s.W[:min(p, len(s.W))])
	size := min(floats.Norm(s.W, 1), 4*math.Sqrt(s.Beta))
	for j := len(w); j < p; j++ {
		w = append(w, size/math.Pow(-reach, float64(j)))
	}
	s.N, s.W, s.Degree = n, w, nil
	return s
}
