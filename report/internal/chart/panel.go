package chart

import (
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/mlesim/mlesim/report/internal/plain"
)

// A panel is as wide as a phone, so that its text can be read on one.
const (
	panelWidth     vg.Length = 280
	panelHeight    vg.Length = 200
	categoryHeight vg.Length = 16
	// categoryLength is the most characters in a line of the name of a category.
	categoryLength = 24
)

func (p Panel) height() vg.Length {
	if n := len(p.Y.Categories); n > 0 {
		each := categoryHeight
		if slices.ContainsFunc(p.Y.Categories, func(name string) bool { return plain.Width(name) > categoryLength }) {
			each += tickSize + 2
		}
		return 70 + each*vg.Length(max(n, 3))
	}
	return panelHeight + loopHeight*vg.Length(len(p.Loops))
}

// draw lets gonum/plot lay out the title and axes over the unit square, and
// draws the layers in the area that is left.
func (p Panel) draw(c draw.Canvas, t typesetter) {
	xData, yData := p.extents()
	x, y := newScale(p.X, xData), newScale(p.Y, yData)
	y.reversed = len(p.Y.Categories) > 0
	if yData.lo == 0 && p.Y.Min == p.Y.Max && slices.ContainsFunc(p.Layers, is[Histogram]) {
		y.lo = 0
	}
	c = draw.Crop(c, 2, -6, 2+loopHeight*vg.Length(len(p.Loops)), -4)

	frame := plot.New()
	frame.BackgroundColor = nil
	frame.Title.TextStyle.Font, frame.Title.Padding = sans(titleSize), 5
	frame.Title.Text = strings.Join(t.wrap(p.Title, titleSize, c.Size().X), "\n")
	yTicks, yLabel := y.ticks(6)
	t.nameTicks(yTicks, maxLines)
	t.setAxis(&frame.Y, yTicks, yLabel, c.Size().Y-45)
	room := c.Size().X - t.widest(yTicks) - 30
	xTicks, xLabel := t.fitTicks(x, room)
	if len(p.Loops) > 0 {
		xTicks = nil
		frame.Add(loops{p.Loops, x, t})
	}
	t.setAxis(&frame.X, xTicks, xLabel, room)
	if len(p.X.Categories) > 0 && t.crowded(xTicks, room) {
		label := &frame.X.Tick.Label
		label.Rotation = 0.7
		label.XAlign, label.YAlign = draw.XRight, draw.YCenter
	}
	frame.Add(content{p.Layers, x, y, xTicks, yTicks})
	frame.Draw(c)
}

// fitTicks returns as many ticks as have room for their labels.
func (t typesetter) fitTicks(s scale, room vg.Length) ([]plot.Tick, string) {
	for count := 7; ; count-- {
		ticks, label := s.ticks(count)
		t.nameTicks(ticks, 1)
		if count == 3 || !t.crowded(ticks, room) {
			return ticks, label
		}
	}
}

func (t typesetter) crowded(ticks []plot.Tick, room vg.Length) bool {
	for i := 1; i < len(ticks); i++ {
		if room*vg.Length(ticks[i].Value-ticks[i-1].Value) < t.widest(ticks[i-1:i+1])+6 {
			return true
		}
	}
	return false
}

func (t typesetter) widest(ticks []plot.Tick) (width vg.Length) {
	for _, tick := range ticks {
		for line := range strings.SplitSeq(tick.Label, "\n") {
			width = max(width, t.width(line, tickSize))
		}
	}
	return width
}

// nameTicks fits each label to that many lines.
func (t typesetter) nameTicks(ticks []plot.Tick, lines int) {
	for i, tick := range ticks {
		ticks[i].Label = strings.Join(wrapTo(t.spell(tick.Label), categoryLength, lines), "\n")
	}
}

func (t typesetter) setAxis(a *plot.Axis, ticks []plot.Tick, label string, room vg.Length) {
	a.Min, a.Max = 0, 1
	a.Padding = 0
	a.Label.Text = strings.Join(t.wrap(label, labelSize, room), "\n")
	a.Label.TextStyle.Font, a.Label.Padding = sans(labelSize), 3
	a.Tick.Marker = plot.ConstantTicks(ticks)
	a.Tick.Label.Font, a.Tick.Length = sans(tickSize), 3
	a.Color, a.Tick.Color = color.Gray{90}, color.Gray{90}
}

// content is the plot.Plotter of a panel's grid and layers.
type content struct {
	layers         []Layer
	x, y           scale
	xTicks, yTicks []plot.Tick
}

func (p content) Plot(c draw.Canvas, _ *plot.Plot) {
	grid := draw.LineStyle{Color: color.Gray{232}, Width: 0.5}
	for _, tick := range p.xTicks {
		c.StrokeLine2(grid, c.X(tick.Value), c.Min.Y, c.X(tick.Value), c.Max.Y)
	}
	for _, tick := range p.yTicks {
		c.StrokeLine2(grid, c.Min.X, c.Y(tick.Value), c.Max.X, c.Y(tick.Value))
	}
	s := &surface{c, p.x, p.y}
	for _, l := range p.layers {
		l.draw(s)
	}
}

const keyWidth, keyHeight vg.Length = 20, 9

func (k Key) draw(c draw.Canvas) {
	whole := scale{span: span{0, 1}}
	k.layer.draw(&surface{c, whole, whole})
}
