// Package export writes a result for programs: as JSON, CSV or JUnit XML.
package export

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/mlesim/mlesim/experiments/result"
)

// JSON gives each key of the result a line, and each row too, so that two
// results can be compared with diff. It holds one row's text at a time.
func JSON(w io.Writer, r *result.Result) error {
	rest := *r
	rest.Rows = []result.Row{}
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
		} else if err := writeRows(out, r.Rows); err != nil {
			return err
		}
	}
	out.WriteString("\n}\n")
	return out.Flush()
}

func writeRows(out *bufio.Writer, rows []result.Row) error {
	separator := "["
	for i := range rows {
		line, err := json.Marshal(&rows[i])
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n    %s", separator, line)
		separator = ","
	}
	_, err := out.WriteString("\n  ]")
	return err
}
