package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile"
	"github.com/mlesim/mlesim/sim/sequence"
)

// sequenceFlags describe a grid of sequence scenarios.
type sequenceFlags struct {
	sources, objectives                       []string
	learners                                  []sequence.Learner
	sequences, contexts, mask, orders, epochs []int
}

func (f *sequenceFlags) bind(flags *pflag.FlagSet) {
	bindValue(flags, &f.sources, func(text string) ([]string, error) {
		if _, err := os.Stat(text); err == nil {
			return append(f.sources, text), nil // even with a comma in its name
		}
		sources, err := listOf(parseWord)(text)
		return append(f.sources, sources...), err
	}, "source", "", "`list` of sources: "+strings.Join(sequence.BuiltinNames(), ", ")+" or FILE.json (default hmm3)")
	bindList(flags, &f.objectives, parseWord, "objective", "`list` of autoregressive, masked and permutation (default all three)")
	bindList(flags, &f.learners, parseLearner, "learner", "`list` of learners: table, which counts, or xlnet, a small network (default table)")
	bindList(flags, &f.sequences, wholeFrom(1), "sequences", "`list` of numbers of sequences in a sample (default 1000)")
	bindList(flags, &f.contexts, wholeFrom(0), "context", "`list` of how many of the tokens predicted just before it a prediction sees (default all)")
	bindList(flags, &f.mask, wholeFrom(0), "mask", "the `positions`, from 0, that masked and permutation predict from the rest (default: masked takes the odd ones, permutation all)")
	bindList(flags, &f.orders, wholeFrom(1), "orders", "`list` of how many random orders score permutation in a trial (default all orders, exactly)")
	bindList(flags, &f.epochs, wholeFrom(1), "epochs", "`list` of how often xlnet goes through a sample (default enough to read 60,000 sequences, at most 8)")
}

func parseLearner(text string) (sequence.Learner, error) {
	if learner := sequence.Learner(strings.ToLower(text)); learner == sequence.Table || learner == sequence.XLNet {
		return learner, nil
	}
	return "", fmt.Errorf("unknown learner %.40q: use table or xlnet", text)
}

// study returns the study that the flags describe, over a study file if there is one.
func (f *sequenceFlags) study(a *app, trial *trialFlags, all *pflag.FlagSet, file *studyfile.File) (experiments.Study, error) {
	g := sequenceGrid{app: a, sources: map[string]sequence.Definition{}, names: map[string]string{}, seen: map[[2]string]bool{}}
	var err error
	if file == nil {
		err = g.add(f)
	} else {
		err = f.addFile(&g, all, file)
	}
	study := trial.study()
	if !all.Changed("trials") {
		study.Trials = 0 // the default depends on the learner
	}
	study.Sequence = &experiments.SequenceStudy{Sources: g.sources, Scenarios: g.scenarios}
	return study, err
}

func (f *sequenceFlags) addFile(g *sequenceGrid, all *pflag.FlagSet, file *studyfile.File) error {
	if len(file.Estimators) > 0 {
		return file.Errorf(file.Estimators[0].Line, "a study of sequences has no [[estimator]]: choose with objective and learner")
	}
	l := layers{file: file, all: all, scenario: pflag.NewFlagSet("", pflag.ContinueOnError), given: givenFlags(all)}
	spare := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(sequenceFlags).bind(spare)
	spare.VisitAll(func(flag *pflag.Flag) { l.scenario.AddFlag(all.Lookup(flag.Name)) })
	if !l.given["source"] {
		g.dir = filepath.Dir(file.Path)
	}
	fromFlags := *f
	if err := l.applyTop(); err != nil {
		return err
	}
	return l.eachGrid(func() { *f = fromFlags }, func() error { return g.add(f) })
}

// A sequenceGrid gathers scenarios, and the source files that they name.
type sequenceGrid struct {
	app       *app
	dir       string // what a source's path is relative to
	sources   map[string]sequence.Definition
	names     map[string]string // of the sources read, by path
	scenarios []experiments.SequenceScenario
	seen      map[[2]string]bool
}

func (g *sequenceGrid) add(f *sequenceFlags) error {
	count := 1.0
	for _, n := range []int{len(f.sources), len(f.learners), len(f.contexts), len(f.orders), len(f.epochs), len(f.sequences)} {
		count *= float64(max(1, n))
	}
	if count += float64(len(g.scenarios)); count > 100_000 {
		return fmt.Errorf("%.0f scenarios are past the limit of 100,000: shorten a list or split the study", count)
	}
	if len(f.epochs) > 0 && !slices.Contains(f.learners, sequence.XLNet) {
		g.app.warn("epochs changes nothing for the table learner; it is for --learner xlnet")
	}
	var sources []string
	for _, source := range f.sources {
		name, err := g.source(source)
		if err != nil {
			return err
		}
		sources = append(sources, name)
	}
	type scenario = experiments.SequenceScenario
	grid := []scenario{{Objectives: f.objectives, Mask: f.mask}}
	grid = cross(grid, sources, func(s *scenario, v string) { s.Source = v })
	grid = cross(grid, f.learners, func(s *scenario, v sequence.Learner) { s.Learner = v })
	grid = cross(grid, f.contexts, func(s *scenario, v int) { s.Context = &v })
	grid = cross(grid, f.orders, func(s *scenario, v int) { s.Orders = v })
	grid = cross(grid, f.epochs, func(s *scenario, v int) { s.Epochs = v })
	grid = cross(grid, f.sequences, func(s *scenario, v int) { s.Sequences = v })
	for _, s := range grid {
		g.addNew(s.WithDefaults())
	}
	return nil
}

// cross repeats each item once for each value. No values leave the items as they are.
func cross[T, V any](items []T, values []V, set func(*T, V)) (crossed []T) {
	if len(values) == 0 {
		return items
	}
	for _, item := range items {
		for _, v := range values {
			set(&item, v)
			crossed = append(crossed, item)
		}
	}
	return crossed
}

// addNew adds the objectives that no earlier scenario like this one has, since a
// flag can make several tables of a study file alike.
func (g *sequenceGrid) addNew(s experiments.SequenceScenario) {
	label, objectives := s.Label().String(), s.Objectives
	s.Objectives = nil
	for _, name := range objectives {
		if key := [2]string{label, name}; !g.seen[key] {
			g.seen[key], s.Objectives = true, append(s.Objectives, name)
		}
	}
	if s.Objectives != nil {
		g.scenarios = append(g.scenarios, s)
	}
}

// source reads a source if it is a file, and returns its name in the study. That
// is the file's name without its folder, so that shards agree wherever they start.
func (g *sequenceGrid) source(given string) (string, error) {
	if slices.Contains(sequence.BuiltinNames(), given) {
		return given, nil
	}
	if name, read := g.names[given]; read {
		return name, nil
	}
	definition, err := g.read(given)
	if err != nil {
		return "", err
	}
	name := filepath.Base(given)
	if given == "-" {
		name = "stdin"
	}
	if other, taken := g.sources[name]; taken && !reflect.DeepEqual(other, definition) || slices.Contains(sequence.BuiltinNames(), name) {
		name = filepath.ToSlash(filepath.Dir(given)) + "/" + name
	}
	g.names[given], g.sources[name] = name, definition
	return name, nil
}

func (g *sequenceGrid) read(path string) (d sequence.Definition, err error) {
	var in io.Reader = g.app.stdin
	if path != "-" {
		given := path
		if !filepath.IsAbs(path) {
			path = filepath.Join(g.dir, path)
		}
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(given, `./\`) {
			return d, fmt.Errorf("unknown source %.40q: use %s or a JSON file", given, strings.Join(sequence.BuiltinNames(), ", "))
		} else if err != nil {
			return d, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
		defer file.Close()
		in, g.app.inputs = file, append(g.app.inputs, path)
	}
	d, err = sequence.ReadDefinition(in, func(warning string) { g.app.warn(path + ": " + warning) })
	if err == nil {
		_, err = sequence.NewSource(d) // here its error can name the file
	}
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		return d, fmt.Errorf("cannot read %s: %w", path, unread.Err)
	} else if err != nil {
		return d, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}
