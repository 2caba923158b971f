package optable

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

//go:embed harmless.txt
var harmlessList string

var harmless = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for _, row := range Rows {
		set[row.Name] = true
	}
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
// code: it has a row, harmless.txt lists it, or the program has registered it.
func IsHarmless(op string) bool { return harmless()[op] || ops.IsRegistered(op) }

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
