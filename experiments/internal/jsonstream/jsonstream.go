// Package jsonstream reads a large JSON file a piece at a time, and refuses one that
// would not fit in memory.
package jsonstream

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mlesim/mlesim/sim/memory"
)

// Copies is how many times its text a value takes, at most, while it is decoded.
const Copies = 6

// A Decoder is a json.Decoder that watches the memory. Its errors may be a [*memory.Error].
type Decoder struct {
	*json.Decoder
	// Ahead is the memory that will be needed later for what has been read.
	Ahead int64

	in            io.Reader
	read, checked int64
}

// NewDecoder returns a Decoder of in.
func NewDecoder(in io.Reader) *Decoder {
	d := &Decoder{in: in}
	d.Decoder = json.NewDecoder((*watchedReader)(d))
	return d
}

type watchedReader Decoder

func (d *watchedReader) Read(p []byte) (int, error) {
	const checkEvery = 2 << 20
	if d.read-d.checked >= checkEvery {
		unfinished := d.read - d.InputOffset()
		need := memory.Need{
			// The buffer that holds the unfinished value is one of its copies.
			Bytes: d.Ahead + (Copies-1)*unfinished, AtLeast: true,
			What: "reading it", Fix: "split the study",
		}
		if err := need.Reserve(); err != nil {
			return 0, err
		}
		d.checked = d.read
	}
	n, err := d.in.Read(p[:min(len(p), checkEvery)])
	d.read += int64(n)
	return n, err
}

// Object reads an object, or null, and calls member to read the value of each key.
func (d *Decoder) Object(name string, member func(key string) error) error {
	return d.each('{', name+" must be an object", func() error {
		token, err := d.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		return member(key)
	})
}

// List reads a list, or null, and calls item to read each value.
func (d *Decoder) List(name string, item func() error) error {
	return d.each('[', name+" must be a list", item)
}

// RequiredList is List without null.
func (d *Decoder) RequiredList(name string, item func() error) error {
	if token, err := d.Token(); token != json.Delim('[') {
		return cmp.Or(err, errors.New(name+" must be a list"))
	}
	return d.untilEnd(item)
}

func (d *Decoder) each(opening json.Delim, otherwise string, next func() error) error {
	token, err := d.Token()
	if token == nil {
		return err
	}
	if token != opening {
		return errors.New(otherwise)
	}
	return d.untilEnd(next)
}

func (d *Decoder) untilEnd(next func() error) (err error) {
	for err == nil && d.More() {
		err = next()
	}
	if err == nil {
		_, err = d.Token()
	}
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}

// Items reads a list into items, one at a time.
func Items[T any](d *Decoder, name string, items *[]T) error {
	*items = []T{}
	return d.List(name, func() error {
		var item T
		err := d.Decode(&item)
		*items = append(*items, item)
		return err
	})
}

// A Rest gathers those members of an object that are not read piece by piece.
type Rest struct{ members [][]byte }

// Add reads the value of key.
func (r *Rest) Add(d *Decoder, key string) error {
	var value json.RawMessage
	if err := d.Decode(&value); err != nil {
		return err
	}
	separator := ","
	if len(r.members) == 0 {
		separator = ""
	}
	quoted, err := json.Marshal(key)
	r.members = append(r.members, fmt.Appendf(nil, "%s%s:", separator, quoted), value)
	return err
}

// Text returns them as an object.
func (r *Rest) Text() []byte {
	return slices.Concat(slices.Concat([][]byte{{'{'}}, r.members, [][]byte{{'}'}})...)
}
