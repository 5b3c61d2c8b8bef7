// Package tlik maximises the likelihood of a curve with Student t noise.
//
// It works with η = 1/ν, so that normal noise is the ordinary point η = 0.
package tlik

import (
	"cmp"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/internal/basis"
)

var (
	// ErrStalled means that a climb reached no maximum.
	ErrStalled = errors.New("the search found no maximum of the t likelihood; try a larger ν, or laplace")
	// ErrUnbounded means that the likelihood grows as the scale shrinks to zero.
	ErrUnbounded = errors.New("the t likelihood has no maximum, since too many points lie exactly on one curve; use a larger ν, or laplace")
)

const (
	epsilon       = 0x1p-52
	maxIterations = 500
)

// A Surface is the set of curves to choose from, each named by p numbers.
type Surface interface {
	// Residuals sets dst to y less the curve.
	Residuals(dst, at []float64)
	// Tangent returns a basis of the directions in which the curve can move.
	Tangent(at []float64) (*basis.Basis, error)
	// Move names in dst the curve a step away, along the columns of the last Tangent.
	Move(dst, at, step []float64)
	// Bend sets dst[l] to Σ weights[i]·∂²f[i]/∂k∂l, along the columns of the last
	// Tangent. It may take a difference over the given distance.
	Bend(dst, at []float64, k int, weights []float64, distance float64)
}

// A Point is a curve and a t law for its residuals.
type Point struct {
	At                 []float64
	Scale, Eta, LogLik float64
	// The first two derivatives in η of the profile log-likelihood, when ν is estimated.
	slope, bend float64
}

// Set makes p a copy of from, in its own memory.
func (p *Point) Set(from *Point) {
	at := append(p.At[:0], from.At...)
	*p = *from
	p.At = at
}

// A Climber finds local maxima. It keeps its memory from one Reset to the next.
type Climber struct {
	surface  Surface
	rounding float64
	tangent  *basis.Basis

	z, a, b, c []float64 // the residuals over the scale, and scratch of that length

	// The p+1 parameters of a step are the move along the tangent, in units of
	// the scale, and then the change in the log of the scale.
	gradient, step []float64
	information    cholesky // minus the Hessian
	// drift is how the maximum moves with η.
	drift, cross []float64

	trial  Point
	rivals []Point
	search search
}

// Reset prepares for n observations and p coefficients, whose residuals have
// rounding errors of the given size.
func (c *Climber) Reset(s Surface, n, p int, rounding float64) {
	c.surface, c.rounding = s, rounding
	c.z, c.a, c.b, c.c = basis.Sized(c.z, n), basis.Sized(c.a, n), basis.Sized(c.b, n), basis.Sized(c.c, n)
	c.gradient, c.step = basis.Sized(c.gradient, p+1), basis.Sized(c.step, p+1)
	c.drift, c.cross = basis.Sized(c.drift, p+1), basis.Sized(c.cross, p+1)
	c.information.resize(p + 1)
	c.trial.At = basis.Sized(c.trial.At, p)
}

// climb moves the curve and the scale of p up to a local maximum, by Newton's
// method, damped wherever a full step would not lead up.
func (c *Climber) climb(p *Point) error {
	c.evaluate(p)
	n, damping := float64(len(c.z)), 0.5
	for range maxIterations {
		if p.Scale <= c.rounding {
			return ErrUnbounded
		}
		if err := c.differentiate(p); err != nil {
			return err
		}
		if c.solve(0) {
			// The squared distance to the maximum, in standard errors.
			distance, blur := floats.Dot(c.gradient, c.step), c.rounding/p.Scale
			if distance <= 1e-17+blur*blur {
				c.move(p, p)
				return nil
			}
			if distance < 0.25 && damping <= 0.5 {
				damping = 0
			}
		}
		slack := 8*epsilon*(n+math.Abs(p.LogLik)) + math.Sqrt(n)*c.rounding/p.Scale
		for !c.tryStep(p, damping, slack) {
			if damping = cmp.Or(4*damping, 0.02); damping > 1e12 {
				return ErrStalled
			}
		}
		damping = max(damping/4, 1e-12)
	}
	return ErrStalled
}

// tryStep takes a damped step, unless that would lose more than slack.
func (c *Climber) tryStep(p *Point, damping, slack float64) bool {
	if !c.solve(damping) {
		return false
	}
	c.move(&c.trial, p)
	if c.evaluate(&c.trial); !(c.trial.LogLik >= p.LogLik-slack) {
		return false
	}
	p.Set(&c.trial)
	return true
}

// solve finds the step, and reports whether the damped information is positive
// definite. Damping 1 adds about the information of normal noise.
func (c *Climber) solve(damping float64) bool {
	if !c.information.factor(damping, damping*float64(len(c.z))) {
		return false
	}
	c.information.solve(c.step, c.gradient)
	return true
}

func (c *Climber) move(dst, from *Point) {
	p := len(from.At)
	floats.Scale(from.Scale, c.step[:p])
	c.surface.Move(dst.At, from.At, c.step[:p])
	// Far from the maximum the likelihood is nearly linear in the log of the
	// scale, where Newton's method would overshoot wildly.
	dst.Scale, dst.Eta = from.Scale*math.Exp(max(-2, min(2, c.step[p]))), from.Eta
}

// evaluate sets c.z and the log-likelihood.
func (c *Climber) evaluate(p *Point) {
	c.surface.Residuals(c.z, p.At)
	floats.Scale(1/p.Scale, c.z)
	p.LogLik = float64(len(c.z))*(logConstant(p.Eta)-math.Log(p.Scale)) - penalty(c.z, p.Eta)
}

// differentiate sets the gradient and the information at the point last evaluated.
func (c *Climber) differentiate(at *Point) (err error) {
	if c.tangent, err = c.surface.Tangent(at.At); err != nil {
		return err
	}
	// With ρ(z) the minus log density, these are ρ′, ρ″ and (zρ′)′.
	first, second, mixed := c.a[:len(c.z)], c.b[:len(c.z)], c.c[:len(c.z)]
	for i, z := range c.z {
		shrink := 1 / (1 + at.Eta*z*z)
		weight := (1 + at.Eta) * shrink
		first[i], second[i], mixed[i] = weight*z, weight*(2*shrink-1), 2*weight*z*shrink
	}
	q, p := c.tangent.Q, c.tangent.P
	last := c.information.row(p)
	for k := range p {
		c.gradient[k], last[k] = basis.Dot(q[k], first), basis.Dot(q[k], mixed)
	}
	c.gradient[p], last[p] = basis.Dot(c.z, first)-float64(len(c.z)), basis.Dot(c.z, mixed)
	for k := range p {
		row, weighted := c.information.row(k), floats.MulTo(c.c, q[k], second)
		c.surface.Bend(row, at.At, k, first, 1e-5*at.Scale)
		for l, bend := range row {
			row[l] = basis.Dot(weighted, q[l]) - at.Scale*bend
		}
	}
	return nil
}

// observe factors the information at p, which must be a maximum.
func (c *Climber) observe(p *Point) error {
	c.evaluate(p)
	if err := c.differentiate(p); err != nil {
		return err
	}
	if !c.information.factor(0, 0) {
		return ErrStalled
	}
	return nil
}

// StandardErrors sets se from the observed information at p, which must be a
// maximum. It allows for the scale having been estimated, and ν too if freeNu.
func (c *Climber) StandardErrors(se []float64, p *Point, freeNu bool) error {
	if err := c.observe(p); err != nil {
		return err
	}
	if freeNu {
		if c.profile(p); !(p.bend < 0) {
			return ErrStalled
		}
	}
	for j, row := range c.tangent.ToUser {
		se[j] = c.Deviation(row, p, freeNu)
	}
	return nil
}

// Tangent returns the basis at the point of the last StandardErrors.
func (c *Climber) Tangent() *basis.Basis { return c.tangent }

// Deviation returns the standard error of a combination of the coordinates in
// Tangent. Its other arguments are those of the last StandardErrors.
func (c *Climber) Deviation(combination []float64, p *Point, freeNu bool) float64 {
	clear(c.cross)
	copy(c.cross, combination)
	c.information.solve(c.step, c.cross)
	variance := floats.Dot(c.cross, c.step)
	if freeNu {
		shift := floats.Dot(c.cross, c.drift)
		variance -= shift * shift / p.bend
	}
	return p.Scale * math.Sqrt(variance)
}

// RootMeanSquare returns that of the residuals of a curve.
func (c *Climber) RootMeanSquare(at []float64) float64 {
	c.surface.Residuals(c.z, at)
	return math.Sqrt(basis.Dot(c.z, c.z) / float64(len(c.z)))
}
