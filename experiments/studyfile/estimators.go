package studyfile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// estimatorSettings says which estimators take part in a study, and how they run.
type estimatorSettings struct {
	// Names lists built-in estimators, and may give programs their place.
	Names    []string
	Programs []sim.Estimator
	Level    float64
	Engine   sim.Engine
	Common   bool
}

// keys returns the keys that set e.
func (e *estimatorSettings) keys() setting.Keys {
	names := append(fit.Names(), "firth")
	return setting.Keys{{
		Name: "estimators", Value: setting.List(&e.Names, setting.Word), Choices: names,
		Usage: "`list` of built-in estimators: " + strings.Join(names, ", ") +
			" (default mle,unbiased, or mle,firth for a law, or none beside programs on data lines)",
	}, {
		Name: "exec", Value: setting.Each(&e.Programs, parseProgram),
		Usage: "add an outside estimator as `NAME=COMMAND`, run without a shell; may be repeated",
	}, {
		Name: "common", Value: setting.Bool(&e.Common),
		Usage: "take every measure but failures over the trials that all estimators finished",
	}, {
		Name: "level", Value: setting.One(&e.Level, parseProbability), Default: "0.95",
		Usage: "the confidence `level` of intervals",
	}, {
		Name: "engine", Value: setting.Text(&e.Engine), Default: string(sim.Fast),
		Usage:   "the `name` of the engine: fast, or reference, the plain loop that cross-checks it",
		Choices: []string{string(sim.Fast), string(sim.Reference)},
	}}
}

func parseProgram(text string) (sim.Estimator, error) {
	name, command, _ := strings.Cut(text, "=")
	name = strings.TrimSpace(name)
	words, err := splitCommand(command)
	if err != nil {
		return sim.Estimator{}, err
	}
	if name == "" || len(words) == 0 {
		return sim.Estimator{}, fmt.Errorf("%q is not NAME=COMMAND: write it like 'mine=python3 my_fit.py'", text)
	}
	return sim.Estimator{Name: name, Command: words}, nil
}

// splitCommand cuts a command into its words.
func splitCommand(command string) ([]string, error) {
	words, err := splitWords(strings.TrimSpace(command))
	if err != nil {
		return nil, fmt.Errorf("%q: %s; close the quote", command, strings.ToLower(err.Error()))
	}
	return words, nil
}

// list returns the study's estimators. A program goes where Names has it, and else last.
func (e estimatorSettings) list(defaults ...string) []sim.Estimator {
	names := e.Names
	if len(names) == 0 {
		names = defaults
	}
	list := pick(names, e.Programs)
	for i, program := range e.Programs {
		repeated := indexOf(e.Programs, program.Name) < i // it stays in, for the study's own check to name
		if repeated || !slices.Contains(names, program.Name) {
			list = append(list, program)
		}
	}
	return list
}

// pick returns the named estimators: those among defined, and else built-in ones.
func pick(names []string, defined []sim.Estimator) []sim.Estimator {
	picked := make([]sim.Estimator, len(names))
	for i, name := range names {
		picked[i].Name = name
		if at := indexOf(defined, name); at >= 0 {
			picked[i] = defined[at]
		}
	}
	return picked
}

func indexOf(estimators []sim.Estimator, name string) int {
	return slices.IndexFunc(estimators, func(e sim.Estimator) bool { return e.Name == name })
}

// addPrograms adds the [[estimator]] tables to e. The file's programs start in its
// folder, and so do those that e has already if they came from the file.
func (f *file) addPrograms(e *estimatorSettings, execIsFromFile bool) error {
	dir, err := filepath.Abs(filepath.Dir(f.path))
	if err != nil {
		return err
	}
	if execIsFromFile {
		for i := range e.Programs {
			e.Programs[i].Dir = dir
		}
	}
	var programs []sim.Estimator
	for _, t := range f.estimators {
		program := sim.Estimator{Dir: dir}
		for _, entry := range t.entries {
			if err := f.setProgram(&program, entry); err != nil {
				return err
			}
		}
		switch {
		case program.Name == "" || program.Command == nil:
			return f.errorf(t.line, "an [[estimator]] needs a name and a command, "+
				`such as name = "mine" and command = ["python3", "fit.py"]`)
		case indexOf(programs, program.Name) >= 0:
			return f.errorf(t.line, "two estimators are named %q: give each a name of its own", program.Name)
		}
		programs = append(programs, program)
	}
	e.Programs = slices.Concat(e.Programs, programs)
	return nil
}

var programKeys = []string{"name", "command", "methods", "expect"}

func (f *file) setProgram(program *sim.Estimator, e entry) error {
	switch {
	case !slices.Contains(programKeys, e.id()):
		return f.unknown(e, programKeys)
	case e.key == "command" &&
		(!e.isList && strings.ContainsAny(e.values[0], " \t") || len(e.values) == 0 || e.values[0] == ""):
		return f.errorf(e.line, `command is run without a shell: write it as a list of arguments, `+
			`such as ["python3", "fit.py"]`)
	case e.key == "command":
		program.Command = e.values
		return f.checkEscapes(e, e.values[0])
	case e.key == "methods":
		program.Methods = e.values
	case e.isList:
		return f.errorf(e.line, "%s takes one value, not a list", e.key)
	case e.key == "name" && strings.Contains(e.values[0], ","):
		return f.errorf(e.line, "an estimator's name cannot hold a comma, which separates names in a list")
	case e.key == "name":
		program.Name = e.values[0]
	case e.key == "expect":
		program.Expect = e.values[0]
	}
	return nil
}
