package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// lockPatience lets a run that was just killed finish dying.
var lockPatience = 2 * time.Second

// Lock keeps other processes that call it away from path, until unlock is called
// or this process ends in any way. It locks a file beside path, because path
// itself is replaced at each save. Where the file system has no locks, it warns.
func Lock(path string, warn func(string)) (unlock func(), err error) {
	name := path + ".lock"
	if target, err := filepath.EvalSymlinks(path); err == nil {
		name = target + ".lock"
	}
	for start := time.Now(); time.Since(start) < lockPatience; time.Sleep(lockPatience / 40) {
		lock := flock.New(name, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		locked, err := lock.TryLock()
		if e, ok := errors.AsType[*fs.PathError](err); ok && e.Op == "open" {
			return nil, fmt.Errorf("cannot lock %s: %w", path, e.Err)
		}
		if err != nil {
			warner(warn).printf("cannot lock %s (%v): see to it that no other run uses it", path, err)
			return func() { removeIfEmpty(name) }, nil
		}
		if locked && stillNamed(lock) {
			return func() { release(lock) }, nil
		}
		lock.Close()
	}
	return nil, fmt.Errorf(
		"%s is in use by another run: wait for that to end, or give this one a file of its own", path)
}

// stillNamed reports whether the last holder has not removed the file between
// our opening and our locking it.
func stillNamed(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	named, namedErr := os.Stat(lock.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

func release(lock *flock.Flock) {
	err := removeIfEmpty(lock.Path())
	lock.Close()
	if err != nil {
		removeIfEmpty(lock.Path()) // Windows removes a file only when nobody has it open
	}
}

// removeIfEmpty spares a file of the user's that only has the name of a lock.
func removeIfEmpty(name string) error {
	if info, err := os.Stat(name); err != nil || info.Size() > 0 {
		return err
	}
	return os.Remove(name)
}
