package sequence

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 64 << 20
	maxValues    = 6 * maxOutcomes // numbers and lists: more than any table within the limit can use
	maxNesting   = 21              // a chain over two tokens has order 19 at most
)

// ReadDefinition reads a source file; NewSource then checks that its parts fit
// together. Keys that it does not know are reported to warn and skipped.
//
// Beyond the JSON of a Definition it takes what people and programs write:
// UTF-16, a byte order mark, tables nested one level for each token, numbers and
// fractions in quotes, a lone value in brackets, and kinds such as "markov2".
func ReadDefinition(r io.Reader, warn func(string)) (Definition, error) {
	object, err := readObject(r)
	if err != nil {
		return Definition{}, err
	}
	var d Definition
	var kind, length, order scalar
	initial := tableValue{name: "initial", rows: new([][]float64), joint: true}
	err = decodeFields(object, warn, map[string]json.Unmarshaler{
		"kind":       &kind,
		"length":     &length,
		"order":      &order,
		"initial":    &initial,
		"second":     &tableValue{name: "second", rows: &d.Second},
		"transition": &tableValue{name: "transition", rows: &d.Transition},
		"emission":   &tableValue{name: "emission", rows: &d.Emission},
	})
	switch {
	case err != nil:
		return d, err
	case kind == "":
		return d, errors.New(`kind is missing; add "kind": "markov" or "kind": "hmm"`)
	case length == "":
		return d, errors.New(`length is missing; add the number of tokens in a sequence, as in "length": 5`)
	}
	d.Initial = slices.Concat(*initial.rows...)
	d.Length, err = length.whole("length")
	if err != nil {
		return d, err
	}
	err = d.setKind(strings.ToLower(strings.TrimSpace(string(kind))), order)
	return d, err
}

// setKind sets the kind. An order stated in it, or beside it, must be the table's.
func (d *Definition) setKind(kind string, order scalar) error {
	d.Kind = kind
	digits, isChain := strings.CutPrefix(kind, "markov")
	if k, err := strconv.Atoi(digits); isChain && err == nil {
		d.Kind = "markov"
		if err := d.checkOrder(k); err != nil {
			return err
		}
	}
	if order == "" {
		return nil
	}
	k, err := order.whole("order")
	if err != nil {
		return err
	}
	return d.checkOrder(k)
}

func (d *Definition) checkOrder(order int) error {
	if d.Kind == "hmm" && order != 1 {
		return fmt.Errorf("order is %d, and hidden states follow a chain of order 1; remove it", order)
	}
	if d.Kind != "markov" || len(d.Transition) == 0 {
		return nil
	}
	tokens := len(d.Transition[0])
	if rows := math.Pow(float64(tokens), float64(order)); rows != float64(len(d.Transition)) {
		return fmt.Errorf("a chain of order %d over %d tokens needs %g rows in transition, which has %d",
			order, tokens, rows, len(d.Transition))
	}
	return nil
}

// readObject returns the one JSON object that a file holds.
func readObject(r io.Reader) (object json.RawMessage, err error) {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", maxFileBytes>>20)
	}
	data = bytes.TrimRight(data, "\x00\x1a \t\r\n")
	if len(data) == 0 {
		return nil, errors.New("the file is empty")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &object)); ok {
		line := 1 + bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n"))
		return nil, fmt.Errorf(`line %d is not JSON: %v; JSON has no comments or trailing commas, `+
			`and needs straight double quotes, 0.5 for .5 and "1/3" for 1/3`, line, syntax)
	}
	if object[0] != '{' {
		return nil, errors.New(`a source is one JSON object, such as ` +
			`{"kind": "markov", "length": 5, "initial": [...], "transition": [[...]]}`)
	}
	return object, nil
}

var remarkKeys = []string{"name", "description", "comment", "$schema"}

// decodeFields hands each value of a valid object to the field for its key.
// json.Unmarshal would let the last of two equal keys win in silence.
func decodeFields(object json.RawMessage, warn func(string), fields map[string]json.Unmarshaler) error {
	in := json.NewDecoder(bytes.NewReader(object))
	in.Token() // the opening brace; valid JSON gives no errors
	var seen, unknown []string
	for in.More() {
		token, _ := in.Token()
		key := strings.ToLower(strings.TrimSpace(fmt.Sprint(token)))
		var value json.RawMessage
		in.Decode(&value)
		switch {
		case slices.Contains(seen, key):
			return fmt.Errorf("%s is given twice; keep one", key)
		case fields[key] != nil:
			seen = append(seen, key)
			if bytes.Count(value, []byte(","))+bytes.Count(value, []byte("[")) > maxValues {
				return errTooLarge(key)
			}
			if err := fields[key].UnmarshalJSON(value); err != nil {
				return err
			}
		case !slices.Contains(remarkKeys, key) && len(unknown) < 5:
			unknown = append(unknown, fmt.Sprintf("%.40q", token))
		}
	}
	if unknown != nil {
		warn("skipped " + strings.Join(unknown, ", ") +
			"; the keys of a source are kind, length, order, initial, second, transition, emission")
	}
	return nil
}

func errTooLarge(key string) error {
	return fmt.Errorf("%s is too large for a source within the limit of a million sequences", key)
}

// A scalar is the text of a single value, in quotes or not. It is empty for null.
type scalar string

// UnmarshalJSON also takes a list of one value, which is how R writes any single value.
func (s *scalar) UnmarshalJSON(data []byte) error {
	var list []json.RawMessage
	if json.Unmarshal(data, &list) == nil && len(list) == 1 {
		data = list[0]
	}
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = scalar(data)
	}
	return nil
}

func (s scalar) whole(name string) (int, error) {
	v, ok := parseFraction(string(s))
	if !ok || v != math.Trunc(v) || math.Abs(v) > math.MaxInt32 {
		return 0, fmt.Errorf("%s is %.40q; give a small whole number", name, s)
	}
	return int(v), nil
}

// parseFraction reads a finite number, or a fraction such as 1/3.
func parseFraction(text string) (float64, bool) {
	top, bottom, isFraction := strings.Cut(text, "/")
	v, err := strconv.ParseFloat(strings.TrimSpace(top), 64)
	if err == nil && isFraction {
		var divisor float64
		divisor, err = strconv.ParseFloat(strings.TrimSpace(bottom), 64)
		v /= divisor
	}
	return v, err == nil && !math.IsNaN(v) && !math.IsInf(v, 0)
}

// A tableValue collects the rows of a table, which may be nested to any depth.
type tableValue struct {
	name  string
	rows  *[][]float64
	joint bool // the rows are one distribution together, and not one each
}

func (t *tableValue) UnmarshalJSON(data []byte) error {
	in := json.NewDecoder(bytes.NewReader(data))
	in.UseNumber()
	var nested any
	if err := in.Decode(&nested); err != nil || nested == nil {
		return err
	}
	if len(shape(nested)) > maxNesting {
		return errTooLarge(t.name)
	}
	return t.add(t.name, nested)
}

// add appends the rows of value, which the file calls name.
func (t *tableValue) add(name string, value any) error {
	items, isList := value.([]any)
	if !isList {
		return t.misplaced(name, value, "a list of probabilities in square brackets")
	}
	if len(shape(items)) == 1 {
		return t.addRow(name, items)
	}
	for i, item := range items {
		itemName := name + "[" + strconv.Itoa(i) + "]"
		// Lists side by side must be equally long, or flattening would shift the rows.
		if got, want := shape(item), shape(items[0]); got != nil && !slices.Equal(got, want) {
			return fmt.Errorf("%s has size %v, and %s[0] has size %v; make them equal", itemName, got, name, want)
		}
		if err := t.add(itemName, item); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableValue) addRow(name string, items []any) (err error) {
	row := make([]float64, len(items))
	for i, item := range items {
		p, ok := parseFraction(fmt.Sprint(item))
		if !ok {
			return t.misplaced(fmt.Sprintf("%s[%d]", name, i), item,
				`a number such as 0.25, or a fraction such as "1/4"`)
		}
		row[i] = p
	}
	*t.rows = append(*t.rows, row)
	if !t.joint {
		_, err = distribution(name, row, len(row))
	}
	return err
}

// misplaced is the error for a value that is not what was wanted.
func (t *tableValue) misplaced(name string, value any, wanted string) error {
	switch value.(type) {
	case map[string]any:
		return fmt.Errorf("%s holds an object; write lists in square brackets, "+
			"with tokens and states in order from 0", t.name)
	case []any:
		return fmt.Errorf("%s is a list; give %s", name, wanted)
	case nil:
		value = "null"
	}
	return fmt.Errorf("%s is %.40q; give %s", name, fmt.Sprint(value), wanted)
}

// shape returns the length of a list, of its first item, and so on down.
func shape(value any) []int {
	items, isList := value.([]any)
	switch {
	case !isList:
		return nil
	case len(items) == 0:
		return []int{0}
	}
	return append([]int{len(items)}, shape(items[0])...)
}
