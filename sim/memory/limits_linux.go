package memory

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"syscall"
)

// processLimits returns those of ulimit. They count all that is mapped, used or not.
func processLimits() []limit {
	// Without /proc the pages stay 0, and the allowances below must do.
	var allPages, dataPages, other int64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &allPages, &other, &other, &other, &other, &dataPages)

	var heap int64
	for _, class := range []string{"objects", "unused", "free", "released"} {
		heap += int64(read("/memory/classes/heap/" + class + ":bytes"))
	}
	beyondHeap := func(pages int64) int64 { return max(pages*int64(os.Getpagesize())-heap, 0) }

	// Go reserves addresses an arena at a time, and its tables grow with the heap. Where
	// the C library starts the threads, each that is yet to come has a stack and an arena.
	const arena, tables, stack = 64 << 20, 32 << 20, 8 << 20
	var threads int64
	if runtime.NumCgoCall() > 0 {
		started, _ := runtime.ThreadCreateProfile(nil)
		threads = int64(max(runtime.GOMAXPROCS(0)+5-started, 0))
	}
	var limits []limit
	add := func(resource int, source string, overhead int64) {
		var l syscall.Rlimit
		if syscall.Getrlimit(resource, &l) == nil && l.Cur < math.MaxInt64 {
			limits = append(limits, limit{source, int64(l.Cur), overhead})
		}
	}
	add(syscall.RLIMIT_DATA, "the limit on data (ulimit -d)", beyondHeap(dataPages)+tables+threads*stack)
	add(syscall.RLIMIT_AS, "the limit on address space (ulimit -v)",
		beyondHeap(allPages)+tables+arena+threads*(stack+arena))
	return limits
}
