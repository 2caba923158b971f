package ops

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed harmless.txt
var harmlessList string

var harmless = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for line := range strings.Lines(harmlessList) {
		if !strings.HasPrefix(line, "#") {
			for _, op := range strings.Fields(line) {
				set[op] = true
			}
		}
	}
	return set
})

// IsHarmless reports whether an op is known to reach no file, network or Python
// code: it is on a list, or the program has registered it.
func IsHarmless(op string) bool { return harmless()[op] || lookupRegistered(op) != nil }
