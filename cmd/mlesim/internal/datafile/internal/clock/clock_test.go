package clock

import (
	"math"
	"testing"
	"time"
)

// FuzzParse holds any text to a finite value, and what package time reads to the same instant.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"2024-02-29T23:59:59.25+05:30", "1969-12-31T00:00:00Z", "2023-02-29", "2024-13-01", "0001-01-01",
		"12:00 am", "-1:05:00,5", "1/2/24",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value, form := Parse(text)
		if math.IsNaN(value-value) || form != None && WhyNot(text) != "" {
			t.Fatalf("%q is %v, %v", text, value, form)
		}
		for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime} {
			date, err := time.Parse(layout, text)
			want := float64(date.Unix()) + float64(date.Nanosecond())/1e9
			if err == nil && (!form.IsDate() || math.Abs(value-want) > 1e-4) {
				t.Errorf("%q is %v, %v; want %v", text, value, form, want)
			}
		}
		isDay := len(text) == len(time.DateOnly) && text[4] == '-' && text[7] == '-' && isDigits(text[8:])
		if _, err := time.Parse(time.DateOnly, text); isDay && err != nil && form != None {
			t.Errorf("%q is no day, and was read as %v", text, value)
		}
	})
}
