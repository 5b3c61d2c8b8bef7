package studyfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mlesim/mlesim/experiments/charset"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/suggest"
)

// maxSize is the size of the largest study file, in bytes.
const maxSize = 16 << 20

// A file is the text of a study file, taken apart.
type file struct {
	path string
	// top holds the keys before the first table.
	top table
	// These hold the [[scenario]], [[estimator]] and [[expect]] tables.
	scenarios, estimators, expectations []table
}

// A table is a group of entries that starts at a line.
type table struct {
	line    int
	entries []entry
}

// An entry is a key and its value, as a command line would spell them.
type entry struct {
	// A key whose value is a table has one entry for each name in it.
	key, name string
	line      int
	values    []string
	lines     []int // where each value starts
	isList    bool  // the value was written in brackets
}

// id tells the entry from all others of its table.
func (e entry) id() string { return strings.TrimSuffix(e.key+"."+e.name, ".") }

// find returns the entry with the given key, or nil.
func (t table) find(key string) *entry {
	if i := slices.IndexFunc(t.entries, func(e entry) bool { return e.key == key }); i >= 0 {
		return &t.entries[i]
	}
	return nil
}

func (f *file) read(in io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(in, maxSize+1))
	if err != nil {
		return inFile(f.path, err)
	}
	if len(data) > maxSize {
		return fmt.Errorf("%s is over the limit of %d MiB for a study file: use lists in place of tables",
			f.path, maxSize>>20)
	}
	label := ""
	if !utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		// A guess would rest on a few accents, and a wrong one would rename an estimator.
		label = "windows-1252"
	}
	text, _, err := charset.Decode(data, label)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return fmt.Errorf("%s is not a text file: a study is a TOML file, or a saved result in JSON", f.path)
	}
	return f.parse(text)
}

// errorf returns an error that points at a line of the file.
func (f *file) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", f.path, line, fmt.Errorf(format, args...))
}

// set gives a key the value of an entry.
func (f *file) set(key *setting.Key, e entry) error {
	if len(e.values) == 0 || slices.Contains(e.values, "") {
		return f.errorf(e.line, "%s is empty, or has an empty item: give a value, or leave the line out", e.key)
	}
	values := slices.Clone(e.values)
	switch {
	case e.name != "" && key.Value.Form != setting.Named:
		return f.errorf(e.line, "%s takes a value, not a table", e.key)
	case e.name != "":
		values = []string{"`" + e.name + "`=" + strings.Join(values, ",")}
	case e.isList && key.Value.SetWords != nil:
		key.Value.SetWords(values)
		return f.checkEscapes(e, values[0])
	}
	if key.Path != 0 {
		for i, path := range values {
			if err := f.checkEscapes(e, path); err != nil {
				return err
			}
			values[i] = f.resolve(path)
		}
	}
	if form := key.Value.Form; form != setting.Repeated && form != setting.Named {
		if len(values) > 1 && (form == setting.Single || key.Path != 0) {
			return f.errorf(e.line, "%s takes one value, not a list", e.key)
		}
		values = []string{strings.Join(values, ",")}
	}
	for _, value := range values {
		if err := key.Value.Set(value); err != nil {
			return f.errorf(e.line, "%s: %w", e.key, err)
		}
	}
	return nil
}

// checkEscapes catches "data\trial.csv", in which TOML reads \t as a tab.
func (f *file) checkEscapes(e entry, path string) error {
	if strings.ContainsAny(path, "\b\t\n\f\r\x1b") {
		return f.errorf(e.line, "%s holds the control character in %.60q: %s", e.key, path, backslashAdvice)
	}
	return nil
}

// resolve makes a path relative to the file. One written on Windows works
// elsewhere too.
func (f *file) resolve(path string) string {
	if path == "-" || filepath.IsAbs(path) || strings.HasPrefix(path, "/") {
		return path
	}
	dir := filepath.Dir(f.path)
	if _, err := os.Stat(filepath.Join(dir, path)); err != nil {
		path = strings.ReplaceAll(path, `\`, "/")
	}
	return filepath.Join(dir, path)
}

func (f *file) unknown(e entry, names []string) error {
	near, likely := suggest.Nearest(e.key, names)
	if !likely {
		return f.errorf(e.line, "unknown key %.60q: the nearest right name is %q", e.key, near)
	}
	return f.errorf(e.line, "unknown key %.60q: did you mean %q?", e.key, near)
}
