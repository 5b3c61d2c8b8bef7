package checkpoint

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/tally"
)

func TestOnlyALastingFailureToSaveIsAnError(t *testing.T) {
	var clock, mended time.Time
	busy := errors.New("the file is being read")
	s := saver{
		now:   func() time.Time { return clock },
		sleep: func(d time.Duration) { clock = clock.Add(d) },
		save: func([]tally.Tree) error {
			if clock.Before(mended) {
				return busy
			}
			return nil
		},
	}
	for range 2 { // a success forgives what came before it
		mended = clock.Add(9 * time.Second)
		must(t, s.insist(nil))
		if clock.Before(mended) {
			t.Error("the last save was given up without an error")
		}
	}
	mended = clock.Add(24 * time.Hour)
	for attempt := 1; attempt <= 3; attempt++ {
		if err := s.try(nil); errors.Is(err, busy) != (attempt == 3) {
			t.Errorf("hourly attempt %d gave %v", attempt, err)
		}
		s.sleep(time.Hour)
	}
}

func TestARunOutlivesAFailedSave(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.json")
	warnings := 0
	o := Options{Every: time.Millisecond, Options: experiments.Options{Warn: func(string) {
		warnings++
		os.Remove(path)
	}}}
	study := ownStudy(shifted{before: func(trialNumber int64) {
		for trialNumber == 100 && os.Mkdir(path, 0o777) != nil { // no file can replace a folder
			os.Remove(path)
		}
	}})
	_, err := Run(t.Context(), path, study, o)
	must(t, err)
	_, trees, err := read(path, Checkpoint)
	must(t, err)
	if warnings != 1 || countTrials(trees) != study.Trials {
		t.Errorf("%d warnings, and %d trials saved", warnings, countTrials(trees))
	}
}
