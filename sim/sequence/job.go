package sequence

import (
	"context"
	"math/rand/v2"

	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
)

// Job returns the scenario's trials, for the scheduler. Its tallies name each
// objective as the estimator, with the targets KL and Floor.
//
// A trial's sample depends only on the source, the seed, Sequences and the
// trial's number, so objectives and learners are compared on the same data.
func (sc Scenario) Job(seed uint64, trials int64) (schedule.Job, error) {
	if err := sc.check(); err != nil {
		return nil, err
	}
	return &job{sc, seed, trials}, nil
}

type job struct {
	Scenario
	seed   uint64
	trials int64
}

func (j *job) Plan() schedule.Plan {
	const drawCost, cellCost, trainCost, passCost, blockCost = 4, 8, 150e3, 60e3, 2e6 // nanoseconds
	outcomes, n := float64(len(j.Source.joint)), float64(j.Sequences)
	p := schedule.Plan{Trials: j.trials, Block: 1, Cost: drawCost * n, Scratch: int64(40 * outcomes)}
	const quantityBytes = 212
	p.Quantities = 2 * int64(len(j.Objectives))
	p.TallyBytes = quantityBytes * p.Quantities
	for _, o := range j.Objectives {
		p.Shared += int64(8 * outcomes)
		f := j.factorize(o)
		terms := float64(f.countTerms())
		if f.tablesFit(j.Source) {
			p.Shared += int64(16 * f.cells(j.Source.tokens))
		}
		if f.shuffled && j.Orders > 0 {
			terms = float64(j.Orders * len(f.predicted))
		}
		p.Cost += cellCost * terms * outcomes
		if j.Learner == XLNet {
			p.Cost += trainCost*n*float64(j.Epochs) + passCost*j.passes(f)
		}
	}
	if j.Learner == XLNet {
		p.Scratch += int64(4*n) + 4<<20
		return p
	}
	// The block must not depend on the objectives, so it goes by a typical one.
	typical := drawCost*n + cellCost*outcomes*float64(j.Source.length*max(1, j.Orders))
	for float64(2*p.Block)*typical <= blockCost {
		p.Block *= 2
	}
	return p
}

func (j *job) Open() (func() schedule.Worker, error) {
	var scorers []*scorer
	for _, o := range j.Objectives {
		scorers = append(scorers, newScorer(j.Source, j.factorize(o), o.View))
	}
	return func() schedule.Worker {
		w := &worker{
			job: j, scorers: scorers,
			data:     newStream(j, "sequence"),
			orders:   newStream(j, "sequence/orders"),
			training: newStream(j, "sequence/training"),
		}
		if j.Learner == XLNet {
			w.network = newNetworkLearner(j.Source)
		}
		return w
	}, nil
}

// A stream gives each trial its own random numbers for one purpose.
type stream struct {
	key kernel.Key
	pcg rand.PCG
}

func newStream(j *job, purpose string) stream {
	return stream{key: kernel.NewKey(j.seed, j.Sequences, purpose)}
}

func (s *stream) start(trial int64) *rand.PCG {
	s.pcg.Seed(s.key.Seed(trial))
	return &s.pcg
}

type worker struct {
	*job
	scorers                []*scorer
	data, orders, training stream

	sample  sample
	counter counter
	network *networkLearner
}

func (w *worker) Run(ctx context.Context, first, count int64) (tally.Set, error) {
	kl, floor := make([]tally.Moments, len(w.scorers)), make([]tally.Moments, len(w.scorers))
	for trial := first; trial < first+count; trial++ {
		if w.Fixed != nil {
			w.sample.repeat(w.Source, w.Sequences, w.Fixed)
		} else {
			w.sample.draw(w.Source, w.Sequences, w.data.start(trial))
		}
		for i, s := range w.scorers {
			fitted, exact, err := w.losses(ctx, s, trial)
			if err != nil {
				return tally.Set{}, err
			}
			kl[i].Add(fitted - s.entropy)
			floor[i].Add(exact - s.sourceLoss(&w.sample))
		}
	}
	set := tally.Set{First: first, Trials: count}
	for i, o := range w.Objectives {
		if w.Learner != Exact {
			set.Quantities = append(set.Quantities, tally.Quantity{Estimator: o.Name, Target: KL, Errors: kl[i]})
		}
		set.Quantities = append(set.Quantities, tally.Quantity{Estimator: o.Name, Target: Floor, Errors: floor[i]})
	}
	return set, nil
}

// losses returns the fitted model's expected loss on the source, and the mean
// loss of the source's own conditionals on the sample, over the trial's orders.
func (w *worker) losses(ctx context.Context, s *scorer, trial int64) (fitted, exact float64, err error) {
	terms, orders := s.terms, [][]int(nil)
	if s.shuffled && w.Orders > 0 {
		orders = s.drawOrders(w.Orders, w.orders.start(trial))
		terms = s.termsOf(orders)
	}
	for _, t := range terms {
		if err := ctx.Err(); err != nil {
			return 0, 0, err
		}
		b := s.table(t.term)
		exact += t.weight * b.exactLoss(&w.sample)
		if w.Learner == Table {
			fitted += t.weight * w.counter.loss(b, w.Source.tokens, &w.sample)
		}
	}
	if w.Learner == XLNet {
		fitted, err = w.networkLoss(ctx, s.factorization, orders, trial)
	}
	return fitted, exact, err
}

func (w *worker) networkLoss(ctx context.Context, f factorization, orders [][]int, trial int64) (mean float64, err error) {
	if err := w.network.train(ctx, f, &w.sample, w.Epochs, w.training.start(trial)); err != nil {
		return 0, err
	}
	if orders == nil {
		orders = f.allOrders()
	}
	for _, order := range orders {
		loss, err := w.network.loss(ctx, f, order)
		if err != nil {
			return 0, err
		}
		mean += loss / float64(len(orders))
	}
	return mean, nil
}
