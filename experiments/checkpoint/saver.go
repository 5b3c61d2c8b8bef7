package checkpoint

import (
	"time"

	"github.com/mlesim/mlesim/sim/tally"
)

// Saves may fail this often in a row, and for this long, before a run gives up.
const (
	saveAttempts = 3
	savePatience = 10 * time.Second
)

// A saver bears with saves that fail for a while. On Windows a file cannot be
// replaced while anything reads it, and network disks come and go.
type saver struct {
	save  func([]tally.Tree) error
	warn  warner
	now   func() time.Time
	sleep func(time.Duration)

	failures int // in a row
	since    time.Time
}

// try saves once. A failure is an error only if it has lasted.
func (s *saver) try(trees []tally.Tree) error {
	err := s.save(trees)
	if err == nil {
		s.failures = 0
		return nil
	}
	s.failures++
	if s.failures == 1 {
		s.since = s.now()
		s.warn.printf("%v; trying again", err)
	}
	if s.failures < saveAttempts || s.now().Sub(s.since) < savePatience {
		return nil
	}
	return err
}

// insist tries until the trees are saved, or the failure has lasted.
func (s *saver) insist(trees []tally.Tree) error {
	for {
		if err := s.try(trees); err != nil || s.failures == 0 {
			return err
		}
		s.sleep(savePatience / 50)
	}
}

// thrifty leaves out saves that would take over 2% of the time, as those of a
// large study on a slow disk could. It still saves every few minutes.
func thrifty(save func([]tally.Tree) error, now func() time.Time) func([]tally.Tree) error {
	var next time.Time
	return func(trees []tally.Tree) error {
		start := now()
		if start.Before(next) {
			return nil
		}
		err := save(trees)
		next = start.Add(min(50*now().Sub(start), 5*time.Minute))
		return err
	}
}
