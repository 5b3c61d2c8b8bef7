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
	maxNumbers   = 3 * maxOutcomes // more than any source within the limit can use
	maxNesting   = 21              // a chain over two tokens has order 19 at most
)

// ReadDefinition reads a source file; NewSource then checks that its parts fit
// together. Keys that it does not know are reported to warn and skipped.
//
// Beyond the JSON of a Definition it takes what people and programs write:
// UTF-16, a byte order mark, tables nested one level for each token, numbers and
// fractions in quotes, a lone value in brackets, and kinds such as "markov2".
func ReadDefinition(r io.Reader, warn func(string)) (Definition, error) {
	fields, err := readFields(r, warn)
	if err != nil {
		return Definition{}, err
	}
	var d Definition
	kind, length := fields["kind"].lone(), fields["length"].lone()
	if kind == nil || kind.isList {
		return d, errors.New(`kind is missing; add "kind": "markov" or "kind": "hmm"`)
	}
	if length == nil {
		return d, errors.New(`length is missing; add the number of tokens in a sequence, as in "length": 5`)
	}
	if d.Length, err = length.whole("length"); err != nil {
		return d, err
	}
	if d.Initial, err = fields["initial"].flat("initial"); err != nil {
		return d, err
	}
	for _, t := range []struct {
		name string
		rows *[][]float64
	}{{"second", &d.Second}, {"transition", &d.Transition}, {"emission", &d.Emission}} {
		if err := fields[t.name].appendRows(t.name, t.rows); err != nil {
			return d, err
		}
	}
	return d, d.setKind(strings.ToLower(strings.TrimSpace(kind.text)), fields["order"].lone())
}

// setKind sets the kind. An order stated in it, or beside it, must be the table's.
func (d *Definition) setKind(kind string, order *node) error {
	d.Kind = kind
	var stated []int
	if digits, ok := strings.CutPrefix(kind, "markov"); ok {
		if k, err := strconv.Atoi(digits); err == nil {
			d.Kind, stated = "markov", append(stated, k)
		}
	}
	if order != nil {
		k, err := order.whole("order")
		if err != nil {
			return err
		}
		if d.Kind == "hmm" && k != 1 {
			return fmt.Errorf("order is %d, and hidden states follow a chain of order 1; remove it", k)
		}
		stated = append(stated, k)
	}
	if d.Kind != "markov" || len(d.Transition) == 0 {
		return nil
	}
	tokens := len(d.Transition[0])
	for _, k := range stated {
		if rows := math.Pow(float64(tokens), float64(k)); rows != float64(len(d.Transition)) {
			return fmt.Errorf("a chain of order %d over %d tokens needs %g rows in transition, which has %d", k, tokens, rows, len(d.Transition))
		}
	}
	return nil
}

// A node is a JSON value: a list, or the text of anything else. Nil is absent.
type node struct {
	isList bool
	items  []node
	text   string
}

var (
	sourceKeys = []string{"kind", "length", "order", "initial", "second", "transition", "emission"}
	remarkKeys = []string{"name", "description", "comment", "$schema"}
)

type jsonReader struct {
	*json.Decoder
	values int
}

func readFields(r io.Reader, warn func(string)) (map[string]*node, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", maxFileBytes>>20)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, err
	}
	data = bytes.TrimRight(data, "\x00\x1a \t\r\n")
	if err := checkSyntax(data); err != nil {
		return nil, err
	}
	in := jsonReader{Decoder: json.NewDecoder(bytes.NewReader(data))}
	in.UseNumber()
	if open, _ := in.Token(); open != json.Delim('{') {
		return nil, errors.New(`a source is one JSON object, such as {"kind": "markov", "length": 5, "initial": [...], "transition": [[...]]}`)
	}
	return in.fields(warn)
}

func checkSyntax(data []byte) error {
	if len(data) == 0 {
		return errors.New("the file is empty")
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, new(json.RawMessage)); !errors.As(err, &syntax) {
		return err
	}
	line := 1 + bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n"))
	return fmt.Errorf(`line %d is not JSON: %v; JSON has no comments or trailing commas, and needs straight double quotes, 0.5 for .5 and "1/3" for 1/3`, line, syntax)
}

func (in *jsonReader) fields(warn func(string)) (map[string]*node, error) {
	fields := map[string]*node{}
	var unknown []string
	for in.More() {
		token, err := in.Token()
		if err != nil {
			return nil, err
		}
		key := strings.ToLower(strings.TrimSpace(fmt.Sprint(token)))
		if _, twice := fields[key]; twice {
			return nil, fmt.Errorf("%s is given twice; keep one", key)
		}
		if slices.Contains(sourceKeys, key) {
			fields[key], err = in.node(key, 0)
		} else {
			if !slices.Contains(remarkKeys, key) && len(unknown) < 5 {
				unknown = append(unknown, fmt.Sprintf("%.40q", token))
			}
			err = in.Decode(new(json.RawMessage))
		}
		if err != nil {
			return nil, err
		}
	}
	if unknown != nil {
		warn(fmt.Sprintf("skipped %s; the keys of a source are %s", strings.Join(unknown, ", "), strings.Join(sourceKeys, ", ")))
	}
	return fields, nil
}

func (in *jsonReader) node(key string, depth int) (*node, error) {
	token, err := in.Token()
	in.values++
	switch {
	case err != nil:
		return nil, err
	case depth > maxNesting || in.values > 2*maxNumbers:
		return nil, fmt.Errorf("%s is too large for a source within the limit of a million sequences", key)
	case token == json.Delim('{'):
		return nil, fmt.Errorf("%s holds an object; write lists in square brackets, with tokens and states in order from 0", key)
	case token == nil && depth == 0:
		return nil, nil
	case token == nil:
		return &node{text: "null"}, nil
	case token != json.Delim('['):
		return &node{text: fmt.Sprint(token)}, nil
	}
	list := &node{isList: true}
	for in.More() {
		item, err := in.node(key, depth+1)
		if err != nil {
			return nil, err
		}
		list.items = append(list.items, *item)
	}
	_, err = in.Token()
	return list, err
}

// lone unwraps a list of one value, which is how R writes any single value.
func (n *node) lone() *node {
	if n != nil && len(n.items) == 1 {
		return &n.items[0]
	}
	return n
}

// number reads a number, or a fraction such as 1/3.
func (n *node) number() (float64, bool) {
	top, bottom, isFraction := strings.Cut(n.text, "/")
	v, err := strconv.ParseFloat(strings.TrimSpace(top), 64)
	if err == nil && isFraction {
		var divisor float64
		divisor, err = strconv.ParseFloat(strings.TrimSpace(bottom), 64)
		v /= divisor
	}
	return v, err == nil && !math.IsNaN(v) && !math.IsInf(v, 0)
}

func (n *node) String() string {
	if n.isList {
		return "a list"
	}
	return fmt.Sprintf("%.40q", n.text)
}

func (n *node) whole(name string) (int, error) {
	v, ok := n.number()
	if !ok || v != math.Trunc(v) || math.Abs(v) > math.MaxInt32 {
		return 0, fmt.Errorf("%s is %v; give a small whole number", name, n)
	}
	return int(v), nil
}

// isTable reports whether n is a list of lists, and not a row.
func (n *node) isTable() bool { return len(n.items) > 0 && n.items[0].isList }

func (n *node) row(name string) ([]float64, error) {
	if !n.isList {
		return nil, fmt.Errorf("%s is %v; give a list of probabilities in square brackets", name, n)
	}
	row := make([]float64, len(n.items))
	for i := range n.items {
		var ok bool
		if row[i], ok = n.items[i].number(); !ok {
			return nil, fmt.Errorf(`%s[%d] is %v; give a number such as 0.25, or a fraction such as "1/4"`, name, i, &n.items[i])
		}
	}
	return row, nil
}

// eachRow visits the rows of a table in order, each under its name in the file.
// Lists side by side must be equally long, or flattening would shift the rows.
func (n *node) eachRow(name string, visit func(name string, row []float64) error) error {
	if n == nil {
		return nil
	}
	if !n.isTable() {
		row, err := n.row(name)
		if err != nil {
			return err
		}
		return visit(name, row)
	}
	for i := range n.items {
		item, itemName := &n.items[i], name+"["+strconv.Itoa(i)+"]"
		if got, want := item.shape(), n.items[0].shape(); item.isList && !slices.Equal(got, want) {
			return fmt.Errorf("%s has size %v, and %s[0] has size %v; make them equal", itemName, got, name, want)
		}
		if err := item.eachRow(itemName, visit); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) shape() (sizes []int) {
	for ; len(n.items) > 0; n = &n.items[0] {
		sizes = append(sizes, len(n.items))
	}
	return sizes
}

func (n *node) flat(name string) (all []float64, err error) {
	err = n.eachRow(name, func(_ string, row []float64) error {
		all = append(all, row...)
		return nil
	})
	return all, err
}

func (n *node) appendRows(name string, rows *[][]float64) error {
	return n.eachRow(name, func(name string, row []float64) error {
		*rows = append(*rows, row)
		_, err := distribution(name, row, len(row))
		return err
	})
}
