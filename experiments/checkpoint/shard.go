package checkpoint

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mlesim/mlesim/sim/tally"
)

// MaxShards is the most parts that a study can be split into.
const MaxShards = 100_000

// ErrDamagedShard marks the error of a merge that met a damaged shard.
var ErrDamagedShard = errors.New("run that shard again")

// WriteShard stores a finished shard.
func WriteShard(path string, h Header, trees []tally.Tree) error {
	return write(path, shardFile, h, trees)
}

// IsShard reports whether path starts as a shard does.
func IsShard(path string) bool { return checkFormat(path, shardFile) == nil }

// HasShard reports whether path holds the finished shard that h describes.
// Any other file there is an error, so that it is not overwritten.
func HasShard(path string, h Header) (bool, error) {
	found, _, err := read(path, shardFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("%w: delete it to run that shard again", err)
	case found.Part() != h.Part():
		return false, fmt.Errorf("%s is shard %s, not %s: move it away, or use another folder", path, found.shardName(), h.shardName())
	}
	if changes := Changes(found, h); changes != "" {
		return false, fmt.Errorf("%s belongs to another study (%s): move it away, or use another folder", path, changes)
	}
	return true, nil
}

// A Merger adds up the shards of one study, in any order.
type Merger struct {
	// Own gives this program's version and platform.
	Own Header
	// SkipDamaged turns a damaged shard from an error into a warning.
	SkipDamaged bool
	Warn        func(string)

	// Header is that of the first shard, but for its Seconds, which like Trees
	// are the sum of all so far.
	Header Header
	Trees  []tally.Tree

	first    string
	seen     map[int]seenShard
	programs map[[2]string]bool
}

type seenShard struct {
	path string
	sum  [sha256.Size]byte
}

// Add includes a shard file, or all the shards in a folder.
func (m *Merger) Add(path string) error {
	if info, err := os.Stat(path); err != nil {
		return fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	} else if !info.IsDir() {
		return m.addFile(path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, e := range entries {
		// Hidden files are what copying from a Mac leaves beside each real one.
		if e.IsDir() || strings.HasPrefix(e.Name(), ".") || !strings.EqualFold(filepath.Ext(e.Name()), ".json") {
			continue
		}
		if err := m.AddIfShard(filepath.Join(path, e.Name())); err != nil {
			return err
		}
	}
	return nil
}

// AddIfShard is Add for a file that was picked by its folder or by a pattern,
// and so may well be the study or its result.
func (m *Merger) AddIfShard(path string) error {
	err := m.Add(path)
	foreign, ok := errors.AsType[*foreignError](err)
	if !ok {
		return err
	}
	if foreign.found == "" {
		m.Warn(err.Error() + ": left out")
	}
	return nil
}

func (m *Merger) addFile(path string) error {
	h, trees, err := read(path, shardFile)
	switch {
	case errors.Is(err, ErrDamaged) && m.SkipDamaged:
		m.Warn(err.Error() + ": left out")
		return nil
	case errors.Is(err, ErrDamaged):
		return fmt.Errorf("%w: %w", err, ErrDamagedShard)
	case err != nil:
		return err
	case m.seen == nil:
		m.Header, m.Trees, m.first = h, make([]tally.Tree, len(trees)), path
		m.Header.Seconds = 0
		m.seen, m.programs = map[int]seenShard{}, map[[2]string]bool{}
	}
	if changes := m.changes(h, trees); changes != "" {
		return fmt.Errorf("%s is from another study than %s (%s): merge each study on its own", path, m.first, changes)
	}
	if m.repeats(path, h, trees) {
		return nil
	}
	if program := [2]string{h.Version, h.Platform}; !m.programs[program] {
		m.programs[program] = true
		if warning := h.otherProgram(path, m.Own); warning != "" {
			m.Warn(warning)
		}
	}
	m.Header.Seconds += h.Seconds
	for i, t := range trees {
		if err := addAll(&m.Trees[i], t); err != nil {
			return fmt.Errorf("%s does not fit the other shards: %w", path, err)
		}
	}
	return nil
}

func (m *Merger) changes(h Header, trees []tally.Tree) string {
	switch changes := Changes(m.Header, h); {
	case changes != "":
		return changes
	case h.Shards != m.Header.Shards:
		return change("the number of shards", fmt.Sprint(m.Header.Shards), fmt.Sprint(h.Shards))
	case len(trees) != len(m.Trees):
		return change("the number of scenarios", fmt.Sprint(len(m.Trees)), fmt.Sprint(len(trees)))
	}
	return ""
}

// repeats reports whether the shard has been added already, and else notes it.
func (m *Merger) repeats(path string, h Header, trees []tally.Tree) bool {
	hash := sha256.New()
	for _, t := range trees {
		hash.Write(encodeTree(t))
	}
	this := seenShard{path, [sha256.Size]byte(hash.Sum(nil))}
	earlier, repeated := m.seen[h.Shard]
	switch {
	case !repeated:
		m.seen[h.Shard] = this
	case earlier.sum != this.sum:
		m.Warn(fmt.Sprintf("%s and %s are both shard %s, yet their figures differ: only the first is counted", earlier.path, path, h.shardName()))
	case earlier.path != path:
		m.Warn(fmt.Sprintf("%s repeats shard %s, which is counted once", path, h.shardName()))
	}
	return repeated
}

// Found counts the different shards that have been added.
func (m *Merger) Found() int { return len(m.seen) }

// Missing lists the shards that have not been added.
func (m *Merger) Missing() []int {
	var missing []int
	for shard := 1; shard <= m.Header.Shards; shard++ {
		if _, ok := m.seen[shard]; !ok {
			missing = append(missing, shard)
		}
	}
	return missing
}
