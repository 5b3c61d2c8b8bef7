package estimatortest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/anymodel"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/subject"
	"github.com/mlesim/mlesim/experiments/internal/simulation"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

// A modelSession is one run of a battery on a model of the user's own. No theory
// is exact for those, so it has layer 1 alone.
type modelSession struct {
	Battery
	estimator sim.Estimator
	names     spelling
	study     experiments.Study
	standard  anymodel.Standard
	cases     []*modelCase
	calls     subject.Calls

	parts   [standard.Parts]score
	samples [standard.Parts][]modelSample
	// unsent counts the data sets that have no built-in fit, and why keeps the first reason.
	unsent int64
	why    error
	// higher counts the replies that beat the built-in fit, and refused the degenerate data without an estimate.
	higher, refused, answered int64
	others, warnings          []string
}

// A modelCase is a scenario, and what became of its requests.
type modelCase struct {
	result.Source
	ask   anymodel.Asker
	parts [standard.Parts]score
	// shortfall is the greatest of any reply's log-likelihood.
	shortfall                float64
	requests, wrong, refused int64
}

// A modelSample is a wrong reply, with what it takes to ask again.
type modelSample struct {
	*anymodel.Trial
	seed int32
	of   *modelCase
}

func (s *modelSession) run(ctx context.Context) (*experiments.Result, error) {
	started := time.Now()
	if err := s.prepare(); err != nil {
		return nil, &experiments.InputError{Err: err}
	}
	for _, c := range s.cases {
		if err := s.runCase(ctx, c); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	if s.answered == 0 {
		err := fmt.Errorf("no data set has a built-in fit to hold yours to: %w", s.why)
		return nil, &experiments.InputError{Err: err}
	}
	r := result.New("test", s.study, 1, started)
	s.conclude(r)
	r.Test.Example = s.example(ctx)
	return r, ctx.Err()
}

// prepare checks the battery and the model, and makes a case of each scenario.
func (s *modelSession) prepare() error {
	if err := s.resolve(); err != nil {
		return err
	}
	switch {
	case s.Expect != standard.MLE && s.Expect != standard.Unbiased:
		return fmt.Errorf("a model of your own is held to its likelihood: expect mle, and not %s", s.Expect)
	case len(s.with())+len(s.SEType)+len(s.Scenarios)+len(s.Degrees) > 0 || s.Strict:
		return errors.New("a model of your own has its data and its standard errors from its lines: " +
			"leave out the settings for polynomials and matrices")
	case s.Process.Generator != nil:
		return errors.New("a battery draws from data lines, and starts no generator: give the data as lines")
	}
	s.study = experiments.Study{
		Trials: s.Trials, Seed: s.Seed, Alpha: s.Alpha, Level: s.Level, Process: s.Process,
		Estimators: []sim.Estimator{{Name: standard.MLE}},
	}
	if _, err := simulation.NewPlan(&s.study, simulation.Options{Warn: s.warn}); err != nil {
		return err
	}
	if err := s.checkLaw(); err != nil {
		return err
	}
	s.study.Estimators = []sim.Estimator{{Name: rowName}}
	program := &external.Program{Command: s.estimator.Command, Dir: s.estimator.Dir, Timeout: s.Timeout, Warn: s.warn}
	for _, scenario := range s.study.Sources {
		c := &modelCase{Source: scenario, ask: anymodel.OfProgram(program)}
		if len(program.Command) == 0 {
			own, err := c.source().Estimators([]sim.Estimator{s.estimator})
			if err != nil {
				return err
			}
			c.ask = anymodel.OfMethod(own[0].NewMethod, s.Timeout, &s.calls)
		}
		s.cases = append(s.cases, c)
	}
	variance := s.cases[0].source().NoiseVariance()
	s.standard = anymodel.Standard{Expect: s.Expect, Digits: s.MinDigits, NoiseVariance: variance}
	return nil
}

// checkLaw refuses, for a model that is a law, what suits only a mean.
func (s *modelSession) checkLaw() error {
	fitted, _ := s.study.Sources[0].Source.(*process.Source).FittedModel()
	switch {
	case fitted.Law == "":
	case s.Expect == standard.Unbiased:
		return fmt.Errorf("the model %q is a law, and unbiased is for a mean: expect mle, "+
			"or give the model as a mean, as in y ~ a + b*x", fitted.Model)
	case s.estimator.New != nil:
		return fmt.Errorf("the model %q is a law, and a func of fit.Data fits only a mean: use CheckMethod",
			fitted.Model)
	}
	return nil
}

func (c *modelCase) source() *process.Source { return c.Source.Source.(*process.Source) }

func (s *modelSession) warn(text string) {
	if !slices.Contains(s.warnings, text) {
		s.warnings = append(s.warnings, text)
	}
}

// runCase sends the data sets that a study of the same seed draws, as far as they have a built-in fit.
func (s *modelSession) runCase(ctx context.Context, c *modelCase) error {
	source := c.source()
	drawer, reference := source.NewDrawer(), anymodel.NewReference(source)
	seeds := rand.New(rand.NewPCG(s.Seed, 0))
	var batch []anymodel.Request
	points := 0
	for number := range s.Trials {
		d, err := drawer.Draw(&trial.Trial{Number: number, Truths: make([]float64, len(source.Estimands()))})
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		d.Level = s.Level
		if solution, err := reference.Solve(anymodel.Clone(d)); err != nil {
			s.unsent++
			s.why = cmp.Or(s.why, err)
		} else {
			batch = append(batch, anymodel.Request{Solution: solution, Seed: seeds.Int32()})
			points += source.N() * len(d.Columns)
		}
		if points < batchPoints && len(batch) < batchRequests && number < s.Trials-1 {
			continue
		}
		if err := c.ask(ctx, batch, func(i int, fits []external.Fit) { s.enter(c, batch[i], fits) }); err != nil {
			return err
		}
		batch, points = nil, 0
	}
	return nil
}

func (s *modelSession) enter(c *modelCase, r anymodel.Request, fits []external.Fit) {
	t := s.standard.Judge(r.Solution, fits)
	s.answered++
	c.requests++
	if s.Progress != nil {
		s.Progress(s.answered+s.unsent, s.Trials*int64(len(s.cases)))
	}
	if _, panicked := errors.AsType[subject.Panic](t.Failure); t.Failure != nil && !panicked && t.N()-len(t.Theta) < 2 {
		s.refused++
		c.refused++
		return
	}
	if t.Failure == nil {
		c.shortfall = max(c.shortfall, t.Shortfall)
	}
	if t.Shortfall < -s.standard.Tolerance() {
		s.higher++
	}
	if slices.Contains(t.Wrong[standard.W:], true) {
		c.wrong++
	}
	if s.others == nil {
		s.others = t.Others
	}
	for part := range standard.Parts {
		if !t.Given[part] {
			continue
		}
		s.parts[part].add(t.Wrong[part])
		c.parts[part].add(t.Wrong[part])
		if t.Wrong[part] && len(s.samples[part]) < min(samplesInAll, 8+maxSampledPoints/t.N()) {
			s.samples[part] = append(s.samples[part], modelSample{t, r.Seed, c})
		}
	}
}
