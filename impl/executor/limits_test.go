package executor_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func TestAFetchOfOneStringManyTimesOverKeepsToTheMemoryLimit(t *testing.T) {
	g := &pb.GraphDef{Node: []*pb.NodeDef{
		{Name: "size", Op: "Placeholder", Attr: pb.Attrs{"dtype": pb.TypeAttr(spec.Int32)}},
		{Name: "text", Op: "Placeholder", Attr: pb.Attrs{"dtype": pb.TypeAttr(spec.String)}},
		{Name: "fill", Op: "Fill", Input: []string{"size", "text"}, Attr: pb.Attrs{"T": pb.TypeAttr(spec.String)}},
	}}
	for size, want := range map[int32]error{3: nil, 100_000: spec.ErrLimit} {
		feeds := map[string]spec.Tensor{"size": spec.Vector(size), "text": spec.Scalar(strings.Repeat("a", 1<<20))}
		if _, err := executor.Execute(t.Context(), spec.Run{Graph: g, Feeds: feeds, Fetches: []string{"fill"}}); !errors.Is(err, want) {
			t.Errorf("%d MiB: got %v, want %v", size, err, want)
		}
	}
}
