package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile"
	"github.com/mlesim/mlesim/sim"
)

// fromFile returns the study in a file, under the flags that were given.
func (f *studyFlags) fromFile(a *app, flags *pflag.FlagSet, file *studyfile.File) (experiments.Study, error) {
	if isSequenceStudy(file) {
		return f.fromSequenceFile(a, flags, file)
	}
	fromFlags := f.scenario
	l := layers{file: file, all: flags, scenario: scenarioFlagsOf(flags), given: givenFlags(flags)}
	if err := l.applyTop(); err != nil {
		return experiments.Study{}, err
	}
	if err := f.addPrograms(file, !l.given["exec"]); err != nil {
		return experiments.Study{}, err
	}
	var grid scenarioList
	err := l.eachGrid(func() { f.scenario = fromFlags }, func() error { return grid.add(f.scenario.scenarios(a)) })
	study := f.settings()
	study.Scenarios, study.Skipped = grid.scenarios, grid.skipped
	return study, err
}

// scenarioFlagsOf picks out the flags that scenarioFlags binds.
func scenarioFlagsOf(all *pflag.FlagSet) *pflag.FlagSet {
	var spare cobra.Command
	new(scenarioFlags).bind(&spare)
	picked := pflag.NewFlagSet("", pflag.ContinueOnError)
	spare.Flags().VisitAll(func(f *pflag.Flag) { picked.AddFlag(all.Lookup(f.Name)) })
	return picked
}

// addPrograms adds the file's outside estimators, which start in its folder.
func (f *studyFlags) addPrograms(file *studyfile.File, execIsFromFile bool) error {
	dir, err := filepath.Abs(filepath.Dir(file.Path))
	if err != nil {
		return err
	}
	for i := range f.estimator.programs {
		overrideIf(execIsFromFile, &f.estimator.programs[i].Dir, dir)
	}
	programs, err := file.Programs()
	for _, p := range programs {
		f.estimator.programs = append(f.estimator.programs, sim.Estimator{Name: p.Name, Command: p.Command, Dir: dir, Expect: p.Expect})
	}
	return err
}

// A scenarioList joins grids. A scenario that an earlier grid has is left out,
// since a flag can make several tables alike.
type scenarioList struct {
	scenarios []sim.Scenario
	skipped   []experiments.Label
	seen      map[string]bool
}

func (l *scenarioList) add(scenarios []sim.Scenario, skipped []experiments.Label, err error) error {
	if l.seen == nil {
		l.seen = map[string]bool{}
	}
	isNew := func(label experiments.Label) bool {
		key := label.String()
		defer func() { l.seen[key] = true }()
		return !l.seen[key]
	}
	for _, s := range scenarios {
		if isNew(experiments.LabelOf(s)) {
			l.scenarios = append(l.scenarios, s)
		}
	}
	for _, label := range skipped {
		if isNew(label) {
			l.skipped = append(l.skipped, label)
		}
	}
	if len(l.seen) > 100_000 {
		return fmt.Errorf("%d scenarios are past the limit of 100,000: shorten a list or split the study", len(l.seen))
	}
	return err
}
