// Package stored reads results that were saved as JSON, a piece at a time.
package stored

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mlesim/mlesim/experiments/internal/format"
	"github.com/mlesim/mlesim/experiments/internal/jsonstream"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/memory"
)

// Read returns a whole result, or a [*memory.Error] if there is no room for it.
func Read(in io.Reader) (*result.Result, error) {
	p, err := ReadPacked(in)
	if err != nil {
		return nil, err
	}
	return p.Unpack()
}

// ReadPacked is [Read] for a caller that does not need all the rows at once.
func ReadPacked(in io.Reader) (*Packed, error) {
	// Windows shells add a byte order mark, or save as UTF-16.
	decoder := jsonstream.NewDecoder(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	p := &Packed{}
	err := p.decode(decoder)
	if _, tooLarge := errors.AsType[*memory.Error](err); tooLarge {
		return nil, err
	}
	if err == nil {
		if _, end := decoder.Token(); end != io.EOF {
			err = errors.New("more text follows its end")
		}
	}
	digits, isResult := strings.CutPrefix(p.Head.Format, format.Prefix)
	version, _ := strconv.Atoi(digits)
	switch {
	case isResult && (version < 1 || version > format.Newest):
		return nil, fmt.Errorf("its format %q is newer than this mlesim's \"%s%d\": upgrade mlesim",
			p.Head.Format, format.Prefix, format.Newest)
	case !isResult && (err == nil || err == io.EOF):
		return nil, fmt.Errorf("it is not a result of mlesim: %w", result.ErrUnreadable)
	case err == nil:
		err = p.checkWhole()
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged, or no result in JSON (%v): %w", err, result.ErrUnreadable)
	}
	return p, nil
}

func isKnown(v result.Verdict) bool { return v == result.Pass || v == result.Fail || v == result.None }

// checkWhole looks for damage that leaves the JSON well formed.
func (p *Packed) checkWhole() error {
	r := &p.Head
	if p.rows == nil || r.Kind == "" || !isKnown(r.Verdict) {
		return errors.New("its kind, verdict or rows are missing")
	}
	fails := false
	for i := range p.Len() {
		row := p.Row(i)
		if row.Measure == "" || !isKnown(row.Verdict) {
			return fmt.Errorf("row %d has no measure or no verdict", i+1)
		}
		fails = fails || row.Verdict == result.Fail
	}
	if r.Verdict != result.Fail && fails {
		return fmt.Errorf("a row fails, yet its verdict is %s", r.Verdict)
	}
	scenarios := len(r.Study.Scenarios) + len(r.Study.Sources)
	if len(r.Outcomes) > 0 && scenarios > 0 && len(r.Outcomes) != scenarios {
		return errors.New("its scenarios and outcomes do not match")
	}
	return nil
}
