package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/block"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
	"github.com/mlesim/mlesim/sim/trial"
)

// A worker runs blocks of one job: it draws each trial, gives it to every
// method, and enters their estimates in its ledger.
type worker struct {
	*job
	estimands []trial.Estimand
	drawer    trial.Drawer
	members   []*member
	ledger    Ledger

	// curve is the drawer if the source is a Scenario, and fast its least squares.
	curve *curveDrawer
	fast  *leastSquares
	// visits is false when the fast path leaves nothing to do trial by trial.
	visits bool

	// generator is under draw.Random. It is seeded anew for the source and for
	// each method, so that none of them moves the draws of another.
	generator rand.PCG
	key       kernel.Key
	draw      trial.Trial

	first      int64 // the current block's first trial
	setAside   bool  // whether Common leaves out the current trial
	seen       Trial
	statistics []statistic
	observed   []Trial // finished trials that wait for Flush
	quantities []tally.Quantity
	pairs      block.Pairs

	// cutShort is the error of a Batcher, whose replies last until the trial cutAt.
	cutShort error
	cutAt    int64
}

func newWorker(j *job, source trial.Source) schedule.Worker {
	w := &worker{
		job:       j,
		estimands: source.Estimands(),
		drawer:    source.NewDrawer(),
		ledger:    Ledger{Level: j.Level},
		visits:    j.visitsTrials(),
		key:       kernel.NewKey(j.Seed, 0, "source"),
		seen:      Trial{Estimates: make([]fit.Estimate, len(j.Estimators)), Errors: make([]error, len(j.Estimators))},
	}
	w.draw = trial.Trial{Random: rand.New(&w.generator), Truths: make([]float64, len(w.estimands))}
	w.curve, _ = w.drawer.(*curveDrawer)
	for _, e := range j.Estimators {
		w.members = append(w.members, w.newMember(e))
	}
	for _, s := range j.Statistics {
		w.statistics = append(w.statistics, w.newStatistic(s))
	}
	if w.curve != nil {
		w.fast = w.curve.leastSquares
	}
	return w
}

func (w *worker) newMember(e Estimator) *member {
	var m *member
	switch {
	case e.program != nil:
		m = w.programMember(e)
	case e.NewMethod != nil:
		method := e.NewMethod()
		m = &member{method: guard(method)}
		m.ties, _ = method.(tieBreaker)
	default:
		m = w.curve.memberFor(e)
	}
	m.name, m.key = e.Name, kernel.NewKey(w.Seed, 0, "method/"+e.Name)
	places, _ := findTargets(m.method.Targets(), w.estimands) // Job has checked them
	m.estimates = make([]trial.Estimate, len(places))
	for _, place := range places {
		a := account{estimand: place}
		if truth := w.estimands[place].Truth; !math.IsNaN(truth) {
			a.centre = truth
		}
		m.accounts = append(m.accounts, a)
	}
	return m
}

func newColumns(count, length int) [][]float64 {
	columns := make([][]float64, count)
	for i := range columns {
		columns[i] = make([]float64, length)
	}
	return columns
}

// A statistic is a Statistic at work in one worker, with its values in the current block.
type statistic struct {
	Statistic
	column []float64
}

func (w *worker) newStatistic(s Statistic) statistic {
	if s.New != nil {
		s.Of = w.ofEstimates(s)
	}
	return statistic{s, make([]float64, w.Plan().Block)}
}

// ofEstimates hands a statistic the estimates that it uses. It has no value if
// its estimator does not have them.
func (w *worker) ofEstimates(s Statistic) func(Trial) float64 {
	i := slices.IndexFunc(w.members, func(m *member) bool { return m.name == s.Estimator })
	var places []int
	for _, target := range s.Uses {
		if i >= 0 {
			places = append(places, slices.Index(w.members[i].method.Targets(), target))
		}
	}
	if i < 0 || slices.Contains(places, -1) {
		return func(Trial) float64 { return math.NaN() }
	}
	of, estimates := s.New(), make([]trial.Estimate, len(places))
	return func(Trial) float64 {
		for j, k := range places {
			estimates[j], _ = w.members[i].outcome(k)
			if !finite(estimates[j].Value()) {
				return math.NaN()
			}
		}
		return of(estimates)
	}
}

// estimand returns an account's target, with its truth in the current trial.
func (w *worker) estimand(a *account) trial.Estimand {
	of := w.estimands[a.estimand]
	if math.IsNaN(of.Truth) {
		of.Truth = w.draw.Truths[a.estimand]
	}
	return of
}

// Prepare has a generator draw a whole stretch of trials, and each program or Batcher
// fit it. If one of those fails, Run returns its error at the first block that it
// did not answer in full.
func (w *worker) Prepare(ctx context.Context, first, count int64) error {
	if generator, ok := w.drawer.(schedule.Preparer); ok {
		if err := generator.Prepare(ctx, first, count); err != nil {
			return err
		}
	}
	for _, m := range w.members {
		if m.preparer == nil || count == 0 {
			continue
		}
		err := m.preparer.Prepare(ctx, first, count)
		if short, ok := errors.AsType[shortBatch](err); ok {
			count = short.answered - short.answered%w.Plan().Block
			w.cutShort, w.cutAt = short.error, first+count
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) Run(ctx context.Context, first, count int64) (tally.Set, error) {
	if w.cutShort != nil && first >= w.cutAt {
		return tally.Set{}, w.cutShort
	}
	waiting := len(w.observed)
	w.first = first
	if err := w.fitBlock(ctx, int(count)); err != nil {
		w.observed = w.observed[:waiting]
		return tally.Set{}, err
	}
	return w.tallyBlock(int(count)), nil
}

func (w *worker) fitBlock(ctx context.Context, count int) error {
	for _, m := range w.members {
		w.openAccounts(m)
	}
	width := count
	if w.fast != nil {
		width = w.fast.sampler.width
	}
	for batch := 0; batch < count; batch += width {
		if w.fast != nil {
			if err := w.fast.fitBatch(w.first+int64(batch), batch, w.visits); err != nil {
				return err
			}
		}
		for at := batch; w.visits && at < min(batch+width, count); at++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := w.visit(at); err != nil {
				return err
			}
		}
	}
	return nil
}

// visit runs the trial at the given place in the block.
func (w *worker) visit(at int) error {
	number := w.first + int64(at)
	data, err := w.drawTrial(number)
	if err != nil && w.Source != nil {
		err = fmt.Errorf("drawing trial %d: %w", number, err)
	}
	if err != nil {
		return err
	}
	if w.fast != nil {
		w.fast.fitTrial(w.curve.last, at)
	}
	data.Level, data.Random = w.Level, w.draw.Random
	for _, m := range w.members {
		if m.variant != nil && !w.watched() {
			continue
		}
		w.generator.Seed(m.key.Seed(number))
		m.estimate(data)
		if _, ends := errors.AsType[*Fault](m.err); ends {
			return fmt.Errorf("estimator %q, trial %d: %w", m.name, number, m.err)
		}
	}
	w.setAside = w.Common && slices.ContainsFunc(w.members, func(m *member) bool { return !m.finished() })
	for _, m := range w.members {
		if m.variant == nil {
			w.enter(m, at)
		}
	}
	if w.watched() {
		w.show(number, at)
	}
	return nil
}

func (w *worker) drawTrial(number int64) (data trial.Data, err error) {
	defer catch(&err)
	w.draw.Number = number
	w.generator.Seed(w.key.Seed(number))
	for i, e := range w.estimands {
		w.draw.Truths[i] = e.Truth
	}
	data, err = w.drawer.Draw(&w.draw)
	if err != nil {
		return data, err
	}
	for i, e := range w.estimands {
		if truth := w.draw.Truths[i]; !finite(truth) || finite(e.Truth) && truth != e.Truth {
			return data, fmt.Errorf("it left the truth of %q at %g: a truth that varies must be NaN in Estimands, "+
				"and set to a finite number in every trial", e.Name, truth)
		}
	}
	if len(data.Names) != len(data.Columns) {
		return data, fmt.Errorf("it gave %d names for %d columns: name each once", len(data.Names), len(data.Columns))
	}
	return data, nil
}

// show gives the current trial to Statistics, and keeps a copy for Observe.
func (w *worker) show(number int64, at int) {
	t := &w.seen
	t.Number = number
	if w.curve != nil {
		t.Data = w.curve.last
	}
	for i, m := range w.members {
		t.Errors[i] = m.err
		if m.curve != nil {
			t.Estimates[i] = m.curve.last
		}
	}
	for _, s := range w.statistics {
		s.column[at] = math.NaN()
		if !w.setAside {
			s.column[at] = s.Of(*t)
		}
	}
	if w.Observe == nil {
		return
	}
	kept := Trial{Number: number, Errors: slices.Clone(t.Errors), Entries: make([]Entry, 0, len(w.members)*len(w.estimands))}
	for i, m := range w.members {
		kept.Estimates = append(kept.Estimates, t.Estimates[i].Clone())
		for k := range m.accounts {
			e, err := m.outcome(k)
			e = e.WithLimits(w.ledger.limits(e))
			kept.Entries = append(kept.Entries, Entry{m.name, w.estimand(&m.accounts[k]), e, err != nil})
		}
	}
	w.observed = append(w.observed, kept)
}

// Flush hands the finished trials to Observe.
func (w *worker) Flush() error {
	for _, t := range w.observed {
		if err := w.Observe(t); err != nil {
			return err
		}
	}
	w.observed = w.observed[:0]
	return nil
}

func (w *worker) tallyBlock(count int) tally.Set {
	quantities := w.quantities[:0]
	if w.fast != nil {
		w.fast.summarise(count)
	}
	for _, m := range w.members {
		start := len(quantities)
		quantities = w.appendTallies(quantities, m, count)
		w.pair(m, quantities[start:], count)
	}
	for _, s := range w.statistics {
		errors := momentsOfFinite(s.column[:count], 0)
		quantities = append(quantities, tally.Quantity{Estimator: s.Estimator, Target: s.Target, Errors: errors})
	}
	w.quantities = quantities
	return tally.Set{Quantities: quantities}
}
