package studyfile

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
)

// A loader makes one study out of three layers. The overlay overrides a
// [[scenario]] table, and a table overrides the top of the file.
type loader struct {
	Options
	file     file // empty if there is none
	settings Settings
	// keys are those that the top of the file takes, and overridden those that it cannot change.
	keys       setting.Keys
	overridden keySet

	seen        map[seenScenario]bool
	sourceNames map[string]string // of the sources of sequences that were read, by path
}

type keySet map[string]bool

type seenScenario struct{ label, objective string }

func newLoader(o Options) *loader {
	if o.Given == nil {
		o.Given = func(string) bool { return false }
	}
	if o.Ignored == nil {
		o.Ignored = commandKeys
	}
	if o.Open == nil {
		o.Open = func(path string) (io.ReadCloser, error) { return os.Open(path) }
	}
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	l := &loader{Options: o, settings: o.Overlay, seen: map[seenScenario]bool{}, sourceNames: map[string]string{}}
	l.clear(l.settings.keys())
	if !o.Given("seed") {
		l.settings.trials.Seed = defaultSeed // the one default that a Study does not take for 0
	}
	return l
}

// clear leaves only the overlay in the keys' variables.
func (l *loader) clear(keys setting.Keys) {
	for _, key := range keys {
		// The overlay's names are put over the file's afterwards, to keep the file's order.
		if !l.Given(key.Name) || key.Value.Form == setting.Named {
			key.Value.Clear()
		}
	}
}

func (l *loader) study() (experiments.Study, error) {
	ofKind := l.curveStudy
	if l.Sequences || l.file.hasSequenceKey() {
		ofKind = l.sequenceStudy
	} else if slices.ContainsFunc(originKeys, l.has) {
		ofKind = l.processStudy
	}
	study, err := ofKind()
	if err != nil {
		return study, err
	}
	hasFile := l.Given("x-file") || l.has("x-file") && !l.overridden["x-file"]
	for _, key := range []string{"decimal", "encoding", "lines", "sheet"} {
		if l.has(key) && !hasFile {
			l.Warn(key + " has no effect without x-file, the data file that it describes")
		}
	}
	study.Expectations, err = l.file.readExpectations()
	return study, err
}

// has reports whether any layer has the key.
func (l *loader) has(key string) bool {
	inTable := func(t table) bool { return t.find(key) != nil }
	return l.Given(key) || inTable(l.file.top) || slices.ContainsFunc(l.file.scenarios, inTable)
}

// settled returns the keys that a layer has, and those that they replace.
func settled(keys setting.Keys, has func(key string) bool) keySet {
	set := keySet{}
	for _, key := range keys {
		if has(key.Name) && key.Value.Form != setting.Named {
			set[key.Name] = true
			for _, replaced := range key.Replaces {
				set[replaced] = true
			}
		}
	}
	return set
}

// decodeTop decodes the top of the file, which takes the given groups of keys.
func (l *loader) decodeTop(groups ...setting.Keys) error {
	l.keys = slices.Concat(append(groups, l.Extra)...)
	l.overridden = settled(l.keys, l.Given)
	isIgnored := func(e entry) bool { return slices.Contains(l.Ignored, e.key) }
	return l.decode(slices.DeleteFunc(slices.Clone(l.file.top.entries), isIgnored), l.keys)
}

// decode sets the keys that the entries name. An overridden value is not even read.
func (l *loader) decode(entries []entry, keys setting.Keys) error {
	for _, e := range entries {
		key := keys.Find(e.key)
		switch {
		case key == nil && l.keys.Find(e.key) != nil:
			return l.file.errorf(e.line, "%s holds for the whole study: move it above the first table", e.key)
		case key == nil:
			return l.file.unknown(e, keys.Names())
		case l.overridden[e.key]:
			continue
		}
		if err := l.file.set(key, e); err != nil {
			return err
		}
	}
	return nil
}

// eachGrid calls add with the settings of each grid in turn, after decodeTop. Keys
// are those that a table takes.
func (l *loader) eachGrid(keys setting.Keys, add func() error) error {
	if l.file.path == "" {
		return add()
	}
	if l.topIsGrid(keys) {
		if err := add(); err != nil {
			return fmt.Errorf("%s: %w", l.file.path, err)
		}
	}
	for _, t := range l.file.scenarios {
		l.clear(keys)
		if err := l.decode(slices.Concat(l.inherited(t, keys), t.entries), keys); err != nil {
			return err
		}
		if err := add(); err != nil {
			return l.file.errorf(t.line, "%w", err)
		}
	}
	return nil
}

// inherited returns the entries that a table takes from the top of the file.
func (l *loader) inherited(t table, keys setting.Keys) []entry {
	own := settled(keys, func(key string) bool { return t.find(key) != nil })
	staysAtTop := func(e entry) bool {
		return own[e.key] || keys.Find(e.key) == nil || slices.ContainsFunc(t.entries, func(other entry) bool {
			return e.name != "" && other.id() == e.id()
		})
	}
	return slices.DeleteFunc(slices.Clone(l.file.top.entries), staysAtTop)
}

// topIsGrid reports whether the top of the file has scenarios of its own. It has
// none if it only supplies single values that tables inherit.
func (l *loader) topIsGrid(keys setting.Keys) bool {
	inherited := keySet{}
	for _, t := range l.file.scenarios {
		for _, e := range l.inherited(t, keys) {
			inherited[e.id()] = true
		}
	}
	for _, e := range l.file.top.entries {
		key := keys.Find(e.key)
		if key != nil && (!inherited[e.id()] || len(e.values) > 1 && !key.Vector) {
			return true
		}
	}
	return len(l.file.scenarios) == 0
}

// isNew notes a scenario, and reports whether no earlier grid had it. The overlay
// can make several tables alike.
func (l *loader) isNew(label experiments.Label, objective string) bool {
	scenario := seenScenario{label.String(), objective}
	seenBefore := l.seen[scenario]
	l.seen[scenario] = true
	return !seenBefore
}

func checkSize(scenarios float64) error {
	if scenarios > 100_000 {
		return fmt.Errorf("%.0f scenarios are past the limit of 100,000: shorten a list or split the study", scenarios)
	}
	return nil
}
