package doc

import (
	"bufio"
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/plain"
)

//go:embed page.css
var pageStyle string

//go:embed study.css
var studyStyle string

// style adds the rules for annexes, groups and wide panels to a page that may use them.
func (d *Document) style() string {
	if d.Rich {
		return pageStyle + studyStyle
	}
	return pageStyle
}

// pageHead forbids scripts and requests outright. The empty icon stops a
// browser from asking for one.
const pageHead = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>%[1]s</title>
<style>
%[2]s</style>
</head>
<body>
<main>
<h1>%[1]s</h1>
`

// WriteHTML writes one page that needs no other file and no script.
func (d *Document) WriteHTML(w io.Writer) error {
	p := &page{out: bufio.NewWriter(w)}
	fmt.Fprintf(p.out, pageHead, htmlText(d.Title), d.style())
	for _, warning := range d.Warnings {
		fmt.Fprintf(p.out, "<p class=\"warning\"><strong>Warning:</strong> %s</p>\n", htmlText(warning))
	}
	p.summary(d)
	d.renderBody(p)
	if d.plates != nil && len(d.plates.blocks) > 0 {
		p.heading("Plots")
		d.plates.renderBody(p)
	}
	if len(d.Methods) > 0 {
		p.heading("Methods")
		p.out.WriteString("<p>\n")
		for _, f := range d.Methods {
			fmt.Fprintf(p.out, "<strong>%s.</strong> %s\n", htmlText(f.Name), htmlText(f.Text))
		}
		p.out.WriteString("</p>\n")
	}
	if d.Command != "" {
		p.paragraph(d.CommandNote)
		p.code(d.Command)
	}
	p.out.WriteString("</main>\n</body>\n</html>\n")
	return cmp.Or(p.err, p.out.Flush())
}

type page struct {
	out *bufio.Writer
	err error
}

func htmlText(s string) string { return html.EscapeString(plain.Line(s)) }

func verdictClass(word string) string {
	switch word {
	case "pass":
		return "pass"
	case "FAIL":
		return "fail"
	}
	return "none"
}

func (p *page) summary(d *Document) {
	if len(d.Findings) == 0 && d.Verdict == "" {
		return
	}
	word := verdictWord(d.Verdict)
	fmt.Fprintf(p.out, "<section class=\"summary %s\">\n", verdictClass(word))
	if word != "" {
		fmt.Fprintf(p.out, "<p class=\"verdict\"><strong>Verdict: %s</strong>%s</p>\n", htmlText(word),
			htmlText(d.reason()))
	}
	for _, finding := range d.Findings {
		p.paragraph(finding)
	}
	p.out.WriteString("</section>\n")
}

func (p *page) heading(text string)   { fmt.Fprintf(p.out, "<h2>%s</h2>\n", htmlText(text)) }
func (p *page) paragraph(text string) { fmt.Fprintf(p.out, "<p>%s</p>\n", htmlText(text)) }

func (p *page) code(text string) {
	fmt.Fprintf(p.out, "<pre><code>%s</code></pre>\n", html.EscapeString(plain.Lines(text)))
}

func (p *page) facts(list []Fact) {
	p.out.WriteString("<dl>\n")
	for _, f := range list {
		fmt.Fprintf(p.out, "<dt>%s</dt><dd>%s", htmlText(f.Name), htmlText(f.Text))
		if len(f.Code) > 0 {
			p.code(strings.Join(f.Code, "\n"))
		}
		p.out.WriteString("</dd>\n")
	}
	p.out.WriteString("</dl>\n")
}

func (p *page) annex(a *Annex) {
	fmt.Fprintf(p.out, "<details>\n<summary>%s</summary>\n", htmlText(a.title))
	a.body.renderBody(p)
	p.out.WriteString("</details>\n")
}

func (p *page) table(t *Table) {
	columns, _, notes := t.arrange()
	p.out.WriteString("<section class=\"table\">\n")
	if t.caption != "" {
		fmt.Fprintf(p.out, "<h3>%s</h3>\n", htmlText(t.caption))
	}
	p.out.WriteString("<div class=\"scroll\" tabindex=\"0\"><table>\n<thead><tr>")
	for _, c := range columns {
		class := ""
		if c.numeric {
			class = ` class="n"`
		}
		fmt.Fprintf(p.out, `<th scope="col"%s>%s</th>`, class, htmlText(c.header))
	}
	p.out.WriteString("</tr></thead>\n<tbody>\n")
	for i := range t.rows {
		if t.starts[i] {
			p.out.WriteString("</tbody>\n<tbody>\n")
		}
		p.out.WriteString("<tr>")
		for _, c := range columns {
			p.out.WriteString(c.htmlCell(i))
		}
		p.out.WriteString("</tr>\n")
	}
	p.out.WriteString("</tbody>\n</table></div>\n")
	for _, note := range notes {
		fmt.Fprintf(p.out, "<p class=\"note\">%s %s</p>\n", htmlMark(note.mark), htmlText(note.text))
	}
	p.out.WriteString("</section>\n")
}

// htmlLongText is the length from which words in a table may wrap.
const htmlLongText = 24

func (c *column) htmlCell(i int) string {
	cell, class := c.cells[i], ""
	switch {
	case c.numeric:
		class = ` class="n"`
	case cell.kind == verdictCell:
		class = ` class="` + verdictClass(cell.text) + `"`
	case plain.Width(cell.text) > htmlLongText:
		class = ` class="long"`
	}
	return "<td" + class + ">" + htmlText(c.aligned(i, " ")) + htmlMark(c.marks[i]) + "</td>"
}

func htmlMark(mark string) string {
	if mark == "" {
		return ""
	}
	return "<sup>" + mark + "</sup>"
}

// chart draws each panel as a picture of its own, so that they stack on a phone.
func (p *page) chart(c chart.Chart) {
	class := fmt.Sprintf("of%d", c.Columns())
	if c.Wide() {
		class = "wide"
	}
	fmt.Fprintf(p.out, "<figure class=\"%s\">\n<h3>%s</h3>\n<ul class=\"legend\">\n", class, htmlText(c.Title))
	for _, key := range c.Legend() {
		fmt.Fprintf(p.out, "<li>%s%s</li>\n", p.inline(key.SVG, `aria-hidden="true"`), htmlText(key.Label))
	}
	p.out.WriteString("</ul>\n<div class=\"panels\">\n")
	for _, panel := range c.Panels {
		label := strings.TrimSuffix(c.Title+": "+panel.Title, ": ")
		p.out.WriteString(p.inline(panel.SVG, `role="img" aria-label="`+htmlText(label)+`"`))
	}
	fmt.Fprintf(p.out, "</div>\n<figcaption>%s</figcaption>\n</figure>\n", htmlText(c.Caption))
}

// inline returns an SVG file as an element of the page, with further attributes.
func (p *page) inline(draw func() (string, error), attributes string) string {
	file, err := draw()
	p.err = cmp.Or(p.err, err)
	_, element, _ := strings.Cut(file, "<svg")
	return "<svg " + attributes + element
}
