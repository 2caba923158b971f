package feature

import (
	"testing"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/graphtext"
)

func TestControlGatedMerge(t *testing.T) {
	const start = "p = Placeholder dtype=bool\nq = Placeholder dtype=bool\nx = Const value=1\ns = Switch x p\n"
	for graph, want := range map[string]bool{
		"n = Neg s:1\nm = Merge s n":                            false,
		"t = Switch x p\nm = Merge s t:1":                       false,
		"e = Enter x\nm = Merge e next\nnext = NextIteration m": false,
		"both = IdentityN s:1 x\nm = Merge s both":              false,
		"both = IdentityN s:1 x\nm = Merge s both:1":            true,
		"m = Merge s s":                                               true,
		"t = Switch x q\nm = Merge s t:1":                             true,
		"i = Identity s:1\nc = Const value=2 ^i\nm = Merge s c":       true,
		"joined = Merge s s:1\nt = Switch x p\nm = Merge joined t:1 ": true,
	} {
		if got := hasControlGatedMerge(subgraph.Top(graphtext.Parse(start + graph))); got != want {
			t.Errorf("got %v for\n%s", got, graph)
		}
	}
}
