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

// A progress is the open checkpoint of one run.
type progress struct {
	// done holds the trials of earlier runs, or nil if there were none.
	// seconds is the time that those took.
	done    []tally.Tree
	seconds float64

	path   string
	header Header
	saved  int64 // the trials in the file; -1 before there is one
	opened time.Time
	unlock func()
}

// openProgress locks the file for the study in h, and reads it if it exists.
// It refuses, and leaves untouched, a file that this study cannot go on from.
func openProgress(path string, h Header, warn func(string)) (*progress, error) {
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
	p := &progress{path: path, header: h, saved: -1, opened: time.Now(), unlock: unlock}
	if err := p.load(warn); err != nil {
		unlock()
		return nil, err
	}
	return p, nil
}

func (p *progress) load(warn func(string)) error {
	old, trees, err := read(p.path, Checkpoint)
	_, foreign := errors.AsType[*foreignError](err)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case foreign, errors.Is(err, errDamaged):
		return fmt.Errorf("%w: name another file, or delete this one to start again", err)
	case err != nil:
		return err
	}
	if changes := p.changes(old, trees); changes != "" {
		return fmt.Errorf("%s belongs to another study (%s): restore the setting, or name another checkpoint",
			p.path, changes)
	}
	old.warnOfOtherProgram(p.path, warn)
	p.done, p.seconds = trees, old.Seconds
	p.saved = countTrials(trees)
	return nil
}

// changes allows any number of trials that does not cut into those already done.
// A shard must keep its number of trials, which says where the shard begins.
func (p *progress) changes(old Header, trees []tally.Tree) string {
	if old.part() != p.header.part() {
		return change("shard", old.shardName(), p.header.shardName())
	}
	if old.Shards > 1 {
		return Changes(old, p.header)
	}
	if changes := changesBeyond(old, p.header, []string{"trials"}); changes != "" {
		return changes
	}
	asked := p.header.trials()
	for _, t := range trees {
		if t.Trials() > asked {
			return fmt.Sprintf("trials is %d here, and %d are done already", asked, t.Trials())
		}
	}
	return ""
}

// save replaces the file, unless it has as many trials already. On an error the
// last good copy stays.
func (p *progress) save(trees []tally.Tree) error {
	trials := countTrials(trees)
	if trees == nil || trials <= p.saved {
		return nil
	}
	p.header.Seconds = p.seconds + time.Since(p.opened).Seconds()
	if err := write(p.path, Checkpoint, p.header, trees); err != nil {
		return err
	}
	p.saved = trials
	return nil
}

// countTrials counts the trials of all jobs.
func countTrials(trees []tally.Tree) int64 {
	var trials int64
	for _, t := range trees {
		trials += t.Trials()
	}
	return trials
}
