package result

import "slices"

// A Check is one of the tests of a row that has a known answer.
type Check struct {
	Against Standard `json:"against"`
	// Expected is the theory, the known value or the bound. MCSE and Tolerance are
	// those of its Expectation.
	Expected  Number  `json:"expected"`
	MCSE      float64 `json:"mcse,omitempty"`
	Tolerance float64 `json:"tolerance,omitempty"`

	// The rest mean what they do in a Row.
	Test    string  `json:"test,omitempty"`
	PValue  Number  `json:"p_value"`
	Verdict Verdict `json:"verdict"`
	Note    string  `json:"note,omitempty"`
	Reason  Reason  `json:"reason,omitempty"`
}

// A Standard says what a Check holds its figure to.
type Standard string

// The standards. All but the first are known answers, named as in an Expectation.
const (
	AgainstTheory  Standard = "theory"
	AgainstValue   Standard = "value"
	AgainstAtLeast Standard = "at_least"
	AgainstAtMost  Standard = "at_most"
)

// judgeChecks gives the row the worst verdict of its checks, and the test with the least p-value.
func (r *Row) judgeChecks(threshold float64) {
	r.Verdict = None
	for i := range r.Checks {
		c := &r.Checks[i]
		if c.PValue.Defined() {
			c.Verdict = verdictOf(c.PValue, c.Reason, threshold)
		}
		if c.Verdict == Fail && c.Reason == ReasonUnsettled && c.Against != AgainstTheory {
			c.Note, c.Reason = "", ReasonApproximateTest // the doubt was only about a pass
		}
		if c.Verdict == Fail || r.Verdict == None {
			r.Verdict = c.Verdict
		}
		if r.Test == "" || c.PValue.Defined() && !(r.PValue <= c.PValue) {
			r.Test, r.PValue = c.Test, c.PValue
		}
	}
}

// OnTheory returns the row as it would be without known answers.
func (r Row) OnTheory() Row {
	if len(r.Checks) == 0 {
		return r
	}
	c := Check{PValue: undefined, Verdict: None}
	if r.Checks[0].Against == AgainstTheory {
		c = r.Checks[0]
	}
	r.Test, r.PValue = c.Test, c.PValue
	r.Verdict, r.Checks = c.Verdict, nil
	return r
}

// OnAnswers returns a row for each known answer, as if that were its theory.
// Each has that answer as its one Check.
func (r Row) OnAnswers() (rows []Row) {
	for i, c := range r.Checks {
		if c.Against == AgainstTheory {
			continue
		}
		one := r
		one.Theory, one.Approximate = c.Expected, false
		one.Test, one.PValue = c.Test, c.PValue
		one.Note, one.Reason = c.Note, c.Reason
		one.Verdict, one.Checks = c.Verdict, slices.Clone(r.Checks[i:i+1])
		rows = append(rows, one)
	}
	return rows
}
