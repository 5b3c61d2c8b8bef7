package doc

import (
	"bufio"
	"io"
	"strings"

	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/plain"
)

// textWidth is the most columns that a line takes, code aside.
const textWidth = 100

// Parameters of the terminal's escape codes. Blue and red, unlike green and
// red, differ for colour-blind readers.
const (
	bold       = "1"
	passColor  = "36"
	failColor  = "1;31"
	alertColor = "1;33"
)

// WriteText writes the document for a terminal, with escape codes only if color is set.
func (d *Document) WriteText(w io.Writer, color bool) error {
	t := &terminal{out: bufio.NewWriter(w), color: color, fresh: true}
	if d.Title != "" {
		t.heading(d.Title)
	}
	for _, warning := range d.Warnings {
		t.fresh = false
		t.gap()
		t.hang(t.paint(alertColor, "WARNING:")+" ", len("WARNING: "), warning)
	}
	d.renderBody(t)
	if len(d.Findings) > 0 || d.Verdict != "" {
		t.gap()
	}
	for _, finding := range d.Findings {
		t.hang("", 0, finding)
	}
	if d.Verdict != "" {
		word := verdictWord(plain.Line(d.Verdict))
		t.hang("Verdict: "+t.verdict(word), len("Verdict: ")+len(word), d.reason())
	}
	if t.err != nil {
		return t.err
	}
	return t.out.Flush()
}

type terminal struct {
	out   *bufio.Writer
	color bool
	fresh bool // whether the next block needs no blank line before it
	err   error
}

func (t *terminal) gap() {
	if !t.fresh {
		t.out.WriteByte('\n')
	}
	t.fresh = false
}

func (t *terminal) paint(code, s string) string {
	if !t.color {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}

func (t *terminal) verdict(word string) string {
	switch word {
	case "pass":
		return t.paint(passColor, word)
	case "FAIL":
		return t.paint(failColor, word)
	}
	return word
}

// hang writes text after a lead of the given width, and indents its further lines as far.
func (t *terminal) hang(lead string, width int, text string) {
	if rest, spaced := strings.CutPrefix(text, " "); spaced {
		lead, width = lead+" ", width+1
		text = rest
	}
	for _, line := range plain.Wrap(plain.Line(text), textWidth-width) {
		t.out.WriteString(strings.TrimRight(lead+line, " ") + "\n")
		lead = strings.Repeat(" ", width)
	}
}

func (t *terminal) heading(text string) {
	t.gap()
	for _, line := range plain.Wrap(plain.Line(text), textWidth) {
		t.out.WriteString(t.paint(bold, line) + "\n")
	}
	t.fresh = true
}

func (t *terminal) paragraph(text string) {
	t.gap()
	t.hang("", 0, text)
}

func (t *terminal) facts(list []Fact) {
	t.gap()
	names, width := make([]string, len(list)), 0
	for i, f := range list {
		names[i] = plain.Shorten(plain.Line(f.Name), textWidth/3)
		width = max(width, plain.Width(names[i]))
	}
	for i, f := range list {
		lead := "  " + names[i] + strings.Repeat(" ", width-plain.Width(names[i])+2)
		lines := f.Code
		if f.Text != "" || len(lines) == 0 {
			lines = append([]string{f.Text}, lines...)
		}
		for _, line := range lines {
			t.hang(lead, width+4, line)
			lead = strings.Repeat(" ", width+4)
		}
	}
}

func (t *terminal) code(text string) {
	t.gap()
	for line := range strings.SplitSeq(plain.Lines(text), "\n") {
		t.out.WriteString("  " + line + "\n")
	}
}

func (t *terminal) chart(chart.Chart) {}

// annex runs on from the block before.
func (t *terminal) annex(a *Annex) { t.hang("", 0, a.pointer) }
