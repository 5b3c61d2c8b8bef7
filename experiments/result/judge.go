package result

import "slices"

// Judge gives each row that has a p-value its verdict, and the Result its own.
// The distinct facts share Study.Alpha equally (Bonferroni), so that a study of
// correct estimators fails with at most that probability, however large it is.
// A row without a p-value keeps the verdict that it has.
func (r *Result) Judge() {
	r.Tests = countFacts(r.Rows)
	for i := range r.Rows {
		if row := &r.Rows[i]; len(row.Checks) > 0 {
			row.judgeChecks(r.Threshold())
		} else if row.PValue.Defined() {
			row.Verdict = verdictOf(row.PValue, row.Reason, r.Threshold())
		}
	}
	r.Verdict = Overall(r.Rows)
}

func verdictOf(p Number, reason Reason, threshold float64) Verdict {
	switch {
	case float64(p) <= threshold:
		return Fail
	case reason == ReasonUnsettled:
		return None // the few trials that inflate its error could hide any fault
	case reason == ReasonTooFewTrials:
		return None
	}
	return Pass
}

// Threshold returns the p-value at or below which a row of a judged result fails.
func (r *Result) Threshold() float64 { return r.Study.Alpha / float64(max(r.Tests, 1)) }

func countFacts(rows []Row) int {
	// Facts go by number, since a large study has millions.
	type fact struct{ scenario, test int32 }
	facts, unnamed := map[fact]bool{}, 0
	numbers := map[[2]string]int32{}
	number := func(claim, name string) int32 {
		key := [2]string{claim, name}
		if numbers[key] == 0 {
			numbers[key] = int32(len(numbers) + 1)
		}
		return numbers[key]
	}
	var label Label
	var scenario int32
	for i := range rows {
		row := &rows[i]
		if !row.PValue.Defined() && len(row.Checks) == 0 {
			continue
		}
		if !slices.Equal(row.Scenario, label) {
			label, scenario = row.Scenario, number("", row.Scenario.String())
		}
		for _, c := range row.Checks {
			if c.PValue.Defined() {
				facts[fact{scenario, number(row.Claim, c.Test)}] = true
			}
		}
		switch {
		case len(row.Checks) > 0:
		case row.Test == "":
			unnamed++
		default:
			facts[fact{scenario, number(row.Claim, row.Test)}] = true
		}
	}
	return len(facts) + unnamed
}

// Overall returns Fail if any of the rows fails, else Pass if any passes, else None.
func Overall(rows []Row) Verdict {
	verdict := None
	for i := range rows {
		switch rows[i].Verdict {
		case Fail:
			return Fail
		case Pass:
			verdict = Pass
		}
	}
	return verdict
}
