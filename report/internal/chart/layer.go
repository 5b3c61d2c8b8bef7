package chart

import (
	"math"

	"gonum.org/v1/plot/plotter"
)

// A Line joins the points (X[i], Y[i]), and breaks where one is undefined.
type Line struct {
	Style
	X, Y []float64
}

// Points marks each (X[i], Y[i]).
type Points struct {
	Style
	X, Y []float64
	// XErr and YErr, if given, are the half-widths of error bars.
	XErr, YErr []float64
	// Joined draws a line through the points too.
	Joined bool
}

// A Band shades the area between Low and High.
type Band struct {
	Style
	X, Low, High []float64
}

// A Histogram has a bar of Heights[i] from Edges[i] to Edges[i+1].
type Histogram struct {
	Style
	Edges, Heights []float64
}

// Intervals are level strokes from Low[i] to High[i] at height Y[i]: the lines
// of a zip plot, or the sticks of a lollipop plot.
type Intervals struct {
	Style
	Y, Low, High []float64
}

// A Rule crosses the whole panel: level at y = At, or upright at x = At.
type Rule struct {
	Style
	At       float64
	Vertical bool
}

// at returns v[i], or NaN past the end, so that lists of unequal length are harmless.
func at(v []float64, i int) float64 {
	if i < len(v) {
		return v[i]
	}
	return math.NaN()
}

func each(report func(float64), lists ...[]float64) {
	for _, list := range lists {
		for _, v := range list {
			report(v)
		}
	}
}

var unit, middle = []float64{0, 1}, []float64{0.5, 0.5}

func (l Line) extent(x, y func(float64)) { each(x, l.X); each(y, l.Y) }
func (l Line) draw(s *surface)           { s.stroke(l.line(), l.X, l.Y) }
func (l Line) sample() Layer             { return Line{l.Style, unit, middle} }

func (p Points) extent(x, y func(float64)) {
	for i, px := range p.X {
		py := at(p.Y, i)
		dx, dy := at(p.XErr, i), at(p.YErr, i)
		each(x, []float64{px, px - dx, px + dx})
		each(y, []float64{py, py - dy, py + dy})
	}
}

func (p Points) draw(s *surface) {
	if p.Joined {
		s.stroke(p.line(), p.X, p.Y)
	}
	for i, x := range p.X {
		point := plotter.XYs{{X: x, Y: at(p.Y, i)}}
		if !s.x.shows(x) || !s.y.shows(point[0].Y) {
			continue
		}
		line := p.solid(0.9)
		if dx := at(p.XErr, i); dx > 0 {
			s.plot(&plotter.XErrorBars{
				XYs: point, XErrors: plotter.XErrors{{Low: dx, High: dx}}, LineStyle: line, CapWidth: 5,
			})
		}
		if dy := at(p.YErr, i); dy > 0 {
			s.plot(&plotter.YErrorBars{
				XYs: point, YErrors: plotter.YErrors{{Low: dy, High: dy}}, LineStyle: line, CapWidth: 4,
			})
		}
		s.plot(&plotter.Scatter{XYs: point, GlyphStyle: p.marker()})
	}
}

func (p Points) sample() Layer {
	if p.Joined {
		return Points{Style: p.Style, X: []float64{-1, 0.5, 2}, Y: []float64{0.5, 0.5, 0.5}, Joined: true}
	}
	return Points{Style: p.Style, X: middle[:1], Y: middle[:1]}
}

func (b Band) extent(x, y func(float64)) { each(x, b.X); each(y, b.Low, b.High) }
func (b Band) sample() Layer             { return Band{b.Style, unit, []float64{0, 0}, []float64{1, 1}} }

func (b Band) draw(s *surface) {
	var x, y []float64
	for i := range b.X {
		x, y = append(x, b.X[i]), append(y, at(b.High, i))
	}
	for i := len(b.X) - 1; i >= 0; i-- {
		x, y = append(x, b.X[i]), append(y, at(b.Low, i))
	}
	s.fill(b.tint(55), x, y)
}

func (h Histogram) extent(x, y func(float64)) {
	if len(h.Heights) > 0 {
		each(x, h.Edges)
		each(y, h.Heights, []float64{0})
	}
}

func (h Histogram) sample() Layer { return Histogram{h.Style, []float64{0.1, 0.9}, []float64{0.9}} }

func (h Histogram) draw(s *surface) {
	x, y := []float64{at(h.Edges, 0)}, []float64{0}
	for i, height := range h.Heights {
		x, y = append(x, at(h.Edges, i), at(h.Edges, i+1)), append(y, height, height)
	}
	x, y = append(x, at(h.Edges, len(h.Heights))), append(y, 0)
	s.fill(h.tint(95), x, y)
	s.stroke(h.solid(0.6), x, y)
}

func (v Intervals) extent(x, y func(float64)) { each(x, v.Low, v.High); each(y, v.Y) }
func (v Intervals) sample() Layer             { return Intervals{v.Style, middle[:1], unit[:1], unit[1:]} }

func (v Intervals) draw(s *surface) {
	line := v.solid(1.2)
	if v.Dashed {
		line = v.line()
	}
	for i, y := range v.Y {
		s.stroke(line, []float64{at(v.Low, i), at(v.High, i)}, []float64{y, y})
	}
}

func (r Rule) sample() Layer { return Line{r.Style, unit, middle} }

func (r Rule) extent(x, y func(float64)) {
	if r.Vertical {
		x(r.At)
	} else {
		y(r.At)
	}
}

func (r Rule) draw(s *surface) {
	here := []float64{r.At, r.At}
	if r.Vertical {
		s.stroke(r.line(), here, []float64{s.y.lo, s.y.hi})
	} else {
		s.stroke(r.line(), []float64{s.x.lo, s.x.hi}, here)
	}
}
