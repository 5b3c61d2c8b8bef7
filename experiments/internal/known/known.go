// Package known holds the rows of a study to its known answers, beside whatever
// theory they have.
package known

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/suggest"
)

// A Scenario lists the rows that one job can give.
type Scenario struct {
	Label result.Label
	// Cells have empty tallies, of the form that the job's will have.
	Cells []*rows.Cell
	// Only, if set, lists the measures that get rows.
	Only []result.Measure
}

func (s Scenario) measures(c *rows.Cell) (names []string) {
	for _, d := range c.Measures() {
		if len(s.Only) == 0 || slices.Contains(s.Only, d.Name) {
			names = append(names, string(d.Name))
		}
	}
	return names
}

// Answers are those of one scenario.
type Answers []answer

// An answer is an Expectation in one scenario.
type answer struct {
	*result.Expectation
	// number counts the study's expectations from 1.
	number   int
	against  result.Standard
	expected float64
}

// Resolve returns the answers of each of count scenarios. It refuses an
// expectation that could match no row.
func Resolve(expectations []result.Expectation, count int, scenario func(i int) Scenario) ([]Answers, error) {
	answers := make([]Answers, count)
	searches := make([]search, len(expectations))
	blame := func(k int, err error) error {
		x := expectations[k]
		return fmt.Errorf("known answer %d (%.60q): %w", k+1, x.Estimator+" "+x.Target+" "+string(x.Measure), err)
	}
	for k := range searches {
		searches[k].answer = answer{Expectation: &expectations[k], number: k + 1}
		if err := searches[k].read(); err != nil {
			return nil, blame(k, err)
		}
	}
	for i := 0; i < count && len(searches) > 0; i++ {
		sc := scenario(i)
		for k := range searches {
			cell := searches[k].find(sc)
			if cell == nil {
				continue
			}
			a, err := searches[k].in(cell)
			if err != nil {
				return nil, blame(k, err)
			}
			answers[i] = append(answers[i], a)
		}
	}
	for k, s := range searches {
		if !s.matched {
			return nil, blame(k, s.whyNot())
		}
	}
	return answers, nil
}

// read checks what needs no scenario, and picks the formula.
func (s *search) read() error {
	given := map[result.Standard]string{
		result.AgainstValue: s.Value, result.AgainstAtLeast: s.AtLeast, result.AgainstAtMost: s.AtMost,
	}
	for against, formula := range given {
		if formula != "" && s.formula != "" {
			return errors.New("it has more than one of value, at-least and at-most: give each an answer of its own")
		} else if formula != "" {
			s.against, s.formula = against, formula
		}
	}
	switch sum := s.MCSE + s.Tolerance; {
	case s.formula == "":
		return errors.New("it needs one of value, at-least and at-most")
	case !(s.MCSE >= 0 && s.Tolerance >= 0) || math.IsInf(sum, 0):
		return fmt.Errorf("mcse is %g and tolerance %g: give finite numbers that are not negative", s.MCSE, s.Tolerance)
	case s.Tolerance > 0 && s.against != result.AgainstValue:
		return errors.New("tolerance is a band around a value: move the bound instead")
	case !slices.Contains(rows.Names(), string(s.Measure)):
		return suggest.Unknown("measure", string(s.Measure), rows.Names())
	}
	return nil
}

// in works out the answer for a cell.
func (s *search) in(c *rows.Cell) (a answer, err error) {
	var names []string
	var values []float64
	for _, setting := range c.Scenario {
		if v, err := strconv.ParseFloat(setting.Value, 64); err == nil && setting.Numeric {
			names, values = append(names, setting.Name), append(values, v)
		}
	}
	a = s.answer
	a.expected, err = process.Evaluate(s.formula, names, values)
	switch least, greatest := c.Range(s.Measure); {
	case err != nil:
	case a.expected < least:
		err = fmt.Errorf("it is %g, and this figure cannot be below %g: correct it", a.expected, least)
	case a.expected > greatest:
		err = fmt.Errorf("it is %g, and this figure is a share: give a fraction, as 0.95 for 95%%", a.expected)
	}
	if err != nil && len(c.Scenario) > 0 {
		err = fmt.Errorf("at %v: %w", c.Scenario, err)
	}
	return a, err
}

func (a answer) band() check.Band {
	b := check.Band{Low: a.expected - a.Tolerance, High: a.expected + a.Tolerance, MCSE: a.MCSE}
	switch a.against {
	case result.AgainstAtLeast:
		b.High = math.Inf(1)
	case result.AgainstAtMost:
		b.Low = math.Inf(-1)
	}
	return b
}

// Check holds r.Rows[from:], which are the rows of one scenario's cells, to its
// answers. An answer that finds no figure fails, in a row of its own if need be,
// unless the scenario was not finished.
func (answers Answers) Check(r *result.Result, from int, label result.Label, cells []*rows.Cell, finished bool) {
	for _, a := range answers {
		i := slices.IndexFunc(r.Rows[from:], func(row result.Row) bool {
			return row.Measure == a.Measure && row.Target == a.Target && row.Estimator == a.Estimator
		})
		if i < 0 && !finished {
			continue
		}
		if i < 0 {
			i = len(r.Rows) - from
			r.Rows = append(r.Rows, result.NewRow(label, a.Estimator, a.Target, a.Measure))
			r.Rows[from+i].Note, r.Rows[from+i].Reason = "the study gave no such figure", result.ReasonAbsent
		}
		row := &r.Rows[from+i]
		addCheck(row, a.check(row, cells, finished))
	}
}

func (a answer) check(row *result.Row, cells []*rows.Cell, finished bool) result.Check {
	c := result.Check{
		Against: a.against, Expected: result.Number(a.expected), MCSE: a.MCSE, Tolerance: a.Tolerance,
		PValue: rows.Undefined, Verdict: result.None,
	}
	fact := fmt.Sprintf("%s %s %s, known answer %d", a.Estimator, a.Target, a.Measure, a.number)
	if !row.Value.Defined() {
		c.Note, c.Reason = cmp.Or(row.Note, "the figure is undefined"), result.ReasonAbsent
		if finished {
			c.Test, c.Verdict = fact, result.Fail
		}
		return c
	}
	t := cells[slices.IndexFunc(cells, a.isOf)].TestIn(row, a.band())
	c.Note, c.Reason = t.Note, t.Reason
	if t.Method != "" {
		c.Test, c.PValue = fact+": "+t.Method, result.Number(t.P)
	}
	return c
}

func (a answer) isOf(c *rows.Cell) bool { return c.Estimator == a.Estimator && c.Target == a.Target }

// Warning counts the known answers of a judged result that got no verdict. It
// returns nothing if all got one.
func Warning(all []result.Row) []string {
	var count int
	var first result.Row
	for i := range all {
		for _, row := range all[i].OnAnswers() {
			if row.Verdict != result.None {
				continue
			}
			if count == 0 {
				first = row
			}
			count++
		}
	}
	if count == 0 {
		return nil
	}
	opening := "A known answer has no verdict:"
	if count > 1 {
		opening = fmt.Sprintf("%d known answers have no verdict. The first is", count)
	}
	where := rows.NoteIf(len(first.Scenario) > 0, " at "+first.Scenario.String())
	return []string{fmt.Sprintf("%s the %s of %s by %s%s, since %s.",
		opening, first.Measure, first.Target, first.Estimator, where, first.Note)}
}

// addCheck holds the row to a known answer too. The result's Judge gives the verdicts.
func addCheck(r *result.Row, c result.Check) {
	if len(r.Checks) == 0 && (r.Test != "" || r.Verdict != result.None) {
		r.Checks = []result.Check{{
			Against: result.AgainstTheory, Expected: r.Theory, Test: r.Test, PValue: r.PValue, Verdict: r.Verdict,
			Reason: r.Reason,
		}}
	}
	r.Checks = append(r.Checks, c)
}
