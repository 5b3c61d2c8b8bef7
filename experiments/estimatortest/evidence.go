package estimatortest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/diagnose"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/subject"
)

// A caseScore is what became of one case's requests.
type caseScore struct {
	parts [standard.Parts]score
	// failed counts the requests without an estimate, and refused those of them that are no fault.
	requests, mismatched, failed, refused int64
	// excused counts those whose w lost digits to ill-conditioned data.
	excused        int64
	condition      float64
	illConditioned bool
	digits         float64
}

// evidence is what layer 1 has seen of all cases.
type evidence struct {
	parts    [standard.Parts]score
	patterns [standard.Parts]diagnose.Pattern
	// samples holds the first few wrong trials of each case.
	samples       [standard.Parts][]*standard.Trial
	sampledPoints [standard.Parts]int
	sent          [standard.Parts]bool
	// withheld counts the estimates that left a part out, although it was defined.
	withheld        [standard.Parts]int64
	local, unjudged int64
	// refusals counts the degenerate requests that were refused, and keeps the first reason.
	refusals [standard.Degeneracies]struct {
		count  int64
		reason string
	}
	// otherDF says that some reply had n − p, where its clusters allow fewer.
	otherDF bool

	diagnoses [standard.Parts]diagnose.Diagnosis
	blamed    []standard.Part // for failures of layer 3
}

const (
	samplesInAll     = 64 // when there are few cases
	samplesPerCase   = 4
	maxSampledPoints = 100_000
)

// judges reports whether a wrong part is a fault in itself.
func (s *session) judges(part standard.Part) bool {
	return s.Expect != standard.Valid || part == standard.PValue
}

// isRefusal reports whether a trial has no estimate, for a reason that is no fault.
func isRefusal(t *standard.Trial) bool {
	if t.Failure == nil || t.Degeneracy() == standard.Ordinary {
		return false
	}
	// NaN is how R marks a column that it takes for collinear. Elsewhere it is no way to refuse.
	_, panicked := errors.AsType[subject.Panic](t.Failure)
	_, notFinite := errors.AsType[standard.NotFinite](t.Failure)
	return t.Lenient || !panicked && !notFinite
}

func (s *session) record(r request, t *standard.Trial) {
	r.of.caseScore.add(t)
	if t.Local {
		s.local++
	}
	if isRefusal(t) {
		refusals := &s.refusals[t.Degeneracy()]
		refusals.count++
		refusals.reason = cmp.Or(refusals.reason, t.Failure.Error())
		r.of.refused++
		return
	}
	s.otherDF = s.otherDF || t.Given[standard.DF] && !t.Wrong[standard.DF] && t.Got.DF != t.Want.DF
	for part := range standard.Parts {
		s.sent[part] = s.sent[part] || t.Given[part]
		if !t.Given[part] {
			if t.Failure == nil && t.N() > t.P() && !t.NoiseFree {
				s.withheld[part]++
			}
			continue
		}
		wrong := t.Wrong[part]
		s.parts[part].add(wrong)
		r.of.parts[part].add(wrong)
		s.patterns[part].Add(t, part)
		if wrong && r.of.parts[part].wrong <= max(samplesPerCase, samplesInAll/int64(len(s.cases))) &&
			s.sampledPoints[part] < maxSampledPoints {
			s.samples[part] = append(s.samples[part], t)
			s.sampledPoints[part] += t.N()
		}
	}
}

func (c *caseScore) add(t *standard.Trial) {
	c.condition, c.illConditioned = max(c.condition, t.Cond), c.illConditioned || t.IllConditioned()
	estimates := c.requests - c.failed
	c.requests++
	if t.Failure != nil {
		c.failed++
		return
	}
	if slices.Contains(t.Wrong[:], true) {
		c.mismatched++
	}
	if t.Excused {
		c.excused++
	}
	if estimates == 0 || t.Digits < c.digits {
		c.digits = t.Digits
	}
}

// checkSameParts fails an estimate that holds more or less than the case's
// first. A gap leaves the statistics of that part without a verdict, and under
// valid nothing else would judge it.
func (c *testCase) checkSameParts(e Reply) error {
	held := "w"
	if e.Beta != nil {
		held += ", β"
	}
	if len(e.SE)+len(e.Lower) > 0 {
		held += ", intervals"
	}
	c.first = cmp.Or(c.first, held)
	if held == c.first {
		return nil
	}
	return fmt.Errorf("one reply has (%s) and another of the same case (%s), so its statistics cannot be judged",
		c.first, held)
}

// tooManyFailures reports whether the failed fits fail the test.
func (s *session) tooManyFailures() bool { return s.parts[standard.Fit].exceeds(s.MaxFailures) }

// faults returns the parts that fail the test, causes first.
func (s *session) faults() (parts []standard.Part) {
	for part := standard.W; part < standard.Parts; part++ {
		if s.parts[part].wrong > 0 && s.judges(part) {
			parts = append(parts, part)
		}
	}
	switch {
	case !s.tooManyFailures():
	case len(parts) > 0 && s.parts[parts[0]].wrong > s.parts[standard.Fit].wrong:
		parts = append(parts, standard.Fit)
	default:
		parts = slices.Insert(parts, 0, standard.Fit)
	}
	return parts
}
