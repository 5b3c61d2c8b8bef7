// Package report writes the result of a study for people and for programs. It
// computes no statistics: every figure comes from the [experiments.Result], so
// a saved result gives the same report as a fresh one.
package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/export"
	"github.com/mlesim/mlesim/report/internal/layout"
)

// A Format is a way to write a result.
type Format string

// The formats. JSON and CSV keep full precision; those for people show the
// digits that the Monte Carlo error supports.
const (
	Text     Format = "text"
	JSON     Format = "json"
	CSV      Format = "csv"
	Markdown Format = "markdown"
	LaTeX    Format = "latex"
	JUnit    Format = "junit"
	HTML     Format = "html"
)

// Formats lists every format.
func Formats() []Format { return []Format{Text, JSON, CSV, Markdown, LaTeX, JUnit, HTML} }

var extensions = map[string]Format{
	".txt": Text, ".text": Text, ".json": JSON, ".csv": CSV, ".md": Markdown, ".markdown": Markdown,
	".tex": LaTeX, ".xml": JUnit, ".html": HTML, ".htm": HTML,
}

// ParseFormat returns the format of that name. An extension, such as "md", serves too.
func ParseFormat(name string) (Format, error) {
	lower := strings.ToLower(name)
	if f, ok := extensions["."+lower]; ok {
		return f, nil
	}
	if slices.Contains(Formats(), Format(lower)) {
		return Format(lower), nil
	}
	return "", unknownFormat(name)
}

func unknownFormat(name string) error {
	return fmt.Errorf("unknown format %q: use text, json, csv, markdown, latex, junit or html", name)
}

// FormatOf returns the format that the extension of a file's name stands for.
func FormatOf(path string) (Format, error) {
	if f, ok := extensions[strings.ToLower(filepath.Ext(path))]; ok {
		return f, nil
	}
	return "", fmt.Errorf("the name %q tells no format: end it in .txt, .json, .csv, .md, .tex, .xml or .html", path)
}

// Options adjust how a result is written.
type Options struct {
	// Color lets the text format use a terminal's escape codes.
	Color bool
}

// Write writes the result in the given format.
func Write(w io.Writer, r *experiments.Result, f Format, o Options) error {
	switch f {
	case Text:
		return layout.Document(r).WriteText(w, o.Color)
	case JSON:
		return export.JSON(w, r)
	case CSV:
		return export.CSV(w, r)
	case Markdown:
		return layout.Document(r).WriteMarkdown(w)
	case LaTeX:
		return layout.Document(r).WriteLaTeX(w)
	case JUnit:
		return export.JUnit(w, r)
	case HTML:
		return layout.Document(r).WriteHTML(w)
	}
	return unknownFormat(string(f))
}
