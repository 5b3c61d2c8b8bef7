package general

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/process"
)

const (
	// maxCodeLines is as many data lines, targets or measures as the head shows.
	maxCodeLines = 30
	truthDigits  = 7
	commonText   = "every measure but failures is over the trials that all estimators finished"
)

// head says what was simulated and fitted.
func (s *study) head() []doc.Fact {
	spec := s.spec()
	grid := "grid"
	if len(s.Outcomes) == 1 {
		grid = "set"
	}
	facts := []doc.Fact{
		{Name: "data", Text: s.origin(), Code: abridged(s.dataLines())},
		{Name: grid, Text: s.gridText()},
		{Name: "truth", Code: abridged(definitions(spec.Targets))},
		{Name: "model", Text: s.modelText(s.briefModel())},
		{Name: "note", Text: s.untrueText()},
		{Name: "methods", Text: s.estimatorsText()},
		{Name: "measure", Code: abridged(definitions(spec.Measures))},
	}
	if s.Study.Common {
		facts = append(facts, doc.Fact{Name: "common", Text: commonText})
	}
	facts = append(facts, doc.Fact{Name: "trials", Text: phrase.Trials(s.Result)})
	return query.Where(facts, func(f doc.Fact) bool { return f.Text != "" || len(f.Code) > 0 })
}

// spec is empty for a Source in Go.
func (s *study) spec() *process.Spec { return cmp.Or(s.Study.Process, &process.Spec{}) }

// origin tells what of the data no line does.
func (s *study) origin() string {
	spec := s.spec()
	switch {
	case spec.Generator != nil:
		return "from the generator " + phrase.ShellLine(spec.Generator.Command)
	case len(spec.Columns) > 0:
		names := query.Distinct(spec.Columns, func(c process.Column) string { return c.Name })
		return phrase.Names(names) + " as given, the same in every trial"
	case s.Study.Process != nil && spec.Data == "":
		design := "evenly spaced"
		if cmp.Or(spec.Design, model.Even) != model.Even {
			design = "by the design " + string(spec.Design)
		}
		span := cmp.Or(spec.XRange, [2]float64{0, 1})
		return fmt.Sprintf("any x is %s from %s to %s", design, doc.Exact(span[0]), doc.Exact(span[1]))
	}
	return ""
}

// dataLines returns them as they were written. Without any, the model is drawn from.
func (s *study) dataLines() (lines []string) {
	spec := s.spec()
	text := spec.Data
	if spec.Generator == nil {
		text = cmp.Or(text, spec.Model)
	}
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return query.Without(lines, "")
}

func abridged(lines []string) []string {
	if rest := len(lines) - maxCodeLines; rest > 1 {
		return append(slices.Clone(lines[:maxCodeLines]), "… and "+phrase.Count(rest, "more line"))
	}
	return lines
}

// definitions puts short ones on one line.
func definitions(list []process.Definition) []string {
	const shortLine = 80
	lines := make([]string, len(list))
	for i, d := range list {
		lines[i] = d.Name + " = " + d.Formula
		if d.Formula == "NA" {
			lines[i] = d.Name + " from the generator"
		}
	}
	if joined := strings.Join(lines, "; "); joined != "" && len(joined) <= shortLine {
		return []string{joined}
	}
	return lines
}

// gridText lists the values of each setting, those that vary first.
func (s *study) gridText() string {
	labels := query.Planned(s.Result)
	varying := query.Differing(labels)
	var lists []string
	for _, name := range slices.Concat(varying, query.Without(query.SettingNames(labels...), varying...)) {
		lists = append(lists, phrase.Symbol(name)+" = "+phrase.Values(labels, name))
	}
	return strings.Join(lists, "; ")
}

// model is empty if no estimator fitted one.
func (s *study) model() string {
	if s.Model == nil {
		return ""
	}
	return strings.TrimSpace(s.Model.Model)
}

func (s *study) fitsLaw() bool { return s.Model != nil && s.Model.Law != "" }

// briefModel does not repeat a model that stands just above it, as the only data line.
func (s *study) briefModel() string {
	if slices.Equal(s.dataLines(), []string{s.model()}) {
		return "the same as the data's"
	}
	return s.model()
}

// modelText adds to the model's name the parameters that were fitted, and those that were known.
func (s *study) modelText(text string) string {
	m := s.Model
	if m == nil {
		return ""
	}
	if m.Weights != "" {
		text += ", with weights " + m.Weights
	}
	if len(m.Fitted) > 0 {
		text += "; fitted: " + phrase.Abridged(m.Fitted, ", ")
	}
	if len(m.Known) > 0 {
		text += "; known: " + phrase.Abridged(m.Known, ", ")
	}
	return text
}

// untrueText names what a fit of the model estimates, but that has no truth to be measured against.
func (s *study) untrueText() string {
	if s.Model == nil || len(s.Model.WithoutTruth) == 0 {
		return ""
	}
	names := slices.Clone(s.Model.WithoutTruth)
	if last := len(names) - 1; !slices.Contains(s.Model.Fitted, names[last]) {
		names[last] = "the noise variance (" + names[last] + ")"
	}
	return "left out, as no target gives a truth: " + phrase.Abridged(names, ", ")
}

func (s *study) estimatorsText() string {
	var names []string
	for _, e := range s.Study.Estimators {
		name := phrase.List(e.Names())
		if len(e.Command) > 0 {
			name += " (" + phrase.ShellLine(e.Command) + ")"
		} else if fit := s.lawFit(e); fit != "" {
			name += " (" + fit + ")"
		}
		names = append(names, name)
	}
	return phrase.Abridged(names, ", ")
}

var lawFits = map[string]string{"mle": "maximum likelihood", "firth": "Firth's bias-reducing score"}

// lawFit is empty unless the estimator is a built-in fit of a law.
func (s *study) lawFit(e sim.Estimator) string {
	if !s.fitsLaw() || !e.BuiltIn() {
		return ""
	}
	return lawFits[e.Name]
}

// method says in full what an estimator does.
func (s *study) method(e sim.Estimator) string {
	if fit := s.lawFit(e); fit != "" {
		return fit + ", with z intervals from the expected information"
	}
	if len(e.Command) == 0 && (s.Model == nil || !e.BuiltIn()) {
		return "a function written in Go"
	}
	return curve.Method(e)
}

func (s *study) methods() []doc.Fact {
	var methods, estimands []string
	for _, e := range s.Study.Estimators {
		methods = append(methods, phrase.List(e.Names())+": "+s.method(e))
	}
	for _, t := range s.targets {
		estimands = append(estimands, estimand(t))
	}
	performance := "Those of Morris, White and Crowther (2019), each with its Monte Carlo standard error. " +
		"Trials without an estimate are counted, never redrawn."
	if s.Study.Common {
		performance += " " + phrase.Capital(commonText) + "."
	}
	data := fmt.Sprintf("Each scenario has %s, drawn with seed %d.", phrase.Count(s.Study.Trials, "data set"),
		s.Study.Seed)
	return phrase.ADEMP{
		Aims: "To measure how well each estimator recovers a known truth.",
		Data: phrase.Join(" ", data, sentence("Source: ", s.origin()),
			sentence("Lines: ", strings.Join(abridged(s.dataLines()), "; ")), sentence("Settings: ", s.gridText())),
		Estimands: sentence("", phrase.Abridged(estimands, ", ")),
		Methods: phrase.Join(" ", "All see the same data, and none sees the truth.",
			sentence("Model: ", s.modelText(s.model())), sentence("Estimators: ", phrase.Abridged(methods, "; "))),
		Performance: performance + check.Method(s.Result),
	}.Facts()
}

// sentence is empty if the text is.
func sentence(opening, text string) string {
	if text == "" {
		return ""
	}
	return opening + text + "."
}

// estimand names a target, with its true value if it has just one.
func estimand(t lines) string {
	if truth, ok := t.sharedTruth(); ok {
		return fmt.Sprintf("%s = %s", t.name(), doc.Digits(truth, truthDigits))
	}
	return t.name()
}
