package external

import (
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// startGroup starts cmd in a job object, and returns a function that kills the
// job. Windows also kills it when this process dies.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	// Ctrl-C is for us to handle: in the program it would look like a crash.
	cmd.SysProcAttr = &windows.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return func() { cmd.Process.Kill() }, nil
	}
	var info windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	info.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
	// This fails if the program has exited already, which is no fault.
	cmd.Process.WithHandle(func(h uintptr) { windows.AssignProcessToJobObject(job, windows.Handle(h)) })
	return func() { windows.CloseHandle(job) }, nil
}
