package datafile

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile/internal/clock"
	"github.com/mlesim/mlesim/experiments/result"
)

// A scale remembers whether a wanted column holds plain numbers or times, since it cannot hold both.
type scale struct {
	form  clock.Form
	first sighting
	last  float64
	wrap  sighting // the first clock time that falls far below the one before it
}

func isTime(cell string) bool {
	_, form := clock.Parse(cell)
	return form != clock.None
}

// hasSplitTime reports whether a date and its time of day stand in two cells.
func hasSplitTime(cells []string) bool {
	for j := 1; j < len(cells); j++ {
		if isTime(cells[j]) && isTime(cells[j-1]+" "+cells[j]) {
			return true
		}
	}
	return false
}

// timedColumns marks those that hold more times or dates than words. A date
// with the year last counts, so that its refusal is the one that a user sees.
func timedColumns(rows []sampled, width int) []bool {
	votes := make([]int, width)
	for _, r := range rows {
		for j, cell := range r.cells[:min(width, len(r.cells))] {
			switch {
			case r.kinds[j] != textCell:
			case !isProse(cell) && (isTime(cell) || clock.WhyNot(cell) != ""):
				votes[j] += 2
			default:
				votes[j]--
			}
		}
	}
	timed := make([]bool, width)
	for j, v := range votes {
		timed[j] = v > 0
	}
	return timed
}

// keepScale refuses a cell of wanted column i whose form is not that of the first.
func (s *scan) keepScale(i int, form clock.Form, cell string) error {
	column := &s.scales[i]
	if column.first.line == 0 {
		column.form, column.first = form, sighting{s.row.Line, cell}
	}
	if column.form == form {
		return nil
	}
	return s.cellError(s.row.Line, i, cell, fmt.Sprintf("is %v, but %s on line %d is %v; write them all alike",
		form, show(column.first.text), column.first.line, column.form))
}

// takeTime notes a time in wanted column i.
func (s *scan) takeTime(i int, value float64, form clock.Form, cell string) error {
	const fall = 11 // hours, so that a 12-hour clock's step from 12 to 1 counts
	column := &s.scales[i]
	hours := func(v float64) float64 { return math.Floor(v / form.Lead()) }
	if !form.IsDate() && column.first.line > 0 && column.wrap.line == 0 && hours(column.last)-hours(value) >= fall {
		column.wrap = sighting{s.row.Line, cell}
	}
	column.last = value
	return s.keepScale(i, form, cell)
}

// settleTimes turns loaded dates into days, and says what unit each column of times has.
// All dates count from one midnight, so that a formula may subtract two columns.
func (s *scan) settleTimes(values [][]float64) {
	const day = 24 * 3600
	origin := math.Inf(1)
	for i, column := range values {
		if !s.scales[i].form.IsDate() {
			continue
		}
		for _, date := range column {
			if date < origin { // which a missing one is not
				origin = day * math.Floor(date/day)
			}
		}
	}
	s.units = nil
	for i, column := range values {
		scale := s.scales[i]
		if scale.form.IsDate() {
			for k := range column {
				column[k] = (column[k] - origin) / day
			}
		}
		unit := result.Unit{Column: s.title(s.at[i]), Unit: unitOf(scale.form, origin)}
		if unit.Unit != "" {
			s.warnf("read %s as %s", s.mention(s.at[i]), unit.Unit)
		} else if s.census[i].kinds[storedDate].count > 0 {
			unit.Unit = "days, as the workbook counts them" // checkStored has said so
		}
		if unit.Unit != "" && !slices.Contains(s.units, unit) {
			s.units = append(s.units, unit)
		}
		if scale.wrap.line > 0 {
			s.warnf("%s: the time falls back to %s, and was read as an earlier one; "+
				"if the clock went round, write each time with its date, or as the time elapsed",
				s.place(scale.wrap.line, i), show(scale.wrap.text))
		}
	}
}

func unitOf(form clock.Form, origin float64) string {
	switch form {
	case clock.None:
		return ""
	case clock.TwoFields:
		return "minutes since 0:00 if it is h:mm, or seconds if it is m:ss"
	case clock.ThreeFields:
		return "seconds since 0:00:00"
	}
	unit := "days since " + time.Unix(int64(origin), 0).UTC().Format(time.DateOnly)
	if form == clock.ZonedDate {
		unit += " UTC"
	}
	return unit
}

// title is what a report calls the column at j.
func (t *Table) title(j int) string {
	if t.names == nil || t.names[j] == "" {
		return t.mention(j)
	}
	return t.names[j]
}
