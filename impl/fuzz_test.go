package impl_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

// FuzzImport checks that any GraphDef is refused with a code, or else can be shown,
// analysed, lowered to a graph that imports, and run without a panic.
func FuzzImport(f *testing.F) {
	for _, c := range corpus.BuiltIn() {
		if wire, err := proto.Marshal(c.Graph); err == nil && len(wire) < 3000 {
			f.Add(wire)
		}
	}
	defer limits.Elements.Set(limits.Elements.Get()) //nolint:errcheck // it is in range
	_ = limits.Elements.Set(1 << 12)
	f.Fuzz(func(t *testing.T, wire []byte) {
		def := &pb.GraphDef{}
		if limits.Unmarshal(wire, def, limits.Nodes) != nil {
			return
		}
		function.DebugStringWhole(def)
		if _, err := graph.Import(def); err != nil {
			if spec.CodeOf(err) == spec.Unknown {
				t.Fatalf("%v has no code", err)
			}
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		var reference impl.Reference
		if lowered, err := reference.Lower(ctx, def, spec.LowerOptions{}); err == nil {
			if _, err := graph.Import(lowered); err != nil && !errors.Is(err, spec.ErrLimit) {
				t.Fatalf("once lowered: %v", err)
			}
		}
		_, _ = reference.MayMismatch(ctx, def)
		run := spec.Run{Graph: def, Feeds: map[string]spec.Tensor{}}
		for _, n := range def.Node {
			if n.Op != "Placeholder" {
				run.Targets = append(run.Targets, n.Name)
			} else if zero, err := spec.TensorFromProto(&pb.TensorProto{Dtype: n.Attr["dtype"].GetType()}); err == nil {
				run.Feeds[n.Name] = zero
			}
		}
		_, _ = reference.Execute(ctx, run)
	})
}
