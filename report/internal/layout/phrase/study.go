package phrase

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
)

// TooFewTrials is the finding of a result that has no rows.
const TooFewTrials = "Too few trials were finished to measure anything."

// ADEMP is a methods paragraph in the order of Morris, White and Crowther
// (2019), Statistics in Medicine 38:2074–2102.
type ADEMP struct{ Aims, Data, Estimands, Methods, Performance string }

// Facts gives each part its name.
func (m ADEMP) Facts() []doc.Fact {
	return []doc.Fact{
		{Name: "Aims", Text: m.Aims},
		{Name: "Data", Text: m.Data},
		{Name: "Estimands", Text: m.Estimands},
		{Name: "Methods", Text: m.Methods},
		{Name: "Performance measures", Text: m.Performance},
	}
}

// Values lists the values that a setting takes, or the ends of a long list.
func Values(labels []result.Label, setting string) string {
	return Abridged(query.SettingValues(labels, setting), ", ")
}

// Trials says how many trials were run, and how. The result must have an outcome.
func Trials(r *result.Result) string {
	text := Count(r.Study.Trials, "data set")
	switch {
	case len(r.Outcomes) > 1:
		text += " in each of " + Count(len(r.Outcomes), "scenario")
	case r.Outcomes[0].Trials != r.Study.Trials:
		text = doc.Int(r.Outcomes[0].Trials).String() + " of " + text
	}
	text += fmt.Sprintf(", seed %d", r.Study.Seed)
	if r.Study.Engine == sim.Reference {
		text += ", reference engine"
	}
	return text + "; ± is the Monte Carlo standard error (SE)"
}

// Level spells a level of confidence, as in "95%".
func Level(level float64) string { return doc.Digits(100*level, 10).String() + "%" }

// maxScenarios is as many as a sentence names one by one.
const maxScenarios = 3

// Scenarios names some scenarios by the given settings, as in "at n = 5 and at n = 10".
func Scenarios(labels []result.Label, settings []string) string {
	if len(labels) > maxScenarios {
		return fmt.Sprintf("in %s (the first at %s)", Count(len(labels), "scenario"), Settings(labels[0], settings))
	}
	places := make([]string, len(labels))
	for i, label := range labels {
		places[i] = "at " + Settings(label, settings)
	}
	return List(places)
}

// Where is Scenarios for a grid. It tells them by the values of one setting if
// that is enough, as in "at n = 5 or 10", and is empty if they are all.
func Where(covered, all []result.Label) string {
	const mostValues, mostNamed = 4, 2
	if len(covered) == len(all) {
		return ""
	}
	settings := query.Differing(all)
	for _, name := range settings {
		values := query.SettingValues(covered, name)
		if len(values) > mostValues {
			continue
		}
		matches := func(label result.Label) bool { return slices.Contains(values, label.Get(name)) }
		if len(query.Where(all, matches)) == len(covered) && len(query.Where(covered, matches)) == len(covered) {
			return "at " + Symbol(name) + " = " + strings.Join(values, " or ")
		}
	}
	if len(covered) <= mostNamed {
		return Scenarios(covered, settings)
	}
	return fmt.Sprintf("in %s of %s", doc.Int(len(covered)), Count(len(all), "scenario"))
}

// Scope says which of all the scenarios a statement covers, by naming them or
// the others, whichever are fewer. It is empty if it covers all.
func Scope(covered, all []result.Label) string {
	isCovered := map[string]bool{}
	for _, label := range covered {
		isCovered[label.String()] = true
	}
	others := query.Where(all, func(label result.Label) bool { return !isCovered[label.String()] })
	switch {
	case len(others) == 0:
		return ""
	case len(others) < len(covered):
		return "except " + Scenarios(others, query.Differing(all))
	}
	return "only " + Scenarios(covered, query.Differing(all))
}
