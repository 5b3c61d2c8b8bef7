package doc

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/olekukonko/tablewriter"
	twrender "github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/plain"
)

// figureSpace is as wide as a digit, and Markdown does not trim it.
const figureSpace = "\u2007"

// WriteMarkdown writes the document as GitHub's flavour of Markdown.
func (d *Document) WriteMarkdown(w io.Writer) error {
	m := &markdown{out: bufio.NewWriter(w)}
	fmt.Fprintf(m.out, "# %s\n", markdownText(d.Title))
	for _, warning := range d.Warnings {
		m.block("> **Warning:** " + markdownText(warning))
	}
	for _, finding := range d.Findings {
		m.paragraph(finding)
	}
	if d.Verdict != "" {
		m.block("**Verdict: " + markdownText(verdictWord(d.Verdict)) + "**" + markdownText(d.reason()))
	}
	d.renderBody(m)
	if len(d.Methods) > 0 {
		m.heading("Methods")
		m.facts(d.Methods)
	}
	if d.Command != "" {
		m.paragraph(d.CommandNote)
		m.code(d.Command)
	}
	return cmp.Or(m.err, m.out.Flush())
}

type markdown struct {
	out *bufio.Writer
	err error
}

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`, "#", `\#`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;",
	// A bare address would become a link.
	"://", `\://`, "www.", `www\.`,
)

func markdownText(s string) string { return markdownEscapes.Replace(plain.Line(s)) }

func (m *markdown) block(s string) { m.out.WriteString("\n" + s + "\n") }

func (m *markdown) heading(text string) { m.block("## " + markdownText(text)) }

var listMarker = regexp.MustCompile(`^([0-9]*)([.)] |[-+=])`)

func (m *markdown) paragraph(text string) {
	m.block(listMarker.ReplaceAllString(markdownText(strings.TrimSpace(text)), `$1\$2`))
}

func (m *markdown) facts(list []Fact) {
	m.out.WriteByte('\n')
	for _, f := range list {
		fmt.Fprintf(m.out, "- **%s:** %s\n", markdownText(f.Name), markdownText(f.Text))
		if len(f.Code) > 0 {
			m.out.WriteString("  " + strings.ReplaceAll(fenced(strings.Join(f.Code, "\n")), "\n", "\n  ") + "\n")
		}
	}
}

func (m *markdown) code(text string) { m.block(fenced(text)) }

func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "\n" + plain.Lines(text) + "\n" + fence
}

func (m *markdown) annex(a *Annex) {
	m.heading(a.title)
	a.body.renderBody(m)
}

func (m *markdown) chart(chart.Chart) {}

func (m *markdown) table(t *Table) {
	columns, _, notes := t.arrange()
	if t.caption != "" {
		m.block("**" + markdownText(strings.TrimSpace(t.caption)) + "**")
	}
	m.out.WriteByte('\n')
	align, headers := make(tw.Alignment, len(columns)), make([]string, len(columns))
	for j, c := range columns {
		align[j], headers[j] = c.alignment(), markdownText(c.header)
	}
	table := tablewriter.NewTable(m.out, append(verbatim(align), tablewriter.WithRenderer(twrender.NewMarkdown()))...)
	table.Header(headers)
	for i := range t.rows {
		row := make([]string, len(columns))
		for j, c := range columns {
			row[j] = markdownText(strings.TrimLeft(c.aligned(i, figureSpace), figureSpace)) +
				c.bracketed(i, figureSpace)
		}
		m.err = cmp.Or(m.err, table.Append(row))
	}
	m.err = cmp.Or(m.err, table.Render())
	for _, note := range notes {
		if note.mark == "" {
			m.paragraph(note.text)
		} else {
			m.block("[" + note.mark + "] " + markdownText(note.text))
		}
	}
}
