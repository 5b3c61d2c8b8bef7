package experiments

import (
	"io"

	"github.com/mlesim/mlesim/experiments/internal/stored"
)

// ReadResult reads a Result that was stored as JSON, by this version or an earlier
// one. It runs nothing that the file names. One that would not fit in memory gives
// a [*memory.Error].
func ReadResult(r io.Reader) (*Result, error) { return stored.Read(r) }

// A Packed is a stored result whose rows take a quarter of their usual memory.
type Packed struct{ packed *stored.Packed }

// ReadPacked is [ReadResult] for [ComparePacked], or for a caller that needs no rows.
func ReadPacked(r io.Reader) (*Packed, error) {
	packed, err := stored.ReadPacked(r)
	if err != nil {
		return nil, err
	}
	return &Packed{packed}, nil
}

// Head returns the result without its rows. It also returns an error if the study has
// a key that this version does not know: running Study again would then be another study.
func (p *Packed) Head() (*Result, error) { return &p.packed.Head, p.packed.UnknownSetting }
