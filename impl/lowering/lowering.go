// Package lowering rewrites If, While and Case to Switch, Merge, Enter, Exit and
// NextIteration, and inlines calls.
//
// Each rewrite sits between two IdentityN nodes. The first gathers all inputs,
// so one dead input leaves everything inside dead. The second has the original
// name and waits for all results and effects, so no reader has to change.
package lowering

import (
	"context"
	"slices"
	"strings"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

// Rewritten says of each node whether Lower would rewrite it, and writes nothing. It
// fails where Lower would.
func Rewritten(ctx context.Context, g *graph.Graph, opts spec.LowerOptions) ([]bool, error) {
	sites, _, err := plan(ctx, g, opts)
	rewritten := make([]bool, len(sites))
	for id, s := range sites {
		rewritten[id] = s != nil
	}
	return rewritten, err
}

func plan(ctx context.Context, g *graph.Graph, opts spec.LowerOptions) (sites []*site, size int, err error) {
	const bytesPerNode = 250
	p := &planner{ctx: ctx, library: g.Library, opts: opts, takesCustomOps: g.TakesCustomOps(), templates: map[string]*template{}, open: map[string]int{}}
	sites, size = make([]*site, g.Len()), g.Len()
	for id := range graph.ID(g.Len()) {
		if sites[id], err = p.planSite(g.Node(id)); err != nil {
			return nil, 0, err
		}
		size += sites[id].size()
		if err := limits.InlinedNodes.Check(size); err != nil {
			return nil, 0, spec.AtNode(g.Node(id).Name(), err)
		}
	}
	return sites, size, limits.MemoryMiB.CheckBytes((size - g.Len()) * bytesPerNode)
}

// Lower returns the lowered form of def. The result shares messages with def,
// and attrs between its own nodes: clone it before you change it. A node with
// a custom op is kept, and a function that has one stays a call.
func Lower(ctx context.Context, def *pb.GraphDef, opts spec.LowerOptions) (*pb.GraphDef, error) {
	g, err := graph.ImportWithCustomOps(def)
	if err != nil {
		return nil, err
	}
	sites, size, err := plan(ctx, g, opts)
	if err != nil {
		return nil, err
	}
	w := &writer{nodes: make([]*pb.NodeDef, 0, size), marker: markerFor(g)}
	for id, original := range def.GetNode() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if s := sites[id]; s != nil {
			w.lower(s, w.place(original.Name, w.marker, original.Device), original.Input)
		} else {
			w.nodes = append(w.nodes, original)
		}
	}
	lowered := &pb.GraphDef{
		Node: w.nodes, Library: def.GetLibrary(), Version: def.GetVersion(),
		Versions: def.GetVersions(), DebugInfo: def.GetDebugInfo(),
	}
	lowered.ProtoReflect().SetUnknown(slices.Clone(def.ProtoReflect().GetUnknown()))
	return lowered, nil
}

// markerFor returns a text that no node or frame name of g contains. A new name
// is an old one, the marker and a part, so it cannot clash with any other.
func markerFor(g *graph.Graph) string {
	marker := "/_"
	for id := range graph.ID(g.Len()) {
		n := g.Node(id)
		frame := ""
		if n.Class() == flow.Enter {
			frame = string(n.Attr("frame_name").GetS())
		}
		for strings.Contains(n.Name(), marker) || strings.Contains(frame, marker) {
			marker += "_"
		}
	}
	return marker
}
