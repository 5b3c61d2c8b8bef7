package general

import (
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// maxBiases is as many as a sentence spells out for one estimator.
const maxBiases = 3

// biasSentence says which estimators are clearly biased, by how much, and which are not.
func (s *study) biasSentence() string {
	// A percentage reads best, but only of a truth that is positive and the same in every trial.
	relative := map[string]bool{}
	for _, t := range s.targets {
		relative[t[0].target()] = !t.any(func(l line) bool { return !(l.truth() > 0) })
	}
	figures := slices.Concat(
		query.Where(query.Weigh(s.Rows, result.RelativeBias), func(f query.Figure) bool { return relative[f.Target] }),
		query.Where(query.Weigh(s.Rows, result.Bias), func(f query.Figure) bool { return !relative[f.Target] }))
	said, silent := s.biasClauses(figures)
	if len(silent) > 0 {
		silent = []string{"No conclusion is drawn about the bias of " + phrase.Names(silent) + "."}
	}
	return phrase.Join(" ", append([]string{sentence("On average"+s.overCommon()+", ", clauses(said))}, silent...)...)
}

// medianBiasSentence stands in for biasSentence where a few trials dominate the mean.
func (s *study) medianBiasSentence() string {
	type quantity struct{ scenario, estimator, target string }
	unsettled := map[quantity]bool{}
	for _, l := range query.Where(s.all(), line.isUnsettled) {
		unsettled[quantity{s.labels[l.place].String(), l.estimator(), l.target()}] = true
	}
	if len(unsettled) == 0 {
		return ""
	}
	said, _ := s.biasClauses(query.Where(query.Weigh(s.Rows, result.MedianBias), func(f query.Figure) bool {
		return unsettled[quantity{f.Scenario.String(), f.Estimator, f.Target}]
	}))
	return sentence("In the median"+s.overCommon()+", ", clauses(said))
}

// biasClauses returns a clause for each estimator, or for several that fare alike,
// and the names of those of which nothing can be said.
func (s *study) biasClauses(figures []query.Figure) (said, silent []string) {
	var remarks []remark
	failing := query.Distinct(query.Where(s.all(), line.hasFailures), line.estimator)
	for _, own := range query.GroupBy(figures, estimatorOf) {
		name, text := own[0].Estimator, s.biasOf(own)
		switch {
		case text == "":
			silent = append(silent, name)
		case !s.Study.Common && slices.Contains(failing, name):
			remarks = append(remarks, remark{name, "(when it gives an estimate) " + text})
		default:
			remarks = append(remarks, remark{name, text})
		}
	}
	return gathered(remarks, func(estimators []string, text string) string {
		return eachOf(estimators) + " " + text
	}), silent
}

// biasOf puts one estimator's figures into words.
func (s *study) biasOf(figures []query.Figure) string {
	var parts, moreBiased []string
	var unbiased []remark
	for _, own := range query.GroupBy(figures, func(f query.Figure) string { return f.Target }) {
		name := phrase.Symbol(own[0].Target)
		over, under := query.Where(own, query.Figure.Positive), query.Where(own, query.Figure.Negative)
		near := query.Where(own, query.Figure.NearZero)
		switch {
		case len(over)+len(under) == 0 && len(near) > 0:
			unbiased = append(unbiased, remark{name, s.where(query.Rows(near))})
		case len(over)+len(under) == 0:
		case len(parts) >= maxBiases:
			moreBiased = append(moreBiased, name)
		default:
			parts = append(parts, query.Without([]string{
				s.miss("overestimates "+name, over), s.miss("underestimates "+name, negated(under)),
			}, "")...)
		}
	}
	if len(moreBiased) > 0 {
		parts = append(parts, "has a bias in "+phrase.Names(moreBiased)+" too")
	}
	parts = query.Without(append(parts, s.noBias(figures, unbiased, len(parts) > 0)), "")
	if last := len(parts) - 1; last > 0 {
		parts[last] = "and " + parts[last]
	}
	return strings.Join(parts, ", ")
}

// noBias tells where an estimator's figures are near 0, given the targets that show
// no bias anywhere. After its biases, it tells only what takes a few words.
func (s *study) noBias(figures []query.Figure, targets []remark, afterBiases bool) string {
	const text = "shows no clear bias"
	near := len(query.Where(figures, query.Figure.NearZero))
	biased := len(query.Where(figures, query.Figure.Positive)) + len(query.Where(figures, query.Figure.Negative))
	if afterBiases {
		whole := query.Where(targets, func(r remark) bool { return r.text == "" })
		if near > len(whole)*len(s.labels) && near+biased == len(s.targets)*len(s.labels) {
			return text + " elsewhere"
		}
		targets = whole
	}
	scopes := gathered(targets, func(names []string, where string) string {
		if len(names) == len(s.targets) && len(names) > 1 {
			return where
		}
		return phrase.Join(" ", "in "+phrase.Names(names), where)
	})
	if len(scopes) == 0 {
		return ""
	}
	scope := strings.Join(scopes[:min(len(scopes), maxBiases)], ", nor ")
	if !afterBiases && near < len(figures) {
		scope += " (elsewhere the run cannot tell)"
	}
	return phrase.Join(" ", text, scope)
}

// miss says where an estimator errs in one direction, and by how much. The figures are positive.
func (s *study) miss(verb string, figures []query.Figure) string {
	if len(figures) == 0 {
		return ""
	}
	text := phrase.Join(" ", verb, s.where(query.Rows(figures))) + " by "
	least, most := query.Ends(figures)
	switch {
	case len(figures) == 1:
		return text + cell.Estimate(most.Row).String()
	case least.Below(most):
		return text + cell.Value(least.Row).String() + s.at(least.Row) + " to " + cell.Value(most.Row).String() +
			s.at(most.Row)
	}
	return text + "up to " + cell.Estimate(most.Row).String() + s.at(most.Row)
}

func negated(figures []query.Figure) []query.Figure {
	for i := range figures {
		f := &figures[i]
		f.Value = -f.Value
		f.Low, f.High = -f.High, -f.Low
	}
	return figures
}
