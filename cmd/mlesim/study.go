package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/checkpoint"
	"github.com/mlesim/mlesim/experiments/studyfile"
	"github.com/mlesim/mlesim/sim"
)

// studyFlags make a study out of flags, over a study file or a saved result.
type studyFlags struct {
	trial     trialFlags
	scenario  scenarioFlags
	estimator estimatorFlags
	allowExec bool
}

func (f *studyFlags) bind(c *cobra.Command) {
	f.trial.bind(c, "10000")
	f.scenario.bind(c)
	f.estimator.bind(c)
	c.Flags().BoolVar(&f.allowExec, "allow-exec", false, "let a saved result start the programs that it names")
	_ = c.Flags().SetAnnotation("exec", studyfile.Repeated, []string{}) // the flag exists
	c.ValidArgsFunction = cobra.FixedCompletions([]string{"toml", "json"}, cobra.ShellCompDirectiveFilterFileExt)
}

// atMostOneStudy tells a study's file from a stray part of a list with spaces in it.
func atMostOneStudy(c *cobra.Command, args []string) error {
	for i, arg := range args {
		_, notNumber := listOf(parseNumber)(strings.Trim(arg, ","))
		if _, missing := os.Stat(arg); i > 0 || missing != nil && (notNumber == nil || !strings.ContainsAny(arg, `./\`)) {
			return fmt.Errorf("%s takes flags and one study file, and %q is neither: write lists without spaces, as in --n 10,20", c.Name(), arg)
		}
	}
	return nil
}

// load returns the study that the command line describes. A study file may also
// hold the ignored keys, which are for another command.
func (f *studyFlags) load(a *app, c *cobra.Command, args []string, ignored ...string) (experiments.Study, error) {
	if len(args) == 0 {
		study, err := f.settings(), error(nil)
		study.Scenarios, study.Skipped, err = f.scenario.scenarios(a)
		return study, err
	}
	path := args[0]
	a.inputs = append(a.inputs, path)
	in, isJSON, closeFile, err := openStudy(path)
	if err != nil {
		return experiments.Study{}, err
	}
	defer closeFile()
	if isJSON {
		study, err := readSavedStudy(path, in)
		if err != nil {
			return study, err
		}
		err = f.override(&study, c.Flags(), path)
		return study, err
	}
	file, err := studyfile.Read(path, in)
	if err != nil {
		return experiments.Study{}, err
	}
	file.Top.Settings = slices.DeleteFunc(file.Top.Settings, func(s studyfile.Setting) bool { return slices.Contains(ignored, s.Key) })
	return f.fromFile(a, c.Flags(), file)
}

// settings returns the study without its scenarios.
func (f *studyFlags) settings() experiments.Study {
	study := f.trial.study()
	f.estimator.apply(&study)
	return study
}

// openStudy looks at how the file starts, so that a pipe or an odd name works too.
func openStudy(path string) (in io.Reader, isJSON bool, closeFile func() error, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, false, nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	start, err := io.ReadAll(io.LimitReader(file, 256))
	if err != nil {
		file.Close()
		return nil, false, nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	first := slices.IndexFunc(start, func(b byte) bool { return b > ' ' && b < 0x7f }) // past any byte order mark
	isJSON = first >= 0 && start[first] == '{' || strings.EqualFold(filepath.Ext(path), ".json")
	return io.MultiReader(bytes.NewReader(start), file), isJSON, file.Close, nil
}

// readStudyFile is for commands that take no saved result.
func readStudyFile(path string) (*studyfile.File, error) {
	in, isJSON, closeFile, err := openStudy(path)
	if err != nil {
		return nil, err
	}
	defer closeFile()
	if isJSON {
		return nil, fmt.Errorf("%s is not a study file in TOML: repeat a saved result with mlesim run", path)
	}
	return studyfile.Read(path, in)
}

// readSavedStudy reads the study of a result, or the one that submit stored.
func readSavedStudy(path string, in io.Reader) (experiments.Study, error) {
	if h, isStudy, err := checkpoint.ReadStudy(path); err != nil {
		return experiments.Study{}, err
	} else if isStudy {
		return studyOf(h, path)
	}
	switch checkpoint.KindOf(path) {
	case "shard":
		return experiments.Study{}, fmt.Errorf("%s is a shard: join it with the others with mlesim merge", path)
	case "checkpoint":
		return experiments.Study{}, fmt.Errorf("%s is a checkpoint: to go on from it, repeat the command that had --checkpoint %[1]s", path)
	}
	result, err := experiments.ReadResult(in)
	if err != nil {
		return experiments.Study{}, fmt.Errorf("%s: %w", path, err)
	}
	if s := result.Study; !slices.Contains([]string{"run", "sequence", "fit"}, result.Kind) || len(s.Scenarios) == 0 && s.Sequence == nil {
		return experiments.Study{}, fmt.Errorf("%s, a result of %s, holds no study for run: repeat that command, or show the result with mlesim report", path, result.Kind)
	}
	return result.Study, nil
}

// studyOf refuses a setting that it does not know, since leaving it out would
// make another study.
func studyOf(h checkpoint.Header, path string) (experiments.Study, error) {
	var study experiments.Study
	decoder := json.NewDecoder(bytes.NewReader(h.Study))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&study); err != nil {
		return study, fmt.Errorf("cannot read the study in %s (%v): use mlesim %s, which made it", path, err, h.Version)
	}
	return study, nil
}

// override changes a saved study by the flags that were given.
func (f *studyFlags) override(s *experiments.Study, flags *pflag.FlagSet, path string) error {
	var fixed error
	scenarioFlagsOf(flags).VisitAll(func(flag *pflag.Flag) {
		if flags.Changed(flag.Name) {
			fixed = fmt.Errorf("--%s cannot change the scenarios of the saved result %s: give all the flags, or a study file, in its place", flag.Name, path)
		}
	})
	given := f.settings()
	overrideIf(flags.Changed("trials"), &s.Trials, given.Trials)
	overrideIf(flags.Changed("seed"), &s.Seed, given.Seed)
	overrideIf(flags.Changed("alpha"), &s.Alpha, given.Alpha)
	overrideIf(flags.Changed("level"), &s.Level, given.Level)
	overrideIf(flags.Changed("engine"), &s.Engine, given.Engine)
	if flags.Changed("estimators") {
		s.Estimators = pick(f.estimator.names, s.Estimators)
	}
	if fixed != nil {
		return fixed
	}
	var programs []string
	for _, e := range s.Estimators {
		if len(e.Command) > 0 {
			programs = append(programs, strconv.Quote(shellquote.Join(e.Command...)))
		}
	}
	if len(programs) > 0 && !f.allowExec {
		return fmt.Errorf("%s would run %s: add --allow-exec if you trust the file", path, strings.Join(programs, " and "))
	}
	s.Estimators = append(s.Estimators, f.estimator.programs...)
	return nil
}

func overrideIf[T any](given bool, setting *T, value T) {
	if given {
		*setting = value
	}
}

// pick returns the named estimators: those among defined, and else built-in ones.
func pick(names []string, defined []sim.Estimator) []sim.Estimator {
	picked := make([]sim.Estimator, len(names))
	for i, name := range names {
		picked[i].Name = name
		if at := slices.IndexFunc(defined, func(e sim.Estimator) bool { return e.Name == name }); at >= 0 {
			picked[i] = defined[at]
		}
	}
	return picked
}
