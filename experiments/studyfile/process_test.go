package studyfile

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// processIn returns the JSON of a file's process and expectations, under flags such as "set b=1".
func processIn(t *testing.T, text string, flags ...string) (string, error) {
	var o Options
	var given []string
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, " ")
		if err := o.Overlay.keys().Find(name).Value.Set(value); err != nil {
			t.Fatal(err)
		}
		given = append(given, name)
	}
	o.Given = func(key string) bool { return slices.Contains(given, key) }
	study, err := o.Read("s.toml", strings.NewReader(text))
	encoded, _ := json.Marshal(study.Process)
	if study.Expectations != nil {
		encoded, _ = json.Marshal(study.Expectations)
	}
	return strings.ReplaceAll(string(encoded), `"`, ""), err
}

func TestEveryWayToWriteATableGivesTheSameProcess(t *testing.T) {
	const want = `{grids:[{n:[10,2*b],set:[{name:b,values:[5,1000]},{name:a,values:[max(b, 2)]}]}],` +
		`data:x = i\ny = a*x,targets:[{name:(Intercept),formula:min(a, b)},{name:x.2,formula:0.5}]}`
	const top = "n = [10, '2*b']\ndata = ['x = i', 'y = a*x']\n"
	for _, text := range []string{
		top + `set = { b = [5, 1_000], a = "max(b, 2)" }` + "\n" + `target = { "(Intercept)" = "min(a, b)", "x.2" = 0.5 }`,
		top + "set.b = [5, 1e3]\nset.a = 'max(b, 2)'\ntarget.'(Intercept)' = 'min(a, b)'\ntarget.x.2 = 0.5",
		top + "[set]\nb = '5,1000'\na = 'max(b, 2)'\n[target]\n'(Intercept)' = 'min(a, b)'\n'x.2' = 0.5",
		top + "set = ['b=5,1000', 'a = max(b, 2)']\ntarget = ['(Intercept)=min(a, b)', 'x.2=0.5']",
	} {
		if got, err := processIn(t, text); err != nil || got != want {
			t.Errorf("%s\ngives %s, %v", text, got, err)
		}
	}
}

func TestParametersAreInheritedAndOverriddenByName(t *testing.T) {
	const file = "data = 'y = a + b'\nset = { a = [1, 2], b = 3 }\n"
	for _, c := range []struct {
		text  string
		flags []string
		want  string
	}{
		{file, []string{"set c=0", "set a=7",
			"set a=8"}, "[{set:[{name:a,values:[7,8]},{name:b,values:[3]},{name:c,values:[0]}]}]"},
		{file + "[[scenario]]\nn = 5\n[scenario.set]\nb = 4", []string{"set a=0"},
			"[{set:[{name:a,values:[0]},{name:b,values:[3]}]},{n:[5],set:[{name:a,values:[0]},{name:b,values:[4]}]}]"},
		{"data = 'y = a + b'\nset.a = [1, 2]\nscenario = [{ set.b = 1 }]",
			nil, "[{set:[{name:a,values:[1,2]},{name:b,values:[1]}]}]"},
	} {
		if got, err := processIn(t, c.text, c.flags...); err != nil || got != "{grids:"+c.want+",data:y = a + b}" {
			t.Errorf("%s\nunder %q gives %s, %v", c.text, c.flags, got, err)
		}
	}
}

func TestExpectations(t *testing.T) {
	const want = "[{estimator:mle,target:w0,measure:coverage,where:{n:20,noise:t:5},at_least:0.9,mcse:0.01}]"
	const keys = "estimator = 'mle'\ntarget = 'w0'\nmeasure = 'coverage'\nat-least = 0.9\nmcse = 0.01\n"
	for _, text := range []string{
		"[[expect]]\n" + keys + "where = { n = 20.0, noise = 't:5' }",
		"[[expect]]\n" + keys + "[expect.where]\nn = 20\nnoise = 't:5'",
		"expect = [{ " + strings.ReplaceAll(keys, "\n", ", ") + "where.n = 20, where.noise = 't:5' }]",
	} {
		if got, err := processIn(t, text); err != nil || got != want {
			t.Errorf("%s\ngives %s, %v", text, got, err)
		}
	}
}

func TestMistakesInAProcessPointAtTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"set.slope = 1\ndata = \"\"\"\nx = i\n\n  y = " +
			"slop*x\n\"\"\"": `s.toml, line 5, column 7 of "  y = slop*x": slop is not`,
		"set.a = 1\ndata = [\n  'x = i',\n  'y = z',\n]": "s.toml, line 4, column 5",
		"set.a = 1\ndata = 'x = i; y = z'":               "s.toml, line 2, column 12",
		"set.a = 1\nset.a = 2":                           `line 2: "set.a" is already set on line 1`,
		"data = 'y = 1'\n[[scenario]]\nmodel = 'y ~ a'":  "line 3: model holds for the whole study",
		"data = 'y = 1'\ndegree = 2":                     "degree describes a curve",
		"target.a = 1":                                   "target is for a study that has data",
		"n = 'm'":                                        "not a whole number",
		"[scenario.set]\na = 1":                          "must follow a [[scenario]]",
		"[[expect]]\nestimator = 'a'\nvalue = 1":         "line 1: an [[expect]] needs",
		"[[expect]]\natleast = 1":                        `did you mean "at-least"?`,
		"[[expect]]\ntarget = { a = 1 }":                 "takes a value, not a table",
	} {
		if _, err := processIn(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %q", text, err, want)
		}
	}
}
