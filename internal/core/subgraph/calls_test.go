package subgraph

import (
	"maps"
	"slices"
	"testing"

	"github.com/tfconform/conform/internal/graphtext"
)

func TestRecursiveFunctions(t *testing.T) {
	// c is on the cycle only by way of b, which is finished by the time that c is met.
	found := RecursiveFunctions(graphtext.Parse(`
		def caller
		n = a
		def a
		n = b
		m = c
		def b
		n = If then_branch=a else_branch=leaf
		def c
		n = b
		def leaf
		def self
		n = self
		m = caller`).Library)
	maps.DeleteFunc(found, func(_ string, is bool) bool { return !is })
	if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, []string{"a", "b", "c", "self"}) {
		t.Errorf("got %v", got)
	}
}
