package general

import (
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// A legend gathers what the main tables show, to explain each thing once.
type legend struct {
	// shown names the columns that have a value, and approximate those of theory for large n.
	shown, approximate []string
	// shareError is the largest Monte Carlo error of a percentage that is shown without
	// one, and rmseError that of an RMSE, as a fraction of its value.
	shareError, rmseError result.Number
}

func (k *legend) note(s *study, ls lines, columns []column) {
	for _, c := range columns {
		for _, r := range c.rows(ls) {
			k.shown = phrase.AppendNew(k.shown, c.name)
			switch {
			case !c.bare || query.IsUnsettled(r) || !(r.MCSE > 0):
			case query.IsFraction(r.Measure):
				k.shareError = max(k.shareError, r.MCSE)
			default:
				k.rmseError = max(k.rmseError, r.MCSE/r.Value)
			}
		}
		if theory := s.theoryOf(c, ls); theory.approximate {
			k.approximate = phrase.AppendNew(k.approximate, theory.header)
		}
	}
}

func (k *legend) text(s *study) string {
	var sentences []string
	say := func(applies bool, text string) {
		if applies {
			sentences = append(sentences, text)
		}
	}
	has := func(name string) bool { return slices.Contains(k.shown, name) }
	all := s.all()
	say(len(all) > 0 && !all.any(line.hasFailures) && !all.any(lacksEstimates), "No fit failed.")
	say(has("coverage"), "Coverage is that of "+phrase.Level(s.Study.Level)+" intervals.")
	say(has(seError.name),
		"Error of SE is the reported standard error's root mean square over the SD, less 1.")
	test := "how often a test at " + phrase.Level(1-s.Study.Level) + " rejects "
	say(has("size"), "Size is "+test+"the truth.")
	say(has("power"), "Power is "+test+s.nullText()+".")
	say(len(k.approximate) > 0, "Approximations for large n: the "+strings.Join(k.approximate, " and the ")+".")
	say(slices.ContainsFunc(all.values(result.Bias), truthVaries),
		"Where the truth varies by trial, the SD is that of estimate − truth.")
	say(s.Verdict != result.None, "A verdict covers every tested measure of its line.")
	return phrase.Join(" ", sentences...)
}

// pointer tells the reader of a terminal what it has no room for.
func (k *legend) pointer() string {
	const more = "the mean, MSE, medians and further measures."
	if bounds := k.errorsText(); bounds != "" {
		return "Monte Carlo errors reach " + bounds + ". Other formats give each its own, and add " + more
	}
	return "Other formats add " + more
}

func lacksEstimates(l line) bool    { return !query.HasValue(l.row(result.Mean)) }
func truthVaries(r result.Row) bool { return !r.Truth.Defined() }

func (k *legend) errorsText() string {
	var bounds []string
	if k.rmseError > 0 {
		bounds = append(bounds, roundedUp(100*k.rmseError)+"% of an RMSE")
	}
	if k.shareError > 0 {
		bounds = append(bounds, roundedUp(100*k.shareError)+" points of a share")
	}
	return phrase.List(bounds)
}

// roundedUp spells a bound to two digits.
func roundedUp(v result.Number) string {
	unit := math.Pow10(int(math.Floor(math.Log10(float64(v)))) - 1)
	return doc.Digits(math.Ceil(float64(v)/unit)*unit, 2).String()
}

// nullText names the values that power tests.
func (s *study) nullText() string {
	switch nulls := s.spec().Nulls; {
	case s.Study.Process == nil:
		return "the null value"
	case len(nulls) == 0:
		return "0"
	default:
		return "the null (" + phrase.Abridged(definitions(nulls), "; ") + "; otherwise 0)"
	}
}
