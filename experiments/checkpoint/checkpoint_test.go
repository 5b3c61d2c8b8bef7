package checkpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/tally"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

const sampleStudy = `{"trials":6,"seed":1,"estimators":[{"name":"mle"}],"scenarios":[{"n":10,"beta":4},{"n":20,"beta":4}]}`

func header(shard, shards int, edits ...string) Header {
	study := strings.NewReplacer(edits...).Replace(sampleStudy)
	return Header{Shard: shard, Shards: shards, Version: "v1", Platform: "linux/amd64", Workers: 2, Seconds: 1.5,
		Study: json.RawMessage(study), format: 1}
}

func treesOf(first int64, values ...float64) []tally.Tree {
	q := tally.Quantity{Estimator: "mle", Target: "w0", Sample: values}
	for _, v := range values {
		q.Errors.Add(v)
	}
	return []tally.Tree{{{First: first, Trials: int64(len(values)), Quantities: []tally.Quantity{q}}}, nil}
}

// sampleTrees is what the files of version 1 in testdata hold.
func sampleTrees() []tally.Tree {
	moments := func(n int64) tally.Moments {
		return tally.Moments{N: n, Mean: 0.1, M2: 1.0 / 3, M3: -5e-324, M4: math.Inf(1)}
	}
	return []tally.Tree{{{First: 1 << 40, Trials: 3, Quantities: []tally.Quantity{{
		Estimator: "mle", Target: "β", Errors: moments(2),
		Paired: &tally.Pair{A: moments(3), B: moments(4), M11: 5, M21: 6, M12: 7, M22: 8},
		Failed: 9, Reason: "no fit", Tied: 10, Intervals: 11, Covered: 12, FromZ: 13, FromT: 14,
		Sample: []float64{15, 16}, Limits: [][2]float64{{17, 18}},
	}, {Estimator: "other"}}}}, nil}
}

// detailedTrees is what those of version 2 hold.
func detailedTrees() []tally.Tree {
	moments := func(n int64) tally.Moments {
		return tally.Moments{N: n, Mean: float64(n) + 0.1, M2: 2, M3: -3, M4: 4}
	}
	trees := sampleTrees()
	trees[0][0].Quantities[0].Detail = &tally.Detail{
		Reported: tally.Pair{A: moments(19), B: moments(20), M11: 21, M21: 22, M12: 23, M22: 24},
		Tests:    25, Rejected: 26,
		Estimates: moments(27), Truths: moments(28), Relative: moments(29), Widths: moments(30),
		Errors: tally.SixMoments{Moments: moments(31), M5: 32, M6: 33}, SetAside: 34,
	}
	return trees
}

func TestEveryVersionStaysReadable(t *testing.T) {
	for format, wantTrees := range map[int][]tally.Tree{1: sampleTrees(), 2: detailedTrees()} {
		wantHeader := header(2, 3)
		wantHeader.format = format
		for _, kind := range []Kind{Study, Checkpoint, Shard} {
			sample := fmt.Sprintf("testdata/%s-%d.json", kind, format)
			h, trees, err := read(sample, kind)
			must(t, err)
			if !reflect.DeepEqual(h, wantHeader) || kind != Study && !reflect.DeepEqual(trees, wantTrees) {
				t.Errorf("%s reads as %+v, %+v", sample, h, trees)
			}
			fresh := filepath.Join(t.TempDir(), "fresh")
			must(t, write(fresh, kind, h, trees))
			want, _ := os.ReadFile(sample)
			if got, _ := os.ReadFile(fresh); !bytes.Equal(bytes.TrimSpace(got), bytes.TrimSpace(want)) {
				t.Errorf("%s is written as %s: that needs a new version", sample, got)
			}
		}
	}
}

// A field that is added to the tallies must be added to a sample, and so to a format.
func TestTheSampleSetsEveryField(t *testing.T) {
	var check func(path string, v reflect.Value)
	check = func(path string, v reflect.Value) {
		switch {
		case v.IsZero():
			t.Errorf("%s is not covered", path)
		case v.Kind() == reflect.Pointer:
			check(path, v.Elem())
		case v.Kind() == reflect.Slice:
			check(path, v.Index(0))
		case v.Kind() == reflect.Struct:
			for field, value := range v.Fields() {
				check(path+"."+field.Name, value)
			}
		}
	}
	check("Set", reflect.ValueOf(detailedTrees()))
}

func TestOddFloatsKeepTheirBits(t *testing.T) {
	bits := []uint64{1 << 63, 0x7ff8000000000abc, 0xfff0000000000000}
	for _, b := range bits {
		tree, err := decodeTree(encodeTree(treesOf(0, math.Float64frombits(b))[0], 1), 1)
		if must(t, err); math.Float64bits(tree[0].Quantities[0].Sample[0]) != b {
			t.Errorf("%#x came back as %v", b, tree)
		}
	}
}

func TestEveryCutAndFlipIsRecognised(t *testing.T) {
	good, err := os.ReadFile("testdata/shard-1.json")
	must(t, err)
	good = bytes.TrimSpace(good)
	for i := len(`{"format":"mlesim-shard/1"`); i < len(good); i++ {
		flipped := slices.Clone(good)
		flipped[i] ^= 1
		for _, bad := range [][]byte{good[:i], flipped} {
			if _, _, err := decode(bytes.NewReader(bad), 1); err == nil {
				t.Fatalf("accepted %s", bad)
			}
		}
	}
	var indented bytes.Buffer
	must(t, json.Indent(&indented, good, "\r", "  "))
	if _, _, err := decode(&indented, 1); err != nil {
		t.Errorf("white space alone is no damage: %v", err)
	}
}

func FuzzDecodeTree(f *testing.F) {
	f.Add(encodeTree(sampleTrees()[0], 1), false)
	f.Add(encodeTree(slices.Concat(treesOf(0, 1, 2)[0], treesOf(2, 3)[0]), 1), false)
	f.Add(encodeTree(detailedTrees()[0], 2), true)
	f.Fuzz(func(t *testing.T, data []byte, detailed bool) {
		format := 1
		if detailed {
			format = 2
		}
		tree, err := decodeTree(data, format)
		if err != nil {
			return
		}
		again, err := decodeTree(encodeTree(tree, format), format)
		if must(t, err); !bytes.Equal(encodeTree(again, format), encodeTree(tree, format)) {
			t.Error("the tree changed on its way through the format")
		}
	})
}

func TestChangesNameTheSetting(t *testing.T) {
	for _, c := range [][3]string{
		{`"seed":1`, `"seed":1`, ""},
		{`"seed":1`, `"seed":18446744073709551615`, "seed is 1 there and 18446744073709551615 here"},
		{`"n":20`, `"n":30`, "n is 10, 20 there and 10, 30 here"},
		{`4}]`, `4},{"n":30,"beta":4}]`, "n is 10, 20 there and 10, 20, 30 here"},
		{`4}]`, `4},{"n":10,"beta":4}]`, "the number of scenarios is 2 there and 3 here"},
		{`"beta":4`, `"beta":4,"x_range":[0,2]`, "x-range is not set there and [0,2] here"},
		{`"mle"}`, `"mle"},{"name":"t"}`, "estimators is mle there and mle, t here"},
		{`"mle"}`, `"mle","dir":"/moved"}`, ""},
		{`"mle"}`, `"mle","command":["a"]}`, `command is not set there and ["a"] here`},
	} {
		if got := Changes(header(0, 0), header(0, 0, c[0], c[1])); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[1], got, c[2])
		}
	}
	crossed := func(a, b string) Header { return header(0, 0, `4}]`, `4},{"n":`+a+`,"beta":1},{"n":`+b+`,"beta":1}]`) }
	if got := Changes(crossed("10", "20"), crossed("20", "10")); !strings.Contains(got, "values of n in another way") {
		t.Errorf("another order gave %q", got)
	}
}

func TestCheckpoint(t *testing.T) {
	lockPatience = 40 * time.Millisecond
	path := filepath.Join(t.TempDir(), "c.json")
	var warnings []string
	open := func(h Header) (*progress, error) {
		return openProgress(path, h, func(w string) { warnings = append(warnings, w) })
	}
	c, err := open(header(0, 0))
	must(t, err)
	must(t, c.save(treesOf(0, 1, 2, 3, 4)))
	must(t, c.save(nil)) // a run that fails to start has nothing, which must not replace something
	_, err = open(header(0, 0))
	wantError(t, err, "in use by another run")
	c.unlock()

	for want, h := range map[string]Header{
		"n is 10, 20 there":   header(0, 0, `"n":20`, `"n":30`),
		"4 are done already":  header(0, 0, `"trials":6`, `"trials":3`),
		"not set there and 1": header(1, 2),
	} {
		_, err = open(h)
		wantError(t, err, want)
	}
	longer := header(0, 0, `"trials":6`, `"trials":60`)
	c, err = open(longer)
	must(t, err)
	must(t, c.save(nil))
	c.unlock()
	if c, err = open(longer); err != nil || !reflect.DeepEqual(c.done, treesOf(0, 1, 2, 3, 4)) {
		t.Fatalf("resumed from %v, %v", c, err)
	}
	c.unlock()
	if len(warnings) == 0 || !strings.Contains(warnings[0], "to rounding") {
		t.Errorf("another version warned of %q", warnings)
	}
}

func TestAnUnreadableCheckpointIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.json")
	for text, want := range map[string]string{
		"":                                     "is damaged",
		"my thesis":                            "not a checkpoint",
		`{"format":"mlesim-checkpoint/1","sha`: "is damaged (it is cut short",
		`{"format":"mlesim-checkpoint/3"}`:     "upgrade",
		`{"format": "mlesim-result/1"}`:        "is a result, not a checkpoint",
	} {
		must(t, os.WriteFile(path, []byte(text), 0o666))
		_, err := openProgress(path, header(0, 0), nil)
		wantError(t, err, want)
		after, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(filepath.Dir(path)); string(after) != text || len(files) != 1 {
			t.Errorf("%q became %q, among %v", text, after, files)
		}
	}
}

func TestMergePoolsTrialsAndCountsEachShardOnce(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	var warnings []string
	merge := func(paths ...string) (*Merged, error) {
		return Merge(paths, MergeOptions{Warn: func(w string) { warnings = append(warnings, w) }})
	}
	writeShard := func(name string, h Header, trees []tally.Tree) {
		h.Version, h.Platform = experiments.Version(), platform
		must(t, write(at(name), Shard, h, trees))
	}
	writeShard("2.json", header(2, 2), treesOf(3, 11, 12, 13))
	writeShard("copy.json", header(2, 2), treesOf(3, 11, 12, 13))
	must(t, os.WriteFile(at("result.json"), []byte(`{"format":"mlesim-result/1"}`), 0o666))
	m, err := merge(dir)
	must(t, err)
	if fmt.Sprint(m.Missing()) != "[1]" || len(warnings) != 1 || !strings.Contains(warnings[0], "counted once") {
		t.Errorf("missing %v, warnings %q", m.Missing(), warnings)
	}

	writeShard("1.json", header(1, 2, `"seed":1`, `"seed":2`), treesOf(0, 1, 2, 3))
	_, err = merge(at("2.json"), at("1.json"))
	wantError(t, err, "seed is 1 there and 2 here")
	writeShard("1.json", header(1, 3), treesOf(0, 1, 2, 3))
	_, err = merge(at("2.json"), at("1.json"))
	wantError(t, err, "number of shards")
	must(t, os.Truncate(at("1.json"), 100))
	if _, err := merge(dir); !errors.Is(err, ErrDamagedShard) {
		t.Errorf("a cut shard gave %v", err)
	}

	writeShard("1.json", header(1, 2), treesOf(0, 1, 2, 3))
	m, err = merge(dir)
	must(t, err)
	total := m.trees[0].Total().Quantities[0].Errors
	if sd := math.Sqrt(total.M2 / 5); total.N != 6 || total.Mean != 7 || math.Abs(sd-5.5498) > 5e-5 || m.Missing() != nil {
		t.Errorf("count %d, mean %g, SD %g, missing %v; want 6, 7, 5.5498 and none", total.N, total.Mean, sd, m.Missing())
	}
}
