package sequence

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"
	"gonum.org/v1/gonum/floats"
)

const (
	chainRows = `[[0.5, 0.5], [0.25, 0.75], [1, 0], [0.2, 0.8]]`
	cleanFile = `{"kind": "markov", "length": 4,
  "initial": [0.125, 0.375, 0.25, 0.25],
  "transition": ` + chainRows + "}\n"
	hiddenFile = `{"kind": "hmm", "length": 3, "initial": [1, 0], "transition": [[0.9, 0.1], [0.2, 0.8]], "emission": [[0.5, 0.5, 0], [0, 0.1, 0.9]]}`
)

func edit(text string, oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(text) }

func spellings() map[string]string {
	utf16, _ := utf.UTF16(utf.LittleEndian, utf.UseBOM).NewEncoder().String(cleanFile)
	return map[string]string{
		"from Notepad":    "\ufeff" + edit(cleanFile, "\n", "\r\n"),
		"from PowerShell": utf16,
		"from R":          edit(cleanFile, `"markov"`, `["markov"]`, "4,", "[4],"),
		"from numpy":      edit(cleanFile, "4,", "4.0,", "0.125", "1.25e-1", chainRows, `[[[0.5, 0.5], [0.25, 0.75]], [[1.0, 0.0], [0.2, 0.8]]]`),
		"quoted":          edit(cleanFile, "4,", `"4",`, "0.125", `"1/8"`, "0.375", `" 0.375"`),
		"capitals":        edit(cleanFile, "kind", "Kind", "markov", "Markov"),
		"with its order":  edit(cleanFile, `"markov"`, `"markov2", "order": 2`),
		"with remarks":    edit(cleanFile, "{", `{"name": "mine", "other": {"a": [1]}, "emission": null, `),
		"nested start":    edit(cleanFile, "[0.125, 0.375, 0.25, 0.25]", "[[0.125, 0.375], [0.25, 0.25]]"),
		"with second":     edit(cleanFile, "[0.125, 0.375, 0.25, 0.25]", `[0.5, 0.5], "second": [[0.25, 0.75], [0.5, 0.5]]`),
	}
}

func TestSpellingsGiveOneSource(t *testing.T) {
	want, err := parse(cleanFile)
	if err != nil {
		t.Fatal(err)
	}
	if p := want.joint[0b0110]; math.Abs(p-0.375*0.75*0.2) > 1e-16 {
		t.Errorf("p(0 1 1 0) = %v", p)
	}
	for name, text := range spellings() {
		if got, err := parse(text); err != nil || !slices.Equal(got.joint, want.joint) {
			t.Errorf("%s: another source, or error %v", name, err)
		}
	}
}

func TestUnknownKeysAreReported(t *testing.T) {
	var warnings []string
	_, err := ReadDefinition(strings.NewReader(spellings()["with remarks"]), func(w string) { warnings = append(warnings, w) })
	if err != nil || len(warnings) != 1 || !strings.HasPrefix(warnings[0], `skipped "other";`) {
		t.Errorf("warnings %q, error %v", warnings, err)
	}
}

var badFiles = [][2]string{
	{"", "empty"},
	{"[1]", "one JSON object"},
	{cleanFile + cleanFile, "line 4 is not JSON"},
	{edit(cleanFile, "0.8]]", "0.8],]"), "line 3 is not JSON"},
	{edit(cleanFile, `"kind": "markov",`, ""), "kind is missing"},
	{edit(cleanFile, "markov", "lstm"), `kind is "lstm"`},
	{edit(cleanFile, "markov", "markov1"), "order 1 over 2 tokens needs 2 rows"},
	{edit(cleanFile, `"length": 4,`, ""), "length is missing"},
	{edit(cleanFile, "4,", `4, "LENGTH": 5,`), "length is given twice"},
	{edit(cleanFile, "4,", "4.5,"), `length is "4.5"`},
	{edit(cleanFile, "4,", "-1,"), "at least 2 tokens"},
	{edit(cleanFile, "4,", "20,"), "2^20 sequences, over the limit of a million"},
	{edit(cleanFile, "4,", "2000000000,"), "over the limit of a million"},
	{edit(cleanFile, "0.75", "0.65"), "transition[1] is no distribution: it sums to 0.9"},
	{edit(cleanFile, "0.75", "0.749"), "give more digits"},
	{edit(cleanFile, "[1, 0]", "[-0.5, 1.5]"), "transition[2] is no distribution: entry 0 is -0.5"},
	{edit(cleanFile, "[1, 0]", "[1, null]"), `transition[2][1] is "null"`},
	{edit(cleanFile, "[1, 0]", `[1, "0/0"]`), `transition[2][1] is "0/0"`},
	{edit(cleanFile, "[1, 0]", "[1]"), "transition[2] has size [1]"},
	{edit(cleanFile, "[1, 0], ", ""), "transition has 3 rows"},
	{edit(cleanFile, chainRows, `[[[1, 0], [1, 0]], [[1, 1], [1, 0]]]`), "transition[1][0] is no distribution"},
	{edit(cleanFile, chainRows, `[[[1, 0]], [[1, 0], [1, 0], [1, 0]]]`), "transition[1] has size [3 2]"},
	{edit(cleanFile, chainRows, `{"a": [1, 0]}`), "transition holds an object"},
	{edit(cleanFile, chainRows, strings.Repeat("[", 99)+strings.Repeat("]", 99)), "too large"},
	{edit(cleanFile, "0.125", "0.2"), "initial is no distribution"},
	{edit(cleanFile, "0.125, 0.375, 0.25, 0.25", "0.5, 0.5"), "4 joint probabilities"},
	{edit(cleanFile, "initial", "start"), "initial is missing"},
	{edit(hiddenFile, "0.1, 0.9", "0.1, 0.8"), "emission[1] is no distribution"},
	{edit(hiddenFile, ", [0, 0.1, 0.9]", ""), "emission has 1 rows and needs 2"},
	{edit(hiddenFile, "emission", "emissions"), "emission is missing"},
	{edit(hiddenFile, "hmm", "markov"), "no emission"},
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	for _, c := range badFiles {
		if _, err := parse(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s\ngave %v, want %q", c[0], err, c[1])
		}
	}
}

func FuzzSourceFile(f *testing.F) {
	f.Add(hiddenFile)
	for _, text := range spellings() {
		f.Add(text)
	}
	for _, c := range badFiles {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parse(text)
		if err != nil {
			if strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Fatalf("the error is not one plain line: %q", err)
			}
			return
		}
		if len(s.joint) != power(s.tokens, s.length) || floats.Min(s.joint) < 0 || !(math.Abs(floats.Sum(s.joint)-1) < 1e-9) {
			t.Fatal("the source is no distribution")
		}
		d, _ := ReadDefinition(strings.NewReader(text), func(string) {})
		saved, _ := json.Marshal(d)
		if again, err := parse(string(saved)); err != nil || !slices.Equal(again.joint, s.joint) {
			t.Fatalf("saved as %s it is another source, or error %v", saved, err)
		}
	})
}
