package chart

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// A surface is the data area of a panel. It hands the data to gonum's plotters,
// less what they cannot take: they know no undefined values.
type surface struct {
	draw.Canvas
	x, y scale
}

func (s *surface) plot(p plot.Plotter) {
	p.Plot(s.Canvas, &plot.Plot{X: plot.Axis{Scale: s.x}, Y: plot.Axis{Scale: s.y}})
}

// stretches returns the runs of points that the axes can show.
func (s *surface) stretches(x, y []float64) []plotter.XYs {
	runs := []plotter.XYs{nil}
	for i := range x {
		if last := len(runs) - 1; s.x.shows(x[i]) && s.y.shows(at(y, i)) {
			runs[last] = append(runs[last], plotter.XY{X: x[i], Y: y[i]})
		} else {
			runs = append(runs, nil)
		}
	}
	return runs
}

func (s *surface) stroke(style draw.LineStyle, x, y []float64) {
	for _, run := range s.stretches(x, y) {
		s.plot(&plotter.Line{XYs: run, LineStyle: style})
	}
}

// fill shades an outline. What lies below a log axis is moved to its foot.
func (s *surface) fill(c color.Color, x, y []float64) {
	var outline plotter.XYs
	for i := range x {
		if p := (plotter.XY{X: s.x.floor(x[i]), Y: s.y.floor(at(y, i))}); s.x.shows(p.X) && s.y.shows(p.Y) {
			outline = append(outline, p)
		}
	}
	s.plot(&plotter.Polygon{XYs: []plotter.XYs{outline}, Color: c})
}
