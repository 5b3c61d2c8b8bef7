// Package checkpoint keeps the tallies of unfinished work on disk, bit for bit: a
// checkpoint to go on from, and shards to merge. It serves every kind of study,
// since it only compares their settings and adds their trees.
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
	"slices"

	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
)

// The kinds of file. All have the same layout; a study has no tallies.
const (
	studyFile      = "study"
	checkpointFile = "checkpoint"
	shardFile      = "shard"
	formatVersion  = "1"
)

// A Header says what tallies are of, and what made them.
type Header struct {
	// Shard and Shards are 0 for a study that is not split.
	Shard  int `json:"shard"`
	Shards int `json:"shards"`
	// Version and Platform are those of the program.
	Version  string `json:"version"`
	Platform string `json:"platform"`
	// Workers and Seconds say what the tallies took, over all runs that made them.
	Workers int     `json:"workers"`
	Seconds float64 `json:"seconds"`
	// Study is the resolved study, as in a result.
	Study json.RawMessage `json:"study"`
}

// Part returns the share of the study that the tallies are of.
func (h Header) Part() schedule.Shard { return schedule.Shard{Index: h.Shard, Count: h.Shards} }

// otherProgram returns a warning if h was made by another program than own.
func (h Header) otherProgram(path string, own Header) string {
	if h.Version == own.Version && h.Platform == own.Platform {
		return ""
	}
	return fmt.Sprintf("%s was made by mlesim %q on %q, and this is %s on %s: the rows will agree with those of one run to rounding, not bit for bit",
		path, h.Version, h.Platform, own.Version, own.Platform)
}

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

func write(path, file string, h Header, trees []tally.Tree) error {
	c := contents{Header: h, Tallies: make([][]byte, len(trees))}
	for i, tree := range trees {
		c.Tallies[i] = encodeTree(tree)
	}
	body, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		// By hand, because json.Marshal would scan and copy the body once more.
		head := fmt.Sprintf(`{"format":"mlesim-%s/%s","sha256":"%x","contents":`, file, formatVersion, sha256.Sum256(body))
		_, err := io.Copy(w, io.MultiReader(bytes.NewBufferString(head), bytes.NewReader(body), bytes.NewBufferString("}\n")))
		return err
	})
}

// WriteStudy stores a study for the tasks of a cluster to run.
func WriteStudy(path string, h Header) error { return write(path, studyFile, h, nil) }

// ReadStudy returns what WriteStudy stored, and false for a file of another kind.
func ReadStudy(path string) (Header, bool, error) {
	h, _, err := read(path, studyFile)
	if _, foreign := errors.AsType[*foreignError](err); foreign {
		return h, false, nil
	}
	return h, err == nil, err
}

// ErrDamaged marks a file that is cut short or changed.
var ErrDamaged = errors.New("damaged")

// A foreignError says that a file is not of the kind that was asked for.
type foreignError struct {
	path, wanted string
	found        string // the kind of mlesim file that it is, if any
}

func (e *foreignError) Error() string {
	if e.found != "" {
		return fmt.Sprintf("%s is a %s, not a %s", e.path, e.found, e.wanted)
	}
	return fmt.Sprintf("%s is not a %s, or is damaged", e.path, e.wanted)
}

var formatName = regexp.MustCompile(`^(?:\x{feff})?\s*\{\s*"format"\s*:\s*"mlesim-([a-z]+)/(\d+)"`)

// checkFormat looks only at the start, so that a large file of another kind is not read.
func checkFormat(path, file string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return &foreignError{path: path, wanted: file}
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, 256))
	switch format := formatName.FindStringSubmatch(string(start)); {
	case err != nil:
		return err
	case format == nil:
		return &foreignError{path: path, wanted: file}
	case format[1] != file:
		return &foreignError{path: path, wanted: file, found: format[1]}
	case format[2] != formatVersion:
		return fmt.Errorf("%s has version %s of the %s format, and this mlesim reads version %s: upgrade mlesim", path, format[2], file, formatVersion)
	}
	return nil
}

// KindOf returns "study", "checkpoint" or "shard" for a file that starts as one,
// and else "".
func KindOf(path string) string {
	e, ok := errors.AsType[*foreignError](checkFormat(path, ""))
	if !ok || !slices.Contains([]string{studyFile, checkpointFile, shardFile}, e.found) {
		return ""
	}
	return e.found
}

// read returns the checked contents of a file.
func read(path, file string) (Header, []tally.Tree, error) {
	if err := checkFormat(path, file); err != nil {
		return Header{}, nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Header{}, nil, err
	}
	h, trees, err := decode(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err != nil {
		return Header{}, nil, fmt.Errorf("%s is %w (%v)", path, ErrDamaged, err)
	}
	return h, trees, nil
}

func decode(data []byte) (Header, []tally.Tree, error) {
	var e envelope
	if json.Unmarshal(data, &e) != nil {
		return Header{}, nil, errors.New("it is cut short, or no longer JSON")
	}
	var body bytes.Buffer
	if json.Compact(&body, e.Contents) != nil || fmt.Sprintf("%x", sha256.Sum256(body.Bytes())) != e.SHA256 {
		return Header{}, nil, errors.New("its checksum is wrong")
	}
	var c contents
	if err := json.Unmarshal(body.Bytes(), &c); err != nil {
		return Header{}, nil, err
	}
	if c.Part() != (schedule.Shard{}) && (c.Shard < 1 || c.Shard > c.Shards || c.Shards > MaxShards) {
		return Header{}, nil, fmt.Errorf("there is no shard %d of %d", c.Shard, c.Shards)
	}
	trees := make([]tally.Tree, len(c.Tallies))
	for i, encoded := range c.Tallies {
		var err error
		if trees[i], err = decodeTree(encoded); err != nil {
			return Header{}, nil, err
		}
	}
	return c.Header, trees, nil
}
