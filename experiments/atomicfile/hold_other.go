//go:build !unix || aix

package atomicfile

import "os"

// hold has nothing to do: Windows removes no file that is open.
func hold(*os.File) (letGo func(), held bool) { return func() {}, true }

func removeUnlessHeld(name string) { os.Remove(name) }
