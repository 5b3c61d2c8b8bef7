package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error { _, err := io.WriteString(w, s); return err }
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFolder(t *testing.T, path, contents string, files int) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	if string(got) != contents {
		t.Errorf("%s holds %q, want %q", path, got, contents)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != files {
		t.Errorf("the folder holds %v, want %d files", entries, files)
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("é", 120))
	must(t, Write(path, text("old")))
	planted := errors.New("planted")
	err := Write(path, func(w io.Writer) error {
		w.Write(make([]byte, 1<<20))
		wantFolder(t, path, "old", 2)
		return planted
	})
	if !errors.Is(err, planted) {
		t.Errorf("got %v, want the writer's error", err)
	}
	must(t, Check(path))
	wantFolder(t, path, "old", 1)
}

func TestLinksAndPermissionsSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and permission bits")
	}
	dir := t.TempDir()
	link, target := filepath.Join(dir, "link"), filepath.Join(dir, "target")
	must(t, os.Symlink("target", link))
	must(t, Write(link, text("through a dangling link")))
	must(t, os.Chmod(target, 0o600))
	must(t, Write(link, text("new")))
	wantFolder(t, target, "new", 2)
	if info, _ := os.Stat(target); info.Mode().Perm() != 0o600 {
		t.Errorf("mode is %v, want 0600", info.Mode())
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	locked := filepath.Join(dir, "locked")
	must(t, os.WriteFile(locked, nil, 0o444))
	for path, want := range map[string]string{
		"":                            "empty",
		dir:                           "names a folder",
		dir + "/new/":                 "names a folder",
		locked:                        "read-only",
		filepath.Join(dir, "no", "f"): "does not exist",
	} {
		if err := Check(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Check(%q) = %v, want %q", path, err, want)
		}
	}
}

func TestFullDevice(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("no /dev/full")
	}
	if err := Write("/dev/full", text("x")); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v, want no space", err)
	}
}

func TestANewWriterSweepsOnlyWhatDeadWritersLeft(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	alive, err := create(path)
	must(t, err)
	for _, p := range []string{path, path + ".b"} {
		f, err := create(p)
		must(t, err)
		f.file.Close() // as a killed process leaves it
		f.release()
	}
	must(t, os.WriteFile(tempPrefix(path)+"my_own_one.tmp", nil, 0o666))
	swept.Clear() // as in a new process
	must(t, Write(path, text("kept")))
	wantFolder(t, path, "kept", 4)
	must(t, text("later")(alive))
	must(t, alive.commit())
	wantFolder(t, path, "later", 3)
}
