package campaign

import (
	"fmt"
	"os"
	"sync"

	"github.com/zeebo/xxh3"
)

// build identifies this program, for its version does not change with every edit. It
// is empty if the program cannot read itself.
var build = sync.OnceValue(func() string {
	path, _ := os.Executable() // reading "" fails too
	program, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%08x", uint32(xxh3.Hash(program)))
})
