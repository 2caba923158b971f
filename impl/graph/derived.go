package graph

import (
	"fmt"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// InstantiateDef is Instantiate for a function that is not in the library, though
// those that it calls are.
func InstantiateDef(library *function.Library, def *pb.FunctionDef, attrs pb.Attrs) (*Body, error) {
	b := &Body{Graph: &Graph{}, Name: def.GetSignature().GetName()}
	signature, err := ops.NewSignature(def.GetSignature())
	if err == nil {
		err = b.build(library, &function.Function{Def: def, Signature: signature}, attrs)
	}
	if err != nil {
		return nil, fmt.Errorf("function %q: %w", b.Name, err)
	}
	return b, nil
}
