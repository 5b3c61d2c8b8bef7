package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An Estimate is what one estimator made of one target in one trial. A number
// that is not there is NaN.
type Estimate struct {
	Scenario          Label
	Estimator, Target string
	// Trial names the data set. Estimators are paired by it, unless it is empty.
	Trial string
	// Value is NaN if the fit failed.
	Truth, Value float64
	// Lower and Upper are interval limits. Without them the interval comes from
	// SE and DF, which is +Inf for a z interval.
	SE, DF, Lower, Upper float64
}

// A Summary says how estimates from elsewhere are to be summarised.
type Summary struct {
	// Source names where they came from, for the report.
	Source string `json:"source"`
	// Reference is the estimator that relative_precision compares with. The
	// default is the first.
	Reference string `json:"reference"`
	// NormalMCSE asks for the textbook Monte Carlo errors of sd, relative_se_error
	// and relative_precision, which assume normal estimates.
	NormalMCSE bool `json:"normal_mcse"`
	// Level is that of the intervals formed from standard errors. Zero means 0.95.
	Level float64 `json:"level"`
}

// Summarize gives every performance measure of some estimates, with its Monte
// Carlo error. There is no theory, and so no verdict.
//
// each must pass the same estimates to visit whenever it is called, and return
// visit's first error. It is called twice, and may reuse one Estimate and its
// Scenario. Any error but an interruption is an [*InputError].
func Summarize(ctx context.Context, s Summary, each func(visit func(*Estimate) error) error) (*Result, error) {
	started := time.Now()
	s.Level = cmp.Or(s.Level, 0.95)
	if !(s.Level > 0 && s.Level < 1) {
		return nil, &InputError{fmt.Errorf("level is %g: give a share between 0 and 1, such as 0.95", s.Level)}
	}
	b := newBook(s.Level)
	pass := func(visit func(*Estimate) error) error {
		count := 0
		return each(func(e *Estimate) error {
			if count++; count%4096 == 0 && ctx.Err() != nil {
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
		return nil, &InputError{err}
	}
	result := NewResult("summarize", Study{Level: s.Level}, 1, started)
	result.Summary, result.Warnings = &s, b.warnings()
	for _, g := range b.groups {
		for _, c := range g.cells {
			result.Rows = c.appendRows(result.Rows, s)
		}
	}
	return result, nil
}

// A book holds the tallies of all the estimates.
type book struct {
	groups     []*group
	groupByKey map[string]*group
	cellByKey  map[string]*cell
	estimators []string // in order of appearance
	order      map[string]int
	trials     trialNumbers
	criticals  criticals
	key        []byte
}

// A group is the estimators of one target in one scenario.
type group struct {
	scenario  Label
	target    string
	cells     []*cell
	reference *cell
}

func newBook(level float64) *book {
	return &book{
		groupByKey: map[string]*group{}, cellByKey: map[string]*cell{}, order: map[string]int{},
		trials: trialNumbers{}, criticals: criticals{level: level, byDF: map[float64]float64{}},
	}
}

// find returns e's cell, or nil, and leaves its key in b.key. The first
// groupKey bytes of that are the key of its group.
func (b *book) find(e *Estimate) (c *cell, groupKey int) {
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
func (b *book) enter(e *Estimate) error {
	if err := e.check(); err != nil {
		return err
	}
	c, groupKey := b.find(e)
	if c == nil {
		if len(b.cellByKey) == maxScenarios {
			return errors.New("the scenarios times the methods are past the limit of 100,000: group by columns that have few values")
		}
		c = b.newCell(e, string(b.key), groupKey)
	}
	if e.Trial != "" && !c.seen.add(b.trials.number(e.Trial)) {
		return fmt.Errorf("replicate %q comes twice for %s: name every column that tells rows apart with --by-col or --method-col, or remove the repeat", e.Trial, c)
	}
	c.enter(e, &b.criticals)
	return nil
}

func (b *book) newCell(e *Estimate, key string, groupKey int) *cell {
	g := b.groupByKey[key[:groupKey]]
	if g == nil {
		g = &group{scenario: append(Label{}, e.Scenario...), target: e.Target}
		b.groups, b.groupByKey[key[:groupKey]] = append(b.groups, g), g
	}
	if _, known := b.order[e.Estimator]; !known {
		b.order[e.Estimator], b.estimators = len(b.estimators), append(b.estimators, e.Estimator)
	}
	c := &cell{group: g, estimator: e.Estimator, seen: trialSet{}}
	g.cells, b.cellByKey[key] = append(g.cells, c), c
	return c
}

func (e *Estimate) check() error {
	switch {
	case math.IsNaN(e.Truth-e.Truth) || math.IsInf(e.Value, 0) || math.IsInf(e.SE, 0):
		return errors.New("the true value, estimate or standard error is not finite: correct it")
	case e.SE < 0:
		return fmt.Errorf("the standard error is %g: it cannot be negative, so check the choice of column", e.SE)
	case e.DF <= 0:
		return fmt.Errorf("the degrees of freedom are %g: give a positive number, or Inf for a z interval", e.DF)
	case e.Lower > e.Upper:
		return fmt.Errorf("the lower limit %g is above the upper limit %g: check the choice of columns", e.Lower, e.Upper)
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
		return "", fmt.Errorf("the reference %q is not among the methods: choose one of %s", name, quoteSome(b.estimators))
	}
	for _, g := range b.groups {
		slices.SortFunc(g.cells, func(x, y *cell) int { return b.order[x.estimator] - b.order[y.estimator] })
		for _, c := range g.cells {
			if c.alone = len(b.estimators) == 1; c.estimator == b.estimators[at] {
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

var errChanged = errors.New("the estimates changed while they were read: wait until they are all written")

// revisit is the second pass, for what needs the bias or the set of all trials.
func (b *book) revisit(e *Estimate) error {
	c, _ := b.find(e)
	if c == nil {
		return errChanged
	}
	c.revisit(e, &b.criticals)
	reference := c.group.reference
	if e.Trial == "" || reference == nil || c.alone {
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
		if c.revisited != c.trials {
			return errChanged
		}
	}
	return nil
}

func (b *book) warnings() (warnings []string) {
	var all, failed, noSE, noInterval int64
	var uneven []*cell
	for _, g := range b.groups {
		most := slices.MaxFunc(g.cells, func(x, y *cell) int { return cmp.Compare(x.trials, y.trials) }).trials
		for _, c := range g.cells {
			all, failed = all+c.trials, failed+c.trials-c.errors.N
			if c.reported.A.N > 0 {
				noSE += c.errors.N - c.reported.A.N
			}
			if c.intervals > 0 {
				noInterval += c.errors.N - c.intervals
			}
			if c.trials < most {
				uneven = append(uneven, c)
			}
		}
	}
	warn := func(count int64, text string) {
		if count > 0 {
			warnings = append(warnings, fmt.Sprintf("In %d of %d rows %s.", count, all, text))
		}
	}
	warn(failed, "there is no estimate. They count as failures, and are left out of the other measures")
	warn(noSE, "an estimate has no standard error. They are left out of only the measures that need one")
	if noInterval != noSE {
		warn(noInterval, "an estimate has no interval. They are left out of coverage and power only")
	}
	if len(uneven) > 0 {
		warnings = append(warnings, fmt.Sprintf("There are fewer rows (%d) for %s than for another method there. If failed fits were not saved, its failures are understated.", uneven[0].trials, uneven[0]))
	}
	return append(warnings, b.lookalikes()...)
}

// lookalikes points out names that were kept apart but may be one: 50 and 50.0, or OLS and ols.
func (b *book) lookalikes() (warnings []string) {
	first, warned := map[Setting]string{}, map[string]bool{}
	see := func(column, word string) {
		key := Setting{Name: column, Value: strings.ToLower(word)}
		if number, err := strconv.ParseFloat(word, 64); err == nil {
			key.Value = formatNumber(number)
		}
		if first[key] = cmp.Or(first[key], word); first[key] != word && !warned[column] {
			warned[column] = true
			warnings = append(warnings, fmt.Sprintf("The values %q and %q of %s were kept apart. If they are the same, spell them alike.", first[key], word, column))
		}
	}
	for _, name := range b.estimators {
		see("the method", name)
	}
	for _, g := range b.groups {
		for _, s := range g.scenario {
			see(strconv.Quote(s.Name), s.Value)
		}
	}
	return warnings
}
