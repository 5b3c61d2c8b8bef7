// Package export writes a result for programs: as JSON, CSV or JUnit XML.
package export

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/mlesim/mlesim/experiments"
)

// JSON gives each key of the result a line, and each row too, so that two
// results can be compared with diff. It holds one row's text at a time.
func JSON(w io.Writer, r *experiments.Result) error {
	rest := *r
	rest.Rows = []experiments.Row{}
	encoded, err := json.Marshal(&rest)
	if err != nil {
		return err
	}
	out, members := bufio.NewWriterSize(w, 1<<16), json.NewDecoder(bytes.NewReader(encoded))
	if _, err := members.Token(); err != nil {
		return err
	}
	for separator := "{"; members.More(); separator = "," {
		key, err := members.Token()
		if err != nil {
			return err
		}
		var value json.RawMessage
		if err := members.Decode(&value); err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n  %q: ", separator, key)
		if key != "rows" || len(r.Rows) == 0 {
			out.Write(value)
		} else if err := writeJSONRows(out, r.Rows); err != nil {
			return err
		}
	}
	out.WriteString("\n}\n")
	return out.Flush()
}

func writeJSONRows(out *bufio.Writer, rows []experiments.Row) error {
	e := &rowEncoder{texts: map[string][]byte{}}
	e.fields = fieldsOf(&e.row)
	separator := "[\n    "
	for i := range rows {
		line, err := e.append(append(out.AvailableBuffer(), separator...), &rows[i])
		if err != nil {
			return err
		}
		if _, err := out.Write(line); err != nil {
			return err
		}
		separator = ",\n    "
	}
	_, err := out.WriteString("\n  ]")
	return err
}

// A rowEncoder remembers the JSON of what rows repeat: their scenario and their words.
type rowEncoder struct {
	row      experiments.Row
	fields   []field
	scenario []byte
	texts    map[string][]byte
}

func (e *rowEncoder) append(out []byte, row *experiments.Row) (_ []byte, err error) {
	if !slices.Equal(row.Scenario, e.row.Scenario) {
		e.scenario = nil
	}
	e.row = *row
	separator := byte('{')
	for _, f := range e.fields {
		if f.omitted() {
			continue
		}
		out = append(append(append(out, separator, '"'), f.name...), '"', ':')
		if out, err = e.appendValue(out, f); err != nil {
			return nil, err
		}
		separator = ','
	}
	return append(out, '}'), nil
}

func (e *rowEncoder) appendValue(out []byte, f field) (_ []byte, err error) {
	if out, ok := f.appendScalar(out, "null"); ok {
		return out, nil
	}
	var value []byte
	switch {
	case f.value.Kind() == reflect.String:
		text := f.value.String()
		if value = e.texts[text]; value == nil {
			value, err = json.Marshal(text)
			e.texts[text] = value
		}
	case f.name == "scenario":
		if e.scenario == nil {
			e.scenario, err = json.Marshal(e.row.Scenario)
		}
		value = e.scenario
	default:
		value, err = json.Marshal(f.value.Interface())
	}
	return append(out, value...), err
}
