package report_test

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report"
	"github.com/mlesim/mlesim/sim"
)

var hostileNames = []string{"<script>alert(1)</script>", "a|b", "50%_x", "=1+1", "\x1b[31mred\n", `\input{x} $&#^~"`, "[x](y) ]]> 日本\xff"}

// hostileResult has names from a user wherever a run can show one, and a failed verdict.
func hostileResult(t *testing.T, scenarios ...sim.Scenario) *experiments.Result {
	study := experiments.Study{Trials: 50, Scenarios: scenarios}
	for _, name := range hostileNames {
		study.Estimators = append(study.Estimators, altered(name, doubleBeta))
	}
	r := runStudy(t, study)
	r.Warnings, r.Run.Command = hostileNames, append([]string{"mlesim", "```"}, hostileNames...)
	return r
}

func TestStreamedJSONIsWhatTheStandardEncoderGives(t *testing.T) {
	r := hostileResult(t, sim.Scenario{N: 2, Degree: new(0)}, sim.Scenario{W: []float64{1e-30, 1e25}, Beta: 1e40})
	r.Rows[0].Claim, r.Rows[0].Approximate = "claim", true
	standard, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	var got, want any
	if err := json.Unmarshal([]byte(written(t, r, report.JSON)), &got); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(standard, &want); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the two differ (%v)", err)
	}
}

func TestCSVHoldsEveryRowInFull(t *testing.T) {
	r := runStudy(t, experiments.Study{Scenarios: []sim.Scenario{{N: 4}, {Truth: "-x^2"}}})
	records, err := csv.NewReader(strings.NewReader(written(t, r, report.CSV))).ReadAll()
	if err != nil || len(records) != len(r.Rows)+1 {
		t.Fatalf("%d records for %d rows (%v)", len(records), len(r.Rows), err)
	}
	for i, row := range r.Rows {
		cell := func(name string) string { return records[i+1][slices.Index(records[0], name)] }
		for name, want := range map[string]experiments.Number{"value": row.Value, "mcse": row.MCSE, "theory": row.Theory, "truth": row.Truth} {
			if got, _ := strconv.ParseFloat(cell(name), 64); want.Defined() && got != float64(want) || !want.Defined() && cell(name) != "" {
				t.Fatalf("row %d has %s %q, want %v", i, name, cell(name), want)
			}
		}
		if cell("n") != row.Scenario.Get("n") || cell("measure") != string(row.Measure) || cell("note") != row.Note {
			t.Fatalf("row %d is %q, want %+v", i, records[i+1], row)
		}
		if cell("n") == "20" && cell("scenario_truth") != "'-x^2" {
			t.Fatalf("the formula is %q, which a spreadsheet must not run", cell("scenario_truth"))
		}
	}
}

type junitFile struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Cases    []struct {
		Name    string    `xml:"name,attr"`
		Failure *string   `xml:"failure"`
		Skipped *struct{} `xml:"skipped"`
	} `xml:"testsuite>testcase"`
}

func readJUnit(t *testing.T, r *experiments.Result) (file junitFile, failed []string, skipped int) {
	t.Helper()
	if err := xml.Unmarshal([]byte(written(t, r, report.JUnit)), &file); err != nil {
		t.Fatal(err)
	}
	for _, c := range file.Cases {
		if c.Failure != nil {
			failed = append(failed, c.Name+": "+*c.Failure)
		}
		if c.Skipped != nil {
			skipped++
		}
	}
	if file.Tests != len(file.Cases) || file.Failures != len(failed) {
		t.Errorf("it counts %d tests and %d failures, but holds %d and %d", file.Tests, file.Failures, len(file.Cases), len(failed))
	}
	return file, failed, skipped
}

func TestJUnitHasACaseForEachFact(t *testing.T) {
	good := runStudy(t, oneScenario(sim.Scenario{N: 4}))
	if file, failed, skipped := readJUnit(t, good); file.Tests-skipped != good.Tests || skipped == 0 || failed != nil {
		t.Errorf("%d cases, %d skipped, for %d facts; failed: %q", file.Tests, skipped, good.Tests, failed)
	}
	bad := runStudy(t, oneScenario(sim.Scenario{}, altered("twice", doubleBeta)))
	if _, failed, _ := readJUnit(t, bad); len(failed) == 0 || !strings.Contains(failed[0], "twice beta mean") || !strings.Contains(failed[0], "was expected") {
		t.Errorf("the failures are %q", failed)
	}
	if _, failed, _ := readJUnit(t, &experiments.Result{Kind: "other", Verdict: experiments.Fail}); len(failed) != 1 {
		t.Errorf("a result that fails without a row has the failures %q", failed)
	}
}

func TestUsersNamesStayText(t *testing.T) {
	r := hostileResult(t, sim.Scenario{Degree: new(0)})
	for f, c := range map[report.Format]struct{ want, not []string }{
		report.Text:     {[]string{"<script>alert(1)</script>", `\x1b[31mred\n`, "50%_x"}, nil},
		report.CSV:      {[]string{",'=1+1,", "a|b"}, []string{",=1+1"}},
		report.Markdown: {[]string{`| a\|b `, `50%\_x`, "| &lt;script&gt;", `\[x\](y)`, "\n````\n"}, []string{"| a|b"}},
		report.LaTeX:    {[]string{`50\%\_x`, `a\textbar{}b`, `\textbackslash{}input\{x\}`}, []string{`\input`, "日"}},
		report.HTML:     {[]string{"&lt;script&gt;alert(1)", "a|b"}, []string{"<script"}},
		report.JUnit:    {[]string{"&lt;script&gt;"}, []string{"<script", "]]>"}},
		report.JSON:     {[]string{`\u001b[31m`}, nil},
	} {
		out := written(t, r, f)
		for _, want := range c.want {
			if !strings.Contains(out, want) {
				t.Errorf("%s lacks %q", f, want)
			}
		}
		for _, not := range append(c.not, "\x1b", "\xff") {
			if strings.Contains(out, not) {
				t.Errorf("%s holds %q", f, not)
			}
		}
	}
	for _, plot := range report.Plots(r) {
		var svg strings.Builder
		err := plot.Write(&svg, "svg")
		for decoder := xml.NewDecoder(strings.NewReader(svg.String())); err == nil; {
			_, err = decoder.Token()
		}
		if err != io.EOF || strings.Contains(svg.String(), "<script") {
			t.Errorf("the plot %s is not safe, well-formed XML: %v", plot.Name, err)
		}
	}
}

func TestTheShownCommandIsReadBackByAShell(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is not on PATH")
	}
	words := append([]string{"", "it's", "$(exit 1)", "*", "~", "--", "--out", "kept"}, hostileNames...)
	r := &experiments.Result{Kind: "other"}
	r.Run.Command = append([]string{"printf", "--out", "x.html", `%s\0`, "--format=json"}, words...)
	_, command, _ := strings.Cut(strings.TrimSuffix(written(t, r, report.Markdown), "\n```\n"), "```\n")
	out, err := exec.Command(bash, "-c", command).Output()
	if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(out) != want {
		t.Errorf("%s gave %q, want %q (%v)", command, out, want, err)
	}
}

func TestLaTeXCompiles(t *testing.T) {
	pdflatex, err := exec.LookPath("pdflatex")
	if err != nil {
		t.Skip("pdflatex is not on PATH")
	}
	grid := gridStudy(t, experiments.Grid{N: []int{4, 6, 10, 20, 50}, Degree: []int{0, 1, 2, 3}, Beta: []float64{1e-12, 0.09, 1e9}})
	grid.Trials = 50
	for name, r := range map[string]*experiments.Result{
		"hostile": hostileResult(t, sim.Scenario{Beta: 1e-12}), "grid": runStudy(t, grid), "default": runStudy(t, experiments.Study{}),
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "report.tex"), []byte(written(t, r, report.LaTeX)), 0o666); err != nil {
			t.Fatal(err)
		}
		command := exec.Command(pdflatex, "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "report.tex")
		command.Dir = dir
		if log, err := command.CombinedOutput(); err != nil || strings.Contains(string(log), "Overfull") {
			t.Errorf("%s: %v\n%s", name, err, log)
		}
	}
}

func TestJUnitSuitsItsReaders(t *testing.T) {
	r, err := experiments.Run(t.Context(), experiments.Study{Trials: 100}, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r.Run.Seconds, r.Partial = 100, true
	var file struct {
		Suites []struct {
			Time  float64 `xml:"time,attr"`
			Cases []struct {
				Class string  `xml:"classname,attr"`
				Time  float64 `xml:"time,attr"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	if err := xml.Unmarshal([]byte(written(t, r, report.JUnit)), &file); err != nil {
		t.Fatal(err)
	}
	var ofSuites, ofCases float64
	for _, s := range file.Suites {
		ofSuites += s.Time
		for _, c := range s.Cases {
			ofCases += c.Time
			if javaPackage := c.Class[:strings.LastIndex(c.Class, ".")]; javaPackage != "mlesim" {
				t.Errorf("Jenkins would file %q under %q", c.Class, javaPackage)
			}
		}
	}
	if math.Abs(ofSuites-100) > 0.1 || math.Abs(ofCases-100) > 0.1 {
		t.Errorf("the suites take %g s and the cases %g s, of 100", ofSuites, ofCases)
	}
}
