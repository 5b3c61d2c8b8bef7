package main

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/mlesim/mlesim/experiments/studyfile"
)

// layers sets a command's flags from a study file of any kind. The command line
// overrides a [[scenario]] table, and a table overrides the top of the file.
type layers struct {
	file *studyfile.File
	// scenario holds those of all the flags that a table may set.
	all, scenario *pflag.FlagSet
	given         overrides
}

func (l layers) applyTop() error { return l.file.Apply(l.file.Top, l.all, l.given.has) }

// eachGrid calls add with the flags set for each grid in turn, after applyTop.
// Reset must put the scenario flags back as the command line left them.
func (l layers) eachGrid(reset func(), add func() error) error {
	shared := studyfile.Table{Settings: slices.DeleteFunc(slices.Clone(l.file.Top.Settings),
		func(s studyfile.Setting) bool { return l.scenario.Lookup(s.Key) == nil })}
	if l.topIsGrid(shared) {
		if err := add(); err != nil {
			return fmt.Errorf("%s: %w", l.file.Path, err)
		}
	}
	for _, table := range l.file.Scenarios {
		reset()
		if err := l.applyTable(table, shared); err != nil {
			return err
		}
		if err := add(); err != nil {
			return l.file.Errorf(table.Line, "%w", err)
		}
	}
	return nil
}

func (l layers) applyTable(table, shared studyfile.Table) error {
	for _, s := range table.Settings {
		if l.scenario.Lookup(s.Key) == nil && l.all.Lookup(s.Key) != nil {
			return l.file.Errorf(s.Line, "%s holds for the whole study: move it above the first table", s.Key)
		}
	}
	if err := l.file.Apply(table, l.scenario, l.given.has); err != nil {
		return err
	}
	own := keysOf(table)
	return l.file.Apply(shared, l.scenario, func(key string) bool { return l.given[key] || own[key] })
}

// vectors are the settings whose list is one value, and makes no grid.
var vectors = []string{"w", "x", "x-range", "mask", "objective"}

// topIsGrid reports whether the top of the file has scenarios of its own. It has
// none if it only supplies single values for the tables to share.
func (l layers) topIsGrid(shared studyfile.Table) bool {
	for _, s := range shared.Settings {
		inherited := slices.ContainsFunc(l.file.Scenarios, func(t studyfile.Table) bool { return !keysOf(t)[s.Key] })
		if !inherited || len(s.Values) > 1 && !slices.Contains(vectors, s.Key) {
			return true
		}
	}
	return len(l.file.Scenarios) == 0
}

// displaces lists the settings that say the same thing as a key in another way,
// and so give way to it: --sigma overrides a file's beta.
var displaces = map[string][]string{
	"beta": {"sigma", "precision"}, "sigma": {"beta", "precision"}, "precision": {"beta", "sigma"},
	"x":      {"x-file", "x-col", "n", "design", "x-range"},
	"x-file": {"x", "n", "design", "x-range"},
	"n":      {"x", "x-file", "x-col"}, "design": {"x", "x-file", "x-col"}, "x-range": {"x", "x-file", "x-col"},
	"w": {"truth"}, "truth": {"w", "model"}, "model": {"truth", "degree"},
}

// An overrides is a set of keys that a flag or a table has settled.
type overrides map[string]bool

func (o overrides) add(key string) {
	o[key] = true
	for _, other := range displaces[key] {
		o[other] = true
	}
}

func (o overrides) has(key string) bool { return o[key] }

func givenFlags(flags *pflag.FlagSet) overrides {
	o := overrides{}
	flags.Visit(func(f *pflag.Flag) { o.add(f.Name) })
	return o
}

func keysOf(t studyfile.Table) overrides {
	o := overrides{}
	for _, s := range t.Settings {
		o.add(s.Key)
	}
	return o
}
