package experiments

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadResult reads a Result that was stored as JSON, by this version or an
// earlier one. It runs nothing that the file names.
func ReadResult(r io.Reader) (*Result, error) {
	// Windows shells add a byte order mark, or save as UTF-16.
	decoder := json.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	var result Result
	err := decodeResult(decoder, &result)
	if err == nil {
		if _, end := decoder.Token(); end != io.EOF {
			err = errors.New("more text follows its end")
		}
	}
	switch {
	case result.Format == resultFormat && err == nil:
		if err = result.checkWhole(); err == nil {
			return &result, nil
		}
	case result.Format == resultFormat:
	case strings.HasPrefix(result.Format, "mlesim-result/"):
		return nil, fmt.Errorf("its format %q is newer than this mlesim's %q: upgrade mlesim", result.Format, resultFormat)
	case err == nil || err == io.EOF:
		return nil, errors.New("it is not a result of mlesim: save one with --out FILE.json")
	}
	return nil, fmt.Errorf("it is damaged, or no result in JSON (%v): save it again with --out FILE.json", err)
}

func known(v Verdict) bool { return v == Pass || v == Fail || v == None }

// checkWhole looks for damage that leaves the JSON well formed.
func (r *Result) checkWhole() error {
	if r.Rows == nil || r.Kind == "" || !known(r.Verdict) {
		return errors.New("its kind, verdict or rows are missing")
	}
	for i := range r.Rows {
		if row := &r.Rows[i]; row.Measure == "" || !known(row.Verdict) {
			return fmt.Errorf("row %d has no measure or no verdict", i+1)
		}
	}
	if r.Verdict != Fail && overall(r.Rows) == Fail {
		return fmt.Errorf("a row fails, yet its verdict is %s", r.Verdict)
	}
	if len(r.Outcomes) > 0 && len(r.Study.Scenarios) > 0 && len(r.Outcomes) != len(r.Study.Scenarios) {
		return errors.New("its scenarios and outcomes do not match")
	}
	return nil
}
