//go:build unix && !linux

package external

import "syscall"

func groupAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// killSession does nothing where there is no cheap list of processes.
func killSession(int) {}
