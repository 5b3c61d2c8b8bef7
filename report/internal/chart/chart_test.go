package chart

import (
	"bytes"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestTicksAreRoundAndShort(t *testing.T) {
	for _, c := range []struct {
		axis Axis
		want string
	}{
		{Axis{Min: -0.31, Max: 0.31}, ": −0.2 0 0.2"},
		{Axis{Min: 0, Max: 1.1e-7}, ": 0 2e−8 4e−8 6e−8 8e−8 1e−7"},
		{Axis{Min: 0.89, Max: 0.96, Percent: true}, ": 90% 92% 94% 96%"},
		{Axis{Min: 0, Max: 2, Integer: true}, ": 0 1 2"},
		{Axis{Label: "x", Min: 1.7e9 - 120, Max: 1.7e9 + 120}, "x − 1.7e9: −100 −50 0 50 100"},
		{Axis{Min: 9, Max: 110, Log: true}, ": 10 20 50 100"},
		{Axis{Min: 1e-10, Max: 1e10, Log: true}, ": 1e−9 1e−6 1e−3 1 1000 1e6 1e9"},
	} {
		ticks, label := newScale(c.axis, span{}).ticks(6)
		words := []string{label + ":"}
		for _, tick := range ticks {
			words = append(words, tick.Label)
		}
		if got := strings.Join(words, " "); got != c.want {
			t.Errorf("%+v has the ticks %q, want %q", c.axis, got, c.want)
		}
	}
}

func TestAnyNumbersCanBeDrawn(t *testing.T) {
	odd := []float64{0, 1, 1 + 1e-15, -1e299, 1e299, 5e-324, math.MaxFloat64, math.Inf(1), math.NaN()}
	for _, a := range odd {
		for _, b := range odd {
			for _, axis := range []Axis{{}, {Log: true}, {Min: a, Max: b}, {Min: a, Max: b, Log: true}} {
				v := []float64{a, b}
				svg, err := Panel{X: axis, Y: axis, Layers: []Layer{
					Line{X: v, Y: v[:1]}, Points{X: v, Y: v, YErr: v, Joined: true}, Band{X: v, Low: v[1:], High: v},
					Histogram{Edges: v, Heights: v}, Intervals{Y: v, Low: v[1:], High: v}, Rule{At: a},
				}}.SVG()
				if err != nil || strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") {
					t.Fatalf("%g and %g on %+v give %v:\n%s", a, b, axis, err, svg)
				}
			}
		}
	}
}

func TestFilesShowTheData(t *testing.T) {
	// One bar fills the right half of the axis.
	c := Chart{Title: "β", Panels: []Panel{{X: Axis{Min: 0, Max: 2}, Layers: []Layer{Histogram{Style{Ink: Series(0)}, []float64{1, 2}, []float64{1}}}}}}
	var file bytes.Buffer
	if err := c.Write(&file, "png"); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	isBlue := func(across float64) bool {
		r, _, b, _ := picture.At(int(across*float64(picture.Bounds().Dx())), picture.Bounds().Dy()/2).RGBA()
		return b > r+0x2000
	}
	if isBlue(0.35) || !isBlue(0.8) {
		t.Error("the bar is not where its data put it")
	}
	if err := c.Write(&file, "pdf"); err != nil || !bytes.Contains(file.Bytes(), []byte("%PDF-")) {
		t.Errorf("no PDF: %v", err)
	}
}

func TestAMissingGlyphIsSpelledOut(t *testing.T) {
	if got, want := (typesetter{}).spell("β χ² ŵ ± − ✓"), "β χ² ŵ ± − [U+2713]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSeriesDifferWithoutColour(t *testing.T) {
	for i := range 5 {
		for j := range i {
			a, b := Style{Ink: Series(i)}, Style{Ink: Series(j)}
			if a.marker().Shape == b.marker().Shape || slices.Equal(a.line().Dashes, b.line().Dashes) {
				t.Errorf("series %d and %d share a marker or dashes", i, j)
			}
		}
	}
}
