package sequence

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Learner is a way to fit the conditionals of an objective.
type Learner string

const (
	// Table counts, with one table for each conditional and ½ added to each count.
	Table Learner = "table"
	// XLNet trains one small network for all conditionals.
	XLNet Learner = "xlnet"
	// Exact fits nothing, and so measures only the Floor.
	Exact Learner = "exact"
)

// The targets that a trial measures for each objective, in nats per sequence or
// per set of predicted positions.
const (
	// KL is the divergence from the source to the fitted model, summed exactly
	// over all sequences.
	KL = "kl"
	// Floor is the same loss for the source's own conditionals, which no fit can
	// beat, averaged over the trial's sequences.
	Floor = "floor"
)

const (
	maxSequences = 10_000_000
	maxOrders    = 10_000
	maxEpochs    = 10_000
	// maxTableWork bounds tables × sequences when the tables of all orders are kept.
	maxTableWork = 100_000_000
	// maxPasses bounds the runs of a network that score all orders: about two minutes.
	maxPasses = 2_000_000
)

// ErrTooManyOrders is wrapped by the error of a scenario that cannot score all
// orders. Setting Orders mends it.
var ErrTooManyOrders = errors.New("sample some")

// A Scenario is one series of trials. Each draws a sample, and fits and scores
// every objective on that same sample.
type Scenario struct {
	Source     *Source
	Objectives []Objective
	Learner    Learner
	// Sequences is the size of a sample.
	Sequences int
	// Orders is how many orders a trial draws, with replacement, to score a
	// shuffled objective. With 0 the score is the exact mean over all orders.
	Orders int
	// Epochs is how often XLNet goes through the sample.
	Epochs int
	// Fixed, if set, stands in for every sequence drawn, so that only orders vary.
	Fixed []int
}

// check reports the first reason that the scenario cannot be run.
func (sc Scenario) check() error {
	switch {
	case sc.Source == nil:
		return errors.New("the scenario has no source")
	case len(sc.Objectives) == 0:
		return errors.New("the scenario has no objective")
	case sc.Learner != Table && sc.Learner != XLNet && sc.Learner != Exact:
		return fmt.Errorf("unknown learner %.40q; use table or xlnet", sc.Learner)
	case sc.Sequences < 1 || sc.Sequences > maxSequences:
		return fmt.Errorf("sequences is %d; give from 1 to the limit of 10 million", sc.Sequences)
	case sc.Orders < 0 || sc.Orders > maxOrders:
		return fmt.Errorf("orders is %d; give from 1 to the limit of %d, or leave it out for all orders",
			sc.Orders, maxOrders)
	case sc.Learner == XLNet && (sc.Epochs < 1 || sc.Epochs > maxEpochs):
		return fmt.Errorf("epochs is %d; give from 1 to the limit of %d", sc.Epochs, maxEpochs)
	case sc.Fixed != nil &&
		(len(sc.Fixed) != sc.Source.length || slices.Min(sc.Fixed) < 0 || slices.Max(sc.Fixed) >= sc.Source.tokens):
		return fmt.Errorf("%v is no sequence of %d tokens from 0 to %d", sc.Fixed, sc.Source.length, sc.Source.tokens-1)
	}
	for i, o := range sc.Objectives {
		if slices.ContainsFunc(sc.Objectives[:i], func(earlier Objective) bool { return earlier.Name == o.Name }) {
			return fmt.Errorf("objective %.40q is given twice; keep one", o.Name)
		}
		if err := o.check(sc.Source.length); err != nil {
			return err
		}
		if err := sc.checkCost(o); err != nil {
			return err
		}
	}
	return nil
}

func (o Objective) check(length int) error {
	if o.Context < 0 {
		return fmt.Errorf("context is %d; give a number of tokens from 0 up", o.Context)
	}
	if o.Predicted != nil && len(o.Predicted) == 0 {
		return errors.New("the mask is empty; give at least one position")
	}
	for i, p := range o.Predicted {
		if p < 0 || p >= length {
			return fmt.Errorf("the mask has position %d; positions count from 0, so this source has 0 to %d",
				p, length-1)
		}
		if slices.Contains(o.Predicted[:i], p) {
			return fmt.Errorf("the mask has position %d twice; keep one", p)
		}
	}
	return o.checkSegment(length)
}

func (o Objective) checkSegment(length int) error {
	switch {
	case o.Segment < 0:
		return fmt.Errorf("segment is %d; give a number of tokens from 1 up", o.Segment)
	case o.Memory < 0:
		return fmt.Errorf("memory is %d; give a number of positions from 0 up", o.Memory)
	case o.Segment == 0 && o.Memory > 0:
		return errors.New("memory is what a segment keeps of earlier ones; give segment too, or leave memory out")
	case o.Segment == 0:
		return nil
	case o.Shuffled || o.Predicted != nil:
		return fmt.Errorf("segment is for the autoregressive objective; study %.40q without it", o.Name)
	case o.Context < length-1:
		return errors.New("segment and context both limit what a prediction sees; keep one")
	}
	return nil
}

func (sc Scenario) checkCost(o Objective) error {
	f := sc.factorize(o)
	if o.View != AllPositions && (sc.Learner != Exact || !f.tablesFit(sc.Source)) {
		return errors.New("a limited view of positions needs the exact learner and a small source")
	}
	if sc.Orders > 0 || !f.shuffled {
		return nil
	}
	if !f.tablesFit(sc.Source) || sc.Learner == XLNet && sc.passes(f) > maxPasses {
		return fmt.Errorf("scoring all %d! orders of %d sequences is over the limit for the %s learner; %w",
			len(f.predicted), len(sc.Source.joint), sc.Learner, ErrTooManyOrders)
	}
	return nil
}

// tablesFit reports whether the tables of all orders may be built and kept.
func (f factorization) tablesFit(s *Source) bool {
	return float64(f.countTerms())*float64(len(s.joint)) <= maxTableWork
}

// passes is how many sequences a network reads to be scored once.
func (sc Scenario) passes(f factorization) float64 {
	orders := 1.0
	if f.shuffled {
		orders = float64(sc.Orders)
		if orders == 0 {
			orders = math.Gamma(float64(len(f.predicted) + 1))
		}
	}
	return orders * float64(power(sc.Source.tokens, f.scored(f.predicted).size()))
}
