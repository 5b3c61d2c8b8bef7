// Package compare tests whether the figures of two results differ by more than
// rounding or Monte Carlo error.
package compare

import (
	"time"
	"unique"

	"github.com/mlesim/mlesim/experiments/internal/footprint"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/memory"
)

// Rows gives the rows of a result one at a time.
type Rows interface {
	Len() int
	Row(i int) result.Row
}

// A Slice is Rows that are all at hand.
type Slice []result.Row

func (s Slice) Len() int             { return len(s) }
func (s Slice) Row(i int) result.Row { return s[i] }

// onTheory is the rows that their study would have without known answers.
type onTheory struct {
	all    Rows
	places []int32
}

func newOnTheory(all Rows) onTheory {
	rows := onTheory{all, make([]int32, 0, all.Len())}
	for i := range all.Len() {
		if all.Row(i).Reason != result.ReasonAbsent {
			rows.places = append(rows.places, int32(i))
		}
	}
	return rows
}

func (t onTheory) Len() int             { return len(t.places) }
func (t onTheory) Row(i int) result.Row { return t.all.Row(int(t.places[i])).OnTheory() }

// An Input is a result whose rows may be kept apart from it.
type Input struct {
	*result.Result
	Rows Rows
}

// Results is experiments.Compare.
func Results(old, new Input, alpha float64) (*result.Result, error) {
	started := time.Now()
	study, err := result.Study{Alpha: alpha}.WithDefaults()
	if err != nil {
		return nil, err
	}
	names := newNumbering()
	before, err := newSide(old, "old", names)
	if err != nil {
		return nil, err
	}
	after, err := newSide(new, "new", names)
	if err != nil {
		return nil, err
	}
	var added []int32
	for j, key := range after.keys {
		if _, kept := before.find(key); !kept {
			added = append(added, int32(j))
		}
	}
	count := len(before.keys) + len(added) + 1 // settle may add a row
	need := memory.Need{Bytes: int64(count) * footprint.ComparedRow, What: "the comparison", Fix: "split the study"}
	if err := need.Reserve(); err != nil {
		return nil, &result.InputError{Err: err}
	}
	out := result.New("compare", result.Study{Alpha: study.Alpha}, 1, started)
	out.Rows = make([]result.Row, 0, count)
	c := &result.Comparison{Old: before.describe(), New: after.describe(), Changes: make([]result.Change, 0, count)}
	add := func(row result.Row, change result.Change) {
		row.Test = unique.Make(row.Test).Value()
		out.Rows, c.Changes = append(out.Rows, row), append(c.Changes, change)
	}
	for i, key := range before.keys {
		switch j, kept := after.find(key); {
		case !kept:
			add(compareRows(before.row(i), nil, false))
		case before.sharesDraws(after, key):
			add(compareRows(before.row(i), after.row(j), true))
		default:
			add(compareRows(before.withSoundError(i), after.withSoundError(j), false))
		}
	}
	for _, j := range added {
		add(compareRows(nil, after.row(int(j)), false))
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
