package estimatortest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/exact"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
)

// checks sums up each kind of check that applies to the estimator.
func (s *session) checks(failures experiments.Row, studied []experiments.Row) (checks []experiments.TestCheck) {
	add := func(layer int, name string, of score, otherwise string) {
		checks = append(checks, of.check(layer, name, otherwise))
	}
	nothing := "No reply was of the kind that it applies to."
	if fits := s.parts[standard.Fit]; fits.made == fits.wrong {
		nothing = "There was no estimate to judge."
	}
	add(1, "every fit gives an estimate", s.parts[standard.Fit], nothing)
	checks[0].Verdict = failures.Verdict
	for part := standard.W; part < standard.Parts; part++ {
		if s.judges(part) && (s.sent[part] || part == standard.W) {
			add(1, s.partCheck(part), s.parts[part], nothing)
		}
	}
	for _, p := range s.properties {
		add(2, p.Check, p.score, nothing)
	}
	for _, k := range statisticalChecks {
		if s.applies(k, studied) {
			of, why := k.score(studied)
			add(3, k.name, of, "No verdict: "+cmp.Or(why, "no trial gave an estimate")+".")
		}
	}
	return checks
}

func (s *session) applies(k statisticalCheck, studied []experiments.Row) bool {
	hasRows := slices.ContainsFunc(studied, k.has)
	switch {
	case s.standard.Family != nil:
		return hasRows
	case k.target == sim.Beta && (!s.sent[standard.Beta] || s.standard.ByObjective()), k.measure == experiments.MSE:
		return false
	case k.measure == experiments.SD:
		return s.standard.IsLeastSquares()
	case k.measure == experiments.Coverage && k.target == coefficient:
		return s.SEType == "" && s.sendsErrors()
	}
	return hasRows
}

// sendsErrors reports whether any reply had standard errors or limits for w.
func (s *session) sendsErrors() bool { return s.sent[standard.SE] || s.sent[standard.Interval] }

// unsent names the parts that could have been checked, had they been sent.
func (s *session) unsent() (names []string) {
	if !s.sent[standard.W] {
		return nil
	}
	if !s.sent[standard.Beta] && s.standard.Family == nil {
		names = append(names, "beta")
	}
	if !s.sendsErrors() && !s.standard.IsRobust() {
		names = append(names, "se", "intervals")
	}
	if s.Matrix && !s.sent[standard.PValue] && !s.standard.IsRobust() {
		names = append(names, "p_values")
	}
	for i, name := range []string{"predicted", "predicted_se", "prediction limits"} {
		if s.Predict && !s.sent[standard.Predicted+standard.Part(i)] {
			names = append(names, name)
		}
	}
	return names
}

func (s *session) partCheck(part standard.Part) string {
	variance := "RSS/(n−p)"
	if s.Expect == standard.MLE {
		variance = "RSS/n"
	}
	names := [standard.Parts]string{
		"", "w is least squares", "β is " + variance, "se is from " + variance, "df is n−p", "interval limits",
		"p-values are two-sided, from w/se", "predictions", "se of predictions", "prediction limits",
	}
	switch {
	case s.standard.ByObjective():
		names[standard.W], names[standard.Beta] = "w maximises the likelihood", "β maximises the likelihood"
		names[standard.SE] = "se is from the information"
	case s.SEType == standard.Cluster:
		names[standard.SE], names[standard.DF] = "se is CR1", "df is clusters − 1, or n−p"
	case s.SEType != "":
		names[standard.SE] = "se is " + strings.ToUpper(string(s.SEType))
	}
	return names[part]
}

// A statisticalCheck is a group of the rows of layer 3.
type statisticalCheck struct {
	name    string
	measure experiments.Measure
	target  string // without its number
}

const coefficient = "w"

var statisticalChecks = []statisticalCheck{
	{"bias of w", experiments.Bias, coefficient},
	{"bias of β", experiments.Bias, sim.Beta},
	{"spread of w", experiments.SD, coefficient},
	{"spread of β", experiments.SD, sim.Beta},
	{"mean squared error of w", experiments.MSE, coefficient},
	{"coverage of intervals", experiments.Coverage, coefficient},
	{"mean square of se", result.ModelSE, coefficient},
	{"false rejections by p-values", result.Power, coefficient},
	{"bias of predictions", experiments.Bias, exact.Mean},
	{"coverage of new observations", experiments.Coverage, exact.Observation},
}

func (k statisticalCheck) has(r experiments.Row) bool {
	return r.Measure == k.measure && strings.TrimRight(r.Target, "0123456789") == k.target
}

// score also returns the first reason that a row gave for having no verdict.
func (k statisticalCheck) score(rows []experiments.Row) (of score, why string) {
	for _, r := range rows {
		switch {
		case !k.has(r):
		case r.Verdict != experiments.None:
			of.add(r.Verdict == experiments.Fail)
		default:
			why = cmp.Or(why, r.Note)
		}
	}
	return of, why
}
