// Package studyfile reads studies written in TOML. It does not know the
// settings: keys are matched with a command's flags, and values are parsed by
// those flags, so a file and a command line cannot come to mean different things.
package studyfile

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlesim/mlesim/sim/suggest"
)

// MaxSize is the size of the largest study file, in bytes.
const MaxSize = 16 << 20

// Repeated is the annotation of a flag that is given once for each item of a
// list, and not once with commas between them.
const Repeated = "studyfile_repeated"

// A File is a parsed study file.
type File struct {
	Path string
	// Top holds the keys before the first table.
	Top Table
	// Scenarios and Estimators hold the [[scenario]] and [[estimator]] tables.
	Scenarios, Estimators []Table
}

// A Table is a group of settings that starts at Line.
type Table struct {
	Line     int
	Settings []Setting
}

// A Setting is a key and its value, as a command line would spell them.
type Setting struct {
	Key    string
	Line   int
	Values []string
	// List says that the value was written in brackets.
	List bool
}

// Find returns the setting with the given key, or nil.
func (t Table) Find(key string) *Setting {
	if i := slices.IndexFunc(t.Settings, func(s Setting) bool { return s.Key == key }); i >= 0 {
		return &t.Settings[i]
	}
	return nil
}

// Read parses the study file that r holds. Path names it in errors, and is what
// paths in it are relative to.
func Read(path string, r io.Reader) (*File, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxSize {
		return nil, fmt.Errorf("%s is over the limit of %d MiB for a study file: use lists in place of tables", path, MaxSize>>20)
	}
	f := &File{Path: path}
	if err := f.parse(data); err != nil {
		return nil, err
	}
	return f, nil
}

// Errorf returns an error that points at a line of the file.
func (f *File) Errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", f.Path, line, fmt.Errorf(format, args...))
}

// Apply sets the flags that t names, but for those that skip picks out. A flag
// marked as a file or folder name for cobra takes paths relative to the file.
func (f *File) Apply(t Table, flags *pflag.FlagSet, skip func(key string) bool) error {
	for _, s := range t.Settings {
		flag := flags.Lookup(s.Key)
		if flag == nil {
			var names []string
			flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
			return f.unknown(s, names)
		}
		if skip(s.Key) {
			continue
		}
		values, err := f.spell(s, flag)
		if err != nil {
			return err
		}
		for _, value := range values {
			if err := flag.Value.Set(value); err != nil && flag.Value.Type() == "bool" {
				return f.Errorf(s.Line, "%s is true or false", s.Key)
			} else if err != nil {
				return f.Errorf(s.Line, "%s: %w", s.Key, err)
			}
		}
		flag.Changed = true
	}
	return nil
}

// spell returns the arguments with which the flag would be given, once for each.
func (f *File) spell(s Setting, flag *pflag.Flag) ([]string, error) {
	if len(s.Values) == 0 || slices.Contains(s.Values, "") {
		return nil, f.Errorf(s.Line, "%s is empty, or has an empty item: give a value, or leave the line out", s.Key)
	}
	values := slices.Clone(s.Values)
	_, isPath := flag.Annotations[cobra.BashCompFilenameExt]
	_, isFolder := flag.Annotations[cobra.BashCompSubdirsInDir]
	if isPath = isPath || isFolder; isPath {
		for i := range values {
			if err := f.checkEscapes(s, values[i]); err != nil {
				return nil, err
			}
			values[i] = f.resolve(values[i])
		}
	}
	switch kind := flag.Value.Type(); {
	case kind == "stringArray", flag.Annotations[Repeated] != nil:
		return values, nil
	case (isPath || kind == "string") && len(values) > 1:
		return nil, f.Errorf(s.Line, "%s takes one value, not a list", s.Key)
	}
	return []string{strings.Join(values, ",")}, nil
}

// checkEscapes catches "data\trial.csv", in which TOML reads \t as a tab.
func (f *File) checkEscapes(s Setting, path string) error {
	if strings.ContainsAny(path, "\b\t\n\f\r\x1b") {
		return f.Errorf(s.Line, "%s holds the control character in %.60q: %s", s.Key, path, backslashAdvice)
	}
	return nil
}

// resolve makes a path relative to the file. One written on Windows works
// elsewhere too.
func (f *File) resolve(path string) string {
	if path == "" || path == "-" || filepath.IsAbs(path) || strings.HasPrefix(path, "/") {
		return path
	}
	dir := filepath.Dir(f.Path)
	if _, err := os.Stat(filepath.Join(dir, path)); err != nil {
		path = strings.ReplaceAll(path, `\`, "/")
	}
	return filepath.Join(dir, path)
}

func (f *File) unknown(s Setting, names []string) error {
	near, likely := suggest.Nearest(s.Key, names)
	if !likely {
		return f.Errorf(s.Line, "unknown key %.60q: the nearest right name is %q", s.Key, near)
	}
	return f.Errorf(s.Line, "unknown key %.60q: did you mean %q?", s.Key, near)
}
