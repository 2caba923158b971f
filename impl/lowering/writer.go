package lowering

import (
	"slices"
	"strconv"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A writer collects the nodes of the lowered graph.
type writer struct {
	nodes    []*pb.NodeDef
	spare    []pb.NodeDef
	marker   string // of the top-level graph
	scopes   int
	attrSets map[attrKey]pb.Attrs

	recentLists [4]typeList
}

// A place is where the nodes that replace one node go.
type place struct {
	name   string // of the node, which its readers keep using
	scope  string // the prefix of every other name
	device string
}

// longestScope keeps names from growing with the depth of calls.
const longestScope = 160

func (w *writer) place(name, marker, device string) place {
	if len(name) <= longestScope {
		return place{name, name + marker, device}
	}
	w.scopes++
	return place{name, "lowered" + w.marker + strconv.Itoa(w.scopes) + "_", device}
}

// part returns the place of a function that a lowered node calls.
func (p place) part(role string) place {
	return place{p.scope + role, p.scope + role + "/_", p.device}
}

// add writes a node and returns its name.
func (w *writer) add(name, op, device string, attrs pb.Attrs, inputs ...string) string {
	if len(w.spare) == 0 {
		w.spare = make([]pb.NodeDef, min(256, max(8, cap(w.nodes)-len(w.nodes))))
	}
	n := &w.spare[0]
	n.Name, n.Op, n.Device, n.Attr, n.Input = name, op, device, attrs, inputs
	w.nodes, w.spare = append(w.nodes, n), w.spare[1:]
	return name
}

// addPart writes a node in p's scope, named by its role and a number.
func (w *writer) addPart(p place, role string, number int, op string, attrs pb.Attrs, inputs ...string) string {
	return w.add(partName(p, role, number), op, p.device, attrs, inputs...)
}

func partName(p place, role string, number int) string { return p.scope + role + strconv.Itoa(number) }

// gather writes a node that forwards tensors of these types once all its inputs,
// control inputs included, have arrived live.
func (w *writer) gather(name, device string, types []spec.DType, inputs []string) string {
	switch len(types) {
	case 0:
		return w.add(name, "NoOp", device, nil, inputs...)
	case 1:
		return w.add(name, "Identity", device, w.typed(types[0]), inputs...)
	}
	return w.add(name, "IdentityN", device, w.listed(types), inputs...)
}

// listed returns the attr T as a list. The parts of one rewrite mostly have the same.
func (w *writer) listed(types []spec.DType) pb.Attrs {
	for _, recent := range w.recentLists {
		if slices.Equal(recent.types, types) {
			return recent.attrs
		}
	}
	copy(w.recentLists[1:], w.recentLists[:])
	w.recentLists[0] = typeList{types, pb.Attrs{"T": pb.TypesAttr(types...)}}
	return w.recentLists[0].attrs
}

type typeList struct {
	types []spec.DType
	attrs pb.Attrs
}

// constant writes a bool Const that is live exactly when the node after is.
func (w *writer) constant(p place, after string) string {
	attrs := pb.Attrs{"dtype": pb.TypeAttr(spec.Bool), "value": pb.TensorAttr(spec.Scalar(true).Proto())}
	return w.add(p.scope+"token", "Const", p.device, attrs, "^"+after)
}

// ports names the first count outputs of a node.
func ports(node string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = spec.TensorName(node, i)
	}
	return names
}

type attrKey struct {
	dtype     spec.DType
	countAttr string
	count     int
}

func (w *writer) typed(dtype spec.DType) pb.Attrs { return w.counted(dtype, "", 0) }

// counted returns the attrs T and, if it is named, a count. Nodes share them,
// because a map costs more than the rest of a node.
func (w *writer) counted(dtype spec.DType, countAttr string, count int) pb.Attrs {
	key := attrKey{dtype, countAttr, count}
	attrs := w.attrSets[key]
	if attrs == nil {
		if attrs = (pb.Attrs{"T": pb.TypeAttr(dtype)}); countAttr != "" {
			attrs[countAttr] = pb.IntAttr(count)
		}
		if w.attrSets == nil {
			w.attrSets = map[attrKey]pb.Attrs{}
		}
		w.attrSets[key] = attrs
	}
	return attrs
}

func enterAttrs(dtype spec.DType, frame string, parallelIterations *pb.AttrValue, isConstant bool) pb.Attrs {
	return pb.Attrs{
		"T": pb.TypeAttr(dtype), "frame_name": pb.StringAttr(frame),
		"parallel_iterations": parallelIterations, "is_constant": pb.BoolAttr(isConstant),
	}
}
