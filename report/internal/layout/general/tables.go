package general

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// Tables share pageLines, and each has at most tableLines, in whole scenarios.
const pageLines, tableLines = 1200, 400

// tables adds the main table of each target, their legend, and the further measures.
func (s *study) tables(d *doc.Document) {
	sections := s.sections()
	var key legend
	for _, ls := range sections {
		s.medianTable(d, ls)
		columns := mainColumns(ls)
		t := s.table(d, "Estimates"+subject(ls), ls, columns, true)
		t.Seam = []string{seError.name, "coverage", "size", "power"}
		key.note(s, ls, columns)
	}
	for _, ls := range s.own {
		s.ownTable(d, ls)
	}
	d.Paragraph(key.text(s))
	s.furtherTables(d, sections, key.pointer())
}

// sections returns the lines of each table. In a single scenario, targets that
// call for the same columns share one.
func (s *study) sections() (sections []lines) {
	if len(s.labels) > 1 {
		return s.targets
	}
	headers := func(ls lines) string { return strings.Join(query.Distinct(mainColumns(ls), column.header), "|") }
	for _, alike := range query.GroupBy(s.targets, headers) {
		sections = append(sections, slices.Concat(alike...))
	}
	return sections
}

func (ls lines) hasSeveralTargets() bool {
	return ls.any(func(l line) bool { return l.target() != ls[0].target() })
}

// subject names the targets of the lines, as in " of b = 1".
func subject(ls lines) string {
	if ls.hasSeveralTargets() {
		return " of " + phrase.Names(query.Distinct(query.Distinct(ls, line.target), phrase.Symbol))
	}
	return " of " + estimand(ls)
}

// medianTable shows the medians of every estimator, where any one's figures are unsettled.
func (s *study) medianTable(d *doc.Document, ls lines) {
	type place struct {
		scenario int
		target   string
	}
	var shown lines
	for _, rivals := range query.GroupBy(ls, func(l line) place { return place{l.place, l.target()} }) {
		if lines(rivals).any(line.isUnsettled) {
			shown = append(shown, rivals...)
		}
	}
	if len(shown.values(result.MedianBias)) > 0 {
		s.table(d, "Medians for the estimates"+subject(shown)+", where a few trials dominate the mean", shown,
			medianColumns, false)
	}
}

// ownTable shows a measure of the user's own.
func (s *study) ownTable(d *doc.Document, ls lines) {
	shown, remark := s.thinned(ls)
	headers := append(cell.SettingHeaders(s.settings), "estimator", "trials", "mean ± SE")
	t := d.Table("The mean of "+ls.name(), headers...)
	t.Keys = len(s.settings) + 1
	t.Remark(remark)
	short := ls.any(func(l line) bool { return l.rows[0].Trials != s.Study.Trials })
	for _, l := range shown {
		r := l.rows[0]
		t.Row(append(cell.Settings(r.Scenario, s.settings), doc.Text(r.Estimator), doc.Int(r.Trials).If(short),
			cell.Noted(r))...)
	}
}

// furtherTables adds the measures that the main tables leave out.
func (s *study) furtherTables(d *doc.Document, sections []lines, pointer string) {
	if len(sections) == 0 {
		return
	}
	annex := d.Annex("Further measures", pointer)
	for _, ls := range sections {
		s.table(annex, "Mean and medians for the estimates"+subject(ls), ls,
			append(withErrors(result.Mean, result.RelativeBias), medianColumns...), false)
		precision := s.table(annex, "Precision of the estimates"+subject(ls), ls,
			withErrors(result.MSE, result.RelativePrecision), false)
		if len(ls.values(result.RelativePrecision)) > 0 {
			precision.Remark("Relative precision is the gain in 1/variance over " + s.Rows[0].Estimator +
				". It takes no account of bias.")
		}
		inference := withErrors(result.ModelSE, result.RelativeSEError, result.Width, result.Coverage)
		for _, c := range testColumns {
			c.bare = false
			inference = append(inference, c)
		}
		s.table(annex, "Standard errors, intervals and tests for the estimates"+subject(ls), ls, inference, false)
	}
}

// table gives each line a row, and each column with a value its theory. A main
// table adds truths, counts of trials and verdicts, where those tell anything.
func (s *study) table(d *doc.Document, caption string, all lines, columns []column, main bool) *doc.Table {
	ls, remark := s.thinned(all)
	columns = query.Where(columns, func(c column) bool {
		return len(c.rows(ls)) > 0 || main && c.measure == result.Bias // which says why it has none
	})
	headers := append(cell.SettingHeaders(s.settings), "target", "truth", "estimator", "trials")
	theories := make([]theoryColumn, len(columns))
	var constants []string
	for j, c := range columns {
		theories[j] = s.theoryOf(c, ls)
		headers = append(headers, c.header(), theories[j].header)
		constants = append(constants, theories[j].constant)
	}
	t := d.Table(caption, append(headers, "verdict")...)
	if len(columns) == 0 {
		return t
	}
	t.Keys = len(s.settings) + 3
	t.Remark(sentence("Theory throughout: ", phrase.Join(", ", constants...)))
	t.Remark(remark)

	severalTargets := all.hasSeveralTargets()
	showTruth := main && s.needsTruths(all)
	showTrials := main && (s.Partial || s.Study.Common && ls.any(line.leavesOutTrials))
	showVerdict := main && ls.any(line.hasVerdict)
	grouped := len(query.Distinct(ls, line.estimator)) > 1
	explained := map[string]bool{} // the estimators whose first failure has been given
	for i, l := range ls {
		if grouped && i > 0 && (l.place != ls[i-1].place || l.target() != ls[i-1].target()) {
			t.Group()
		}
		cells := append(cell.Settings(s.labels[l.place], s.settings),
			doc.Text(phrase.Symbol(l.target())).If(severalTargets),
			truthCell(l).If(showTruth),
			doc.Text(l.estimator()),
			doc.Int(l.row(result.Mean).Trials).If(showTrials))
		for j, c := range columns {
			figure := s.figure(c, l)
			if c.measure == result.Failures && l.hasFailures() && !explained[l.estimator()] {
				explained[l.estimator()] = true
				figure = figure.Note(strings.Join(cell.Notes(l.row(c.measure)), " "))
			}
			if r := l.row(c.measure); query.IsMedian(r) && query.HasValue(r) {
				t.Remark(s.medianRemark(l))
			}
			cells = append(cells, figure, theories[j].cell(c, l))
		}
		if showVerdict {
			cells = append(cells, verdictCell(l, columns))
		}
		t.Row(cells...)
	}
	return t
}

func truthCell(l line) doc.Cell {
	if !l.truth().Defined() {
		return doc.Text("varies")
	}
	return doc.Digits(l.truth(), truthDigits)
}

func (s *study) medianRemark(l line) string {
	if l.row(result.MedianBias).Trials < l.row(result.Mean).Trials {
		return "Medians are over the leading trials only."
	}
	return ""
}

// needsTruths reports whether neither the caption nor a setting gives the truth of each line.
func (s *study) needsTruths(ls lines) bool {
	if ls.hasSeveralTargets() {
		return true
	}
	_, shared := ls.sharedTruth()
	return !shared && ls.any(func(l line) bool {
		return query.SettingValue(l.rows[0], l.target()) != float64(l.truth())
	})
}

// verdictCell covers every tested row of the line, and explains the gaps among those that are shown.
func verdictCell(l line, columns []column) doc.Cell {
	if !l.hasVerdict() && !slices.ContainsFunc(l.rows, query.HasTheory) {
		return doc.Verdict(result.None)
	}
	return cell.Verdict(query.Where(l.rows, func(r result.Row) bool {
		shown := slices.ContainsFunc(columns, func(c column) bool { return c.measure == r.Measure })
		return r.Verdict != result.None || shown && query.HasValue(r)
	})...)
}

// thinned keeps as many scenarios as a table has room for: first those with a failed
// check, then that with most failures, and the rest evenly spread. The remark says so.
func (s *study) thinned(ls lines) (_ lines, remark string) {
	scenarios := query.GroupBy(ls, line.scenario)
	room := min(tableLines, pageLines/(len(s.targets)+len(s.own)))
	most := max(room/len(scenarios[0]), 3)
	if len(scenarios) <= most {
		return ls, ""
	}
	wanted := query.Distinct(query.Where(ls, line.failsCheck), line.scenario)
	worst := slices.MaxFunc(ls, func(a, b line) int {
		return query.ByValue(a.row(result.Failures), b.row(result.Failures))
	})
	if worst.hasFailures() {
		wanted = append(wanted, worst.place)
	}
	wanted = wanted[:min(len(wanted), most)]
	for _, scenario := range query.Spaced(scenarios, max(most-len(wanted), 2)) {
		wanted = append(wanted, scenario[0].place)
	}
	ls = query.Where(ls, func(l line) bool { return slices.Contains(wanted, l.place) })
	return ls, fmt.Sprintf("Of %s, %d are shown. CSV and JSON hold them all.",
		phrase.Count(len(scenarios), "scenario"), len(query.Distinct(ls, line.scenario)))
}
