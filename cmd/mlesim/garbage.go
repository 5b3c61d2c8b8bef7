package main

import (
	"runtime"
	"runtime/debug"
)

// postponeCollection lets the heap reach 16 MB, in place of 4, before it is next collected. Most
// commands never get there, and those first collections take a sixth of the default command's CPU time.
// After that collection the usual rule holds, on which the estimates of memory rest.
func postponeCollection() {
	const usual, postponed = 100, 400
	if swapGCPercent(usual, postponed) {
		runtime.AddCleanup(new([32]byte), func(int) { swapGCPercent(postponed, usual) }, 0)
	}
}

// swapGCPercent leaves any other setting alone: that of GOGC, or of a study that is short of memory.
func swapGCPercent(from, to int) (swapped bool) {
	was := debug.SetGCPercent(to)
	if was != from {
		debug.SetGCPercent(was)
	}
	return was == from
}
