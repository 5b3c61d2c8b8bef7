package estimatortest

import (
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/internal/rows"
)

// A score counts checks, and those that failed.
type score struct{ made, wrong int64 }

func (s *score) add(wrong bool) {
	s.made++
	if wrong {
		s.wrong++
	}
}

// exceeds reports whether more failed than a count, or a share below 1, allows.
func (s score) exceeds(allowed float64) bool {
	if allowed < 1 {
		allowed *= float64(s.made)
	}
	return float64(s.wrong) > allowed
}

func (s score) seen() string {
	if s.wrong == s.made {
		return english.Sprintf("Seen in all %d replies", s.made)
	}
	return english.Sprintf("Seen in %d of %d replies", s.wrong, s.made)
}

// check sums the score up. The note is for one that was never made.
func (s score) check(layer int, name, note string) experiments.TestCheck {
	c := experiments.TestCheck{Layer: layer, Name: name, Made: s.made, Wrong: s.wrong, Verdict: s.verdict()}
	if s.made == 0 {
		c.Note = note
	}
	return c
}

func (s score) verdict() experiments.Verdict {
	if s.made == 0 && s.wrong == 0 {
		return experiments.None
	}
	return rows.PassIf(s.wrong == 0)
}

// row gives the share of an exact check that failed. It has no p-value, and
// takes no part of alpha, since a correct estimator never fails it.
func (s score) row(label experiments.Label, target string, m experiments.Measure) experiments.Row {
	r := experiments.NewRow(label, rowName, target, m)
	r.Trials, r.Theory = s.made, 0
	r.Verdict = s.verdict()
	if s.made == 0 {
		r.Note = "there was no estimate to judge"
		return r
	}
	rows.SetFigure(&r, measure.Share(s.wrong, s.made))
	return r
}
