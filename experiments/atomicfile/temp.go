package atomicfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

const tempIDLength = 10

// tempEnding is what follows tempPrefix in the name of a temporary file.
var tempEnding = regexp.MustCompile(`^[A-Z2-7]{10}\.tmp$`)

var (
	// unfinished holds the names of this process's temporary files.
	unfinished sync.Map
	// swept holds the targets that were swept. Once is enough, and listing a folder of
	// many shards at every save would weigh on a shared disk.
	swept sync.Map
)

// createTemp creates a hidden file beside target. Until release is called or the
// process ends, no sweep removes it.
func createTemp(target string) (file *os.File, release func(), err error) {
	if _, again := swept.LoadOrStore(target, true); !again {
		sweep(target)
	}
	for {
		name := tempPrefix(target) + rand.Text()[:tempIDLength] + ".tmp"
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return nil, nil, err
		}
		if letGo, held := hold(file); held {
			unfinished.Store(name, true)
			return file, func() { unfinished.Delete(name); letGo() }, nil
		}
		file.Close() // another process swept it in its first instant
	}
}

// sweep removes the temporary files of target whose writers are dead. It leaves
// those of other targets, since some shared disks do not show one machine the locks
// of another.
func sweep(target string) {
	dir, prefix := filepath.Split(tempPrefix(target))
	entries, _ := os.ReadDir(dir + ".") // a folder that cannot be listed may still be written to
	for _, e := range entries {
		ending, ok := strings.CutPrefix(e.Name(), prefix)
		if ok && tempEnding.MatchString(ending) && e.Type().IsRegular() {
			removeUnlessHeld(dir + e.Name())
		}
	}
}

// Abandon removes the temporary file of every replacement that is under way, for a
// process that is about to exit without waiting for them.
func Abandon() {
	for name := range unfinished.Range {
		os.Remove(name.(string))
	}
}

// tempPrefix starts the name of a hidden file beside target, short enough to
// stay within the usual limit of 255 bytes.
func tempPrefix(target string) string {
	dir, name := filepath.Split(target)
	return dir + "." + strings.ToValidUTF8(name[:min(len(name), 200)], "") + "."
}
