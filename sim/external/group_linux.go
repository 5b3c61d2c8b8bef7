package external

import (
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// groupAttributes also has the program killed if this process dies without
// the chance to stop it.
func groupAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// killSession reaches the descendants that started a process group of their
// own, as timeout(1) and shells with job control do.
func killSession(session int) {
	processes, _ := os.ReadDir("/proc") // without it, the first group must do
	for _, p := range processes {
		pid, err := strconv.Atoi(p.Name())
		if err != nil {
			continue
		}
		if id, err := unix.Getsid(pid); err == nil && id == session {
			syscall.Kill(-pid, syscall.SIGKILL)
			syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
