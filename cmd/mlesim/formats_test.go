package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report"
)

// The files in these folders were written by the release that brought each version, and
// users have their like. Never write them again: a new format gets a folder of its own.
const (
	firstFormats  = "testdata/format-1"
	secondFormats = "testdata/format-2"
)

// storedStudies are folders that each hold one study, in every form that it can be stored in.
var storedStudies = []struct {
	folder  string
	needsSh bool
}{
	{firstFormats + "/curves", false}, {firstFormats + "/sequences", false}, {firstFormats + "/program", true},
	{secondFormats + "/lines", false}, {secondFormats + "/segments", false}, {secondFormats + "/generator", true},
}

func TestEveryStoredFormOfAStudyGivesItsStoredResult(t *testing.T) {
	for _, study := range storedStudies {
		t.Run(filepath.Base(study.folder), func(t *testing.T) {
			if _, err := exec.LookPath("sh"); err != nil && study.needsSh {
				t.Skip("the study's programs need sh")
			}
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(study.folder)); err != nil {
				t.Fatal(err)
			}
			t.Chdir(dir)
			want := resultIn(t, readPage(t, "result.json"))
			for _, command := range []string{
				"run study.toml",
				"run study.json --allow-exec",
				"run result.json --allow-exec",
				"run study.toml --checkpoint checkpoint.json", // which holds some of the trials
				"merge 1.json 2.json",
			} {
				got := mlesim(t, with(command, "--format=json")...)
				if got.status != 0 || strings.Contains(command, "checkpoint") != strings.Contains(got.stderr, "going on from") {
					t.Fatalf("%s: status %d: %s", command, got.status, got.stderr)
				}
				checkStoredRows(t, command, resultIn(t, got.stdout), want)
			}
			succeed(t, with("submit study.toml --shards 2 --dir . --dry-run")...)
		})
	}
}

func resultIn(t *testing.T, text string) *experiments.Result {
	t.Helper()
	result, err := experiments.ReadResult(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// checkStoredRows allows for further rows, and for another platform's rounding.
func checkStoredRows(t *testing.T, command string, got, want *experiments.Result) {
	t.Helper()
	key := func(r experiments.Row) string {
		return fmt.Sprintln(r.Scenario, r.Estimator, r.Target, r.Measure, r.Trials)
	}
	near := func(a, b experiments.Number) bool {
		x, y := float64(a), float64(b)
		return x == y || math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= 1e-6*(1e-3+math.Abs(y))
	}
	rows := map[string]experiments.Row{}
	for _, row := range got.Rows {
		rows[key(row)] = row
	}
	for _, old := range want.Rows {
		// The first release's laplace intervals were too narrow. Only its own tallies give them.
		if old.Estimator == "laplace" && old.Measure == experiments.Coverage && !strings.HasPrefix(command, "merge") {
			continue
		}
		if row, ok := rows[key(old)]; !ok || !near(row.Value, old.Value) || !near(row.MCSE, old.MCSE) {
			t.Fatalf("%s gives %+v in place of %+v", command, row, old)
		}
	}
}

func TestStoredResultsOfEveryKindOpenWhole(t *testing.T) {
	paths, err := filepath.Glob("testdata/format-*/results/*.json")
	if err != nil || len(paths) < 10 {
		t.Fatal(paths, err)
	}
	for _, study := range storedStudies {
		paths = append(paths, study.folder+"/result.json")
	}
	for _, path := range paths {
		for _, format := range report.Formats() {
			if got := mlesim(t, "report", path, "--format", string(format)); got.status > 1 || got.stdout == "" {
				t.Errorf("%s as %s: status %d: %s", path, format, got.status, got.stderr)
			}
		}
		var old, again any
		if err := json.Unmarshal([]byte(readPage(t, path)), &old); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(mlesim(t, "report", path, "--format=json").stdout), &again); err != nil {
			t.Fatal(err)
		}
		checkKept(t, path, old, again)
	}
}

// checkKept wants all of one JSON document in another, which may have more keys.
func checkKept(t *testing.T, where string, old, again any) {
	t.Helper()
	switch old := old.(type) {
	case map[string]any:
		object, _ := again.(map[string]any)
		for key, value := range old {
			checkKept(t, where+"."+key, value, object[key])
		}
	case []any:
		list, _ := again.([]any)
		if len(list) != len(old) {
			t.Fatalf("%s had %d items, and has %d", where, len(old), len(list))
		}
		for i := range old {
			checkKept(t, fmt.Sprintf("%s[%d]", where, i), old[i], list[i])
		}
	default:
		if old != again {
			t.Fatalf("%s was %v, and is %v", where, old, again)
		}
	}
}
