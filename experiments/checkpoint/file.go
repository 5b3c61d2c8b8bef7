package checkpoint

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strconv"

	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/sim/memory"
	"github.com/mlesim/mlesim/sim/tally"
)

// A Kind is a kind of stored file. All have the same layout.
type Kind string

const (
	Checkpoint Kind = "checkpoint"
	Shard      Kind = "shard"
	// Study has no tallies. It is what the tasks of a cluster run.
	Study Kind = "study"
)

// newestFormat is the last version of the format that this program reads. Version 2
// adds the detail of each quantity. It is written only for studies that need it, so
// that older programs can read all the others.
const newestFormat = 2

// write stores an object with the keys format, sha256 and contents. The contents
// are the keys of the Header, and tallies, with one encoded tree for each job. The
// checksum is that of their text without white space between its tokens.
func write(path string, kind Kind, h Header, trees []tally.Tree) error {
	header, err := json.Marshal(h)
	if err != nil {
		return err
	}
	// The contents are made twice, since those of a large study would fill the memory.
	contents := func(w io.Writer) error {
		out := bufio.NewWriterSize(w, 1<<16) // it keeps the first error for Flush
		out.Write(bytes.TrimSuffix(header, []byte("}")))
		out.WriteString(`,"tallies":[`)
		for i, tree := range trees {
			if i > 0 {
				out.WriteByte(',')
			}
			text := base64.StdEncoding.AppendEncode(append(out.AvailableBuffer(), '"'), encodeTree(tree, h.format))
			out.Write(append(text, '"'))
		}
		out.WriteString("]}")
		return out.Flush()
	}
	sum := sha256.New()
	_ = contents(sum) // a hash takes all
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, `{"format":"mlesim-%s/%d","sha256":"%x","contents":`, kind, h.format, sum.Sum(nil))
		err = cmp.Or(err, contents(w))
		_, endErr := io.WriteString(w, "}\n")
		return cmp.Or(err, endErr)
	})
}

// errDamaged marks a file that is cut short or changed.
var errDamaged = errors.New("damaged")

// A foreignError says that a file is not of the kind that was asked for.
type foreignError struct {
	path   string
	wanted Kind
	found  Kind // the kind of mlesim file that it is, if any
}

func (e *foreignError) Error() string {
	if e.found != "" {
		return fmt.Sprintf("%s is a %s, not a %s", e.path, e.found, e.wanted)
	}
	return fmt.Sprintf("%s is not a %s, or is damaged", e.path, e.wanted)
}

var formatName = regexp.MustCompile(`^(?:\x{feff})?\s*\{\s*"format"\s*:\s*"mlesim-([a-z]+)/(\d+)"`)

// identify returns the kind and the version of the format that a file starts with.
// It reads no further, since a file of another kind may be large. The kind is
// empty if the file is none of mlesim's.
func identify(path string) (kind Kind, format int, err error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", 0, err
	}
	f, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, 256))
	name := formatName.FindStringSubmatch(string(start))
	if name == nil {
		return "", 0, err
	}
	format, _ = strconv.Atoi(name[2]) // too many digits give the largest int
	return Kind(name[1]), format, err
}

// KindOf returns the kind of stored file that path starts as, or "" if it is none.
func KindOf(path string) Kind {
	kind, _, _ := identify(path) // a file that cannot be read is of no kind
	if kind == Checkpoint || kind == Shard || kind == Study {
		return kind
	}
	return ""
}

// read returns the checked contents of a file.
func read(path string, kind Kind) (Header, []tally.Tree, error) {
	found, format, err := identify(path)
	switch {
	case err != nil:
		return Header{}, nil, err
	case found != kind:
		return Header{}, nil, &foreignError{path: path, wanted: kind, found: found}
	case format < 1 || format > newestFormat:
		return Header{}, nil, fmt.Errorf(
			"%s has version %d of the %s format, and this mlesim reads up to version %d: upgrade mlesim",
			path, format, kind, newestFormat)
	}
	file, err := os.Open(path)
	if err != nil {
		return Header{}, nil, err
	}
	defer file.Close()
	h, trees, err := decode(file, format)
	_, tooLarge := errors.AsType[*memory.Error](err)
	_, unread := errors.AsType[*fs.PathError](err)
	switch {
	case tooLarge:
		return Header{}, nil, fmt.Errorf("%s: %w", path, err)
	case unread:
		return Header{}, nil, err
	case err != nil:
		return Header{}, nil, fmt.Errorf("%s is %w (%v)", path, errDamaged, err)
	}
	return h, trees, nil
}
