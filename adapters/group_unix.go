//go:build unix

package adapters

import (
	"fmt"
	"os/exec"
	"runtime"
)

// limitedCommand has a shell set the limits and then become the adapter. Setting
// them from outside would miss whatever the adapter starts in its first moments.
// A limit that cannot be set is one that is already lower.
func limitedCommand(argv []string, memoryLimit int64) *exec.Cmd {
	limits := "ulimit -c 0"
	if runtime.GOOS == "linux" {
		limits += fmt.Sprintf("; ulimit -d %d", memoryLimit>>10)
	}
	script := "{ " + limits + `; } 2>/dev/null; exec "$@"`
	return exec.Command("/bin/sh", append([]string{"-c", script, "sh"}, argv...)...)
}
