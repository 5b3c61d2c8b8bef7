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
// results can be compared with diff. Of every list that grows with the study, it
// holds the text of one item at a time.
func JSON(w io.Writer, r *result.Result) error {
	j := &jsonWriter{out: bufio.NewWriterSize(w, 1<<16), parts: map[string]func() error{}}
	outline, err := json.Marshal(j.outline(*r, ""))
	if err != nil {
		return err
	}
	if err := j.object(outline, ""); err != nil {
		return err
	}
	j.out.WriteString("\n")
	return j.out.Flush()
}

// A jsonWriter writes the outline of a result, in which each long list is cut to
// one empty item, and puts the lists back as it comes to them.
type jsonWriter struct {
	out *bufio.Writer // it keeps the first error for Flush
	// parts writes each list, by its path of keys, as in "/study/scenarios".
	// The objects on the way to one are there too, with nil.
	parts map[string]func() error
}

// outline takes the long lists out of the result at the given path.
func (j *jsonWriter) outline(r result.Result, path string) *result.Result {
	j.parts[path], j.parts[path+"/study"] = nil, nil
	takeOut(j, path+"/study/scenarios", &r.Study.Scenarios)
	takeOut(j, path+"/outcomes", &r.Outcomes)
	takeOut(j, path+"/rows", &r.Rows)
	takeOut(j, path+"/pictures", &r.Pictures)
	takeOut(j, path+"/groups", &r.Groups)
	if r.Rows == nil && path == "" {
		r.Rows = []result.Row{}
	}
	if r.Comparison != nil {
		r.Comparison, j.parts[path+"/comparison"] = new(*r.Comparison), nil
		takeOut(j, path+"/comparison/changes", &r.Comparison.Changes)
	}
	if r.Fit != nil && r.Fit.Simulation != nil {
		r.Fit = new(*r.Fit)
		r.Fit.Simulation = j.outline(*r.Fit.Simulation, path+"/simulation")
	}
	return &r
}

func takeOut[T any](j *jsonWriter, path string, list *[]T) {
	items := *list
	if len(items) == 0 {
		return
	}
	*list = make([]T, 1)
	before, end := "", "]"
	if path == "/rows" || path == "/groups" {
		before, end = "\n    ", "\n  ]"
	}
	j.parts[path] = func() error {
		encoder, separator := json.NewEncoder(withoutNewline{j.out}), "["
		for i := range items {
			j.out.WriteString(separator + before)
			if err := encoder.Encode(&items[i]); err != nil {
				return err
			}
			separator = ","
		}
		_, err := j.out.WriteString(end)
		return err
	}
}

// withoutNewline drops the one with which a json.Encoder ends each value.
type withoutNewline struct{ io.Writer }

func (w withoutNewline) Write(p []byte) (int, error) {
	_, err := w.Writer.Write(bytes.TrimSuffix(p, []byte("\n")))
	return len(p), err
}

// object writes the part of the outline that is at the given path.
func (j *jsonWriter) object(outline []byte, path string) error {
	keyFormat, end := "%s%q:", "}"
	if path == "" {
		keyFormat, end = "%s\n  %q: ", "\n}"
	}
	members := json.NewDecoder(bytes.NewReader(outline))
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
		fmt.Fprintf(j.out, keyFormat, separator, key)
		if err := j.value(value, fmt.Sprint(path, "/", key)); err != nil {
			return err
		}
	}
	_, err := j.out.WriteString(end)
	return err
}

func (j *jsonWriter) value(outline []byte, path string) error {
	switch writeList, isPart := j.parts[path]; {
	case writeList != nil:
		return writeList()
	case isPart:
		return j.object(outline, path)
	}
	_, err := j.out.Write(outline)
	return err
}
