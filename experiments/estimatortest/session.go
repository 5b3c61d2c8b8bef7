package estimatortest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/fit"
)

// A session is one run of a battery. Each request is asked once, and its reply
// serves all three layers.
type session struct {
	Battery
	estimator  sim.Estimator
	subject    sim.Batcher
	names      spelling
	standard   *standard.Standard
	cases      []*testCase
	properties []*property

	evidence
	batch           batch
	answered, total int64
	warnings        []string
	err             error // the first that stops the work
}

func (b Battery) newSession(e sim.Estimator, names spelling) (s *session, err error) {
	if err := b.resolve(); err != nil {
		return nil, err
	}
	s = &session{Battery: b, estimator: e, names: names}
	s.estimator.Name = cmp.Or(e.Name, strings.Join(e.Command, " "), "your estimator")
	s.standard, err = standard.New(b.Expect, b.MinDigits)
	if err != nil {
		return nil, err
	}
	s.Expect, s.properties = s.standard.Expect, newProperties(s.standard)
	s.cases, err = s.Battery.cases(s.standard)
	if err != nil {
		return nil, err
	}
	for _, c := range s.cases {
		if err := s.standard.CheckSize(c.scenario.N, c.scenario.P()); err != nil {
			return nil, err
		}
	}
	s.total = s.countRequests()
	s.subject, err = newSubject(e, b.Timeout, s.warn)
	return s, err
}

func (s *session) warn(text string) { s.warnings = append(s.warnings, text) }
func (s *session) fail(err error)   { s.err = cmp.Or(s.err, err) }

func (s *session) casesIn(roles ...role) []*testCase {
	return slices.DeleteFunc(slices.Clone(s.cases), func(c *testCase) bool { return !slices.Contains(roles, c.role) })
}

func (s *session) run(ctx context.Context) (*experiments.Result, error) {
	result, err := s.runStudy(ctx)
	if err != nil {
		return nil, err
	}
	// These go last and apart, since a sound program may well stop at them.
	s.sendOwn(ctx, s.casesIn(accuracy))
	s.flush(ctx)
	if s.err != nil && (s.Strict || ctx.Err() != nil) {
		return nil, cmp.Or(ctx.Err(), s.err)
	}
	if s.err != nil {
		s.warn(fmt.Sprintf("Ill-conditioned data stopped the estimator, which only %s holds against it: %v",
			s.names.strict, s.err))
	}
	s.conclude(result)
	result.Test.Example = s.example(ctx)
	return result, ctx.Err()
}

// ask has a batch fitted, and enters each reply.
func (s *session) ask(ctx context.Context, batch []request) error {
	var past history
	answered := 0
	data := func(i int) fit.Data { return batch[i].data }
	err := s.subject.FitBatch(ctx, len(batch), data, func(i int, e fit.Estimate, failure error) {
		earlier := past.before(batch[i].data)
		answered++
		if batch[i].primes {
			return
		}
		s.enter(batch[i], e, failure, earlier)
		s.answered++
		if s.Progress != nil {
			s.Progress(s.answered, s.total)
		}
	})
	if err == nil || ctx.Err() != nil || answered == len(batch) || errors.Is(err, external.ErrCannotStart) {
		return err
	}
	next := batch[answered]
	err = fmt.Errorf("%w\n  the first request without a good reply is of the case %q, with n = %d and degree %d",
		err, next.of.name, len(next.data.X), next.data.Degree)
	if len(next.data.X) <= 25 {
		err = fmt.Errorf("%w:\n  %s", err, external.AppendRequest(nil, answered, next.data))
	}
	return err
}

func (s *session) enter(r request, e fit.Estimate, failure error, earlier []fit.Data) {
	if s.Expect == standard.Valid && failure == nil {
		failure = r.of.checkSameParts(e)
	}
	t, err := s.standard.Judge(r.data, e, failure)
	if err != nil {
		// The built-in estimator has no answer either, so there is no right one.
		s.unjudged++
	} else {
		t.Earlier = earlier
		s.record(r, t)
	}
	switch {
	case r.family != nil:
		s.checkProperty(r, t)
	case r.toStudy != nil:
		r.toStudy(s.forStudy(e, t), failure)
	}
}
