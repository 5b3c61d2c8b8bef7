package chart

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Style is the look of a layer. The zero Style is black, for truth and theory.
type Style struct {
	// Label names the layer in the legend, where equal labels share one key.
	Label string
	Ink   Ink
	// Dashed draws lines in dashes, whatever the ink's own pattern.
	Dashed bool
	// Faint draws thin and pale, for one of many.
	Faint bool
	// Pale draws at full size in a lighter tint, for what is not to be relied on.
	Pale bool
	// Heavy draws thick, for a line that must stand out from others.
	Heavy bool
}

// An Ink is a colour together with a marker and a pattern of dashes, so that
// colour is never the only signal.
type Ink int

// The inks that have a meaning of their own.
const (
	Black Ink = iota
	Grey
	Alarm // for what failed
	firstSeries
)

// Series returns the ink of series i, counted from 0.
func Series(i int) Ink { return firstSeries + Ink(i) }

// The colours are Okabe and Ito's, which colour-blind readers tell apart. The
// lists differ in length, so that no pairing returns soon.
var (
	seriesColors = []color.NRGBA{
		{0, 114, 178, 255}, {230, 159, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {86, 180, 233, 255},
		{213, 94, 0, 255},
	}
	seriesShapes = []draw.GlyphDrawer{
		draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.SquareGlyph{},
		draw.TriangleGlyph{}, draw.PlusGlyph{},
	}
	seriesDashes = [][]vg.Length{nil, {6, 2}, {1.5, 2}, {6, 2, 1.5, 2}, {10, 3}}
)

func (s Style) style() Style { return s }

func (s Style) color() color.NRGBA {
	switch s.Ink {
	case Black:
		return color.NRGBA{20, 20, 20, 255}
	case Grey:
		return color.NRGBA{125, 130, 138, 255}
	case Alarm:
		return color.NRGBA{213, 94, 0, 255}
	}
	c := seriesColors[int(s.Ink-firstSeries)%len(seriesColors)]
	if s.Pale {
		c.A = 100
	}
	return c
}

func (s Style) tint(alpha uint8) color.NRGBA {
	c := s.color()
	c.A = alpha
	return c
}

// solid returns the style of a stroke that has no dashes.
func (s Style) solid(width vg.Length) draw.LineStyle {
	if s.Faint {
		return draw.LineStyle{Color: s.tint(110), Width: 0.6}
	}
	if s.Heavy {
		width *= 1.7
	}
	return draw.LineStyle{Color: s.color(), Width: width}
}

func (s Style) line() draw.LineStyle {
	line := s.solid(1.3)
	switch {
	case s.Dashed:
		line.Dashes = []vg.Length{3.5, 2.5}
	case s.Ink >= firstSeries && !s.Faint:
		line.Dashes = seriesDashes[int(s.Ink-firstSeries)%len(seriesDashes)]
	}
	return line
}

func (s Style) marker() draw.GlyphStyle {
	marker := draw.GlyphStyle{Color: s.color(), Radius: 2.9, Shape: draw.CircleGlyph{}}
	switch {
	case s.Ink == Alarm:
		marker.Shape, marker.Radius = boldCross{}, 3
	case s.Ink >= firstSeries:
		marker.Shape = seriesShapes[int(s.Ink-firstSeries)%len(seriesShapes)]
	}
	if s.Faint {
		marker.Color, marker.Radius = s.tint(130), 1.4
	}
	return marker
}

// boldCross is an ×. gonum's own is a hairline, too weak to mark a failure.
type boldCross struct{}

func (boldCross) DrawGlyph(c *draw.Canvas, s draw.GlyphStyle, at vg.Point) {
	line, r := draw.LineStyle{Color: s.Color, Width: s.Radius / 2}, s.Radius
	c.StrokeLine2(line, at.X-r, at.Y-r, at.X+r, at.Y+r)
	c.StrokeLine2(line, at.X-r, at.Y+r, at.X+r, at.Y-r)
}
