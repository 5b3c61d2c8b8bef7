package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A surface is the data area of a panel. It takes the data's coordinates, and clips.
type surface struct {
	draw.Canvas
	x, y scale
}

// place returns the point for (x, y), if the axes can show it.
func (s *surface) place(x, y float64) (vg.Point, bool) {
	if !s.x.shows(x) || !s.y.shows(y) {
		return vg.Point{}, false
	}
	// Finer steps cannot be seen, and would swell an SVG file.
	round := func(v vg.Length) vg.Length { return vg.Length(math.Round(float64(v)*10) / 10) }
	fx, fy := s.x.fraction(x), s.y.fraction(y)
	pt := vg.Point{X: round(s.X(fx)), Y: round(s.Y(fy))}
	if fx >= 0 && fx <= 1 && fy >= 0 && fy <= 1 { // rounding must not push it outside
		pt.X, pt.Y = min(max(pt.X, s.Min.X), s.Max.X), min(max(pt.Y, s.Min.Y), s.Max.Y)
	}
	return pt, true
}

func (s *surface) stroke(style draw.LineStyle, x, y []float64) {
	var run []vg.Point
	for i := range len(x) + 1 {
		if pt, ok := s.place(at(x, i), at(y, i)); ok {
			run = append(run, pt)
			continue
		}
		if len(run) > 1 {
			s.StrokeLines(style, s.ClipLinesXY(run)...)
		}
		run = nil
	}
}

func (s *surface) fill(c color.Color, x, y []float64) {
	var outline []vg.Point
	for i := range x {
		if pt, ok := s.place(s.x.floor(x[i]), s.y.floor(at(y, i))); ok {
			outline = append(outline, pt)
		}
	}
	if len(outline) > 2 {
		s.FillPolygon(c, s.ClipPolygonXY(outline))
	}
}

// bar draws a level or upright error bar, with a cap at each end.
func (s *surface) bar(style draw.LineStyle, x0, y0, x1, y1 float64) {
	from, ok0 := s.place(s.x.floor(x0), s.y.floor(y0))
	to, ok1 := s.place(x1, y1)
	if !ok0 || !ok1 || from == to {
		return
	}
	half := vg.Point{X: 2}
	if y0 == y1 {
		half = vg.Point{Y: 2.5}
	}
	s.StrokeLines(style, s.ClipLinesXY(
		[]vg.Point{from, to}, []vg.Point{from.Sub(half), from.Add(half)}, []vg.Point{to.Sub(half), to.Add(half)})...)
}
