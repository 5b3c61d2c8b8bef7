//go:build unix

package external

import (
	"os/exec"
	"syscall"
)

// startGroup starts cmd in a process group of its own, and returns a function
// that kills the group.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = groupAttributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() { syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }, nil
}
