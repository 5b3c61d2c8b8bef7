// Package compare tests whether the figures of two results differ by more than
// rounding or Monte Carlo error.
package compare

import (
	"time"

	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
)

// Results is experiments.Compare.
func Results(old, new *result.Result, alpha float64) (*result.Result, error) {
	started := time.Now()
	study, err := result.Study{Alpha: alpha}.WithDefaults()
	if err != nil {
		return nil, err
	}
	before, err := newSide(old, "old")
	if err != nil {
		return nil, err
	}
	after, err := newSide(new, "new")
	if err != nil {
		return nil, err
	}
	out := result.New("compare", result.Study{Alpha: study.Alpha}, 1, started)
	c := &result.Comparison{Old: before.describe(), New: after.describe(), Changes: []result.Change{}}
	add := func(row result.Row, change result.Change) {
		out.Rows, c.Changes = append(out.Rows, row), append(c.Changes, change)
	}
	for i, key := range before.keys {
		switch j, kept := after.index[key]; {
		case !kept:
			add(compareRows(&before.rows[i], nil, false))
		case before.sharesDraws(after, key):
			add(compareRows(&before.rows[i], &after.rows[j], true))
		default:
			add(compareRows(before.withSoundError(i), after.withSoundError(j), false))
		}
	}
	for j, key := range after.keys {
		if _, kept := before.index[key]; !kept {
			add(compareRows(nil, &after.rows[j], false))
		}
	}
	out.Comparison, out.Warnings = c, before.caveats(after)
	out.Judge()
	settle(out)
	return out, nil
}

// settle marks the rows that failed their test, and fails a comparison of nothing.
func settle(out *result.Result) {
	c, compared := out.Comparison, 0
	for i := range c.Changes {
		row, change := &out.Rows[i], &c.Changes[i]
		if change.Status == result.Unmoved && row.Verdict == result.Fail {
			change.Status, row.Note = result.Moved, describeMove(row, change)
		}
		if change.Status == result.Unmoved || change.Status == result.Moved {
			compared++
		}
	}
	if compared > 0 {
		return
	}
	row := result.NewRow(result.Label{}, "all", "all", "figures_compared")
	row.Value, row.Verdict = 0, result.Fail
	row.Note = "the two results have no figure in common that can be compared"
	out.Rows, out.Verdict = append(out.Rows, row), result.Fail
	c.Changes = append(c.Changes, result.Change{
		Status:     result.Unjudged,
		Difference: rows.Undefined,
		MCSE:       rows.Undefined,
		OldMCSE:    rows.Undefined,
	})
}
