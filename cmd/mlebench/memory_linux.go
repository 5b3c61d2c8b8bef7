package main

import (
	"fmt"
	"os"
	"syscall"
)

func peakMemory(process *os.ProcessState) string {
	kibibytes := process.SysUsage().(*syscall.Rusage).Maxrss
	return fmt.Sprintf("%.0f MB", float64(kibibytes)*1024/1e6)
}
