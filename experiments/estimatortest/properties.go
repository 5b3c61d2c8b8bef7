package estimatortest

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim/fit"
)

// A family is a data set and its transformed copies. Their replies are set
// against each other, so layer 2 does not rest on the built-in fit.
type family struct{ base *standard.Trial }

// A property says how the reply must change when the data do: for y turned
// into factor·y + shift, w0 does likewise, and the rest scales.
type property struct {
	check, target string // its names in the summary and in rows
	broken        string // what to say if it fails

	factor, shift float64 // the shift is in units of the largest |y|
	reorder       bool
	noiseFree     bool

	score
}

const repeatTarget = "repeat"

func newProperties(std *standard.Standard) []*property {
	if std.Expect == standard.Valid {
		return nil
	}
	properties := []*property{
		{
			check: "order of rows is irrelevant", target: "order", factor: 1, reorder: true,
			broken: "your answer depends on the order of the rows",
		}, {
			check: "shifting y shifts w0", target: "shift", factor: 1, shift: -2,
			broken: "adding a constant to y does more than add it to w0",
		}, {
			check: "scaling y up scales the fit", target: "scale_up", factor: -1000,
			broken: "multiplying y by −1000 does not scale your answer to match",
		}, {
			check: "scaling y down scales the fit", target: "scale_down", factor: 0.001,
			broken: "dividing y by 1000 does not scale your answer to match",
		}, {
			check: "noise-free data give the true w", target: "noise_free", factor: 1, noiseFree: true,
			broken: "data without noise do not give the true w, with β = 0",
		}, {
			check: "the same data, the same answer", target: repeatTarget, factor: 1,
			broken: "the same request twice gets different answers",
		},
	}
	// Without noise the t likelihood has no maximum.
	return slices.DeleteFunc(properties, func(p *property) bool { return p.noiseFree && std.Nu > 0 })
}

// sendFamily sends a data set, and its transformed copies.
func (s *session) sendFamily(ctx context.Context, c *testCase, base fit.Data) {
	f := new(family)
	s.send(ctx, request{of: c, data: base, family: f})
	for _, p := range s.properties {
		s.send(ctx, request{of: c, data: p.transform(c, base), family: f, property: p})
	}
}

func (p *property) offset(d fit.Data) float64 { return p.shift * floats.Norm(d.Y, math.Inf(1)) }

// trueW returns a curve that the case's fit can follow exactly.
func trueW(c *testCase) []float64 {
	w := make([]float64, c.scenario.P())
	if copy(w, c.scenario.W) == 0 {
		floats.AddConst(1, w)
	}
	return w
}

func (p *property) transform(c *testCase, base fit.Data) fit.Data {
	d, offset := base, p.offset(base)
	d.Y = make([]float64, len(base.Y))
	for i, y := range base.Y {
		d.Y[i] = p.factor*y + offset
	}
	switch {
	case p.noiseFree:
		powers, w := standard.Powers(d.X, d.Degree+1), trueW(c)
		for i := range d.Y {
			d.Y[i] = floats.Dot(powers.RawRowView(i), w)
		}
	case p.reorder:
		d.X, d.Y = shuffled(d.X), shuffled(d.Y)
	}
	return d
}

// shuffled deals the odd places out forwards and the even ones backwards,
// which changes both ends and all neighbours.
func shuffled(v []float64) []float64 {
	out := make([]float64, len(v))
	for i, value := range v {
		if i%2 == 1 {
			out[i/2] = value
		} else {
			out[len(v)-1-i/2] = value
		}
	}
	return out
}

// holds reports whether t, the reply to the transformed data, follows from base.
func (p *property) holds(std *standard.Standard, c *testCase, base, t *standard.Trial) bool {
	if p.noiseFree {
		return std.Same(t, fit.Estimate{W: trueW(c), Beta: new(0.0)}, 0, 0)
	}
	want := base.Got.Clone()
	floats.Scale(p.factor, want.W)
	want.W[0] += p.offset(base.Data)
	if want.Beta != nil {
		*want.Beta *= p.factor * p.factor
	}
	return std.Same(t, want, math.Abs(p.factor)*base.TolW(), math.Abs(p.factor)*base.TolRoot)
}

// checkProperty enters a reply that belongs to a family.
func (s *session) checkProperty(r request, t *standard.Trial) {
	usable := func(t *standard.Trial) bool { return t != nil && t.Failure == nil && !t.Local && s.counts(t) }
	if r.property == nil {
		r.family.base = t
	} else if base := r.family.base; usable(base) && usable(t) {
		r.property.add(!r.property.holds(s.standard, r.of, base, t))
	}
}
