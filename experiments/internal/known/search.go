package known

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/suggest"
)

// A search looks for the rows of one expectation, and remembers what it met
// instead, for the error if it finds none.
type search struct {
	answer
	formula string
	matched bool

	// settings names those of all scenarios, and values holds theirs for each
	// setting of Where. met says which of those some scenario has.
	settings seen
	values   []seen
	met      []bool
	// Each of these lists is from where all before it matched.
	estimators, targets, measures seen
}

// seen lists distinct names, up to more than an error can show.
type seen []string

func (s *seen) add(names ...string) {
	const most = 1000
	for _, name := range names {
		if len(*s) < most && !slices.Contains(*s, name) {
			*s = append(*s, name)
		}
	}
}

func (s seen) String() string {
	const most = 12
	if len(s) > most {
		return strings.Join(s[:most], ", ") + ", ..."
	}
	return strings.Join(s, ", ")
}

// find returns the cell that has the expectation's row in a scenario, or nil.
func (s *search) find(sc Scenario) *rows.Cell {
	if !s.appliesTo(sc.Label) {
		return nil
	}
	for _, c := range sc.Cells {
		s.estimators.add(c.Estimator)
		if c.Estimator == s.Estimator {
			s.targets.add(c.Target)
		}
		if !s.isOf(c) {
			continue
		}
		measures := sc.measures(c)
		s.measures.add(measures...)
		if slices.Contains(measures, string(s.Measure)) {
			s.matched = true
			return c
		}
	}
	return nil
}

func (s *search) appliesTo(label result.Label) bool {
	if s.values == nil {
		s.values, s.met = make([]seen, len(s.Where)), make([]bool, len(s.Where))
	}
	count := 0
	for _, have := range label {
		s.settings.add(have.Name)
		for j, want := range s.Where {
			if want.Name != have.Name {
				continue
			}
			s.values[j].add(have.Value)
			if sameValue(have, want) {
				s.met[j] = true
				count++
			}
		}
	}
	return count == len(s.Where)
}

// sameValue lets 0.3 stand for a setting that was worked out as 3*0.1, and "1/3" for its value.
func sameValue(have, want result.Setting) bool {
	if !have.Numeric || have.Value == want.Value {
		return have.Value == want.Value
	}
	a, _ := strconv.ParseFloat(have.Value, 64)
	b, err := strconv.ParseFloat(want.Value, 64)
	if err != nil {
		b, err = process.Evaluate(want.Value, nil, nil)
	}
	return err == nil && math.Abs(a-b) <= 1e-14*math.Abs(a)
}

// whyNot says where the search first found nothing.
func (s *search) whyNot() error {
	for j, want := range s.Where {
		switch {
		case len(s.settings) == 0:
			return fmt.Errorf("where names %q, and this study has no settings: leave it out", want.Name)
		case len(s.values[j]) == 0:
			return fmt.Errorf("where: %w", suggest.Unknown("setting", want.Name, s.settings))
		case !s.met[j]:
			return fmt.Errorf("where: no scenario has %v: choose from %v", result.Label{want}, s.values[j])
		}
	}
	switch {
	case len(s.estimators) == 0:
		return fmt.Errorf("where: no scenario has all of %v together: correct one", s.Where)
	case len(s.targets) == 0:
		return suggest.Unknown("estimator", s.Estimator, s.estimators)
	case len(s.measures) == 0:
		return fmt.Errorf("for this estimator: %w", suggest.Unknown("target", s.Target, s.targets))
	}
	return fmt.Errorf("this estimator and target have no %s in this study: choose from %s",
		s.Measure, strings.Join(s.measures, ", "))
}
