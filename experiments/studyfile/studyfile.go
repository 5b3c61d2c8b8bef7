// Package studyfile reads studies that are written in TOML.
//
// [Load] returns the study in a file. A file's keys decode into [Settings]. The
// flags of the mlesim command are made from the same tables of keys and overlay the
// file, so the two cannot come to mean different things. To add a setting, give it
// a field in its group and an entry in that group's Keys.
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

// Settings is a study as people write it: lists that multiply into a grid, and
// names of files that are not read yet.
type Settings struct {
	Trials     Trials
	Estimators Estimators
	Curves     Curves
	Process    Process
	Sequences  Sequences
}

// keys returns the keys of every kind of study.
func (s *Settings) keys() setting.Keys {
	return slices.Concat(s.Trials.Keys(), s.Estimators.Keys(), s.Curves.Keys(), s.Process.Keys(), s.Sequences.Keys())
}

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
func Load(path string) (experiments.Study, error) { return Options{}.Load(path) }

// Load is [Load] with options.
func (o Options) Load(path string) (experiments.Study, error) {
	in, err := os.Open(path)
	if err != nil {
		return experiments.Study{}, inFile(path, err)
	}
	defer in.Close()
	return o.Read(path, in)
}

// Read is Load for a file that is open. Path names it in errors, and is what paths
// in it are relative to.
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
	for _, key := range slices.Concat(l.settings.Curves.Keys(), l.settings.Process.Keys(), l.settings.Sequences.Keys()) {
		if l.Given(key.Name) {
			return study, &setting.Conflict{
				Format: "%s cannot change the scenarios of a saved study: give all the settings, or a study file, " +
					"in its place",
				Keys: []string{key.Name},
			}
		}
	}
	trials, estimators := l.settings.Trials, l.settings.Estimators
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
