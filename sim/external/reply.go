package external

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/sim/fit"
)

// A reply is one line from the program, as it was sent.
type reply struct {
	id                            int
	w, beta, se, df, lower, upper []float64
	failure                       string
	unknown                       string // a key that the protocol does not have
}

// A field is one of the numeric parts of a reply.
type field struct {
	key    string
	values *[]float64
	scalar bool
}

func (r *reply) fields() []field {
	return []field{
		{"w", &r.w, false}, {"beta", &r.beta, true}, {"se", &r.se, false},
		{"df", &r.df, true}, {"lower", &r.lower, false}, {"upper", &r.upper, false},
	}
}

// parseReply reads JSON as languages really write it: NaN bare or quoted,
// scalars wrapped in arrays, and arrays of one unwrapped.
func parseReply(text []byte) (reply, error) {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(quoteNonFinite(text), &object); err != nil {
		return reply{}, explainSyntax(err, text)
	}
	id, err := parseNumbers(object["id"])
	if err != nil || len(id) != 1 || id[0] != math.Trunc(id[0]) || id[0] < 0 || id[0] > math.MaxInt32 {
		return reply{}, errors.New(`it needs the "id" of its request`)
	}
	r := reply{id: int(id[0]), failure: parseFailure(object["error"])}
	if r.failure != "" {
		return r, nil
	}
	delete(object, "id")
	delete(object, "error")
	for _, f := range r.fields() {
		if *f.values, err = parseNumbers(object[f.key]); err != nil {
			return reply{}, fmt.Errorf("%q %w", f.key, err)
		}
		delete(object, f.key)
	}
	for key := range object {
		if r.unknown == "" || key < r.unknown {
			r.unknown = key
		}
	}
	return r, nil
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
func parseNumbers(raw []byte) ([]float64, error) {
	if absent(raw) {
		return nil, nil
	}
	var values []float64
	for word := range bytes.FieldsFuncSeq(raw, func(r rune) bool { return strings.ContainsRune("[], \t\r\n", r) }) {
		v, ok := parseNumber(string(word))
		if !ok {
			return nil, fmt.Errorf("must hold only numbers, but is %s", excerpt(raw))
		}
		if values = append(values, v); len(values) > maxNumbers {
			return nil, fmt.Errorf("holds more than %d numbers", maxNumbers)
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

// checkLengths reports a reply that does not suit p coefficients.
func (r *reply) checkLengths(p int) error {
	switch {
	case r.failure != "":
		return nil
	case r.w == nil:
		return errors.New(`it has neither "w" nor "error"`)
	case (r.lower == nil) != (r.upper == nil):
		return errors.New(`"lower" and "upper" must come together`)
	}
	for _, f := range r.fields() {
		switch n := len(*f.values); {
		case f.scalar && n > 1:
			return fmt.Errorf("%q must be one number, but holds %d", f.key, n)
		case !f.scalar && n != 0 && n != p:
			return fmt.Errorf("%q has length %d, but degree %d needs %d, the constant term first", f.key, n, p-1, p)
		}
	}
	return nil
}

// estimate returns what the reply says, or why its trial failed.
func (r *reply) estimate(s size) (fit.Estimate, error) {
	if r.failure != "" {
		return fit.Estimate{}, errors.New(r.failure)
	}
	if len(r.df) == 1 && math.IsInf(r.df[0], 1) {
		r.df = nil // t with infinite df is z
	}
	for _, f := range r.fields() {
		bad := notFinite
		if f.key == "lower" || f.key == "upper" {
			bad = math.IsNaN // an interval may be unbounded
		}
		switch i := slices.IndexFunc(*f.values, bad); {
		case i < 0:
		case s.n <= s.p && f.key != "w":
			*f.values = nil // no residual is left to estimate it from
		default:
			return fit.Estimate{}, fmt.Errorf("%s holds %v", f.key, (*f.values)[i])
		}
	}
	e := fit.Estimate{W: r.w, SE: r.se}
	if r.lower != nil && r.upper != nil {
		e.Lower, e.Upper = r.lower, r.upper
	}
	if r.beta != nil {
		e.Beta = &r.beta[0]
	}
	if r.df != nil {
		e.DF = r.df[0]
	}
	if e.DF < 0 {
		return fit.Estimate{}, fmt.Errorf("df is %v", e.DF)
	}
	return e, nil
}
