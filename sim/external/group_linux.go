package external

import "syscall"

// groupAttributes also has the program killed if this process dies without
// the chance to stop it.
func groupAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
