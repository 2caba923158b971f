package ops

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

//go:embed harmless.txt
var harmlessList string

var harmless = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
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
// code: it is on a list, or the program has registered it.
func IsHarmless(op string) bool { return harmless()[op] || lookupRegistered(op) != nil }

// MayBeCustom reports whether name is no op here, yet could be one where a library
// of custom ops is loaded.
func MayBeCustom(name string) bool { return Lookup(name) == nil && opName().MatchString(name) }

// SeemsCustom is MayBeCustom, but takes a name with two leading underscores for that
// of a missing function, as TensorFlow names its own so.
func SeemsCustom(name string) bool { return MayBeCustom(name) && !strings.HasPrefix(name, "__") }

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
				if !IsHarmless(name) && (Lookup(name) != nil || !functions[name] && MayBeCustom(name)) {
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
