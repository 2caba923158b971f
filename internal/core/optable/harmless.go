package optable

import (
	"fmt"
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// IsHarmless is ops.IsHarmless, except that a row is enough to vouch for a new op.
func IsHarmless(op string) bool { return ops.IsHarmless(op) || Of(op).Name != "" }

// CheckHarmless returns an ErrUnsupported unless all that the nodes and functions of
// g mention is a harmless op, one of its functions, or a name that no op can have.
// Functions in attrs and their defaults count, since lowering makes ops of their names.
func CheckHarmless(g *pb.GraphDef) error {
	functions := map[string]bool{}
	for _, f := range g.GetLibrary().GetFunction() {
		functions[f.GetSignature().GetName()] = true
	}
	check := func(nodes []*pb.NodeDef) error {
		for _, n := range nodes {
			for name := range n.Mentions() {
				if !IsHarmless(name) && (ops.Lookup(name) != nil || !functions[name] && ops.MayBeCustom(name)) {
					return spec.AtNode(n.GetName(), spec.Unsupportedf("op %s is never executed, as it is not known to keep away from files, the network and Python", name))
				}
			}
		}
		return nil
	}
	for _, f := range g.GetLibrary().GetFunction() {
		nodes := slices.Clip(f.GetNodeDef())
		for _, attr := range f.GetSignature().GetAttr() {
			if value := attr.GetDefaultValue(); value != nil { // which a placeholder may stand for
				nodes = append(nodes, &pb.NodeDef{Name: attr.Name, Op: "NoOp", Attr: pb.Attrs{attr.Name: value}})
			}
		}
		if err := check(nodes); err != nil {
			return fmt.Errorf("function %q: %w", f.GetSignature().GetName(), err)
		}
	}
	return check(g.GetNode())
}
