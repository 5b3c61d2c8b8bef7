package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
)

func (b *book) warnings(wide bool) (warnings []string) {
	places := "rows"
	if wide {
		places = "cells"
	}
	var all, failed, noSE, noInterval, noP int64
	var uneven []*cell
	for _, g := range b.groups {
		most := slices.MaxFunc(g.cells, func(x, y *cell) int { return cmp.Compare(x.Trials, y.Trials) }).Trials
		for _, c := range g.cells {
			all, failed = all+c.Trials, failed+c.Trials-c.Errors.N
			if c.Detail.Reported.A.N > 0 {
				noSE += c.Errors.N - c.Detail.Reported.A.N
			}
			if c.Intervals > 0 {
				noInterval += c.Errors.N - c.Intervals
			}
			if c.withP > 0 {
				noP += c.Errors.N - c.withP
			}
			if c.Trials < most {
				uneven = append(uneven, c)
			}
		}
	}
	warn := func(count int64, text string) {
		if count > 0 {
			warnings = append(warnings, fmt.Sprintf("In %d of %d %s %s.", count, all, places, text))
		}
	}
	warn(failed, "there is no estimate. They count as failures, and are left out of the other measures")
	warn(noSE, "an estimate has no standard error. They are left out of only the measures that need one")
	if noInterval != noSE {
		warn(noInterval, "an estimate has no interval. They are left out of only the measures that need one")
	}
	warn(noP, "an estimate has no p-value. For power they go by their interval, or without one are left out")
	if len(uneven) > 0 {
		warnings = append(warnings, fmt.Sprintf("There are fewer rows (%d) for %s than for another method there. "+
			"If failed fits were not saved, its failures are understated.", uneven[0].Trials, uneven[0]))
	}
	return append(warnings, b.lookalikes()...)
}

// lookalikes points out names that were kept apart but may be one: 50 and 50.0, or OLS and ols.
func (b *book) lookalikes() (warnings []string) {
	first, warned := map[result.Setting]string{}, map[string]bool{}
	see := func(column, word string) {
		key := result.Setting{Name: column, Value: strings.ToLower(word)}
		if number, err := strconv.ParseFloat(word, 64); err == nil {
			key.Value = result.NumberSetting(column, number).Value
		}
		first[key] = cmp.Or(first[key], word)
		if first[key] != word && !warned[column] {
			warned[column] = true
			warnings = append(warnings, fmt.Sprintf("The values %q and %q of %s were kept apart. "+
				"If they are the same, spell them alike.", first[key], word, column))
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
