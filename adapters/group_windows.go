package adapters

import (
	"os/exec"
	"slices"
	"syscall"
)

// limitedCommand leaves the memory limit to the job that procgroup.Start makes.
func limitedCommand(argv []string, _ int64) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	if command := argv[len(argv)-1]; slices.Equal(argv, Shell(command)) {
		// cmd.exe does not undo the quoting that other programs expect.
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /S /C "` + command + `"`}
	}
	return cmd
}
