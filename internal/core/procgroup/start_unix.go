//go:build unix

package procgroup

import (
	"os/exec"
	"syscall"
)

// start starts cmd in a new process group, and returns the function that
// kills the group.
//
// The group's leader is a shell that waits on a pipe from this process and kills
// the group when the pipe ends, as it does even if this process is killed. The
// leader also keeps the group's id from being reused before it is signalled.
func start(cmd *exec.Cmd, _ int64) (killGroup func(), err error) {
	leader := exec.Command("/bin/sh", "-c", "read _; kill -s KILL 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := leader.StdinPipe(); err != nil {
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	killGroup = func() {
		_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL)
		_ = leader.Wait()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	if err := cmd.Start(); err != nil {
		killGroup()
		return nil, err
	}
	return killGroup, nil
}
