package doc

import (
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	twrender "github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/mlesim/mlesim/report/internal/plain"
)

const (
	gutter = 2
	// Words are wrapped no narrower than this before a table is split instead.
	narrowestText = 20
)

// A textColumn is a column and the width that it gets in a terminal.
type textColumn struct {
	*column
	lines []string
	width int
	// least is the width below which figures or the words of the header would break.
	least int
}

func newTextColumn(c *column) *textColumn {
	tc := &textColumn{column: c, lines: make([]string, len(c.cells))}
	for i, cell := range c.cells {
		tc.lines[i] = c.aligned(i, " ") + c.bracketed(i, " ")
		width := plain.Width(tc.lines[i])
		tc.width = max(tc.width, width)
		if cell.kind == textCell {
			width = min(width, narrowestText)
		}
		tc.least = max(tc.least, width)
	}
	for _, word := range plain.Words(c.header) {
		tc.least = max(tc.least, min(plain.Width(word), narrowestText))
	}
	tc.width = max(tc.width, plain.Width(c.header))
	return tc
}

func (t *terminal) table(table *Table) {
	arranged, keys, notes := table.narrowed().arrange()
	columns := make([]*textColumn, len(arranged))
	for j, c := range arranged {
		columns[j] = newTextColumn(c)
	}
	if kept, left := table.withoutOptional(columns); len(left) > 0 {
		columns = kept
		notes = append(notes, footnote{text: "Too wide for this screen, but in every other format: " +
			strings.Join(left, ", ") + "."})
	}
	if table.caption != "" {
		t.heading(table.caption)
	}
	for _, part := range table.parts(columns, keys) {
		t.gap()
		t.grid(part, fitWidths(part))
	}
	for _, note := range notes {
		if note.mark == "" {
			t.hang("", 0, note.text)
		} else {
			t.hang("["+note.mark+"] ", len(note.mark)+3, note.text)
		}
	}
}

// withoutOptional returns the columns that remain and the headers of those that
// go, which are none unless their going makes the table fit.
func (t *Table) withoutOptional(columns []*textColumn) (kept []*textColumn, left []string) {
	optional := map[string]bool{}
	for _, header := range t.Optional {
		optional[plain.Line(header)] = true
	}
	for _, c := range columns {
		if optional[c.header] {
			left = append(left, c.header)
		} else {
			kept = append(kept, c)
		}
	}
	if leastWidth(columns) <= textWidth || leastWidth(kept) > textWidth {
		return columns, nil
	}
	return kept, left
}

func leastWidth(columns []*textColumn) int {
	total := -gutter
	for _, c := range columns {
		total += c.least + gutter
	}
	return total
}

// parts splits the columns at the seam where that serves.
func (t *Table) parts(columns []*textColumn, keys int) [][]*textColumn {
	seam := slices.IndexFunc(columns, func(c *textColumn) bool { return slices.Contains(t.Seam, c.header) })
	if seam > keys && leastWidth(columns) > textWidth {
		left, right := columns[:seam], slices.Concat(columns[:keys], columns[seam:])
		if max(leastWidth(left), leastWidth(right)) <= textWidth {
			return [][]*textColumn{left, right}
		}
	}
	return splitColumns(columns, keys)
}

// splitColumns deals the columns into the fewest parts that each fit, of about
// equal width, and starts each with the keys.
func splitColumns(columns []*textColumn, keys int) [][]*textColumn {
	for keys > 0 && leastWidth(columns[:keys]) > textWidth*2/3 {
		keys--
	}
	parts := deal(columns, keys, textWidth)
	for width := textWidth - 1; len(parts) > 1 && width > textWidth/2; width-- {
		if narrower := deal(columns, keys, width); len(narrower) == len(parts) {
			parts = narrower
		}
	}
	return parts
}

func deal(columns []*textColumn, keys, width int) (parts [][]*textColumn) {
	part := slices.Clone(columns[:keys])
	for _, c := range columns[keys:] {
		if len(part) > keys && leastWidth(part)+gutter+c.least > width {
			parts, part = append(parts, part), slices.Clone(columns[:keys])
		}
		part = append(part, c)
	}
	return append(parts, part)
}

// fitWidths narrows whichever column has most to spare until the table fits.
func fitWidths(columns []*textColumn) []int {
	widths, total := make([]int, len(columns)), -gutter
	for j, c := range columns {
		widths[j] = min(c.width, textWidth)
		total += widths[j] + gutter
	}
	for ; total > textWidth; total-- {
		widest := 0
		for j, c := range columns {
			if widths[j]-c.least > widths[widest]-columns[widest].least {
				widest = j
			}
		}
		widths[widest]--
	}
	return widths
}

func (t *terminal) grid(columns []*textColumn, widths []int) {
	if len(columns) == 0 {
		return
	}
	var drawn strings.Builder
	table := newGrid(&drawn, columns)
	row := make([]string, len(columns))
	for j, c := range columns {
		row[j] = strings.Join(plain.Wrap(c.header, widths[j]), "\n")
	}
	table.Header(slices.Clone(row))
	for i := range columns[0].lines {
		for j, c := range columns {
			row[j] = strings.Join(plain.Wrap(c.lines[i], widths[j]), "\n")
			if cell := c.cells[i]; cell.kind == verdictCell {
				row[j] = strings.Replace(row[j], cell.text, t.verdict(cell.text), 1)
			}
		}
		t.keep(table.Append(slices.Clone(row)))
	}
	t.keep(table.Render())
	for line := range strings.Lines(drawn.String()) {
		t.out.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
}

// keep remembers the first error.
func (t *terminal) keep(err error) {
	if t.err == nil {
		t.err = err
	}
}

// newGrid returns a table with one rule, under the header.
func newGrid(out *strings.Builder, columns []*textColumn) *tablewriter.Table {
	align := make(tw.Alignment, len(columns))
	for j, c := range columns {
		align[j] = c.alignment()
	}
	blueprint := twrender.NewBlueprint(tw.Rendition{
		Borders: tw.BorderNone,
		Symbols: tw.NewSymbolCustom("plain").WithRow("─").WithColumn("  ").WithCenter("  ").WithHeaderMid("  "),
		Settings: tw.Settings{
			Separators: tw.Separators{BetweenColumns: tw.On, BetweenRows: tw.Off},
			Lines:      tw.Lines{ShowHeaderLine: tw.On},
		},
	})
	return tablewriter.NewTable(out, append(verbatim(align), tablewriter.WithRenderer(blueprint),
		tablewriter.WithPadding(tw.PaddingNone))...)
}

func (c *column) alignment() tw.Align {
	if c.numeric {
		return tw.AlignRight
	}
	return tw.AlignLeft
}

// verbatim stops tablewriter from capitalising β, trimming the padding that
// aligns digits, and taking Greek letters as wide in an East Asian locale.
func verbatim(align tw.Alignment) []tablewriter.Option {
	return []tablewriter.Option{
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithTrimSpace(tw.Off), tablewriter.WithEastAsian(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithAlignment(align),
	}
}
