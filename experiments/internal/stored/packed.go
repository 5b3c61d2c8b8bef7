package stored

import (
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/footprint"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/memory"
)

// A Packed is a stored result whose rows take a quarter of their usual memory.
type Packed struct {
	// Head is the result without its rows.
	Head result.Result
	// UnknownSetting is not nil if the study has a key that this version does not
	// know. The result can be shown, but Head.Study is not the study that made it.
	UnknownSetting error

	rows *packedRows
}

// Len returns the number of rows.
func (p *Packed) Len() int { return p.rows.count }

// Row returns row i.
func (p *Packed) Row(i int) result.Row {
	r := &p.rows.chunks[i/rowsPerChunk][i%rowsPerChunk]
	w := &p.rows.wordings[r.wording]
	return result.Row{
		Claim: w.claim, Scenario: p.rows.labels[r.label], Estimator: w.estimator, Target: w.target, Measure: w.measure,
		Trials: r.trials, Truth: r.truth, Value: r.value, MCSE: r.mcse, Theory: r.theory, Approximate: w.approximate,
		Test: w.test, PValue: r.pValue, Verdict: w.verdict, Note: w.note, Reason: w.reason,
		AtNull: w.atNull, Checks: p.rows.checks[i],
	}
}

// Unpack returns the whole result, or a [*memory.Error] if there is no room for it.
func (p *Packed) Unpack() (*result.Result, error) {
	bytes := footprint.Unpacked(int64(p.Len()), int64(len(p.rows.labels)), len(p.rows.checks) > 0)
	need := memory.Need{Bytes: bytes, What: "reading it", Fix: "split the study"}
	if err := need.Reserve(); err != nil {
		return nil, err
	}
	r := p.Head
	r.Rows = make([]result.Row, p.Len())
	for i := range r.Rows {
		r.Rows[i] = p.Row(i)
	}
	return &r, nil
}

// packedRows holds rows in chunks, since growing one slice would leave several
// times its size as garbage.
type packedRows struct {
	count    int
	chunks   [][]packedRow
	labels   []result.Label
	wordings []wording
	checks   map[int][]result.Check // of the few rows that have any
}

const rowsPerChunk = 1024

type packedRow struct {
	label, wording                     int32 // places in packedRows
	trials                             int64
	truth, value, mcse, theory, pValue result.Number
}

// A wording is the part of a row that recurs from scenario to scenario.
type wording struct {
	claim, estimator, target, test, note string
	measure                              result.Measure
	verdict                              result.Verdict
	reason                               result.Reason
	approximate, atNull                  bool
}

// add appends a row. places holds that of each wording so far.
func (p *packedRows) add(r *result.Row, places map[wording]int32) {
	if r.Checks != nil {
		p.checks[p.count] = r.Checks
	}
	w := wording{
		r.Claim, r.Estimator, r.Target, r.Test, r.Note, r.Measure, r.Verdict, r.Reason, r.Approximate, r.AtNull,
	}
	place, seen := places[w]
	if !seen {
		place = int32(len(p.wordings))
		p.wordings, places[w] = append(p.wordings, w), place
	}
	if len(p.labels) == 0 || !slices.Equal(r.Scenario, p.labels[len(p.labels)-1]) {
		p.labels = append(p.labels, r.Scenario)
	}
	if p.count%rowsPerChunk == 0 {
		p.chunks = append(p.chunks, make([]packedRow, rowsPerChunk))
	}
	p.chunks[p.count/rowsPerChunk][p.count%rowsPerChunk] = packedRow{
		int32(len(p.labels) - 1), place, r.Trials, r.Truth, r.Value, r.MCSE, r.Theory, r.PValue,
	}
	p.count++
}
