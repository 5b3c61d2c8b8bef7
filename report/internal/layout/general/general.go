// Package general lays out a simulation study of any estimators of any targets,
// whether its data come from data lines, a generator or a Source in Go.
package general

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// Page tells what was simulated, shows its tables and plots, and says what was found.
func Page(d *doc.Document, r *result.Result) {
	if len(r.Rows) == 0 || len(r.Outcomes) == 0 {
		d.Finding(phrase.TooFewTrials)
		cell.RowTable(d, r.Rows)
		return
	}
	s := studyOf(r)
	d.Title, d.Rich = "Performance of estimators on simulated data", true
	d.Methods = s.methods()
	d.Facts(s.head()...)
	s.tables(d)
	d.Finding(phrase.Join(" ", s.failureSentence(), s.intervalSentence(), s.unsettledSentence()))
	d.Finding(phrase.Join(" ", s.biasSentence(), s.medianBiasSentence()))
	d.Finding(phrase.Join(" ", s.errorSentence(result.RMSE), s.errorSentence(result.MedianAbsError),
		s.coverageSentence(), s.sizeSentence()))
	s.closingLines(d)
	s.charts(d.Plates())
}

// closingLines say what the verdict covers.
func (s *study) closingLines(d *doc.Document) {
	switch {
	case s.Verdict != result.None:
		gaps := check.FindGaps(s.Result, phrase.Symbol)
		d.Finding(gaps.Sentence())
		d.Reason = phrase.Join("; ", d.Reason, gaps.Clause())
	case d.Verdict != string(result.None):
		d.Finding("Nothing but the known answers was checked.")
	case len(s.Study.Expectations) == 0 && slices.ContainsFunc(s.Rows, isApproximate):
		d.Reason = "the theory here holds only as n grows, so no figure is tested against it"
	}
}

// A study is a result with its rows sorted into lines.
type study struct {
	*result.Result
	// labels are those of the scenarios that have rows, and settings names what differs between them.
	labels   []result.Label
	settings []string
	// targets holds the lines of each target, and own those of each measure of the user's own.
	targets, own []lines
}

func studyOf(r *result.Result) *study {
	s := &study{Result: r}
	var all lines
	for _, rows := range query.ByScenario(r.Rows) {
		quantity := func(r result.Row) [2]string { return [2]string{r.Estimator, r.Target} }
		for _, own := range query.GroupBy(rows, quantity) {
			all = append(all, line{own, len(s.labels)})
		}
		s.labels = append(s.labels, rows[0].Scenario)
	}
	s.settings = query.Differing(s.labels)
	for _, same := range query.GroupBy(all, line.target) {
		if slices.ContainsFunc(same, line.isEstimate) {
			s.targets = append(s.targets, same)
		} else {
			s.own = append(s.own, same)
		}
	}
	return s
}

// all returns the lines of every target.
func (s *study) all() lines { return slices.Concat(s.targets...) }

// A line is the rows of one estimator and target in one scenario.
type line struct {
	rows []result.Row
	// place is that of the scenario among the study's labels.
	place int
}

func (l line) scenario() int        { return l.place }
func (l line) estimator() string    { return l.rows[0].Estimator }
func (l line) target() string       { return l.rows[0].Target }
func (l line) truth() result.Number { return l.rows[0].Truth }

func (l line) row(m result.Measure) result.Row {
	return query.Find(l.rows, l.estimator(), l.target(), m)
}

// isEstimate tells a target from a measure of the user's own, which has only a mean.
func (l line) isEstimate() bool { return len(l.rows) > 1 || l.rows[0].Measure != result.Mean }

func (l line) isUnsettled() bool { return query.IsUnsettled(l.row(result.Bias)) }
func (l line) hasFailures() bool { return query.IsPositive(l.row(result.Failures)) }

// leavesOutTrials reports whether the figures are over fewer trials than were drawn.
func (l line) leavesOutTrials() bool {
	return l.row(result.Mean).Trials < l.row(result.Failures).Trials
}

// sizeIsMisses reports whether size and coverage say the same, as they do at the
// null if the test comes from the interval.
func (l line) sizeIsMisses() bool {
	power := l.row(result.Power)
	return power.AtNull && math.Abs(float64(l.row(result.Coverage).Value+power.Value-1)) < 1e-9
}

func (l line) failsCheck() bool { return slices.ContainsFunc(l.rows, query.Failed) }
func (l line) hasVerdict() bool { return result.Overall(l.rows) != result.None }

type lines []line

// rows returns that of each line, with or without a value.
func (ls lines) rows(m result.Measure) []result.Row {
	rows := make([]result.Row, len(ls))
	for i, l := range ls {
		rows[i] = l.row(m)
	}
	return rows
}

func (ls lines) values(m result.Measure) []result.Row { return query.Where(ls.rows(m), query.HasValue) }
func (ls lines) any(holds func(line) bool) bool       { return slices.ContainsFunc(ls, holds) }
func (ls lines) name() string                         { return phrase.Symbol(ls[0].target()) }

// sharedTruth returns the true value of all the lines, if they have one.
func (ls lines) sharedTruth() (result.Number, bool) {
	return ls[0].truth(), !ls.any(func(l line) bool { return l.truth() != ls[0].truth() })
}

// testsMatter reports whether power tells anything. Far from the null it is always 1.
func (ls lines) testsMatter() bool {
	const certain = 0.99
	tells := func(r result.Row) bool { return r.AtNull || r.Value < certain }
	return slices.ContainsFunc(ls.values(result.Power), tells)
}

// shareEstimates reports whether two estimators differ only in their standard errors or intervals.
func (ls lines) shareEstimates() bool {
	type estimates struct {
		place    int
		target   string
		mean, sd float32 // two routes to one fit differ by rounding
	}
	key := func(l line) estimates {
		return estimates{l.place, l.target(), float32(l.row(result.Mean).Value), float32(l.row(result.SD).Value)}
	}
	return len(query.Distinct(ls, key)) < len(ls)
}

func isApproximate(r result.Row) bool { return r.Approximate }
func isSize(r result.Row) bool        { return r.AtNull }
func isPower(r result.Row) bool       { return !r.AtNull }
