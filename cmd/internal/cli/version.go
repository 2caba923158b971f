package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/tfconform/conform/spec"
)

// version names this build. Go records the module's tag, or else a version that it
// makes of the commit.
func version() string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return fmt.Sprintf("%s (specification %s, %s %s/%s)", cmp.Or(module, "(devel)"), spec.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
