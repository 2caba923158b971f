// Package certify stands for a project that has one component, a deadness analysis,
// and its own Go types for TensorFlow's messages. Its tests certify that component.
package certify

//go:generate go run -C ../.. ./internal/cmd/protogen -dir examples/certify -files tensorflow/*/*/*.proto -module example.com/certify

import (
	"context"
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"

	"example.com/certify/tensorflow"
)

// Analysis implements spec.DeadnessAnalyzer, and no other interface.
type Analysis struct{}

// MayMismatch hands the graph to the project's own code, in the project's own types.
func (Analysis) MayMismatch(_ context.Context, g *pb.GraphDef) ([]string, error) {
	own, err := spec.Convert[*tensorflow.GraphDef](g)
	if err != nil {
		return nil, err
	}
	return suspects(own), nil
}

// suspects returns the nodes with several inputs of which one comes, by whatever
// path, from a Switch. That is sound, since all deadness starts there, but coarse.
func suspects(g *tensorflow.GraphDef) (names []string) {
	switched := map[string]bool{}
	mayBeDead := func(input string) bool {
		source, _, _ := strings.Cut(strings.TrimPrefix(input, "^"), ":")
		return switched[source]
	}
	for known := -1; known < len(switched); {
		known = len(switched)
		for _, n := range g.Node {
			if n.Op == "Switch" || n.Op == "_SwitchN" || slices.ContainsFunc(n.Input, mayBeDead) {
				switched[n.Name] = true
			}
		}
	}
	for _, n := range g.Node {
		if n.Op != "Merge" && len(n.Input) > 1 && slices.ContainsFunc(n.Input, mayBeDead) {
			names = append(names, n.Name)
		}
	}
	return names
}
