package doc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/report/internal/plain"
)

func asText(t *testing.T, d *Document, color bool) string {
	t.Helper()
	var out strings.Builder
	if err := d.WriteText(&out, color); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestATableAlignsOnThePointAndSharesFootnotes(t *testing.T) {
	var d Document
	table := d.Table("", "name", "β ± SE", "unused", "verdict")
	table.Row(Text("日本"), Estimate(-12.345, 0.5), Cell{}, Verdict("none").Note("why"))
	table.Row(Text("w_0"), Estimate(0.12345, 0.005).Note("other"), Cell{}, Verdict("fail").Note("why"))
	table.Row(Text("x"), Missing())
	want := `name               β ± SE  verdict
────  ───────────────────  ────────
日本  -12.3   ± 0.5        none [a]
w_0     0.123 ± 0.005 [b]  FAIL [a]
x       –
[a] why
[b] other
`
	if got := asText(t, &d, false); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	colored := asText(t, &d, true)
	if colored == want || strings.NewReplacer("\x1b[1;31m", "", "\x1b[0m", "").Replace(colored) != want {
		t.Errorf("colour is missing, or moves the text:\n%s", colored)
	}
}

func TestAWideTableIsSplitAndLosesNothing(t *testing.T) {
	headers, cells := []string{"key"}, []Cell{Text("row")}
	for j := range 30 {
		headers, cells = append(headers, fmt.Sprint("a long header ", j)), append(cells, Estimate(1000.5+float64(j), 0.5))
	}
	d := Document{Findings: []string{strings.Repeat("長", 200)}}
	d.Table("", append(headers, "words")...).Row(append(cells, Text(strings.Repeat("word ", 80)))...)
	text := asText(t, &d, false)
	for line := range strings.Lines(text) {
		if plain.Width(line) > textWidth || strings.Contains(line, "±") && !strings.HasPrefix(line, "row") {
			t.Errorf("this line is too wide or lacks its key: %s", line)
		}
	}
	if strings.Count(text, ".5 ± 0.5") != 30 || strings.Count(text, "word") != 81 || strings.Count(text, "長") != 200 {
		t.Errorf("something is lost:\n%s", text)
	}
}

func TestEveryLaTeXSymbolHasItsSpelling(t *testing.T) {
	if got, want := latexText("β ŷ x² wⱼ --\u00a0é字"), `$\beta$ $\hat{y}$ x${}^{2}$ w${}_{j}$ -{}-~é{[U+5B57]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
