package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Loop is one setting of a nested-loop plot: a named staircase under the panel,
// which stands at Levels[i] where x is i.
type Loop struct {
	Label string
	// Levels run from 0 for the first value to 1 for the last.
	Levels []float64
}

const (
	loopHeight  vg.Length = 30
	stairHeight vg.Length = 12
	// A panel with loops is as wide as three others.
	loopColumns = 3
)

// Wide reports whether the chart's panels each take a whole row.
func (c Chart) Wide() bool { return len(c.Panels) > 0 && len(c.Panels[0].Loops) > 0 }

func (p Panel) width() vg.Length {
	if len(p.Loops) > 0 {
		return loopColumns * panelWidth
	}
	return panelWidth
}

// Steps returns the corners of a staircase that stands at y[i] from i − ½ to i + ½.
// It breaks where a value is undefined.
func Steps(y []float64) (xs, ys []float64) {
	for i, v := range y {
		if i > 0 && (v == y[i-1] || math.IsNaN(v) && math.IsNaN(y[i-1])) {
			xs[len(xs)-1]++
			continue
		}
		xs, ys = append(xs, float64(i)-0.5, float64(i)+0.5), append(ys, v, v)
	}
	return xs, ys
}

// loops is the plot.Plotter that draws under the area of a panel's data.
type loops struct {
	list []Loop
	x    scale
	typesetter
}

func (l loops) Plot(c draw.Canvas, _ *plot.Plot) {
	style := text.Style{Color: color.Black, Font: sans(tickSize), Handler: plot.DefaultTextHandler}
	for k, loop := range l.list {
		strip := c
		strip.Min.Y = c.Min.Y - loopHeight*vg.Length(k+1)
		strip.Max.Y = strip.Min.Y + stairHeight
		label := l.wrap(loop.Label, tickSize, c.Size().X)[0]
		c.FillText(style, vg.Point{X: c.Min.X, Y: strip.Max.Y + 2}, label)
		x, y := Steps(loop.Levels)
		s := &surface{strip, l.x, scale{span: span{-0.1, 1.1}}}
		s.stroke(Style{Ink: Grey}.solid(0.9), x, y)
	}
}
