package sim

import (
	"context"
	"fmt"
	"math"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
)

// A worker runs blocks of one simulation. Least squares is done once for all
// the estimators that rest on it; the others fit trial by trial.
type worker struct {
	*shared
	sampler      *Sampler
	leastSquares *leastSquares // nil if no estimator rests on it
	members      []member
	visits       bool
	trial        Trial
	statistics   [][]float64 // one column of the block for each Statistic
	observed     []Trial     // finished trials that wait for Flush
	quantities   []tally.Quantity
}

// A member is one estimator at work. One of its first three fields is set.
type member struct {
	variant   *variant
	estimator fit.Estimator
	program   *program
	ledger    ledger
}

func (sh *shared) newWorker() schedule.Worker {
	block := int(sh.Plan().Block)
	w := &worker{shared: sh, sampler: sh.population.newSampler(), visits: sh.visitsTrials()}
	w.trial.Estimates, w.trial.Errors = make([]fit.Estimate, len(sh.Estimators)), make([]error, len(sh.Estimators))
	w.statistics = newColumns(len(sh.Statistics), block)
	for _, e := range sh.Estimators {
		m := member{ledger: ledger{of: sh, name: e.Name, block: block}}
		switch {
		case e.isLeastSquares():
			if w.leastSquares == nil {
				w.leastSquares = newLeastSquares(sh, block)
			}
			m.variant = w.leastSquares.variant(e.Name)
		case len(e.Command) > 0:
			m.program = newProgram(e, sh.Simulation)
		case e.New != nil:
			m.estimator = &guarded{make: e.New}
		default:
			m.estimator, _ = fit.ByName(e.Name) // Job has checked the name
		}
		w.members = append(w.members, m)
	}
	return w
}

func newColumns(count, length int) [][]float64 {
	columns := make([][]float64, count)
	for i := range columns {
		columns[i] = make([]float64, length)
	}
	return columns
}

// Prepare has each outside program fit a whole stretch of trials.
func (w *worker) Prepare(ctx context.Context, first, count int64) error {
	for _, m := range w.members {
		if m.program != nil {
			if err := m.program.fitAll(ctx, w.sampler, first, count); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *worker) Run(ctx context.Context, first, count int64) (tally.Set, error) {
	waiting := len(w.observed)
	if err := w.fitBlock(ctx, first, int(count)); err != nil {
		w.observed = w.observed[:waiting]
		return tally.Set{}, err
	}
	return w.tallyBlock(first, int(count)), nil
}

func (w *worker) fitBlock(ctx context.Context, first int64, count int) error {
	for i := range w.members {
		if m := &w.members[i]; m.variant == nil {
			m.ledger.start(first)
		}
	}
	for at := 0; at < count; at += lanes {
		if err := w.sampler.draw(first + int64(at)); err != nil {
			return err
		}
		if w.leastSquares != nil {
			w.leastSquares.fitGroup(w.sampler, at, w.visits)
		}
		for lane := 0; w.visits && lane < min(lanes, count-at); lane++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := w.visit(first+int64(at+lane), at+lane); err != nil {
				return err
			}
		}
	}
	return nil
}

// visit does all that needs one trial at a time; at is its place in the block.
func (w *worker) visit(number int64, at int) error {
	t := &w.trial
	t.Number, t.Data = number, w.sampler.lane(at%lanes)
	t.Data.Level = w.Level
	if w.leastSquares != nil {
		w.leastSquares.fitTrial(t.Data, at)
	}
	for i := range w.members {
		m := &w.members[i]
		switch {
		case m.variant != nil:
			if len(w.Statistics) > 0 || w.Observe != nil {
				t.Estimates[i], t.Errors[i] = m.variant.estimate(at)
			}
			continue
		case m.program != nil:
			t.Estimates[i], t.Errors[i] = m.program.reply(number)
		default:
			t.Estimates[i], t.Errors[i] = m.estimator.Fit(t.Data)
		}
		if err := checkReply(t.Estimates[i], t.Errors[i], len(w.Target)); err != nil {
			return fmt.Errorf("estimator %q, trial %d: %w", m.ledger.name, number, err)
		}
		t.Errors[i] = m.ledger.add(at, t.Estimates[i], t.Errors[i])
	}
	for i, s := range w.Statistics {
		w.statistics[i][at] = s.Of(*t)
	}
	if w.Observe != nil {
		w.observed = append(w.observed, t.withoutData())
	}
	return nil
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

func (t *Trial) withoutData() Trial {
	kept := Trial{Number: t.Number, Errors: append([]error(nil), t.Errors...)}
	for _, e := range t.Estimates {
		kept.Estimates = append(kept.Estimates, cloneEstimate(e))
	}
	return kept
}

func (w *worker) tallyBlock(first int64, count int) tally.Set {
	set := tally.Set{Quantities: w.quantities[:0]}
	if w.leastSquares != nil {
		w.leastSquares.summarise(count)
	}
	for i := range w.members {
		m, start := &w.members[i], len(set.Quantities)
		if m.variant != nil {
			set.Quantities = m.variant.appendTallies(set.Quantities, &m.ledger, first, count)
		} else {
			set.Quantities = m.ledger.appendTallies(set.Quantities, count)
		}
		if reference := &w.members[0]; i > 0 && (m.variant == nil || reference.variant == nil) {
			for j, truth := range w.Target {
				set.Quantities[start+1+j].Paired = pairOf(w.column(m, j)[:count], w.column(reference, j), truth)
			}
		}
	}
	for i, s := range w.Statistics {
		set.Quantities = append(set.Quantities, tally.Quantity{
			Estimator: s.Estimator, Target: s.Target, Errors: momentsOfFinite(w.statistics[i][:count], 0),
		})
	}
	w.quantities = set.Quantities
	return set
}

// column returns a member's estimates of coefficient j in this block.
func (w *worker) column(m *member, j int) []float64 {
	if m.variant != nil {
		return w.leastSquares.out.W[j]
	}
	return m.ledger.columns[1+j]
}

func pairOf(a, b []float64, truth float64) *tally.Pair {
	var p tally.Pair
	for i := range a {
		if finite(a[i]) && finite(b[i]) {
			p.Add(a[i]-truth, b[i]-truth)
		}
	}
	return &p
}

func momentsOf(values []float64, truth float64) tally.Moments {
	if len(values) == 0 {
		return tally.Moments{}
	}
	m := tally.Moments{N: int64(len(values))}
	m.Mean, m.M2, m.M3, m.M4 = kernel.Central(values, truth)
	return m
}

// momentsOfFinite leaves out what is not finite.
func momentsOfFinite(values []float64, truth float64) tally.Moments {
	if m := momentsOf(values, truth); !math.IsNaN(m.M2) && finite(m.Mean) {
		return m
	}
	var kept []float64
	for _, v := range values {
		if finite(v) {
			kept = append(kept, v)
		}
	}
	return momentsOf(kept, truth)
}
