package studyfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/grid"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/sequence"
)

// sequenceSettings is a grid of scenarios for token sequences.
type sequenceSettings struct {
	// Sources holds built-in names and paths of JSON files.
	Sources    []string
	Objectives []string
	Learners   []sequence.Learner
	// Sizes holds the numbers of sequences in a sample.
	Sizes, Contexts, Mask, Orders, Epochs []int
	// Segments holds lengths of segments, and Memories the positions kept before one.
	Segments, Memories []int
}

// keys returns the keys that set s. They are those that a [[scenario]] table takes.
func (s *sequenceSettings) keys() setting.Keys {
	return setting.Keys{{
		Name: "source", Value: setting.Items(&s.Sources, parseSources),
		Usage: "`list` of sources: " + strings.Join(sequence.BuiltinNames(), ", ") + " or FILE.json (default hmm3)",
	}, {
		Name: "objective", Value: setting.List(&s.Objectives, setting.Word), Vector: true,
		Usage:   "`list` of autoregressive, masked and permutation (default all three, or with segment the first)",
		Choices: []string{experiments.Autoregressive, experiments.Masked, experiments.Permutation},
	}, {
		Name: "learner", Value: setting.List(&s.Learners, parseLearner),
		Usage:   "`list` of learners: table, which counts, or xlnet, a small network (default table)",
		Choices: []string{string(sequence.Table), string(sequence.XLNet)},
	}, {
		Name: "sequences", Value: setting.List(&s.Sizes, setting.WholeFrom(1)),
		Usage: "`list` of numbers of sequences in a sample (default 1000)",
	}, {
		Name: "context", Value: setting.List(&s.Contexts, setting.WholeFrom(0)),
		Usage: "`list` of how many of the tokens predicted just before it a prediction sees (default all)",
	}, {
		Name: "segment", Value: setting.List(&s.Segments, setting.WholeFrom(1)),
		Usage: "`list` of how many tokens the autoregressive objective reads at a time (default all)",
	}, {
		Name: "memory", Value: setting.List(&s.Memories, setting.WholeFrom(0)),
		Usage: "`list` of how many earlier positions a segment may look back on, as in Transformer-XL (default 0)",
	}, {
		Name: "mask", Value: setting.List(&s.Mask, setting.WholeFrom(0)), Vector: true,
		Usage: "the `positions`, from 0, that masked and permutation predict from the rest " +
			"(default: masked takes the odd ones, permutation all)",
	}, {
		Name: "orders", Value: setting.List(&s.Orders, setting.WholeFrom(1)),
		Usage: "`list` of how many random orders score permutation in a trial (default all orders, exactly)",
	}, {
		Name: "epochs", Value: setting.List(&s.Epochs, setting.WholeFrom(1)),
		Usage: "`list` of how often xlnet goes through a sample (default enough to read 60,000 sequences, at most 8)",
	}}
}

func parseSources(text string) ([]string, error) {
	if _, err := os.Stat(text); err == nil {
		return []string{text}, nil // even with a comma in its name
	}
	return setting.ListOf(setting.Word)(text)
}

func parseLearner(text string) (sequence.Learner, error) {
	learner := sequence.Learner(strings.ToLower(text))
	if learner != sequence.Table && learner != sequence.XLNet {
		return "", fmt.Errorf("unknown learner %.40q: use table or xlnet", text)
	}
	return learner, nil
}

// hasSequenceKey reports whether the file has a key that only a study of sequences has.
func (f *file) hasSequenceKey() bool {
	keys := new(sequenceSettings).keys()
	for _, t := range append([]table{f.top}, f.scenarios...) {
		if slices.ContainsFunc(t.entries, func(e entry) bool { return keys.Find(e.key) != nil }) {
			return true
		}
	}
	return false
}

// refuseCurveKeys refuses an overlay that a study of sequences, of the given name, has no use for.
func (l *loader) refuseCurveKeys(name string) error {
	for _, key := range slices.Concat(l.settings.curves.keys(), l.settings.estimators.keys()) {
		if l.Given(key.Name) {
			name := strings.ReplaceAll(name, "%", "%%")
			format := "%s is for curves, and " + name + " is a study of sequences: leave it out"
			return &ConflictError{format: format, keys: []string{key.Name}}
		}
	}
	return nil
}

// sequenceStudy returns the study of sequences that the settings describe, over a file if there is one.
func (l *loader) sequenceStudy() (experiments.Study, error) {
	if err := l.refuseCurveKeys(l.file.path); err != nil {
		return experiments.Study{}, err
	}
	if tables := l.file.estimators; len(tables) > 0 {
		return experiments.Study{}, l.file.errorf(tables[0].line,
			"a study of sequences has no [[estimator]]: choose with objective and learner")
	}
	scenarioKeys := l.settings.sequences.keys()
	if err := l.decodeTop(l.settings.trials.sequenceKeys(), scenarioKeys); err != nil {
		return experiments.Study{}, err
	}
	study := l.settings.trials.study()
	study.Sequence = &experiments.SequenceStudy{Sources: map[string]sequence.Definition{}}
	err := l.eachGrid(scenarioKeys, func() error { return l.addSequences(study.Sequence) })
	return study, err
}

// addSequences adds the grid that the settings describe at present.
func (l *loader) addSequences(study *experiments.SequenceStudy) error {
	s := l.settings.sequences
	count := 1.0
	lengths := []int{
		len(s.Sources), len(s.Learners), len(s.Contexts), len(s.Segments), len(s.Memories),
		len(s.Orders), len(s.Epochs), len(s.Sizes),
	}
	for _, n := range lengths {
		count *= float64(max(1, n))
	}
	if err := checkSize(count + float64(len(study.Scenarios))); err != nil {
		return err
	}
	if len(s.Memories) > 0 && len(s.Segments) == 0 {
		return errors.New("memory is what a segment keeps of earlier ones; give segment too, or leave memory out")
	}
	if len(s.Epochs) > 0 && !slices.Contains(s.Learners, sequence.XLNet) {
		l.Warn("epochs changes nothing for the table learner; it is for the learner xlnet")
	}
	var sources []string
	for _, source := range s.Sources {
		name, err := l.addSource(study.Sources, source)
		if err != nil {
			return err
		}
		sources = append(sources, name)
	}
	type cell = experiments.SequenceScenario
	cells := []cell{{Objectives: s.Objectives, Mask: s.Mask}}
	cells = grid.Cross(cells, sources, func(c *cell, v string) { c.Source = v })
	cells = grid.Cross(cells, s.Learners, func(c *cell, v sequence.Learner) { c.Learner = v })
	cells = grid.Cross(cells, s.Contexts, func(c *cell, v int) { c.Context = &v })
	cells = grid.Cross(cells, s.Segments, func(c *cell, v int) { c.Segment = v })
	cells = grid.Cross(cells, s.Memories, func(c *cell, v int) { c.Memory = v })
	cells = grid.Cross(cells, s.Orders, func(c *cell, v int) { c.Orders = v })
	cells = grid.Cross(cells, s.Epochs, func(c *cell, v int) { c.Epochs = v })
	cells = grid.Cross(cells, s.Sizes, func(c *cell, v int) { c.Sequences = v })
	for _, c := range cells {
		c = c.WithDefaults()
		isOld := func(objective string) bool { return !l.isNew(c.Label(), objective) }
		c.Objectives = slices.DeleteFunc(slices.Clone(c.Objectives), isOld)
		if len(c.Objectives) > 0 {
			study.Scenarios = append(study.Scenarios, c)
		}
	}
	return nil
}

// addSource reads a source if it is a file, and returns its name in the study. That
// is the file's name without its folder, so that shards agree wherever they start.
func (l *loader) addSource(sources map[string]sequence.Definition, given string) (string, error) {
	if slices.Contains(sequence.BuiltinNames(), given) {
		return given, nil
	}
	if name, read := l.sourceNames[given]; read {
		return name, nil
	}
	definition, err := l.readSource(given)
	if err != nil {
		return "", err
	}
	name := filepath.Base(given)
	if given == "-" {
		name = "stdin"
	}
	other, taken := sources[name]
	if taken && !reflect.DeepEqual(other, definition) || slices.Contains(sequence.BuiltinNames(), name) {
		name = filepath.ToSlash(filepath.Dir(given)) + "/" + name
	}
	l.sourceNames[given] = name
	sources[name] = definition
	return name, nil
}

func (l *loader) readSource(given string) (sequence.Definition, error) {
	path := given
	if path != "-" && !filepath.IsAbs(path) && !l.overridden["source"] {
		path = filepath.Join(filepath.Dir(l.file.path), path)
	}
	in, err := l.Open(path)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(given, `./\`) {
		builtIn := strings.Join(sequence.BuiltinNames(), ", ")
		return sequence.Definition{}, fmt.Errorf("unknown source %.40q: use %s or a JSON file", given, builtIn)
	}
	if err != nil {
		return sequence.Definition{}, inFile(path, err)
	}
	defer in.Close()
	definition, err := sequence.ReadDefinition(in, func(warning string) { l.Warn(path + ": " + warning) })
	if err == nil {
		_, err = sequence.NewSource(definition) // here its error can name the file
	}
	if err != nil {
		return definition, inFile(path, err)
	}
	return definition, nil
}
