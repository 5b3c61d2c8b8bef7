package main

import (
	"go/build"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// importsByOwner maps each public package to those that it imports, itself or
// through the packages in its internal folder.
func importsByOwner(t *testing.T) map[string][]string {
	imports := map[string][]string{}
	err := fs.WalkDir(os.DirFS(repository), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || dir == "." {
			return err
		}
		if dir == "docs" || entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		p, err := build.ImportDir(filepath.Join(repository, dir), 0)
		if err != nil {
			return nil // a folder without Go files
		}
		owner, _, _ := strings.Cut(dir, "/internal/")
		list := imports[owner]
		for _, path := range p.Imports {
			if name, ours := strings.CutPrefix(path, "github.com/mlesim/mlesim/"); ours && !strings.Contains(name, "/internal/") && name != owner {
				list = append(list, name)
			}
		}
		imports[owner] = slices.Compact(slices.Sorted(slices.Values(list)))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}

func TestTheArchitecturePageMatchesTheImports(t *testing.T) {
	row := regexp.MustCompile("(?m)^\\| `([a-z/]+)` \\|.*\\|(.*)\\|$")
	shown := map[string][]string{}
	for _, match := range row.FindAllStringSubmatch(readPage(t, repository+"/docs/architecture.md"), -1) {
		shown[match[1]] = slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(match[2], "`", "")))
	}
	if actual := importsByOwner(t); !maps.EqualFunc(shown, actual, slices.Equal) {
		t.Errorf("the page shows\n%v\nbut the imports are\n%v", shown, actual)
	}
}
