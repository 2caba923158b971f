package load_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/graphtext"
)

func BenchmarkGraph(b *testing.B) {
	for _, nodes := range []int{10, 100_000} {
		var text strings.Builder
		text.WriteString("n0 = Placeholder\n")
		for i := 1; i < nodes; i++ {
			fmt.Fprintf(&text, "n%d = AddV2 n%d n%d\n", i, i-1, i/2)
		}
		for _, format := range []string{"pb", "pbtxt"} {
			b.Run(fmt.Sprint(format, "/", nodes), func(b *testing.B) {
				path := filepath.Join(b.TempDir(), "graph."+format)
				if err := load.WriteMessage(path, graphtext.Parse(text.String())); err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					if g, err := load.Graph(path); err != nil || len(g.Node) != nodes {
						b.Fatal(len(g.GetNode()), err)
					}
				}
			})
		}
	}
}
