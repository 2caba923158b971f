package procgroup

import (
	"errors"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// start starts cmd in a new job, and returns the function that kills the
// job. The system does the same if this process dies.
func start(cmd *exec.Cmd, memoryLimit int64) (killGroup func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	killGroup = func() { _ = windows.CloseHandle(job) }
	if err := startInJob(cmd, job, memoryLimit); err != nil {
		killGroup()
		return nil, err
	}
	return killGroup, nil
}

func startInJob(cmd *exec.Cmd, job windows.Handle, memoryLimit int64) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.ProcessMemoryLimit = uintptr(min(uint64(memoryLimit), uint64(^uintptr(0))))
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if memoryLimit > 0 {
		limits.BasicLimitInformation.LimitFlags |= windows.JOB_OBJECT_LIMIT_PROCESS_MEMORY
	}
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var assignErr error
	err = cmd.Process.WithHandle(func(process uintptr) {
		assignErr = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	if err = errors.Join(err, assignErr); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	return err
}
