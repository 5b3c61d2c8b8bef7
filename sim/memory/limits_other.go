//go:build !linux

package memory

// processLimits returns none: Windows has no ulimit, and macOS does not hold a Go program to it.
func processLimits() []limit { return nil }
