// Package atomicfile writes files so that a reader, or a crash, finds either
// the old contents or the new, and never a part. Checkpoints are saved with it, and
// it is for programs that want to save their reports as safely.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"
)

// Write replaces the file at path with what write produces. On any error the
// old file stays as it was. The writer is buffered, and keeps its first error.
//
// An old file keeps its permissions, a symbolic link is followed, and a device or
// pipe is written to directly. The first time for each path, Write removes what
// killed writers of that path left behind.
func Write(path string, write func(io.Writer) error) error {
	f, err := create(path)
	if err != nil {
		return err
	}
	defer f.abort()
	if err := write(f); err != nil {
		return err
	}
	return f.commit()
}

// Check reports whether path could be written, and leaves it as it is. Asking
// before a long run saves finding out after it.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && isStream(info) {
		return nil // opening a pipe would block, and closing it would end its reader
	}
	f, err := create(path)
	if err != nil {
		return err
	}
	f.abort()
	return nil
}

// A replacement is the new contents of a file, buffered. It takes effect on commit.
type replacement struct {
	path   string // as the user gave it, for messages
	target string // what commit replaces; empty when writing straight to a stream
	file   *os.File
	buf    *bufio.Writer
	closed bool

	// release says that the temporary file is gone, or has become the target.
	release func()
}

// create starts a replacement for path.
func create(path string) (*replacement, error) {
	f := &replacement{path: path}
	if err := f.open(); err != nil {
		return nil, f.explain(err)
	}
	f.buf = bufio.NewWriterSize(f.file, 64<<10)
	return f, nil
}

func (f *replacement) open() error {
	if f.path == "" {
		return errors.New("the name is empty")
	}
	old, err := os.Stat(f.path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case err == nil && old.IsDir(), os.IsPathSeparator(f.path[len(f.path)-1]):
		return errors.New("it names a folder; give the name of a file")
	case err == nil && (isStream(old) || isOwnOutput(f.path)):
		f.file, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
		return err
	case err == nil && old.Mode().Perm()&0o222 == 0:
		return errors.New("the file is read-only")
	}
	f.target = followLinks(f.path)
	f.file, f.release, err = createTemp(f.target)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the folder %s does not exist", filepath.Dir(f.target))
	}
	if err == nil && old != nil {
		_ = f.file.Chmod(old.Mode().Perm()) // some file systems have no permissions to keep
	}
	return err
}

// Write adds p to the new contents.
func (f *replacement) Write(p []byte) (int, error) {
	if f.closed {
		return 0, f.explain(fs.ErrClosed)
	}
	n, err := f.buf.Write(p)
	return n, f.explain(err)
}

// commit makes the new contents durable and puts them in place.
func (f *replacement) commit() error {
	if f.closed {
		return f.explain(fs.ErrClosed)
	}
	defer f.abort()
	if err := f.buf.Flush(); err != nil {
		return f.explain(err)
	}
	if f.target == "" {
		f.closed = true
		return f.explain(f.file.Close())
	}
	if err := f.file.Sync(); err != nil {
		return f.explain(err)
	}
	if err := f.file.Close(); err != nil {
		return f.explain(err)
	}
	// On Windows this waits a little for whoever is reading the target.
	if err := robustio.Rename(f.file.Name(), f.target); err != nil {
		return f.explain(err)
	}
	f.closed = true
	f.release()
	syncDir(filepath.Dir(f.target))
	return nil
}

// abort discards the new contents. After commit it does nothing, so it can be
// deferred.
func (f *replacement) abort() {
	if f.closed {
		return
	}
	f.closed = true
	f.file.Close()
	if f.target != "" {
		os.Remove(f.file.Name())
		f.release()
	}
}

// followLinks returns the file that path leads to, which need not exist yet.
func followLinks(path string) string {
	for range 40 { // a loop of links has already failed in os.Stat
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			dir, _ := filepath.Split(path)
			next = dir + next // not Join: ".." must be resolved by the system, after any link in dir
		}
		path = next
	}
	return path
}

func isStream(info fs.FileInfo) bool { return !info.Mode().IsRegular() && !info.IsDir() }

// isOwnOutput recognises descriptors that the shell opened. They may lead to a
// regular file, which must be added to and not replaced.
func isOwnOutput(path string) bool {
	return path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/")
}

// syncDir makes a rename durable. Windows and some network file systems cannot
// sync a folder, and the contents are already safe, so failure is ignored.
func syncDir(dir string) {
	if d, err := os.Open(dir); err == nil {
		d.Sync()
		d.Close()
	}
}

// explain names the user's file in place of the temporary one.
func (f *replacement) explain(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}
