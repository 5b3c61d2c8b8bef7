package chart

import (
	"image/color"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pdfCanvas mends two faults of gonum's PDF canvas.
type pdfCanvas struct{ vg.CanvasWriterTo }

// SetColor undoes the multiplication by alpha, which the canvas would take for a darker colour.
func (c pdfCanvas) SetColor(ink color.Color) {
	if straight, ok := ink.(color.NRGBA); ok {
		ink = color.RGBA(straight)
	}
	c.CanvasWriterTo.SetColor(ink)
}

// FillString draws text as shapes. The canvas would set it in a Western code page, which has no β.
func (c pdfCanvas) FillString(face font.Face, origin vg.Point, text string) {
	var buffer sfnt.Buffer
	em := fixed.I(int(face.Face.UnitsPerEm()))
	unit := face.Font.Size / vg.Length(em)
	var path vg.Path
	for i, r := range text {
		glyph, err := face.Face.GlyphIndex(&buffer, r)
		if err != nil {
			continue
		}
		segments, err := face.Face.LoadGlyph(&buffer, glyph, em, nil)
		if err != nil {
			continue
		}
		// Measuring up to the end of the glyph takes in the kerning before it.
		left := origin.X + face.Width(text[:i]+string(r)) - face.Width(string(r))
		appendGlyph(&path, segments, func(p fixed.Point26_6) vg.Point {
			return vg.Point{X: left + unit*vg.Length(p.X), Y: origin.Y - unit*vg.Length(p.Y)}
		})
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}

func appendGlyph(path *vg.Path, segments sfnt.Segments, place func(fixed.Point26_6) vg.Point) {
	for _, s := range segments {
		a, b := place(s.Args[0]), place(s.Args[1])
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(a)
		case sfnt.SegmentOpLineTo:
			path.Line(a)
		case sfnt.SegmentOpQuadTo: // as a cubic, since PDF has no quadratic curves
			from := (*path)[len(*path)-1].Pos
			path.CubeTo(from.Add(a.Sub(from).Scale(2.0/3)), b.Add(a.Sub(b).Scale(2.0/3)), b)
		case sfnt.SegmentOpCubeTo:
			path.CubeTo(a, b, place(s.Args[2]))
		}
	}
}
