package datafile

import (
	"fmt"
	"slices"
	"strings"
)

// What people write beside a formula at the foot of a sheet.
var totalWords = []string{
	"total", "totals", "grand total", "subtotal", "sum", "mean", "average", "avg", "median", "sd", "stdev",
	"summe", "gesamt", "mittelwert", "somme", "moyenne", "suma", "totale", "totaal", "итого", "合計", "合计", "平均",
}

// totals watches the columns that are not read for a row that sums up the
// others, which would pass for one more observation.
type totals struct {
	watched  []int
	count    int
	last     sighting
	lastLine int // of any row that was kept
}

func (s *scan) newTotals() totals {
	var t totals
	for j := range s.width {
		if !slices.Contains(s.at, j) && len(t.watched) < 3 {
			t.watched = append(t.watched, j)
		}
	}
	return t
}

func (t *totals) see(r *record) {
	t.lastLine = r.line
	for _, j := range t.watched {
		if j < len(r.cells) && len(r.cells[j]) > 0 && r.cells[j][0] >= 'A' &&
			isOneOf(strings.TrimSuffix(r.cells[j], ":"), totalWords) {
			t.count, t.last = t.count+1, sighting{r.line, r.cells[j]}
			return
		}
	}
}

// checkTotals lets the word pass where it is a category, as "mean" may be: in many rows, or not at the foot.
func (s *scan) checkTotals() error {
	if t := s.totals; t.count > 0 && t.count <= 3 && 2*t.count < s.kept && t.last.line == t.lastLine {
		return fmt.Errorf("%s: line %d is marked %s, and seems to sum up the rows above it; "+
			"delete it, or change that word if it is an observation", s.name, t.last.line, show(t.last.text))
	}
	return nil
}
