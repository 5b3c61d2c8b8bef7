package experiments_test

import (
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/mlesim/mlesim/experiments"
)

// Whatever ReadResult accepts must be JSON, hold the rows that encoding/json
// finds in it, and be read alike once saved again.
func FuzzReadResult(f *testing.F) {
	const head = `{"format":"mlesim-result/1","kind":"run","verdict":"fail",`
	f.Add([]byte(head + `"rows":[]}`))
	f.Add([]byte(head + `"rows":[]}}`))
	f.Add([]byte(head + `"study":{"trials":2},"outcomes":[{"scenario":{"n":3}}],"run":{"command":["a"]},"rows":[
{"scenario":{"n":20.0,"noise":"t:5"},"measure":"bias","value":-0.5,"mcse":null,"verdict":"pass","test":"z","note":"a"},
{"scenario":{"n":20.0,"noise":"t:5"},"measure":"sd","trials":7,"verdict":"none"},
{"measure":"mse","approximate":true,"verdict":"fail"},{"scenario":{},"measure":"mean","verdict":"none"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := experiments.ReadResult(bytes.NewReader(data))
		if err != nil {
			return
		}
		saved := marshalled(t, r)
		if again, err := experiments.ReadResult(bytes.NewReader(saved)); err != nil || !bytes.Equal(marshalled(t, again), saved) {
			t.Fatalf("it changes when saved again (%v):\n%s", err, saved)
		}
		if !utf8.Valid(data) || bytes.HasPrefix(data, []byte("\ufeff")) {
			return // encoding/json knows no byte order mark
		}
		var keys map[string]json.RawMessage
		var rows []experiments.Row
		if err := json.Unmarshal(data, &keys); err != nil {
			t.Fatalf("it was read, but is not JSON: %v", err)
		}
		if json.Unmarshal(keys["rows"], &rows) == nil && !bytes.Equal(marshalled(t, r.Rows), marshalled(t, rows)) {
			t.Fatalf("the rows are %v, want %v", r.Rows, rows)
		}
	})
}

func marshalled(t *testing.T, v any) []byte {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
