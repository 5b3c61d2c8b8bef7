//go:build unix && !aix

package atomicfile

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// hold locks a new file, unless a sweep came first. The lock is on a copy of the
// descriptor, so that it lasts from the file's closing to its renaming.
func hold(file *os.File) (letGo func(), held bool) {
	copied, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return func() {}, true
	}
	taken := unix.Flock(copied, unix.LOCK_EX|unix.LOCK_NB) == unix.EWOULDBLOCK
	if _, err := os.Lstat(file.Name()); taken || os.IsNotExist(err) {
		unix.Close(copied)
		return nil, false
	}
	return func() { unix.Close(copied) }, true
}

// removeUnlessHeld goes by age where the file system has no locks.
func removeUnlessHeld(name string) {
	file, err := os.OpenFile(name, os.O_WRONLY, 0) // NFS locks only what is open for writing
	if err != nil {
		return
	}
	defer file.Close()
	switch unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) {
	case nil:
		os.Remove(name)
	case unix.EWOULDBLOCK:
	default:
		if info, err := file.Stat(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			os.Remove(name)
		}
	}
}
