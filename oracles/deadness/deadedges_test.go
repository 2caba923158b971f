package deadness_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/oracles/deadness"
	"github.com/tfconform/conform/spec"
)

func TestDeadEdges(t *testing.T) {
	const branch = "p = Placeholder dtype=bool\nx = Const value=1\ns = Switch x p\na = Neg s\ny = Sub x s:1\n"
	const loop = `one = Const value=1
		in = Enter one frame_name=f
		m = Merge in next
		zero = Const value=0 ^m
		more = Greater m zero
		s = Switch m more
		less = Sub s:1 m
		next = NextIteration less
		out = Exit s`
	isTrue := map[string]spec.Tensor{"p:0": spec.Scalar(true)}
	for _, test := range []struct {
		name, graph, fetch, mismatching, want string
		feeds                                 map[string]spec.Tensor
	}{
		{"the branch not taken", branch, "a", "", "^a a:0 s:0", isTrue},
		{"other feeds show the mismatch", branch, "", "y", "^y s:1 y:0", isTrue},
		{"dead in only some iterations", loop, "out", "", "", nil},
		{"dead in the iteration of the mismatch", loop, "", "less", "s:1", nil},
		{"an ill-formed graph", "y = Neg missing", "y", "", "", nil},
	} {
		c := &corpus.Case{Run: spec.Run{Graph: graphtext.Parse(test.graph), Feeds: test.feeds, Fetches: strings.Fields(test.fetch)}, Mismatching: strings.Fields(test.mismatching)}
		dead, _ := deadness.DeadEdges(c, test.mismatching)
		if got := strings.Join(slices.Sorted(maps.Keys(dead)), " "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
