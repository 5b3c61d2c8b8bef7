package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/sim/tally"
)

// A Checkpoint is a file that one run keeps its progress in.
type Checkpoint struct {
	// Done holds the trials of earlier runs, or nil if there were none.
	// Seconds is the time that those took.
	Done    []tally.Tree
	Seconds float64

	path   string
	header Header
	saved  int64 // the trials in the file; -1 before there is one
	opened time.Time
	unlock func()
}

// OpenCheckpoint locks the file for the study in h, and reads it if it exists.
// It refuses, and leaves untouched, a file that this study cannot go on from.
func OpenCheckpoint(path string, h Header, warn func(string)) (*Checkpoint, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s cannot be a checkpoint: give the name of an ordinary file", path)
	}
	if err := atomicfile.Check(path); err != nil {
		return nil, err
	}
	unlock, err := Lock(path, warn)
	if err != nil {
		return nil, err
	}
	c := &Checkpoint{path: path, header: h, saved: -1, opened: time.Now(), unlock: unlock}
	if err := c.load(warn); err != nil {
		unlock()
		return nil, err
	}
	atomicfile.Sweep(path)
	return c, nil
}

func (c *Checkpoint) load(warn func(string)) error {
	old, trees, err := read(c.path, checkpointFile)
	_, foreign := errors.AsType[*foreignError](err)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case foreign, errors.Is(err, ErrDamaged):
		return fmt.Errorf("%w: name another file, or delete this one to start again", err)
	case err != nil:
		return err
	}
	if changes := c.changes(old, trees); changes != "" {
		return fmt.Errorf("%s belongs to another study (%s): restore the setting, or name another checkpoint", c.path, changes)
	}
	if warning := old.otherProgram(c.path, c.header); warning != "" {
		warn(warning)
	}
	c.Done, c.Seconds, c.saved = trees, old.Seconds, Trials(trees)
	return nil
}

// changes allows any number of trials that does not cut into those already done.
// A shard must keep its number of trials, which says where the shard begins.
func (c *Checkpoint) changes(old Header, trees []tally.Tree) string {
	if old.Part() != c.header.Part() {
		return change("shard", old.shardName(), c.header.shardName())
	}
	if old.Shards > 1 {
		return Changes(old, c.header)
	}
	if changes := Changes(old, c.header, "trials"); changes != "" {
		return changes
	}
	asked := c.header.trials()
	for _, t := range trees {
		if t.Trials() > asked {
			return fmt.Sprintf("trials is %d here, and %d are done already", asked, t.Trials())
		}
	}
	return ""
}

func (h Header) shardName() string {
	if h.Shards == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", h.Shard, h.Shards)
}

// Save replaces the file, unless it has as many trials already. On an error the
// last good copy stays.
func (c *Checkpoint) Save(trees []tally.Tree) error {
	trials := Trials(trees)
	if trees == nil || trials <= c.saved {
		return nil
	}
	c.header.Seconds = c.Seconds + time.Since(c.opened).Seconds()
	if err := write(c.path, checkpointFile, c.header, trees); err != nil {
		return fmt.Errorf("%w; the last good checkpoint is kept, and the same command goes on from it", err)
	}
	c.saved = trials
	return nil
}

// Close lets other runs use the file.
func (c *Checkpoint) Close() { c.unlock() }

// Trials counts the trials of all jobs.
func Trials(trees []tally.Tree) int64 {
	var trials int64
	for _, t := range trees {
		trials += t.Trials()
	}
	return trials
}
