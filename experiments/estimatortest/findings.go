package estimatortest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/diagnose"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/exact"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/property"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
)

// english prints counts with their thousands apart.
var english = message.NewPrinter(language.English)

// diagnosis explains the trials that got a part wrong, of which there must be some.
func (s *session) diagnosis(part standard.Part) diagnose.Diagnosis {
	if s.diagnoses[part].Text == "" {
		s.diagnoses[part] = diagnose.Explain(s.standard, part, s.samples[part], s.names.Names)
	}
	return s.diagnoses[part]
}

// findings says what is wrong. One bug fails many checks, so what merely
// follows from an earlier finding is left out.
func (s *session) findings(studied []experiments.Row) (findings []string) {
	var causes []standard.Part
	for _, part := range s.faults() {
		if !s.follows(part, causes) {
			findings = append(findings, s.diagnosis(part).Text+". "+s.extent(part))
		}
		if part != standard.Fit {
			causes = append(causes, part)
		}
	}
	findings = append(findings, s.propertyFindings(causes)...)
	if len(causes) == 0 || s.Expect == standard.Valid {
		findings = append(findings, s.statisticalFindings(studied)...)
	}
	return findings
}

// follows reports whether earlier wrong parts account for this one.
func (s *session) follows(part standard.Part, causes []standard.Part) bool {
	if part == standard.Fit || len(causes) == 0 {
		return false
	}
	own := s.diagnosis(part)
	switch {
	case own.Cause != 0:
		return slices.ContainsFunc(causes, func(p standard.Part) bool { return s.diagnosis(p).Cause == own.Cause })
	case part == standard.DF, own.Formula && slices.Equal(causes, []standard.Part{standard.W}):
		return false
	}
	// It is a bug of its own if it mostly strikes where they do not.
	var explained int64
	for _, cause := range causes {
		explained += s.parts[cause].wrong
	}
	return s.parts[part].wrong <= 2*explained || !s.diagnosis(part).Named || slices.Contains(causes, standard.W)
}

// extent says how often a part is wrong, and when.
func (s *session) extent(part standard.Part) string {
	of := s.parts[part]
	text := of.seen()
	if of.wrong == of.made {
		return text + "."
	}
	// A named bug that strikes widely needs no further clue.
	if when := s.patterns[part].When(); when != "" && (!s.diagnosis(part).Named || 2*of.wrong < of.made) {
		text += ", and " + when
	}
	if part == standard.Fit {
		text += fmt.Sprintf("; %s is %g", s.names.maxFailures, s.MaxFailures)
	}
	return text + "."
}

// propertyFindings gives the broken properties that no wrong part accounts for.
func (s *session) propertyFindings(causes []standard.Part) (findings []string) {
	explained := len(causes) > 0
	for _, p := range slices.Backward(s.properties) {
		// An answer that wanders is more than a wrong one, unless the bug is known.
		wanders := p.Target == property.Repeat && (len(causes) == 0 || !s.diagnosis(causes[0]).Named)
		if p.wrong == 0 || explained && !wanders && p.Target != unchanged.Target {
			continue
		}
		findings = append(findings, english.Sprintf("%s. Seen in %d of %d data sets.", p.Broken, p.wrong, p.made))
		explained = explained || wanders // it breaks all the others
	}
	return findings
}

// statisticalFindings describes the worst row of each kind that failed.
func (s *session) statisticalFindings(studied []experiments.Row) (findings []string) {
	distance := func(r *experiments.Row) float64 { return math.Abs(float64((r.Value - r.Theory) / r.MCSE)) }
	worstOf := func(has func(experiments.Row) bool) (worst *experiments.Row) {
		for i, r := range studied {
			if r.Verdict == experiments.Fail && has(r) && (worst == nil || distance(&r) > distance(worst)) {
				worst = &studied[i]
			}
		}
		return worst
	}
	for _, k := range statisticalChecks {
		if r := worstOf(k.has); r != nil {
			findings = append(findings, s.describeRow(r)+s.cause(r))
		}
	}
	if r := worstOf(func(experiments.Row) bool { return true }); r != nil && len(findings) == 0 {
		findings = append(findings, s.describeRow(r))
	}
	return findings
}

func (s *session) describeRow(r *experiments.Row) string {
	name := s.cases[slices.IndexFunc(s.cases, func(c *testCase) bool { return slices.Equal(c.Label, r.Scenario) })].Name
	target := r.Target
	if target == sim.Beta {
		target = "β"
	}
	switch {
	case r.Measure == result.Power:
		return fmt.Sprintf("your p-value for %s, which is 0, rejects %.1f%% ± %.1f%% of the time, "+
			"where %.1f%% is expected, in the case %q.", target, 100*r.Value, 100*r.MCSE, 100*r.Theory, name)
	case r.Measure == experiments.Coverage:
		return fmt.Sprintf("your intervals for %s cover %.1f%% ± %.1f%% of the time, "+
			"where %.1f%% is expected, in the case %q.",
			target, 100*r.Value, 100*r.MCSE, 100*r.Theory, name)
	case r.Measure == experiments.Bias:
		return fmt.Sprintf(
			"your %s has a bias of %.4g ± %.2g, where %.4g is expected, in the case %q (true value %.4g).",
			target, r.Value, r.MCSE, r.Theory, name, r.Truth)
	}
	return fmt.Sprintf("the %s of your %s is %.4g ± %.2g, where %.4g is expected, in the case %q.",
		r.Measure, target, r.Value, r.MCSE, r.Theory, name)
}

// causeOf returns the part whose diagnosis explains a failed row. Only valid
// has such a part, where the estimator is close kin to least squares.
func (s *session) causeOf(r *experiments.Row) (standard.Part, bool) {
	suspects := []standard.Part{standard.W}
	switch {
	case r.Target == sim.Beta:
		suspects = []standard.Part{standard.Beta}
	case r.Measure == experiments.Coverage && strings.HasPrefix(r.Target, exact.Observation):
		suspects = []standard.Part{standard.Prediction}
	case strings.HasPrefix(r.Target, exact.Mean):
		suspects = []standard.Part{standard.W, standard.Predicted}
	case r.Measure == experiments.Coverage || r.Measure == result.Power:
		suspects = []standard.Part{standard.SE, standard.DF, standard.Interval}
	}
	for _, part := range suspects {
		if s.parts[part].wrong > 0 && s.diagnosis(part).Named &&
			(part == standard.W || s.parts[standard.W].wrong == 0) {
			return part, true
		}
	}
	return 0, false
}

func (s *session) cause(r *experiments.Row) (text string) {
	if part, ok := s.causeOf(r); ok {
		s.blamed = append(s.blamed, part)
		text = " The cause: " + s.diagnosis(part).Text + "."
	}
	byZ := s.parts[standard.DF].made+s.parts[standard.Interval].made == 0 && s.standard.Family == nil
	if r.Measure == experiments.Coverage && byZ && strings.HasPrefix(r.Target, coefficient) {
		text += " Standard errors without df give z intervals, which are too short at small n: send df too."
	}
	return text
}

// caveats returns what a reader should know of what was not checked.
func (s *session) caveats() (caveats []string) {
	for part := standard.Beta; part < standard.Parts; part++ {
		if sent, withheld := s.parts[part].made, s.withheld[part]; sent > 0 && withheld > 0 && part != standard.DF {
			caveats = append(caveats,
				english.Sprintf("%d replies had no %v, although %d others did.", withheld, part, sent))
		}
	}
	if failed := s.parts[standard.Fit].wrong; failed > 0 && !s.tooManyFailures() {
		caveats = append(caveats, english.Sprintf("%d fits failed, which %s allows. "+
			"Statistics on the rest are conditional, and have no verdict.", failed, s.names.maxFailures))
	}
	for kind, refusals := range s.refusals {
		if refusals.count > 0 {
			caveats = append(caveats,
				english.Sprintf("It refused %d of the data sets %v, which is no fault. The first: %s",
					refusals.count, standard.Degeneracy(kind), refusals.reason))
		}
	}
	if s.SEType != "" && s.sent[standard.W] && !s.sendsErrors() {
		caveats = append(caveats, fmt.Sprintf("No reply had se or limits, so nothing of %s was checked.", s.SEType))
	}
	if s.Predict && s.sent[standard.W] && !slices.Contains(s.sent[standard.Predicted:], true) {
		caveats = append(caveats, "No reply had a prediction, so none was checked.")
	}
	if s.otherDF && s.parts[standard.DF].wrong == 0 { // a wrong df can be n − p by chance
		caveats = append(caveats, "Your df is n−p. That is in wide use and no fault, but with few clusters "+
			"intervals on it are too short: the number of clusters less 1 is safer.")
	}
	if s.local > 0 {
		caveats = append(caveats, english.Sprintf(
			"In %d fits w was a maximum of the t likelihood, but not the highest. That counts as right.", s.local))
	}
	if s.unjudged > 0 {
		caveats = append(caveats, english.Sprintf(
			"%d replies were not compared, since the built-in estimator found no fit for their data.", s.unjudged))
	}
	return caveats
}
