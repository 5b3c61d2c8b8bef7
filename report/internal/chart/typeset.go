package chart

import (
	"fmt"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/mlesim/mlesim/report/internal/plain"
)

const (
	headingSize vg.Length = 12
	titleSize   vg.Length = 10.5
	labelSize   vg.Length = 10
	tickSize    vg.Length = 9
	// maxLines bounds a title or label, so that a long name cannot squeeze the data out.
	maxLines = 2
)

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// A typesetter prepares text for one kind of file.
type typesetter struct {
	// fallback says that the viewer has other fonts for the characters that ours lacks.
	fallback bool
}

// spell returns s with its code point in place of any character that would not show.
func (t typesetter) spell(s string) string {
	s = plain.Line(s)
	if t.fallback {
		return s
	}
	face := font.DefaultCache.Lookup(sans(labelSize), labelSize)
	var b strings.Builder
	for _, r := range s {
		if glyph, err := face.Face.GlyphIndex(nil, r); err != nil || glyph == 0 {
			fmt.Fprintf(&b, "[U+%04X]", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func (typesetter) width(s string, size vg.Length) vg.Length {
	face := font.DefaultCache.Lookup(sans(size), size)
	return face.Width(s)
}

// wrap breaks s into lines that fit the room, and shortens it if they would be too many.
func (t typesetter) wrap(s string, size, room vg.Length) []string {
	s = t.spell(s)
	if t.width(s, size) <= room {
		return []string{s}
	}
	columns := max(int(0.92*float64(plain.Width(s))*float64(room/t.width(s, size))), 8)
	return wrapTo(s, columns, maxLines)
}

func wrapTo(s string, columns, most int) []string {
	lines := plain.Wrap(s, columns)
	if len(lines) > most {
		lines = append(lines[:most-1], plain.Shorten(strings.Join(lines[most-1:], " "), columns))
	}
	return lines
}
