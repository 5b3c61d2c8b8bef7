// Package chart describes figures as plain data, and draws them with gonum/plot.
//
// Values that an axis cannot show (NaN, infinities, and those not above zero on
// a log axis) are skipped. All text is plain text.
package chart

import (
	"math"
	"slices"
)

// A Chart is one figure: panels that share a legend.
type Chart struct {
	// Name is the stem of the chart's file name, as in "beta-distribution".
	Name  string
	Title string
	// Caption tells how to read the figure.
	Caption string
	Panels  []Panel
}

// A Panel is one pair of axes. Later layers are drawn over earlier ones.
type Panel struct {
	Title  string
	X, Y   Axis
	Layers []Layer
	// Loops, if any, take the place of the marks on X, and make the panel wide.
	Loops []Loop
}

// An Axis is linear and spans the data, unless its fields say otherwise.
type Axis struct {
	Label string
	Log   bool
	// Min and Max fix the range if they differ. What lies outside is clipped.
	Min, Max float64
	// Categories name the positions 0, 1, 2, ... A vertical axis lists them from
	// the top, and is the better place for long names.
	Categories []string
	// Integer keeps the ticks on whole numbers.
	Integer bool
	// Percent labels fractions as percentages.
	Percent bool
}

// A Layer is a Line, Points, Band, Histogram, Intervals or Rule.
type Layer interface {
	style() Style
	// extent reports the coordinates that the axes should span.
	extent(x, y func(float64))
	draw(*surface)
	// sample returns a layer of the same look that fills the unit square, for the legend.
	sample() Layer
}

// is reports whether a layer is of type L.
func is[L Layer](l Layer) bool {
	_, ok := l.(L)
	return ok
}

// Add appends layers to the panel.
func (p *Panel) Add(layers ...Layer) { p.Layers = append(p.Layers, layers...) }

// WithoutEmptyPanels returns the chart less the panels that have nothing to show.
func (c Chart) WithoutEmptyPanels() Chart {
	c.Panels = slices.DeleteFunc(slices.Clone(c.Panels), func(p Panel) bool {
		p.Layers = slices.DeleteFunc(slices.Clone(p.Layers), is[Rule])
		x, y := p.extents()
		return x.empty() || y.empty()
	})
	return c
}

// Columns returns how many panels stand side by side where there is room.
func (c Chart) Columns() int {
	if c.Wide() {
		return 1
	}
	if len(c.Panels) == 4 {
		return 2
	}
	return max(min(len(c.Panels), 3), 1)
}

// Marks measures how much there is to draw, in markers with their bars.
func (c Chart) Marks() int {
	const pointsPerMark = 16
	marks, points := 0, 0
	for _, p := range c.Panels {
		for _, l := range p.Layers {
			if markers, ok := l.(Points); ok {
				marks += len(markers.X)
			} else {
				l.extent(func(float64) { points++ }, func(float64) {})
			}
		}
	}
	return marks + points/pointsPerMark
}

// A Key is one entry of a legend.
type Key struct {
	Label string
	layer Layer
}

// Legend returns a key for each distinct label among the layers.
func (c Chart) Legend() []Key {
	var keys []Key
	for _, p := range c.Panels {
		for _, l := range p.Layers {
			label := l.style().Label
			if label != "" && !slices.ContainsFunc(keys, func(k Key) bool { return k.Label == label }) {
				keys = append(keys, Key{label, l.sample()})
			}
		}
	}
	return keys
}

// A span is a range of coordinates.
type span struct{ lo, hi float64 }

func (s span) empty() bool { return s.lo > s.hi }

// shows reports whether v has a place on the axis. The bound leaves room to take differences.
func (a Axis) shows(v float64) bool {
	if a.Log {
		return v > 1e-300 && v < 1e300
	}
	return math.Abs(v) < 1e300
}

func (p Panel) extents() (x, y span) {
	x, y = span{math.Inf(1), math.Inf(-1)}, span{math.Inf(1), math.Inf(-1)}
	widen := func(s *span, a Axis) func(float64) {
		return func(v float64) {
			if a.shows(v) {
				s.lo, s.hi = min(s.lo, v), max(s.hi, v)
			}
		}
	}
	for _, l := range p.Layers {
		l.extent(widen(&x, p.X), widen(&y, p.Y))
	}
	return x, y
}
