package estimatortest

import (
	"cmp"
	"context"
	"fmt"
	"iter"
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
	subject    subject
	names      spelling
	standard   *standard.Standard
	cases      []*testCase
	properties []*property

	evidence
	replay          replay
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
	if s.standard, err = standard.New(b.Expect, b.MinDigits); err != nil {
		return nil, err
	}
	s.Expect, s.properties = s.standard.Expect, newProperties(s.standard)
	if s.cases, err = s.Battery.cases(s.standard); err != nil {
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
	result, err := s.runStudy(ctx, s.requests(s.casesIn(probe, statistics)))
	if err != nil {
		return nil, err
	}
	// These go last and apart, since a sound program may well stop at them.
	for batch := range batches(s.requests(s.casesIn(accuracy))) {
		err := s.ask(ctx, batch)
		if err != nil && (s.Strict || ctx.Err() != nil) {
			return nil, err
		}
		if err != nil {
			s.warn("Ill-conditioned data stopped the estimator, which only " + s.names.strict +
				" holds against it: " + err.Error())
		}
	}
	s.conclude(result)
	result.Test.Example = s.example(ctx)
	return result, ctx.Err()
}

// ask has a batch fitted, and enters each reply.
func (s *session) ask(ctx context.Context, batch []request) error {
	var past history
	answered := 0
	err := s.subject.FitBatch(ctx, len(batch), func(i int) fit.Data { return batch[i].data }, func(i int, e fit.Estimate, failure error) {
		s.enter(batch[i], e, failure, past.before(batch[i].data))
		answered++
		if s.answered++; s.Progress != nil {
			s.Progress(s.answered, s.total)
		}
	})
	if err == nil || ctx.Err() != nil || answered == len(batch) || strings.HasPrefix(err.Error(), "cannot start") {
		return err
	}
	next := batch[answered]
	err = fmt.Errorf("%w\n  the first request without a good reply is of the case %q, with n = %d and degree %d", err, next.of.name, len(next.data.X), next.data.Degree)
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
	case r.of.role == statistics:
		s.replay.put(r.data, answer{s.forStudy(e, t), failure})
	}
}

// runStudy drives the requests, and returns the rows of layer 3. Package
// experiments runs the study, on an estimator that replays the replies. That
// asks for a batch only when it needs one, so memory stays bounded.
func (s *session) runStudy(ctx context.Context, requests iter.Seq[request]) (*experiments.Result, error) {
	next, stop := iter.Pull(batches(requests))
	defer stop()
	studyCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	askMore := func() bool {
		batch, ok := next()
		if ok && s.err == nil {
			s.fail(s.ask(ctx, batch))
		}
		return ok && s.err == nil
	}
	replayer := fit.Func(func(d fit.Data) (fit.Estimate, error) {
		for {
			if a, ok := s.replay.take(d); ok {
				return a.estimate, a.failure
			}
			if !askMore() {
				s.fail(errNoReply)
				cancel()
				return fit.Estimate{}, s.err
			}
		}
	})
	result, err := experiments.Run(studyCtx, s.study(replayer), experiments.Options{Workers: 1})
	return result, cmp.Or(ctx.Err(), s.err, err)
}
