package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"unique"
)

// decodeResult does the work of d.Decode(result), but takes the rows one at a
// time: those of a large study run to hundreds of megabytes. After an error,
// result holds the keys that came before it.
func decodeResult(d *json.Decoder, result *Result) error {
	if open, err := d.Token(); open != json.Delim('{') {
		return cmp.Or(err, errors.New("it is not an object"))
	}
	var err error
	others := map[string]json.RawMessage{}
	for err == nil && d.More() {
		var key json.Token
		key, err = d.Token()
		if key == "rows" {
			result.Rows, err = decodeRows(d)
		} else if name, ok := key.(string); ok {
			var value json.RawMessage
			err = d.Decode(&value)
			others[name] = value
		}
	}
	if err == nil {
		_, err = d.Token()
	}
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	rest, _ := json.Marshal(others) // each value has been parsed once
	return cmp.Or(err, json.Unmarshal(rest, result))
}

// decodeRows lets rows share their scenario and their words, as fresh ones do.
func decodeRows(d *json.Decoder) ([]Row, error) {
	if open, err := d.Token(); open != json.Delim('[') {
		return nil, cmp.Or(err, errors.New("its rows are not a list"))
	}
	type fields Row
	var stored struct {
		fields
		Scenario json.RawMessage `json:"scenario"`
	}
	var label Label
	var labelText []byte
	// Growing one slice would leave several times its size as garbage.
	chunks := [][]Row{nil}
	for d.More() {
		stored.fields, stored.Scenario = fields(unreadRow()), stored.Scenario[:0]
		if err := d.Decode(&stored); err != nil {
			return nil, err
		}
		if !bytes.Equal(stored.Scenario, labelText) {
			label, labelText = nil, bytes.Clone(stored.Scenario)
			if len(labelText) > 0 {
				if err := label.UnmarshalJSON(labelText); err != nil {
					return nil, err
				}
			}
		}
		row := Row(stored.fields)
		row.Scenario = label
		row.Test, row.Note = unique.Make(row.Test).Value(), unique.Make(row.Note).Value()
		row.upgrade()
		if len(chunks[len(chunks)-1]) == rowsPerChunk {
			chunks = append(chunks, make([]Row, 0, rowsPerChunk))
		}
		chunks[len(chunks)-1] = append(chunks[len(chunks)-1], row)
	}
	_, err := d.Token()
	if len(chunks) == 1 {
		return append([]Row{}, chunks[0]...), err
	}
	return slices.Concat(chunks...), err
}

const rowsPerChunk = 4096

// unreadRow is what a stored row holds before its keys are read.
func unreadRow() Row {
	r := NewRow(nil, "", "", "")
	r.Verdict = ""
	return r
}
