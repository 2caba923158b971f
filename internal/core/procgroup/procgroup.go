// Package procgroup starts programs that cannot outlive this process.
package procgroup

import (
	"os/exec"
	"sync"
)

// Start starts cmd, and returns the function that kills it with all that it has started.
// They are also killed when this process ends in any way. kill may be called repeatedly.
//
// A positive memoryLimit, in bytes, holds on Windows only. Elsewhere cmd must set its own.
func Start(cmd *exec.Cmd, memoryLimit int64) (kill func(), err error) {
	kill, err = start(cmd, memoryLimit)
	if err != nil {
		return nil, err
	}
	return sync.OnceFunc(kill), nil
}
