package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/sim/schedule"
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

// An envelope is a file's outermost object.
type envelope struct {
	Format string `json:"format"`
	// SHA256 is that of Contents without white space between its tokens.
	SHA256   string          `json:"sha256"`
	Contents json.RawMessage `json:"contents"`
}

type contents struct {
	Header
	// Tallies holds one encoded tree for each job.
	Tallies [][]byte `json:"tallies"`
}

func write(path string, kind Kind, h Header, trees []tally.Tree) error {
	c := contents{Header: h, Tallies: make([][]byte, len(trees))}
	for i, tree := range trees {
		c.Tallies[i] = encodeTree(tree, h.format)
	}
	body, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		// By hand, because json.Marshal would scan and copy the body once more.
		head := fmt.Sprintf(`{"format":"mlesim-%s/%d","sha256":"%x","contents":`, kind, h.format, sha256.Sum256(body))
		_, err := io.Copy(w, io.MultiReader(strings.NewReader(head), bytes.NewReader(body), strings.NewReader("}\n")))
		return err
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
	data, err := os.ReadFile(path)
	if err != nil {
		return Header{}, nil, err
	}
	h, trees, err := decode(bytes.TrimPrefix(data, []byte("\ufeff")), format)
	if err != nil {
		return Header{}, nil, fmt.Errorf("%s is %w (%v)", path, errDamaged, err)
	}
	return h, trees, nil
}

func decode(data []byte, format int) (Header, []tally.Tree, error) {
	var e envelope
	if json.Unmarshal(data, &e) != nil {
		return Header{}, nil, errors.New("it is cut short, or no longer JSON")
	}
	var body bytes.Buffer
	if json.Compact(&body, e.Contents) != nil || fmt.Sprintf("%x", sha256.Sum256(body.Bytes())) != e.SHA256 {
		return Header{}, nil, errors.New("its checksum is wrong")
	}
	c := contents{Header: Header{format: format}}
	if err := json.Unmarshal(body.Bytes(), &c); err != nil {
		return Header{}, nil, err
	}
	if c.part() != (schedule.Shard{}) && CheckShard(c.part()) != nil {
		return Header{}, nil, fmt.Errorf("there is no shard %d of %d", c.Shard, c.Shards)
	}
	trees := make([]tally.Tree, len(c.Tallies))
	for i, encoded := range c.Tallies {
		tree, err := decodeTree(encoded, format)
		if err != nil {
			return Header{}, nil, err
		}
		trees[i] = tree
	}
	return c.Header, trees, nil
}
