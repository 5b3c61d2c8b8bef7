package estimatortest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/cases"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/exact"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/property"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/subject"
	"github.com/mlesim/mlesim/sim/external"
)

// A session is one run of a battery. Each request is asked once, and its reply
// serves all three layers.
type session struct {
	Battery
	subject    subject.Subject
	name       string
	command    []string
	names      spelling
	standard   *standard.Standard
	cases      []*testCase
	properties []*propertyScore

	evidence
	batch           batch
	answered, total int64
	warnings        []string
	err             error // the first that stops the work
}

// A testCase is a case, and what became of its requests.
type testCase struct {
	*cases.Case
	caseScore
	first  string // what its first estimate held
	book   *exact.Book
	widths widths
}

// prepare checks the battery, and makes its cases.
func (s *session) prepare() (err error) {
	if err := s.resolve(); err != nil {
		return err
	}
	s.standard, err = standard.New(standard.Settings{
		Expect: s.Expect, SEType: s.SEType, Digits: s.MinDigits, Strict: s.Strict,
	})
	if err != nil {
		return err
	}
	if err := s.resolveSuite(s.standard); err != nil {
		return err
	}
	plan := &cases.Plan{
		Standard: s.standard, Matrix: s.Matrix, Weights: s.Weights, Predict: s.Predict,
		Scenarios: s.Scenarios, Degrees: s.Degrees, Trials: s.Trials, Level: s.Level, Seed: s.Seed, Engine: s.Engine,
	}
	all, err := plan.Cases()
	if err != nil {
		return err
	}
	for _, c := range all {
		if err := s.standard.CheckSize(c.N, c.P); err != nil {
			return err
		}
		s.cases = append(s.cases, &testCase{Case: c, book: exact.New(s.standard, c)})
	}
	for _, p := range property.Of(plan) {
		s.properties = append(s.properties, &propertyScore{Property: p})
	}
	s.total = s.countRequests()
	return nil
}

func (s *session) warn(text string) { s.warnings = append(s.warnings, text) }
func (s *session) fail(err error)   { s.err = cmp.Or(s.err, err) }

func (s *session) casesIn(roles ...cases.Role) []*testCase {
	return slices.DeleteFunc(slices.Clone(s.cases), func(c *testCase) bool { return !slices.Contains(roles, c.Role) })
}

func (s *session) run(ctx context.Context) (*experiments.Result, error) {
	started := time.Now()
	if err := s.prepare(); err != nil {
		return nil, &experiments.InputError{Err: err}
	}
	result, err := s.runStudy(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.sendIllConditioned(ctx); err != nil {
		return nil, err
	}
	s.conclude(result)
	result.Test.Example = s.example(ctx)
	result.Run.Seconds = time.Since(started).Seconds()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return result, nil
}

// sendIllConditioned sends those cases last and apart, since a sound program may
// well stop at one. It is then started again for the rest.
func (s *session) sendIllConditioned(ctx context.Context) error {
	for left := s.casesIn(cases.Accuracy); len(left) > 0; {
		s.sendOwn(ctx, left)
		s.flush(ctx)
		if s.err == nil || s.Strict || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), s.err)
		}
		s.warn(fmt.Sprintf("Ill-conditioned data stopped the estimator, which only %s holds against it: %v",
			s.names.strict, s.err))
		stop, ok := errors.AsType[*stoppedAt](s.err)
		if !ok {
			break
		}
		left, s.err = left[slices.Index(left, stop.of)+1:], nil
	}
	return nil
}

// A stoppedAt is an error of the subject, with the first request that got no good reply.
type stoppedAt struct {
	error
	request
	id int
}

func (e *stoppedAt) Unwrap() error { return e.error }

func (e *stoppedAt) Error() string {
	text := fmt.Sprintf("%v\n  the first request without a good reply is of the case %q, with n = %d and p = %d",
		e.error, e.of.Name, len(e.data.Y), e.data.P())
	if len(e.data.Y) <= 25 {
		text += fmt.Sprintf(":\n  %s", e.data.AppendLine(nil, e.id))
	}
	return text
}

// ask has a batch fitted, and enters each reply.
func (s *session) ask(ctx context.Context, batch []request) error {
	var past history
	answered := 0
	data := func(i int) Request { return batch[i].data }
	err := s.subject.RegressBatch(ctx, len(batch), data, func(i int, reply Reply, failure error) {
		earlier := past.before(batch[i].data)
		answered++
		if batch[i].primes {
			return
		}
		s.enter(batch[i], reply, failure, earlier)
		s.answered++
		if s.Progress != nil {
			s.Progress(s.answered, s.total)
		}
	})
	if err == nil || ctx.Err() != nil || answered == len(batch) || errors.Is(err, external.ErrCannotStart) {
		return err
	}
	return &stoppedAt{err, batch[answered], answered}
}

func (s *session) enter(r request, reply Reply, failure error, earlier []Request) {
	if s.Expect == standard.Valid && failure == nil {
		failure = r.of.checkSameParts(reply)
	}
	t, err := s.standard.Judge(r.data, reply, failure)
	if err != nil {
		// The built-in estimator has no answer either, so there is no right one.
		s.unjudged++
	} else {
		t.Case, t.Earlier = r.of.Name, earlier
		reply, failure = t.Got, t.Failure
		s.record(r, t)
	}
	if r.family != nil {
		s.checkProperty(r, t)
		return
	}
	if r.of.Role == cases.Statistics && t != nil {
		r.of.book.Add(t)
		r.of.widths.add(s.standard, t)
	}
	if r.toStudy != nil {
		r.toStudy(s.forStudy(reply, t), failure)
	}
}
