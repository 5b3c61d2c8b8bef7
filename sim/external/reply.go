package external

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// An envelope is what the replies of every form have in common.
type envelope struct {
	id      int
	failure string
	fields  object // all the others
}

// An object is a JSON object whose values have yet to be read.
type object map[string]json.RawMessage

// take removes a key, and returns its value.
func (o object) take(key string) json.RawMessage {
	defer delete(o, key)
	return o[key]
}

// oddKey returns a warning about the first key that was not taken, if there is one.
func (o object) oddKey(allowed string) string {
	if len(o) == 0 {
		return ""
	}
	key := slices.Min(slices.Collect(maps.Keys(o)))
	return fmt.Sprintf("sends the key %q, which is ignored; %s", excerpt(key), allowed)
}

// parseEnvelope reads JSON as languages really write it: NaN bare or quoted,
// scalars wrapped in arrays, and arrays of one unwrapped.
func parseEnvelope(text []byte) (envelope, error) {
	var fields object
	if err := json.Unmarshal(quoteNonFinite(text), &fields); err != nil {
		return envelope{}, explainSyntax(err, text)
	}
	id, err := parseNumbers(fields.take("id"), maxNumbers)
	if err != nil || len(id) != 1 || id[0] != math.Trunc(id[0]) || id[0] < 0 || id[0] > math.MaxInt32 {
		return envelope{}, errors.New(`it needs the "id" of its request`)
	}
	return envelope{id: int(id[0]), failure: parseFailure(fields.take("error")), fields: fields}, nil
}

func explainSyntax(err error, text []byte) error {
	switch {
	case bytes.HasPrefix(text, []byte("{'")):
		return errors.New("it is not JSON, which has double quotes; in Python, print json.dumps(reply)")
	case !bytes.HasSuffix(text, []byte("}")):
		return errors.New("it is not a whole JSON object; write each reply on one line, with nothing after it")
	}
	return fmt.Errorf("it is not JSON (%s)", printable(err.Error()))
}

// nonFinite gives the value of a word such as NaN or -Inf.
func nonFinite(word string) (float64, bool) {
	switch strings.ToLower(word) {
	case "nan", "-nan", "na":
		return math.NaN(), true
	case "inf", "+inf", "infinity", "+infinity":
		return math.Inf(1), true
	case "-inf", "-infinity":
		return math.Inf(-1), true
	}
	return 0, false
}

// quoteNonFinite puts bare words such as NaN in quotes, which makes them JSON.
func quoteNonFinite(text []byte) []byte {
	var out []byte
	copied := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case isLetter(c) || c == '-' || c == '+':
			end := i + 1
			for end < len(text) && isLetter(text[end]) {
				end++
			}
			if _, ok := nonFinite(string(text[i:end])); ok {
				out = append(append(out, text[copied:i]...), '"')
				out = append(append(out, text[i:end]...), '"')
				copied = end
			}
			i = end - 1
		}
	}
	if out == nil {
		return text
	}
	return append(out, text[copied:]...)
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// absent reports whether a value stands for nothing. R writes NULL as {}.
func absent(raw []byte) bool {
	return slices.Contains([]string{"", "null", "{}", "[]"}, string(raw))
}

// maxNumbers is far more than any degree needs, and bounds the memory that a
// wrong reply can take.
const maxNumbers = 1 << 16

// parseNumbers flattens a valid JSON value that holds only numbers.
func parseNumbers(raw []byte, most int) ([]float64, error) {
	if absent(raw) {
		return nil, nil
	}
	var values []float64
	for word := range bytes.FieldsFuncSeq(raw, func(r rune) bool { return strings.ContainsRune("[], \t\r\n", r) }) {
		v, ok := parseNumber(string(word))
		if !ok {
			return nil, fmt.Errorf("must hold only numbers, but is %s", excerpt(raw))
		}
		values = append(values, v)
		if len(values) > most {
			return nil, fmt.Errorf("holds more than %d numbers", most)
		}
	}
	return values, nil
}

func parseNumber(word string) (float64, bool) {
	if word == "null" { // how JavaScript writes NaN
		return math.NaN(), true
	}
	if word[0] == '"' {
		return nonFinite(strings.Trim(word, `"`))
	}
	v, err := strconv.ParseFloat(word, 64)
	return v, err == nil || errors.Is(err, strconv.ErrRange)
}

func parseFailure(raw []byte) string {
	if absent(raw) || string(raw) == "false" {
		return ""
	}
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return excerpt(text)
	}
	var texts []string
	if json.Unmarshal(raw, &texts) == nil {
		return excerpt(strings.Join(texts, " "))
	}
	return excerpt(raw)
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
