// Package clock reads clock times, and dates that have the year first.
package clock

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Form is a way to write a time. Values of two forms are not on one scale.
type Form uint8

const (
	None Form = iota
	// TwoFields is h:mm or m:ss, which nothing tells apart. It counts in its second field.
	TwoFields
	// ThreeFields is h:mm:ss, in seconds.
	ThreeFields
	// LocalDate and ZonedDate may have a time of day, and count seconds from 1970.
	LocalDate
	ZonedDate
)

// IsDate reports whether f has a day.
func (f Form) IsDate() bool { return f >= LocalDate }

// Lead is the size of a clock's first field, in the unit of its values.
func (f Form) Lead() float64 {
	if f == TwoFields {
		return 60
	}
	return 3600
}

func (f Form) String() string {
	return [...]string{"a plain number", "a time of two fields", "a time of three fields",
		"a date with no time zone", "a date with a time zone"}[f]
}

// Parse reads a time or a date. Its Form is None if text is neither.
func Parse(text string) (float64, Form) {
	if len(text) >= 8 && strings.IndexByte("-/.", text[4]) >= 0 && isDigits(text[:4]) {
		return parseDate(text)
	}
	if elapsed, negative := strings.CutPrefix(text, "-"); negative {
		value, form := parseClock(elapsed)
		return -value, form
	}
	return parseClock(text)
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}

func whole(text string, mostDigits int) (n int, ok bool) {
	if len(text) > mostDigits || !isDigits(text) {
		return 0, false
	}
	for i := range len(text) {
		n = 10*n + int(text[i]-'0')
	}
	return n, true
}

// sixtieths reads two digits below 60, with any decimals.
func sixtieths(text string) (float64, bool) {
	if n, ok := whole(text, 2); ok {
		return float64(n), len(text) == 2 && n < 60
	}
	hasDecimals := len(text) > 3 && (text[2] == '.' || text[2] == ',') && isDigits(text[3:])
	if !hasDecimals || !isDigits(text[:2]) || text[0] > '5' {
		return 0, false
	}
	value, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return value, true
}

// parseClock lets the hours pass 24, as elapsed ones do. time.Parse does not.
func parseClock(text string) (float64, Form) {
	half := ""
	if end := len(text) - 2; end > 0 && text[end+1]|0x20 == 'm' {
		text, half = strings.TrimSpace(text[:end]), strings.ToUpper(text[end:])
	}
	first, rest, _ := strings.Cut(text, ":")
	hours, ok := whole(first, 6)
	if !ok || half != "" && (half != "AM" && half != "PM" || hours < 1 || hours > 12) {
		return 0, None
	}
	if half != "" {
		hours %= 12
	}
	if half == "PM" {
		hours += 12
	}
	second, third, hasThird := strings.Cut(rest, ":")
	minutes, ok := sixtieths(second)
	if ok && !hasThird {
		return 60*float64(hours) + minutes, TwoFields
	}
	if seconds, hasSeconds := sixtieths(third); ok && hasSeconds && len(second) == 2 {
		return 3600*float64(hours) + 60*minutes + seconds, ThreeFields
	}
	return 0, None
}

func parseDate(text string) (float64, Form) {
	date, ofDay := text, ""
	if cut := strings.IndexAny(text, "T "); cut >= 0 {
		date, ofDay = text[:cut], strings.TrimSpace(text[cut+1:])
	}
	day, ok := parseDay(date)
	if !ok {
		return 0, None
	}
	if ofDay == "" {
		return float64(day.Unix()), LocalDate
	}
	ofDay, offset, form := cutZone(ofDay)
	elapsed, fields := parseClock(ofDay)
	if fields == TwoFields {
		elapsed *= 60
	}
	if fields == None || elapsed > 24*3600 {
		return 0, None
	}
	return float64(day.Unix()-offset) + elapsed, form
}

// parseDay reads a date that starts with a year and a separator. time.Parse is slow for a million of them.
func parseDay(text string) (time.Time, bool) {
	year, _ := whole(text[:4], 4)
	monthText, dayText, _ := strings.Cut(text[5:], text[4:5])
	month, hasMonth := whole(monthText, 2)
	day, hasDay := whole(dayText, 2)
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date, hasMonth && hasDay && date.Month() == time.Month(month) // 30 February runs over into March
}

// cutZone takes a zone off a time of day, and returns its seconds east of UTC.
func cutZone(text string) (ofDay string, offset int64, form Form) {
	at := strings.IndexAny(text, "ZU+-")
	if at < 0 {
		return text, 0, LocalDate
	}
	for _, layout := range []string{"Z07:00", "Z0700", "Z07", "UTC"} {
		if zone, err := time.Parse(layout, text[at:]); err == nil {
			_, east := zone.Zone()
			return strings.TrimSpace(text[:at]), int64(east), ZonedDate
		}
	}
	return "", 0, None
}

var (
	yearLast = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d\d|\d{4})(?: |$)`)
	})
	namedMonth = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d\d?\.?[ -]\pL{3,9}\.?[ -]\d\d(\d\d)?|\pL{3,9}\.? \d\d?, \d{4})(?: |$)`)
	})
)

// WhyNot words the cause and the fix for a date that has the year last, or returns "".
func WhyNot(text string) string {
	const fix = "write dates with the year first, as in 2024-03-31"
	if namedMonth().MatchString(text) {
		return "seems to be a date with its month in words; " + fix
	}
	m := yearLast().FindStringSubmatch(text)
	if m == nil {
		return ""
	}
	a, _ := whole(m[1], 2)
	b, _ := whole(m[2], 2)
	if a != b && min(a, b) >= 1 && max(a, b) <= 12 {
		return fmt.Sprintf("is an ambiguous date: it could be %d %v or %d %v; %s",
			a, time.Month(b), b, time.Month(a), fix)
	}
	return "is a date in a form that can be read two ways, with the day or the month first; " + fix
}
