package datafile

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// What people write beside a formula at the foot of a sheet, or of a group of rows.
var totalWords = wordSet(`total totals subtotal subtotals sum mean average avg median sd stdev
	summe gesamt gesamtsumme zwischensumme gesamtergebnis insgesamt mittelwert durchschnitt somme moyenne
	suma promedio totale subtotale totaal subtotaal gemiddelde totalt summa yhteensä razem celkem összesen
	medelvärde gennemsnit gjennomsnitt keskiarvo średnia průměr átlag ortalama toplam jumlah
	σύνολο итого итог всего сумма среднее разом
	合計 合计 小計 小计 総計 总计 總計 平均 平均値 平均值
	합계 소계 총계 평균 المجموع`)

// These may mark a summary too, but often mean something else.
var doubtfulWords = wordSet(`all overall min max minimum maximum std stddev sem variance count
	media média soma somma ergebnis ø σ ∑`)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// totals watches for a row that sums up others, which would pass for one more
// observation. There are two signs of one: its label, and its numbers. Both
// together stop the scan, as does a total word in the last row. One alone is a warning.
type totals struct {
	watched []watchedColumn
	numbers []int // which of the wanted columns hold numbers
	// The rows that bear no sign: all of them, and those since the last that did.
	all, group []runningSum

	runs       runs
	labels     []*totalLabel
	unlabelled lineList
	lastMean   int // the last line that is the mean of all above it, as a row may well be by chance
	// The rows that have a total word and nothing else in a cell, and the last of them.
	plain     int
	lastPlain sighting
	lastLine  int // of any row
}

// A watchedColumn is one whose cells could label a total without showing in a result.
type watchedColumn struct {
	at       int
	numbered bool // it numbers the rows, so that any word in it stands out
	// Its last few cells that were no label, since groups often take turns.
	harmless [8]string
	next     int
}

// A totalLabel counts the rows that bear one word.
type totalLabel struct {
	word     string
	first    sighting
	count    int
	agreeing int // rows whose numbers are all the sum or the mean of rows above
	partly   int // rows with one such number
}

type runningSum struct {
	sum, largest   float64
	count, nonzero int
}

func (r runningSum) total() float64 { return r.sum }
func (r runningSum) mean() float64  { return r.sum / float64(r.count) }

func (r *runningSum) add(value float64) {
	if !math.IsNaN(value) {
		r.sum += value
		r.largest = max(r.largest, math.Abs(value))
		r.count++
		r.nonzero += btoi(value != 0)
	}
}

func (s *scan) newTotals() totals {
	t := totals{all: make([]runningSum, len(s.at)), group: make([]runningSum, len(s.at))}
	for j := range s.width {
		i := slices.Index(s.at, j)
		if i < 0 || s.want[i].Kind == Label && !s.want[i].Shown {
			t.watched = append(t.watched, watchedColumn{at: j, numbered: s.numeric[j] && (j == 0 || i >= 0)})
		}
	}
	t.runs = runs{at: -1, sums: make([]runningSum, len(s.at)), byWord: map[string]*totalLabel{}}
	if k := slices.IndexFunc(t.watched, func(c watchedColumn) bool { return !s.holdsValues(c.at) }); k >= 0 {
		t.runs.at = t.watched[k].at
	}
	for i, column := range s.want {
		if column.Kind != Label {
			t.numbers = append(t.numbers, i)
		}
	}
	return t
}

// watchTotals looks at a row that was kept, whose numbers are in s.row.
func (s *scan) watchTotals(r *record) {
	t := &s.totals
	t.lastLine = r.line
	word, cell := t.findLabel(r)
	switch {
	case word != "":
		label := t.label(word, sighting{r.line, cell})
		agreeing, numbers := s.countSummaries(r, t.group)
		label.count++
		label.agreeing += btoi(agreeing > 0 && agreeing == numbers)
		label.partly += btoi(agreeing > 0)
		if bare := strings.ToLower(strings.TrimSuffix(cell, ":")); totalWords[strings.TrimPrefix(bare, "grand ")] {
			t.plain++
			t.lastPlain = sighting{r.line, cell}
		}
		clear(t.group)
		clear(t.runs.sums)
	case s.equals(r, t.group, runningSum.total) || s.equals(r, t.all, runningSum.total):
		t.unlabelled.add(r.line)
		clear(t.group)
		clear(t.runs.sums)
	default:
		s.watchRuns(r)
		if s.equals(r, t.all, runningSum.mean) {
			t.lastMean = r.line
		}
		for _, i := range t.numbers {
			t.all[i].add(s.row.Numbers[i])
			t.group[i].add(s.row.Numbers[i])
		}
	}
}

// runs follows the first column of names. A word of any language is suspect if every
// row that bears it ends a run of rows with another name, and is their sum or mean.
type runs struct {
	at      int // or -1
	current *totalLabel
	sums    []runningSum // of the current run
	byWord  map[string]*totalLabel
	words   []*totalLabel
}

// watchRuns looks at a row that bears no other sign.
func (s *scan) watchRuns(r *record) {
	const mostWords = 1000 // past that, the column names rows and not groups
	runs := &s.totals.runs
	if runs.at < 0 || len(runs.words) > mostWords {
		return
	}
	if word := r.cell(runs.at); word != "" && (runs.current == nil || word != runs.current.word) {
		runs.current = runs.byWord[word]
		if runs.current == nil {
			runs.current = &totalLabel{word: word, first: sighting{r.line, word}}
			runs.byWord[word] = runs.current
			runs.words = append(runs.words, runs.current)
		}
		if runs.current.agreeing == runs.current.count && s.sumsUpRun(r) {
			runs.current.agreeing++
		}
		clear(runs.sums)
	}
	if runs.current != nil {
		runs.current.count++
	}
	for _, i := range s.totals.numbers {
		runs.sums[i].add(s.row.Numbers[i])
	}
}

func (s *scan) sumsUpRun(r *record) bool {
	sums := s.totals.runs.sums
	differs := func(i int) bool { return sums[i].count > 1 && math.Abs(s.row.Numbers[i]) != sums[i].largest }
	if !slices.ContainsFunc(s.totals.numbers, differs) {
		return false
	}
	agreeing, numbers := s.countSummaries(r, sums)
	return agreeing > 0 && agreeing == numbers
}

// anyWord stands for a word among the numbers of the rows, in whatever language.
const anyWord = "?"

// findLabel returns the word by which r may be a total, and its cell.
func (t *totals) findLabel(r *record) (word, cell string) {
	for k := range t.watched {
		column := &t.watched[k]
		cell := r.cell(column.at)
		if cell == "" || slices.Contains(column.harmless[:], cell) {
			continue
		}
		if word := totalWord(cell); word != "" {
			return word, cell
		}
		if column.numbered && !strings.ContainsAny(cell, "0123456789") && !isMissing(cell) {
			return anyWord, cell
		}
		column.harmless[column.next] = cell
		column.next = (column.next + 1) % len(column.harmless)
	}
	return "", ""
}

// totalWord finds the word in a label such as "Sub-total", "Mean (n = 5)" or "Site A total".
func totalWord(cell string) string {
	const longest = 60 // anything longer is a remark
	isWordPart := func(r rune) bool { return unicode.IsLetter(r) || r == '∑' }
	if len(cell) > longest || !strings.ContainsFunc(cell, isWordPart) {
		return ""
	}
	lower := strings.ToLower(cell)
	for word := range strings.FieldsFuncSeq(lower, func(r rune) bool { return !isWordPart(r) }) {
		if totalWords[word] || len(word) >= len(lower)-1 && doubtfulWords[word] {
			return word
		}
	}
	return ""
}

func (t *totals) label(word string, seen sighting) *totalLabel {
	for _, label := range t.labels {
		if label.word == word {
			return label
		}
	}
	label := &totalLabel{word: word, first: seen}
	t.labels = append(t.labels, label)
	return label
}

// countSummaries counts the numbers of r, and those that are the sum or the mean of rows above.
func (s *scan) countSummaries(r *record, group []runningSum) (agreeing, numbers int) {
	for _, i := range s.totals.numbers {
		value := s.row.Numbers[i]
		if math.IsNaN(value) {
			continue
		}
		cell := r.cell(s.at[i])
		sumsUp := func(above runningSum) bool {
			return above.count > 1 && (roundsTo(above.sum, value, cell) || roundsTo(above.mean(), value, cell))
		}
		numbers++
		agreeing += btoi(sumsUp(group[i]) || sumsUp(s.totals.all[i]))
	}
	return agreeing, numbers
}

// equals reports whether every number of r is that summary of rows above, with
// enough rows and digits to make chance unlikely: 0, 1, 2, 3 ends in no total.
func (s *scan) equals(r *record, above []runningSum, summary func(runningSum) float64) bool {
	const fewestRows, fewestDigits = 3, 3
	digits := 0
	standsOut := false
	for _, i := range s.totals.numbers {
		value := s.row.Numbers[i]
		if math.IsNaN(value) {
			continue
		}
		cell := r.cell(s.at[i])
		exact := summary(above[i])
		isNear := math.Abs(value-exact) <= math.Abs(value)/100 // which spares most rows the rest
		if !isNear || !roundsTo(exact, value, cell) {
			return false
		}
		digits += len(strings.Trim(strings.Map(onlyDigits, cell), "0"))
		// A total is larger than its parts, and a mean is smaller than the largest of them.
		isOutside := math.Abs(value) > above[i].largest
		isInside := math.Abs(value) < above[i].largest
		isLikely := isOutside || isInside && exact != above[i].sum
		standsOut = standsOut || above[i].nonzero >= fewestRows && isLikely
	}
	return standsOut && digits >= fewestDigits
}

func onlyDigits(r rune) rune {
	if unicode.IsDigit(r) {
		return r
	}
	return -1
}

// roundsTo reports whether exact is value, to one unit of the last decimal that its cell shows.
func roundsTo(exact, value float64, cell string) bool {
	tolerance := 1e-9 * math.Abs(value)
	if mark := strings.LastIndexAny(cell, ".,"); mark >= 0 && !strings.ContainsAny(cell, "eEdD") {
		tolerance += math.Pow10(mark + 1 - len(cell))
	}
	return math.Abs(exact-value) <= tolerance
}

// checkTotals lets a word pass where it is a category, as "mean" may be: in many
// rows, whose numbers sum up nothing.
func (s *scan) checkTotals() error {
	const few = 3
	t := &s.totals
	kept := s.ledger.kept()
	for _, label := range t.labels {
		if 2*label.agreeing > label.count {
			return s.totalError(label.first)
		}
	}
	if t.plain > 0 && t.plain <= few && 2*t.plain < kept && t.lastPlain.line == t.lastLine {
		return s.totalError(t.lastPlain)
	}
	const fix = "if it sums up other rows, put # before it, or " + chooseLines
	for _, label := range t.labels {
		isCategory := label.count > few && 2*label.partly <= label.count && label.word != anyWord
		if 2*label.count < kept && !isCategory {
			s.warnf("line %d is marked %s%s, and was read as data; %s",
				label.first.line, show(label.first.text), andMore(label.count-1), fix)
		}
	}
	for _, label := range t.runs.words {
		if label.agreeing == label.count && (label.first.line != t.lastLine || t.lastMean != t.lastLine) {
			s.warnf("line %d is marked %s%s, equals the sum or mean of the group above it, and was read as data; %s",
				label.first.line, show(label.word), andMore(label.count-1), fix)
		}
	}
	if t.lastMean > 0 && t.lastMean == t.lastLine {
		s.warnf("the last row equals the mean of those above it, and was read as data (line %d); %s", t.lastMean, fix)
	}
	if t.unlabelled.count > 0 {
		s.warnf("a row that equals the total of rows above it was read as data (%v); %s", t.unlabelled, fix)
	}
	return nil
}

func andMore(rows int) string {
	if rows == 0 {
		return ""
	}
	return ", like " + plural(rows, "later row")
}

func (s *scan) totalError(row sighting) error {
	return fmt.Errorf("%s: line %d is marked %s, and seems to sum up the rows above it; "+
		"put # before every such row, or %s; if it is an observation, change that word",
		s.name, row.line, show(row.text), chooseLines)
}
