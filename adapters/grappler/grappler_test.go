package grappler_test

import (
	"errors"
	"testing"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/adapters/bundled"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// The kernel lets a variable change its shape, and the importer's shape function does not.
func TestAGraphThatTheImporterRefusesIsUnsupported(t *testing.T) {
	host, err := adapters.Start(t.Context(), testenv.Adapter(t, "grappler"), adapters.Options{Timeout: bundled.StartTimeout})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close() })
	graph := graphtext.Parse("v = VarHandleOp\none = Const value=1\nassign = AssignVariableOp v one")
	run := spec.Run{Graph: graph, Targets: []string{"assign"}}
	graph.Node[0].Attr["shape"] = pb.ShapeAttr(pb.NewShape())
	if _, err := host.Execute(t.Context(), run); err != nil {
		t.Errorf("a scalar variable gives %v", err)
	}
	graph.Node[0].Attr["shape"] = pb.ShapeAttr(pb.NewShape(3))
	if _, err := host.Execute(t.Context(), run); !errors.Is(err, spec.ErrUnsupported) {
		t.Errorf("a vector variable gives %v", err)
	}
}
