package summary

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments/internal/limit"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/tally"
)

// A book holds the tallies of all the estimates.
type book struct {
	groups     []*group
	groupByKey map[string]*group
	cellByKey  map[string]*cell
	estimators []string // in order of appearance
	order      map[string]int
	trials     trialNumbers
	ledger     sim.Ledger
	key        []byte
}

// A group is the estimators of one target in one scenario.
type group struct {
	scenario  result.Label
	cells     []*cell
	reference *cell
}

func newBook(level float64) *book {
	return &book{
		groupByKey: map[string]*group{}, cellByKey: map[string]*cell{}, order: map[string]int{},
		trials: trialNumbers{}, ledger: sim.Ledger{Level: level},
	}
}

// find returns e's cell, or nil, and leaves its key in b.key. The first
// groupKey bytes of that are the key of its group.
func (b *book) find(e *result.Estimate) (c *cell, groupKey int) {
	add := func(word string) { b.key = append(append(b.key, word...), 0xff) } // no byte of UTF-8
	b.key = b.key[:0]
	for _, s := range e.Scenario {
		add(s.Name)
		add(s.Value)
	}
	add(e.Target)
	groupKey = len(b.key)
	add(e.Estimator)
	return b.cellByKey[string(b.key)], groupKey
}

// enter is the first pass.
func (b *book) enter(e *result.Estimate) error {
	if err := checkEstimate(e); err != nil {
		return err
	}
	c, groupKey := b.find(e)
	if c == nil {
		if len(b.cellByKey) == limit.MaxScenarios {
			return errors.New("the scenarios times the methods are past the limit of 100,000: " +
				"group by columns that have few values")
		}
		c = b.newCell(e, string(b.key), groupKey)
	}
	if e.Trial != "" && !c.seen.add(b.trials.number(e.Trial)) {
		return fmt.Errorf("replicate %q comes twice for %s: %w", e.Trial, c, result.ErrRepeatedTrial)
	}
	c.enter(e, &b.ledger)
	return nil
}

func (b *book) newCell(e *result.Estimate, key string, groupKey int) *cell {
	g := b.groupByKey[key[:groupKey]]
	if g == nil {
		g = &group{scenario: append(result.Label{}, e.Scenario...)}
		b.groups, b.groupByKey[key[:groupKey]] = append(b.groups, g), g
	}
	if _, known := b.order[e.Estimator]; !known {
		b.order[e.Estimator], b.estimators = len(b.estimators), append(b.estimators, e.Estimator)
	}
	q := &tally.Quantity{Estimator: e.Estimator, Target: e.Target, Detail: new(tally.Detail)}
	c := &cell{
		Cell:  rows.Cell{Scenario: g.scenario, Quantity: q, MayNotSettle: true, CoveredDebiased: new(int64)},
		group: g,
		seen:  trialSet{},
	}
	g.cells, b.cellByKey[key] = append(g.cells, c), c
	return c
}

func checkEstimate(e *result.Estimate) error {
	switch {
	case math.IsNaN(e.Truth-e.Truth) || math.IsInf(e.Value, 0) || math.IsInf(e.SE, 0):
		return errors.New("the true value, estimate or standard error is not finite: correct it")
	case e.SE < 0:
		return fmt.Errorf("the standard error is %g: it cannot be negative, so check the choice of column", e.SE)
	case e.DF <= 0:
		return fmt.Errorf("the degrees of freedom are %g: give a positive number, or Inf for a z interval", e.DF)
	case e.HasP && (e.P < 0 || e.P > 1):
		return fmt.Errorf("the p-value is %g: it lies from 0 to 1, so check the choice of column", e.P)
	case e.Lower > e.Upper:
		return fmt.Errorf("the lower limit %g is above the upper limit %g: check the choice of columns",
			e.Lower, e.Upper)
	}
	return nil
}

// chooseReference settles the reference estimator, and one order of estimators for all groups.
func (b *book) chooseReference(name string) (string, error) {
	if len(b.estimators) == 0 {
		return "", errors.New("there are no estimates to summarise")
	}
	at, known := b.order[cmp.Or(name, b.estimators[0])]
	if !known {
		at = slices.IndexFunc(b.estimators, func(have string) bool { return strings.EqualFold(have, name) })
	}
	if at < 0 {
		return "", fmt.Errorf("the reference %q is not among the methods: choose one of %s",
			name, quoteSome(b.estimators))
	}
	for _, g := range b.groups {
		slices.SortFunc(g.cells, func(x, y *cell) int { return b.order[x.Estimator] - b.order[y.Estimator] })
		for _, c := range g.cells {
			if c.Estimator == b.estimators[at] {
				g.reference = c
			}
		}
	}
	return b.estimators[at], nil
}

func quoteSome(words []string) string {
	const most = 8
	var quoted []string
	for _, word := range words[:min(len(words), most)] {
		quoted = append(quoted, strconv.Quote(word))
	}
	if len(words) > most {
		quoted = append(quoted, "...")
	}
	return strings.Join(quoted, ", ")
}

// ErrChanged says that the second pass did not meet the estimates of the first.
var ErrChanged = errors.New("the estimates changed while they were read: wait until they are all written")

// revisit is the second pass, for what needs the bias or the set of all trials.
func (b *book) revisit(e *result.Estimate) error {
	c, _ := b.find(e)
	if c == nil {
		return ErrChanged
	}
	c.revisit(e, &b.ledger)
	reference := c.group.reference
	if e.Trial == "" || reference == nil || len(b.estimators) == 1 {
		return nil
	}
	trial, miss := b.trials.number(e.Trial), e.Value-e.Truth
	if c != reference {
		if reference.seen.has(trial) {
			c.pair(trial, miss, false)
		}
		return nil
	}
	for _, other := range c.group.cells {
		if other != c && other.seen.has(trial) {
			other.pair(trial, miss, true)
		}
	}
	return nil
}

func (b *book) checkRevisited() error {
	for _, c := range b.cellByKey {
		if c.revisited != c.Trials {
			return ErrChanged
		}
	}
	return nil
}
