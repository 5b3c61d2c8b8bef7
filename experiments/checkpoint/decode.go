package checkpoint

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mlesim/mlesim/experiments/internal/jsonstream"
	"github.com/mlesim/mlesim/sim/memory"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
)

// A decoder reads what write stored, one tree at a time.
type decoder struct {
	in     *jsonstream.Decoder
	sum    hash.Hash
	header Header
	trees  []tally.Tree
	// senseless is the first fault in a value. A wrong checksum is the likelier cause.
	senseless error
}

func decode(in io.Reader, format int) (Header, []tally.Tree, error) {
	d := &decoder{
		in:  jsonstream.NewDecoder(transform.NewReader(in, unicode.BOMOverride(transform.Nop))),
		sum: sha256.New(), header: Header{format: format}, trees: []tally.Tree{},
	}
	var stated string
	err := d.in.Object("it", func(key string) error {
		switch key {
		case "sha256":
			return d.in.Decode(&stated)
		case "contents":
			return d.contents()
		}
		return d.in.Decode(new(json.RawMessage))
	})
	_, tooLarge := errors.AsType[*memory.Error](err)
	if _, unread := errors.AsType[*fs.PathError](err); tooLarge || unread {
		return Header{}, nil, err
	}
	h := d.header
	switch _, end := d.in.Token(); {
	case err != nil || end != io.EOF:
		return Header{}, nil, errors.New("it is cut short, or no longer JSON")
	case fmt.Sprintf("%x", d.sum.Sum(nil)) != stated:
		return Header{}, nil, errors.New("its checksum is wrong")
	case d.senseless != nil:
		return Header{}, nil, d.senseless
	case h.part() != (schedule.Shard{}) && CheckShard(h.part()) != nil:
		return Header{}, nil, fmt.Errorf("there is no shard %d of %d", h.Shard, h.Shards)
	}
	return h, d.trees, nil
}

func (d *decoder) contents() error {
	separator := ""
	io.WriteString(d.sum, "{")
	defer io.WriteString(d.sum, "}")
	return d.in.Object("its contents", func(key string) error {
		fmt.Fprintf(d.sum, "%s%q:", separator, key)
		separator = ","
		if key == "tallies" {
			return d.tallies()
		}
		value, err := d.value()
		if key == "study" {
			d.header.Study = value
		} else if err == nil {
			d.note(json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", key, value), &d.header))
		}
		return err
	})
}

func (d *decoder) tallies() error {
	separator := ""
	io.WriteString(d.sum, "[")
	defer io.WriteString(d.sum, "]")
	return d.in.RequiredList("its tallies", func() error {
		io.WriteString(d.sum, separator)
		separator = ","
		value, err := d.value()
		if err != nil {
			return err
		}
		var encoded []byte
		d.note(json.Unmarshal(value, &encoded))
		tree, err := decodeTree(encoded, d.header.format)
		d.note(err)
		d.trees = append(d.trees, tree)
		return nil
	})
}

// value returns the next one without white space, and adds it to the checksum.
func (d *decoder) value() (json.RawMessage, error) {
	var text compactText
	err := d.in.Decode(&text)
	d.sum.Write(text.Bytes())
	return text.Bytes(), err
}

func (d *decoder) note(err error) { d.senseless = cmp.Or(d.senseless, err) }

type compactText struct{ bytes.Buffer }

func (t *compactText) UnmarshalJSON(data []byte) error { return json.Compact(&t.Buffer, data) }
