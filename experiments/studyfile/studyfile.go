// Package studyfile reads studies that are written in TOML. Most programs need only
// [Load].
//
// The rest is for a program that, like the mlesim command, lets flags override the
// file. It makes its flags from the keys of a [Settings], which are also the keys of
// the file, so the two cannot come to mean different things.
package studyfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/trial"
)

// Options say what overlays a study file, and how to read the files that it names.
// The zero value is what [Load] uses.
type Options struct {
	// Overlay overrides the file in the keys for which Given returns true, and in
	// those that they replace. Its other fields do not count.
	Overlay Settings
	Given   func(key string) bool

	// Extra holds keys that are the caller's own, and no part of a study. The top
	// of the file sets them, unless they are Given.
	Extra setting.Keys
	// Ignored names keys that the top of the file may hold to no effect. Nil stands
	// for those that tell the mlesim command how to run, such as workers and out.
	Ignored []string
	// Sequences asks for a study of sequences, even if no key shows it to be one.
	Sequences bool

	// ReadData returns the columns that x-file and x-col name. Without it, a study
	// that has x-file is an error.
	ReadData func(DataFile) (trial.Data, error)
	// Open opens a source of sequences. The default is [os.Open].
	Open func(path string) (io.ReadCloser, error)
	// Warn hears of oddities that leave the study usable.
	Warn func(string)
}

// commandKeys are the keys that say how a study is run, and not what it is.
var commandKeys = []string{
	"workers", "timeout", "allow-exec", "dry-run", "help",
	"checkpoint", "checkpoint-every", "shard", "shards", "dir", "wait",
	"format", "out", "plots", "plot-format", "save-estimates",
}

// Load returns the study in a file, ready for [experiments.Run]. Paths in it are
// relative to the file. Running it starts the programs that it names, so trust a
// study file as you would a script.
func Load(path string) (experiments.Study, error) {
	in, err := os.Open(path)
	if err != nil {
		return experiments.Study{}, inFile(path, err)
	}
	defer in.Close()
	return Options{}.Read(path, in)
}

// Read is [Load] with options, for a file that is open. Path names it in errors, and
// is what paths in it are relative to.
func (o Options) Read(path string, in io.Reader) (experiments.Study, error) {
	l := newLoader(o)
	l.file.path = path
	if err := l.file.read(in); err != nil {
		return experiments.Study{}, err
	}
	return l.study()
}

// Study returns the study that Overlay describes alone, with no file.
func (o Options) Study() (experiments.Study, error) { return newLoader(o).study() }

// Change returns a study that is complete already, such as that of a saved result,
// under Overlay. Its scenarios cannot change.
func (o Options) Change(study experiments.Study) (experiments.Study, error) {
	l := newLoader(o)
	if study.Sequence != nil {
		if err := l.refuseCurveKeys("this"); err != nil {
			return study, err
		}
	}
	for _, key := range slices.Concat(l.settings.curves.keys(), l.settings.process.keys(), l.settings.sequences.keys()) {
		if l.Given(key.Name) {
			return study, &ConflictError{
				format: "%s cannot change the scenarios of a saved study: give all the settings, or a study file, " +
					"in its place",
				keys: []string{key.Name},
			}
		}
	}
	trials, estimators := l.settings.trials, l.settings.estimators
	if l.Given("seed") {
		study.Seed = trials.Seed
	}
	if l.Given("common") {
		study.Common = estimators.Common
	}
	study.Trials = cmp.Or(trials.Count, study.Trials)
	study.Alpha = cmp.Or(trials.Alpha, study.Alpha)
	study.Level = cmp.Or(estimators.Level, study.Level)
	study.Engine = cmp.Or(estimators.Engine, study.Engine)
	if len(estimators.Names) > 0 {
		study.Estimators = pick(estimators.Names, study.Estimators)
	}
	study.Estimators = slices.Concat(study.Estimators, estimators.Programs)
	return study, nil
}

// inFile puts the name of a file before an error about it, once.
func inFile(path string, err error) error {
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s: %w", path, unread.Err)
	}
	return fmt.Errorf("%s: %w", path, err)
}
