package general

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// maxClauses is as many as a sentence holds.
const maxClauses = 5

// clauses joins them, and counts those that there is no room for.
func clauses(list []string) string {
	if rest := len(list) - maxClauses; rest > 0 {
		list = append(slices.Clone(list[:maxClauses]), "the tables show "+phrase.Count(rest, "more such finding"))
	}
	return strings.Join(list, "; ")
}

// A remark is what is said of one subject.
type remark struct{ subject, text string }

// gathered says each text once, of all its subjects.
func gathered(remarks []remark, say func(subjects []string, text string) string) (said []string) {
	for _, same := range query.GroupBy(remarks, func(r remark) string { return r.text }) {
		said = append(said, say(query.Distinct(same, func(r remark) string { return r.subject }), same[0].text))
	}
	return said
}

// where names the scenarios of the rows, unless they are all.
func (s *study) where(rows []result.Row) string { return phrase.Where(query.Labels(rows), s.labels) }

// at gives the place of one figure, as in " (n = 20)".
func (s *study) at(r result.Row) string {
	if place := phrase.Settings(r.Scenario, s.settings); place != "" {
		return " (" + place + ")"
	}
	return ""
}

// located gives a figure with its error, its scenario and, if there are several, its target.
func (s *study) located(r result.Row) string {
	if len(s.targets) == 1 {
		return cell.Estimate(r).String() + s.at(r)
	}
	return cell.Estimate(r).String() + " for " + phrase.Symbol(r.Target) + s.at(r)
}

// overCommon qualifies a finding if failures chose the trials. That choice alone can bias every estimator.
func (s *study) overCommon() string {
	if s.Study.Common && s.all().any(line.hasFailures) {
		return " over the trials that all finished"
	}
	return ""
}

// failureSentence says that the figures leave out trials, if they do.
func (s *study) failureSentence() string {
	var remarks []remark
	all := s.all().values(result.Failures)
	byEstimator := query.ByEstimator(all)
	for _, worst := range query.Failures(all) {
		own := byEstimator[worst.Estimator]
		share := cell.Estimate(worst).String() + " of the trials"
		if slices.ContainsFunc(own, func(r result.Row) bool { return r.Value != worst.Value }) {
			share = "up to " + share + s.at(worst)
		}
		spared := func(r result.Row) bool { return r.Value != worst.Value && slices.Equal(r.Scenario, worst.Scenario) }
		if slices.ContainsFunc(own, spared) {
			share += " for " + phrase.Symbol(worst.Target)
		}
		remarks = append(remarks, remark{worst.Estimator, share})
	}
	said := clauses(gathered(remarks, func(estimators []string, share string) string {
		return "no estimate from " + eachOf(estimators) + " in " + share
	}))
	switch {
	case len(remarks) == 0:
		return ""
	case !slices.ContainsFunc(all, func(r result.Row) bool { return r.Value < 1 }):
		return "There was " + said + "."
	case s.Study.Common:
		return "There was " + said + ". The other figures of every estimator leave those trials out."
	case len(remarks) > 1:
		return "There was " + said + ". The other figures of those estimators describe only the rest."
	}
	return "There was " + said + ". The other figures of that estimator describe only the rest."
}

func eachOf(names []string) string {
	if len(names) > 1 {
		return "each of " + phrase.Names(names)
	}
	return names[0]
}

// intervalSentence says how many estimates came without an interval, where others had one.
// Coverage leaves those out, and the table does not count them.
func (s *study) intervalSentence() string {
	lacking := func(l line) float64 {
		return 1 - float64(l.row(result.Coverage).Trials)/float64(l.row(result.Mean).Trials)
	}
	partly := query.Where(s.all(), func(l line) bool { return query.HasValue(l.row(result.Coverage)) && lacking(l) > 0 })
	var said []string
	for _, own := range query.GroupBy(partly, line.estimator) {
		worst := slices.MaxFunc(own, func(a, b line) int { return cmp.Compare(lacking(a), lacking(b)) })
		coverage, estimates := worst.row(result.Coverage), worst.row(result.Mean).Trials
		said = append(said, fmt.Sprintf("as many as %s of the %s estimates of %s by %s%s",
			doc.Int(estimates-coverage.Trials), doc.Int(estimates), phrase.Symbol(worst.target()), worst.estimator(),
			s.at(coverage)))
	}
	return sentence("Coverage leaves out what came without an interval: ", clauses(said))
}

func (s *study) unsettledSentence() string {
	type scope struct{ estimator, targets, where string }
	var scopes []scope
	for _, rows := range query.GroupBy(query.Where(s.all().rows(result.Bias), query.IsUnsettled), query.Estimator) {
		var remarks []remark
		for _, own := range query.GroupBy(rows, query.Target) {
			remarks = append(remarks, remark{phrase.Symbol(own[0].Target), s.where(own)})
		}
		for _, same := range query.GroupBy(remarks, func(r remark) string { return r.text }) {
			targets := query.Distinct(same, func(r remark) string { return r.subject })
			scopes = append(scopes, scope{rows[0].Estimator, phrase.Names(targets), same[0].text})
		}
	}
	var subjects []string
	for _, same := range query.GroupBy(scopes, func(c scope) [2]string { return [2]string{c.targets, c.where} }) {
		estimators := query.Distinct(same, func(c scope) string { return c.estimator })
		subjects = append(subjects, phrase.Join(" ", "of", same[0].targets, "by", phrase.Names(estimators), same[0].where))
	}
	if len(subjects) == 0 {
		return ""
	}
	return "A few trials dominate the estimates " + clauses(subjects) + ", so go by the medians."
}

// errorSentence names the estimators whose error is clearly less than that of all
// the others. It compares RMSEs where those are settled, and else the medians.
func (s *study) errorSentence(m result.Measure) string {
	type contest struct{ scenario, target string }
	contestOf := func(r result.Row) contest { return contest{r.Scenario.String(), r.Target} }
	entrants := map[contest]int{}
	for _, t := range s.targets {
		for _, group := range query.GroupBy(t, line.scenario) {
			rivals := lines(group)
			// Figures over different trials are of different things.
			sameTrials := s.Study.Common || !rivals.any(line.hasFailures)
			if sameTrials && rivals.any(line.isUnsettled) == (m == result.MedianAbsError) {
				entrants[contestOf(rivals[0].rows[0])] = len(rivals)
			}
		}
	}
	type win struct {
		winners string
		row     result.Row
	}
	var wins []win
	contests := query.GroupBy(query.Weigh(s.Rows, m), func(f query.Figure) contest { return contestOf(f.Row) })
	for _, rivals := range contests {
		if names := winners(rivals); len(names) > 0 && len(rivals) == entrants[contestOf(rivals[0].Row)] {
			wins = append(wins, win{phrase.Names(names), rivals[0].Row})
		}
	}
	var remarks []remark
	for _, same := range query.GroupBy(wins, func(w win) [2]string { return [2]string{w.winners, w.row.Target} }) {
		rows := make([]result.Row, len(same))
		for i, w := range same {
			rows[i] = w.row
		}
		text := phrase.Join(" ", "with "+same[0].winners, s.where(rows))
		remarks = append(remarks, remark{phrase.Symbol(rows[0].Target), text})
	}
	said := gathered(remarks, func(targets []string, text string) string {
		return "for " + phrase.Names(targets) + " " + text
	})
	return sentence("The "+phrase.Measure(m)+s.overCommon()+" is smallest ", clauses(said))
}

// winners names the estimator that is clearly below the rest, with any that give the same estimates.
func winners(rivals []query.Figure) (names []string) {
	best, _ := query.Ends(rivals)
	for _, f := range rivals {
		switch {
		case !f.Bounded():
			return nil
		case f.Value-best.Value <= 1e-7*best.Value:
			names = append(names, f.Estimator)
		case !best.Below(f):
			return nil
		}
	}
	if len(names) == len(rivals) {
		return nil
	}
	return names
}

// strays returns, for each estimator, the share that lies furthest to one side of
// its nominal value. The run must show that, and exact theory must not deny it.
func (s *study) strays(figures []query.Figure, nominal, side float64) (said []string) {
	isClear := func(f query.Figure) bool {
		denied := query.HasExactTheory(f.Row) && !query.Failed(f.Row) && side*(float64(f.Theory)-nominal) < 1e-9
		return f.Trials >= query.MinTrials && !denied && min(side*(f.Low-nominal), side*(f.High-nominal)) > 0
	}
	for _, all := range query.GroupBy(figures, estimatorOf) {
		own := query.Rows(query.Where(all, isClear))
		if len(own) == 0 {
			continue
		}
		least, worst := query.Extremes(own)
		reach := "up to "
		if side < 0 {
			worst, reach = least, "down to "
		}
		if len(own) == 1 {
			reach = "at "
		}
		said = append(said, "with "+worst.Estimator+", "+reach+s.located(worst))
	}
	return said
}

func estimatorOf(f query.Figure) string { return f.Estimator }

func (s *study) coverageSentence() string {
	tellsMore := func(l line) bool { return query.HasValue(l.row(result.Coverage)) && !l.sizeIsMisses() }
	if !s.all().any(tellsMore) {
		return ""
	}
	short := s.strays(query.Weigh(s.Rows, result.Coverage), s.Study.Level, -1)
	return sentence("Coverage"+s.overCommon()+" falls short of "+phrase.Level(s.Study.Level)+" ", clauses(short))
}

func (s *study) sizeSentence() string {
	sizes := query.Where(query.Weigh(s.Rows, result.Power), func(f query.Figure) bool { return f.AtNull })
	nominal := 1 - s.Study.Level
	return phrase.Join(" ",
		sentence("Size"+s.overCommon()+" is above "+phrase.Level(nominal)+" ", clauses(s.strays(sizes, nominal, 1))),
		sentence("Size"+s.overCommon()+" is below "+phrase.Level(nominal)+" ", clauses(s.strays(sizes, nominal, -1))))
}
