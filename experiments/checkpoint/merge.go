package checkpoint

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/tally"
)

var (
	// ErrNoShard marks the error of a merge that found nothing to join.
	ErrNoShard = errors.New("there is no shard")
	// ErrDamagedShard marks the error of a merge that met a damaged shard.
	ErrDamagedShard = errors.New("run that shard again")
)

// MergeOptions control [Merge].
type MergeOptions struct {
	// SkipDamaged turns a damaged shard from an error into a warning.
	SkipDamaged bool
	// Warn hears of files that were left out, and of those from other programs.
	Warn func(string)
}

// Merged is the sum of some shards of one study.
type Merged struct {
	// Header is that of the first shard, but for its Seconds, which are the sum of all.
	// Its known answers are those that WriteStudy last stored beside the shards, if it did.
	Header Header

	skipDamaged bool
	warn        warner
	trees       []tally.Tree
	first       string // the path of the first shard
	seen        map[int]seenShard
	programs    map[program]bool
	// submitted is the study file among the shards, and otherAnswers the path of a
	// shard whose known answers are not those of the first.
	submitted    *Header
	otherAnswers string
}

type seenShard struct {
	path string
	sum  [sha256.Size]byte
}

type program struct{ version, platform string }

// Merge adds up the shards in the given files and folders, in any order.
func Merge(paths []string, o MergeOptions) (*Merged, error) {
	m := &Merged{skipDamaged: o.SkipDamaged, warn: o.Warn, seen: map[int]seenShard{}, programs: map[program]bool{}}
	for _, path := range paths {
		err := m.add(path)
		if len(paths) > 1 {
			err = m.passOverForeign(err)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(m.seen) == 0 {
		return nil, fmt.Errorf("%w in %.200s", ErrNoShard, strings.Join(paths, ", "))
	}
	if m.submitted != nil && Changes(*m.submitted, m.Header) == "" {
		m.Header.Study = m.submitted.Study
	} else if m.otherAnswers != "" {
		m.warn.printf("%s has other known answers than %s, whose answers are the ones checked", m.otherAnswers, m.first)
	}
	return m, nil
}

// Missing lists the shards that were not found.
func (m *Merged) Missing() []int {
	var missing []int
	for shard := 1; shard <= m.Header.Shards; shard++ {
		if _, ok := m.seen[shard]; !ok {
			missing = append(missing, shard)
		}
	}
	return missing
}

// Result returns the result of the shards, which must be those of the given study.
// It is partial if trials are missing. Nothing is fitted, and no program is started.
func (m *Merged) Result(study experiments.Study) (*experiments.Result, error) {
	if err := experiments.EstimateMemory(study, experiments.Options{}).Tabulate.Reserve(); err != nil {
		return nil, &experiments.InputError{Err: err}
	}
	prepared, err := experiments.Prepare(study, experiments.Options{Workers: m.Header.Workers})
	if err != nil {
		return nil, err
	}
	header, err := NewHeader(prepared, m.Header.part())
	if err != nil {
		return nil, err
	}
	if changes := Changes(m.Header, header); changes != "" {
		return nil, fmt.Errorf("the shards belong to another study (%s): give the one that they were run with", changes)
	}
	if len(prepared.Jobs()) != len(m.trees) {
		return nil, fmt.Errorf("the shards do not match their study: merge them with mlesim %s, which made them",
			m.Header.Version)
	}
	result := prepared.Tabulate(m.trees)
	result.Run.Seconds = m.Header.Seconds
	return result, nil
}

// add includes a shard file, or all the shards in a folder.
func (m *Merged) add(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if !info.IsDir() {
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
		if err := m.passOverForeign(m.add(filepath.Join(path, e.Name()))); err != nil {
			return err
		}
	}
	return nil
}

// passOverForeign drops the error of a file that is no shard. One that was picked by
// its folder or by a pattern may well be the study or its result.
func (m *Merged) passOverForeign(err error) error {
	foreign, ok := errors.AsType[*foreignError](err)
	if !ok {
		return err
	}
	if foreign.found == "" {
		m.warn.printf("%v: left out", err)
	}
	if foreign.found != Study {
		return nil
	}
	if h, err := ReadStudy(foreign.path); err == nil {
		m.submitted = &h
	}
	return nil
}

func (m *Merged) addFile(path string) error {
	h, trees, err := read(path, Shard)
	switch {
	case errors.Is(err, errDamaged) && m.skipDamaged:
		m.warn.printf("%v: left out", err)
		return nil
	case errors.Is(err, errDamaged):
		return fmt.Errorf("%w: %w", err, ErrDamagedShard)
	case err != nil:
		return err
	case len(m.seen) == 0:
		m.Header, m.first = h, path
		m.Header.Seconds = 0
		m.trees = make([]tally.Tree, len(trees))
	}
	if changes := m.changes(h, trees); changes != "" {
		return fmt.Errorf("%s is from another study than %s (%s): merge each study on its own", path, m.first, changes)
	}
	if !sameAnswers(m.Header, h) {
		m.otherAnswers = path
	}
	if m.repeats(path, h, trees) {
		return nil
	}
	if maker := (program{h.Version, h.Platform}); !m.programs[maker] {
		m.programs[maker] = true
		h.warnOfOtherProgram(path, m.warn)
	}
	m.Header.Seconds += h.Seconds
	for i, t := range trees {
		if err := addAll(&m.trees[i], t); err != nil {
			return fmt.Errorf("%s does not fit the other shards: %w", path, err)
		}
	}
	return nil
}

func (m *Merged) changes(h Header, trees []tally.Tree) string {
	switch changes := Changes(m.Header, h); {
	case changes != "":
		return changes
	case h.Shards != m.Header.Shards:
		return change("the number of shards", fmt.Sprint(m.Header.Shards), fmt.Sprint(h.Shards))
	case len(trees) != len(m.trees):
		return change("the number of scenarios", fmt.Sprint(len(m.trees)), fmt.Sprint(len(trees)))
	}
	return ""
}

// repeats reports whether the shard has been added already, and else notes it.
func (m *Merged) repeats(path string, h Header, trees []tally.Tree) bool {
	hash := sha256.New()
	for _, t := range trees {
		hash.Write(encodeTree(t, newestFormat))
	}
	this := seenShard{path, [sha256.Size]byte(hash.Sum(nil))}
	earlier, repeated := m.seen[h.Shard]
	switch {
	case !repeated:
		m.seen[h.Shard] = this
	case earlier.sum != this.sum:
		m.warn.printf("%s and %s are both shard %s, yet their figures differ: only the first is counted",
			earlier.path, path, h.shardName())
	case earlier.path != path:
		m.warn.printf("%s repeats shard %s, which is counted once", path, h.shardName())
	}
	return repeated
}
