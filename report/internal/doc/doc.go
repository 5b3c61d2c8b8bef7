// Package doc is the one model of a report, and its renderers: text, Markdown,
// LaTeX and HTML.
//
// Every string in a Document is plain text, never markup. Each renderer escapes
// it, so names that came from users need no care from the caller.
package doc

import (
	"fmt"

	"github.com/mlesim/mlesim/report/internal/chart"
)

// A Document is a report on one result.
type Document struct {
	Title string
	// Verdict is "pass", "fail", "none", or empty where none applies.
	Verdict string
	// Reason follows the verdict on its line, as in "all 12 checks agree with theory".
	Reason string
	// Warnings come first in every format.
	Warnings []string
	// Findings lead a page, and end the text in a terminal, where the eye rests.
	Findings []string
	// Methods are the parts of the methods paragraph. A terminal leaves them out.
	Methods []Fact
	// Command reproduces the result, as CommandNote says. A terminal leaves them out.
	Command, CommandNote string
	// Rich says that the body may hold annexes, groups of rows, code among its
	// facts and wide panels. Other pages do without the style sheet for those.
	Rich bool

	blocks []block
	plates *Document
}

// A Fact is a short statement under a name.
type Fact struct {
	Name, Text string
	// Code holds lines of a formula or a program, which follow Text. Methods have none.
	Code []string
}

// A block is one part of the body.
type block interface{ renderTo(renderer) }

// A renderer writes each kind of block in one format.
type renderer interface {
	heading(string)
	paragraph(string)
	facts([]Fact)
	code(string)
	table(*Table)
	chart(chart.Chart)
	annex(*Annex)
}

type (
	heading   string
	paragraph string
	facts     []Fact
	code      string
	figure    chart.Chart
)

func (b heading) renderTo(r renderer)   { r.heading(string(b)) }
func (b paragraph) renderTo(r renderer) { r.paragraph(string(b)) }
func (b facts) renderTo(r renderer)     { r.facts(b) }
func (b code) renderTo(r renderer)      { r.code(string(b)) }
func (b figure) renderTo(r renderer)    { r.chart(chart.Chart(b)) }
func (a *Annex) renderTo(r renderer)    { r.annex(a) }
func (t *Table) renderTo(r renderer) {
	if len(t.rows) > 0 {
		r.table(t)
	}
}

func (d *Document) renderBody(r renderer) {
	for _, b := range d.blocks {
		b.renderTo(r)
	}
}

// Heading starts a section.
func (d *Document) Heading(text string) { d.blocks = append(d.blocks, heading(text)) }

// Paragraph adds running text.
func (d *Document) Paragraph(text string) { d.blocks = append(d.blocks, paragraph(text)) }

// Paragraphf adds running text in the manner of fmt.Sprintf.
func (d *Document) Paragraphf(format string, args ...any) { d.Paragraph(fmt.Sprintf(format, args...)) }

// Facts adds a list of named statements.
func (d *Document) Facts(list ...Fact) {
	if len(list) > 0 {
		d.blocks = append(d.blocks, facts(list))
	}
}

// Code adds lines that a reader may copy. A terminal gets them unwrapped.
func (d *Document) Code(text string) { d.blocks = append(d.blocks, code(text)) }

// Table adds a table with the given column headers, and returns it to be filled.
// A table without rows is not shown.
func (d *Document) Table(caption string, headers ...string) *Table {
	t := &Table{Keys: 1, caption: caption, headers: headers}
	d.blocks = append(d.blocks, t)
	return t
}

// An Annex holds tables for the reader who wants everything. HTML folds it away,
// and a terminal shows its pointer in its place.
type Annex struct {
	title, pointer string
	body           Document
}

// Annex adds one, and returns its body to be filled.
func (d *Document) Annex(title, pointer string) *Document {
	a := &Annex{title: title, pointer: pointer}
	d.blocks = append(d.blocks, a)
	return &a.body
}

// Chart adds a figure, which only HTML shows. One with nothing to draw is left out.
func (d *Document) Chart(c chart.Chart) {
	c = c.WithoutEmptyPanels()
	if len(c.Panels) > 0 {
		d.blocks = append(d.blocks, figure(c))
	}
}

// Plates returns the part for plots that follows all the rest of the body, and that only HTML shows.
func (d *Document) Plates() *Document {
	if d.plates == nil {
		d.plates = &Document{}
	}
	return d.plates
}

// Charts returns the figures in their order.
func (d *Document) Charts() []chart.Chart {
	var charts []chart.Chart
	for _, b := range d.blocks {
		if f, ok := b.(figure); ok {
			charts = append(charts, chart.Chart(f))
		}
	}
	if d.plates != nil {
		charts = append(charts, d.plates.Charts()...)
	}
	return charts
}

// verdictWord spells a verdict so that a failure stands out without colour.
func verdictWord(verdict string) string {
	if verdict == "fail" {
		return "FAIL"
	}
	return verdict
}

// reason returns what follows the word of the verdict.
func (d *Document) reason() string {
	if d.Reason == "" {
		return ""
	}
	return " (" + d.Reason + ")"
}

// Finding adds a paragraph of findings, unless it is empty.
func (d *Document) Finding(text string) {
	if text != "" {
		d.Findings = append(d.Findings, text)
	}
}
