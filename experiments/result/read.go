package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrUnreadable marks a file that is no result, or a damaged one.
var ErrUnreadable = errors.New("save a result as JSON")

// Read reads a Result that was stored as JSON, by this version or an earlier
// one. It runs nothing that the file names.
func Read(in io.Reader) (*Result, error) {
	// Windows shells add a byte order mark, or save as UTF-16.
	decoder := json.NewDecoder(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	var r Result
	err := decodeResult(decoder, &r)
	if err == nil {
		if _, end := decoder.Token(); end != io.EOF {
			err = errors.New("more text follows its end")
		}
	}
	digits, isResult := strings.CutPrefix(r.Format, formatPrefix)
	version, _ := strconv.Atoi(digits)
	switch {
	case isResult && (version < 1 || version > newestFormat):
		return nil, fmt.Errorf("its format %q is newer than this mlesim's \"%s%d\": upgrade mlesim",
			r.Format, formatPrefix, newestFormat)
	case !isResult && (err == nil || err == io.EOF):
		return nil, fmt.Errorf("it is not a result of mlesim: %w", ErrUnreadable)
	case err == nil:
		err = r.checkWhole()
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged, or no result in JSON (%v): %w", err, ErrUnreadable)
	}
	return &r, nil
}

func (v Verdict) known() bool { return v == Pass || v == Fail || v == None }

// checkWhole looks for damage that leaves the JSON well formed.
func (r *Result) checkWhole() error {
	if r.Rows == nil || r.Kind == "" || !r.Verdict.known() {
		return errors.New("its kind, verdict or rows are missing")
	}
	for i := range r.Rows {
		if row := &r.Rows[i]; row.Measure == "" || !row.Verdict.known() {
			return fmt.Errorf("row %d has no measure or no verdict", i+1)
		}
	}
	if r.Verdict != Fail && Overall(r.Rows) == Fail {
		return fmt.Errorf("a row fails, yet its verdict is %s", r.Verdict)
	}
	scenarios := len(r.Study.Scenarios) + len(r.Study.Sources)
	if len(r.Outcomes) > 0 && scenarios > 0 && len(r.Outcomes) != scenarios {
		return errors.New("its scenarios and outcomes do not match")
	}
	return nil
}
