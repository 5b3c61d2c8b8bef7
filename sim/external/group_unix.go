//go:build unix

package external

import (
	"os/exec"
	"syscall"
)

// startGroup starts cmd in a session and process group of its own, and returns
// a function that kills them. Only a daemon, which leaves the session, survives.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = groupAttributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() {
		syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		killSession(cmd.Process.Pid)
	}, nil
}
