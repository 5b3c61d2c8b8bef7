package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Label tells one scenario from all others, by a list of settings. It depends
// on that scenario alone. In JSON it is an object.
type Label []Setting

// A Setting is one named value of a Label.
type Setting struct {
	Name, Value string
	// Numeric says that Value spells a number, which JSON holds unquoted.
	Numeric bool
}

// NumberSetting returns the Setting for a finite number.
func NumberSetting(name string, value float64) Setting {
	return Setting{Name: name, Value: formatNumber(value), Numeric: true}
}

// formatNumber gives the shortest exact text, without an exponent for whole numbers.
func formatNumber(v float64) string {
	if v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// Get returns the value of the named setting, or "" if there is none.
func (l Label) Get(name string) string {
	for _, s := range l {
		if s.Name == name {
			return s.Value
		}
	}
	return ""
}

// String returns the label as in "n=20 degree=3". Different labels give
// different strings.
func (l Label) String() string {
	words := make([]string, len(l))
	for i, s := range l {
		words[i] = quoteIfOdd(s.Name) + "=" + quoteIfOdd(s.Value)
	}
	return strings.Join(words, " ")
}

func quoteIfOdd(word string) string {
	odd := func(r rune) bool { return strings.ContainsRune(` ="`, r) || !strconv.IsPrint(r) }
	if word == "" || strings.ContainsFunc(word, odd) {
		return strconv.Quote(word)
	}
	return word
}

// MarshalJSON writes an object with the settings in their order.
func (l Label) MarshalJSON() ([]byte, error) {
	out := append(make([]byte, 0, 24*len(l)), '{')
	for i, s := range l {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendJSONString(out, s.Name), ':')
		if s.Numeric {
			out = append(out, s.Value...)
		} else {
			out = appendJSONString(out, s.Value)
		}
	}
	return append(out, '}'), nil
}

func appendJSONString(out []byte, s string) []byte {
	needsEscape := func(r rune) bool {
		return r < ' ' || r > '~' || r == '"' || r == '\\' || r == '<' || r == '>' || r == '&'
	}
	if !strings.ContainsFunc(s, needsEscape) {
		return append(append(append(out, '"'), s...), '"')
	}
	quoted, _ := json.Marshal(s) // a string cannot fail
	return append(out, quoted...)
}

// UnmarshalJSON reads an object of numbers and strings, and keeps its order.
func (l *Label) UnmarshalJSON(data []byte) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	if open, err := d.Token(); err != nil || open != json.Delim('{') {
		return errors.New("a scenario must be an object")
	}
	*l = nil
	for d.More() {
		name, err := d.Token()
		if err != nil {
			return err
		}
		value, err := d.Token()
		if err != nil {
			return err
		}
		s := Setting{Name: fmt.Sprint(name)}
		switch v := value.(type) {
		case string:
			s.Value = v
		case json.Number:
			// Another program may have rewritten 20 as 20.0.
			number, err := v.Float64()
			if err != nil {
				return err
			}
			s = NumberSetting(s.Name, number)
		default:
			return fmt.Errorf("setting %q of a scenario must be a number or text", s.Name)
		}
		*l = append(*l, s)
	}
	return nil
}
