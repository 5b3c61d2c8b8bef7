package doc

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/plain"
)

// latexPreamble asks only for packages that every TeX distribution has. A
// tabular environment that is copied into a paper needs booktabs alone.
const latexPreamble = `\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\setlength{\emergencystretch}{4em}
\newcommand{\fitwidth}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
\begin{document}
`

const (
	// latexPageRows is the most rows in one tabular, which cannot break across pages.
	latexPageRows = 45
	// latexLongText is the length from which words in a table are wrapped.
	latexLongText = 40
	latexCodeLine = 90
)

// WriteLaTeX writes a whole document that pdflatex compiles, with booktabs tables.
func (d *Document) WriteLaTeX(w io.Writer) error {
	l := latex{bufio.NewWriter(w)}
	l.out.WriteString(latexPreamble)
	fmt.Fprintf(l.out, "\\section*{%s}\n", latexText(d.Title))
	for _, warning := range d.Warnings {
		l.block(`\textbf{Warning:} ` + latexText(warning))
	}
	for _, finding := range d.Findings {
		l.paragraph(finding)
	}
	if d.Verdict != "" {
		l.block(`\textbf{Verdict: ` + latexText(verdictWord(d.Verdict)) + "}" + latexText(d.reason()))
	}
	d.renderBody(l)
	if len(d.Methods) > 0 {
		l.heading("Methods")
		for _, f := range d.Methods {
			fmt.Fprintf(l.out, "\\textbf{%s.} %s\n", latexText(f.Name), latexText(f.Text))
		}
	}
	if d.Command != "" {
		l.paragraph(d.CommandNote)
		l.code(d.Command)
	}
	l.block(`\end{document}`)
	return l.out.Flush()
}

type latex struct{ out *bufio.Writer }

func (l latex) block(s string)        { l.out.WriteString("\n" + s + "\n") }
func (l latex) heading(text string)   { l.block(`\subsection*{` + latexText(text) + "}") }
func (l latex) paragraph(text string) { l.block(latexText(text)) }
func (l latex) chart(chart.Chart)     {}

func (l latex) facts(list []Fact) {
	lines := make([]string, len(list))
	for i, f := range list {
		lines[i] = `\textbf{` + latexText(f.Name) + ":} " + latexText(f.Text)
		for _, line := range f.Code {
			lines[i] += "\\\\\n" + `\hspace*{1em}\texttt{` + latexText(line) + "}"
		}
	}
	l.block(strings.Join(lines, "\\\\\n"))
}

func (l latex) annex(a *Annex) {
	l.heading(a.title)
	a.body.renderBody(l)
}

// code avoids the verbatim environment, which the text itself could end.
func (l latex) code(text string) {
	l.block(`{\ttfamily\small\setlength{\parskip}{0pt}`)
	for line := range strings.SplitSeq(plain.Lines(text), "\n") {
		for _, piece := range plain.Cut(line, latexCodeLine) {
			l.out.WriteString(`\mbox{` + strings.ReplaceAll(latexText(piece), " ", "~") + "}\\par\n")
		}
	}
	l.out.WriteString("}\n")
}

func (l latex) table(t *Table) {
	columns, _, notes := t.arrange()
	if t.caption != "" {
		l.block(`\medskip\textbf{` + latexText(t.caption) + `}\par\nopagebreak`)
	}
	for first := 0; first < len(t.rows) && len(columns) > 0; first += latexPageRows {
		l.tabular(columns, t.starts, first, min(first+latexPageRows, len(t.rows)))
	}
	for _, note := range notes {
		l.block(`{\footnotesize ` + latexMark(note.mark) + latexText(note.text) + `\par}`)
	}
}

func (l latex) tabular(columns []*column, starts map[int]bool, first, end int) {
	spec, row := "", make([]string, len(columns))
	for j, c := range columns {
		spec += c.latexSpec()
		row[j] = latexText(c.header)
		if c.numeric {
			row[j] = latexSpan(row[j])
		}
	}
	fmt.Fprintf(l.out, "\n\\fitwidth{\\begin{tabular}{%s}\n\\toprule\n%s \\\\\n\\midrule\n", spec,
		strings.Join(row, " & "))
	for i := first; i < end; i++ {
		if starts[i] && i > first {
			l.out.WriteString("\\addlinespace\n")
		}
		for j, c := range columns {
			row[j] = c.latexCell(i)
		}
		l.out.WriteString(strings.Join(row, " & ") + " \\\\\n")
	}
	l.out.WriteString("\\bottomrule\n\\end{tabular}}\n")
}

// latexSpec gives figures three columns that touch: up to the point, from it, and the error.
func (c *column) latexSpec() string {
	switch {
	case c.numeric:
		return "r@{}l@{}l"
	case slices.ContainsFunc(c.cells, func(c Cell) bool { return len(c.text) > latexLongText }):
		return "p{7cm}"
	}
	return "l"
}

func (c *column) latexCell(i int) string {
	cell, mark := c.cells[i], latexMark(c.marks[i])
	switch {
	case !c.numeric:
		return latexText(cell.text) + mark
	case cell.kind != numberCell:
		return latexSpan(latexText(cell.text) + mark)
	}
	whole, fraction := cell.atPoint()
	if cell.err != "" {
		mark = `${}\pm{}$` + latexNumber(cell.err) + mark
	}
	return latexNumber(whole) + "&" + latexNumber(fraction) + "&" + mark
}

func latexSpan(s string) string { return `\multicolumn{3}{c}{` + s + "}" }

func latexMark(mark string) string {
	if mark == "" {
		return ""
	}
	return `\textsuperscript{` + mark + "}"
}

func latexNumber(s string) string {
	if s == "" {
		return ""
	}
	s, percent := strings.CutSuffix(s, "%")
	if mantissa, exponent, ok := strings.Cut(s, "e"); ok {
		s = mantissa + `{\times}10^{` + exponent + "}"
	}
	if percent {
		s += `\%`
	}
	return "$" + strings.ReplaceAll(s, ",", "{,}") + "$"
}
