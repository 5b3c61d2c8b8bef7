package studyfile

import (
	"slices"
	"strings"
)

// A Program is an outside estimator, from an [[estimator]] table.
type Program struct {
	Name    string
	Command []string
	// Expect names the theory that it is held to, if any.
	Expect string
}

// Programs returns the file's outside estimators.
func (f *File) Programs() ([]Program, error) {
	var programs []Program
	taken := make(map[string]bool)
	for _, t := range f.Estimators {
		var p Program
		for _, s := range t.Settings {
			if err := f.setProgram(&p, s); err != nil {
				return nil, err
			}
		}
		switch {
		case p.Name == "" || p.Command == nil:
			return nil, f.Errorf(t.Line, `an [[estimator]] needs a name and a command, such as name = "mine" and command = ["python3", "fit.py"]`)
		case taken[p.Name]:
			return nil, f.Errorf(t.Line, "two estimators are named %q: give each a name of its own", p.Name)
		}
		programs, taken[p.Name] = append(programs, p), true
	}
	return programs, nil
}

func (f *File) setProgram(p *Program, s Setting) error {
	keys := []string{"name", "command", "expect"}
	switch {
	case !slices.Contains(keys, s.Key):
		return f.unknown(s, keys)
	case s.Key == "command":
		if !s.List || len(s.Values) == 0 || s.Values[0] == "" {
			return f.Errorf(s.Line, `command is run without a shell: write it as a list of arguments, such as ["python3", "fit.py"]`)
		}
		p.Command = s.Values
		return f.checkEscapes(s, p.Command[0])
	case s.List:
		return f.Errorf(s.Line, "%s takes one value, not a list", s.Key)
	case s.Key == "name":
		if p.Name = s.Values[0]; strings.Contains(p.Name, ",") {
			return f.Errorf(s.Line, "an estimator's name cannot hold a comma, which separates names in a list")
		}
		return nil
	}
	p.Expect = s.Values[0]
	return nil
}
