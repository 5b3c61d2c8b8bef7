// Package summary tallies estimates that were made elsewhere, through the ledger
// and the row builder that a simulation uses.
package summary

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
)

// Of is experiments.Summarize.
func Of(ctx context.Context, s result.Summary, each func(func(*result.Estimate) error) error) (*result.Result, error) {
	started := time.Now()
	s.Level = cmp.Or(s.Level, 0.95)
	if !(s.Level > 0 && s.Level < 1) {
		return nil, &result.InputError{
			Err: fmt.Errorf("level is %g: give a share between 0 and 1, such as 0.95", s.Level),
		}
	}
	b := newBook(s.Level)
	pass := func(visit func(*result.Estimate) error) error {
		count := 0
		return each(func(e *result.Estimate) error {
			count++
			if count%4096 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			return visit(e)
		})
	}
	err := pass(b.enter)
	if err == nil {
		s.Reference, err = b.chooseReference(s.Reference)
	}
	if err == nil {
		err = pass(b.revisit)
	}
	if err == nil {
		err = b.checkRevisited()
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, &result.InputError{Err: err}
	}
	r := result.New("summarize", result.Study{Level: s.Level}, 1, started)
	r.Summary, r.Warnings = &s, b.warnings(s.Wide)
	for _, g := range b.groups {
		for _, c := range g.cells {
			c.Textbook = s.NormalMCSE
			s.PValues = s.PValues || c.withP > 0
			if len(b.estimators) > 1 {
				c.Precision = new(c.relativePrecision())
			}
			r.Rows = c.Append(r.Rows, rows.NoTheory{})
		}
	}
	r.Warnings = append(r.Warnings, rows.UnsettledWarning(r.Rows)...)
	return r, nil
}
