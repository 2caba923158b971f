package graph

import (
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

// noVertex is a dependency to pass over.
const noVertex = -1

// sortTopologically calls emit on every vertex, each after those that it depends
// on. dependency gives a vertex's i-th, and false past its last. If there is a
// cycle, it stops and returns a vertex on it, and otherwise noVertex.
func sortTopologically(vertices int, dependency func(v, i int32) (int32, bool), emit func(v int32)) (onCycle int32) {
	const (
		unseen = iota
		open
		done
	)
	type visit struct{ vertex, next int32 }
	marks, stack := make([]uint8, vertices), make([]visit, 0, 16)
	for start := range int32(vertices) {
		if marks[start] == unseen {
			marks[start], stack = open, append(stack, visit{start, 0})
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			v, more := dependency(top.vertex, top.next)
			top.next++
			switch {
			case !more:
				emit(top.vertex)
				marks[top.vertex], stack = done, stack[:len(stack)-1]
			case v == noVertex || marks[v] == done:
			case marks[v] == open:
				return v
			default:
				marks[v], stack = open, append(stack, visit{v, 0})
			}
		}
	}
	return noVertex
}

func (g *Graph) isBackEdge(from, to ID) bool {
	return g.nodes[to].class == flow.Merge && g.nodes[from].class == flow.NextIteration
}

// isInOrder reports whether the nodes need no sorting, as those of most writers do not.
func (g *Graph) isInOrder() bool {
	for id := range ID(g.Len()) {
		for _, e := range g.Node(id).Edges() {
			if e.Node >= id && !g.isBackEdge(e.Node, id) {
				return false
			}
		}
	}
	return true
}

func (g *Graph) sort() error {
	if g.isInOrder() {
		for id := range ID(g.Len()) {
			g.order = append(g.order, id)
		}
		return nil
	}
	onCycle := sortTopologically(g.Len(), func(id, i int32) (int32, bool) {
		edges := g.Node(id).Edges()
		if int(i) == len(edges) {
			return noVertex, false
		}
		if g.isBackEdge(edges[i].Node, id) {
			return noVertex, true
		}
		return edges[i].Node, true
	}, func(id int32) { g.order = append(g.order, id) })
	if onCycle != noVertex {
		return g.Node(onCycle).Errorf(spec.InvalidArgument, "it lies on a cycle that does not pass from a NextIteration into a Merge")
	}
	return nil
}
