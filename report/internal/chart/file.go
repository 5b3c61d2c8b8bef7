package chart

import (
	"fmt"
	"image/color"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
)

const (
	pngDPI               = 200
	border     vg.Length = 8
	lineHeight vg.Length = 15
)

// Write draws the whole chart, with its title and legend, as "svg", "png" or "pdf".
func (c Chart) Write(w io.Writer, format string) error {
	s := newSheet(c, typesetter{fallback: format == "svg"})
	var canvas vg.CanvasWriterTo
	switch format {
	case "svg":
		file, err := svg(s.width, s.height, s.draw)
		if err == nil {
			_, err = io.WriteString(w, file)
		}
		return err
	case "png":
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(s.width, s.height), vgimg.UseDPI(pngDPI))}
	case "pdf":
		canvas = pdfCanvas{vgpdf.New(s.width, s.height)}
	default:
		return fmt.Errorf("no plot format %q: use svg, png or pdf", format)
	}
	s.draw(draw.New(canvas))
	_, err := canvas.WriteTo(w)
	return err
}

// SVG draws the panel alone.
func (p Panel) SVG() (string, error) {
	return svg(p.width(), p.height(), func(c draw.Canvas) { p.draw(c, typesetter{fallback: true}) })
}

// SVG draws the key without its label.
func (k Key) SVG() (string, error) { return svg(keyWidth, keyHeight, k.draw) }

// A sheet is a chart laid out for a file: title, legend, then rows of panels.
type sheet struct {
	Chart
	typesetter
	width, height, rowHeight vg.Length
	title                    []string
	keys                     []placedKey
	panelsTop                vg.Length // measured down from the top, as a key's place is
}

type placedKey struct {
	Key
	left, top vg.Length
}

func newSheet(c Chart, t typesetter) *sheet {
	room := panelWidth * vg.Length(c.Columns())
	if c.Wide() {
		room = c.Panels[0].width()
	}
	s := &sheet{Chart: c, typesetter: t, width: room + 2*border, title: t.wrap(c.Title, headingSize, room)}
	left, top := border, border+lineHeight*vg.Length(len(s.title))+3
	for _, key := range c.Legend() {
		key.Label = t.wrap(key.Label, labelSize, room-keyWidth-4)[0]
		width := keyWidth + 4 + t.width(key.Label, labelSize)
		if left > border && left+width > border+room {
			left, top = border, top+lineHeight
		}
		s.keys = append(s.keys, placedKey{key, left, top})
		left += width + 12
	}
	s.panelsTop = top
	if len(s.keys) > 0 {
		s.panelsTop += lineHeight
	}
	for _, p := range c.Panels {
		s.rowHeight = max(s.rowHeight, p.height()+4)
	}
	rows := (len(c.Panels) + c.Columns() - 1) / c.Columns()
	s.height = s.panelsTop + s.rowHeight*vg.Length(rows) + border
	return s
}

func (s *sheet) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	box := func(left, top, width, height vg.Length) draw.Canvas {
		return draw.Crop(c, left, left+width-s.width, s.height-top-height, -top)
	}
	write := func(line string, size, left, top vg.Length) {
		style := text.Style{Color: color.Black, Font: sans(size), Handler: plot.DefaultTextHandler}
		c.FillText(style, vg.Point{X: left, Y: s.height - top - size}, line)
	}
	for i, line := range s.title {
		write(line, headingSize, border, border+lineHeight*vg.Length(i))
	}
	for _, key := range s.keys {
		key.draw(box(key.left, key.top, keyWidth, keyHeight))
		write(key.Label, labelSize, key.left+keyWidth+4, key.top)
	}
	for i, p := range s.Panels {
		row, column := vg.Length(i/s.Columns()), vg.Length(i%s.Columns())
		p.draw(box(border+column*panelWidth, s.panelsTop+row*s.rowHeight+4, p.width(), p.height()), s.typesetter)
	}
}
