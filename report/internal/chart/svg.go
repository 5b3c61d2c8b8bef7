package chart

import (
	"fmt"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// svgCanvas notes the width that each text was laid out for.
type svgCanvas struct {
	*vgsvg.Canvas
	widths []vg.Length
}

func (c *svgCanvas) FillString(face font.Face, origin vg.Point, text string) {
	c.widths = append(c.widths, face.Width(text))
	c.Canvas.FillString(face, origin, text)
}

const (
	gonumFont = `style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`
	// Arial and Helvetica have the widths of the font that the text was measured in.
	commonFont = `style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`
)

// svg returns a file whose texts keep their widths in whatever font the viewer
// has, so that they cannot collide or be clipped.
func svg(width, height vg.Length, paint func(draw.Canvas)) (string, error) {
	canvas := &svgCanvas{Canvas: vgsvg.New(width, height)}
	paint(draw.New(canvas))
	var drawn, file strings.Builder
	_, err := canvas.WriteTo(&drawn)
	rest := drawn.String()
	for _, width := range canvas.widths {
		before, after, _ := strings.Cut(rest, "<text ")
		fmt.Fprintf(&file, `%s<text textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, before, width)
		rest = after
	}
	return strings.ReplaceAll(file.String()+rest, gonumFont, commonFont), err
}
