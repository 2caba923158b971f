package model

// Whether a graph suits the shapes of its feeds on the ways that a run does not take, too.

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// FitsEveryWay computes each node once, whether or not a run would: every branch, and one trip of every
// loop. It reports whether they all take their operands, with scalar predicates, branches that agree in
// their shapes and loops that keep theirs. A compiler that specialises on shapes may count on all that.
func (g *Graph) FitsEveryWay(feeds map[string]spec.Tensor, mostFirings int) bool {
	memory := arenas.Get().(*arena)
	defer memory.release()
	r := &runner{Graph: g, Trace: &Trace{}, arena: memory, Options: Options{MostFirings: mostFirings}}
	_, fits := r.everyWay(g, feeds, nil)
	return fits
}

// A walk computes all the nodes of a graph or a body.
type walk struct {
	*runner
	fed     map[edge]spec.Tensor
	outputs map[*node][]spec.Tensor
}

func (r *runner) everyWay(g *Graph, feeds map[string]spec.Tensor, fetches []string) (_ []spec.Tensor, fits bool) {
	w := walk{r, map[edge]spec.Tensor{}, map[*node][]spec.Tensor{}}
	for name, value := range feeds {
		e, _ := g.edge(name)
		w.fed[e] = value
	}
	for _, n := range g.nodes {
		if n.op == "Placeholder" {
			continue
		}
		out, fits := w.outputsOf(n)
		if !fits || n.op == "Merge" && !w.allShapedLike(n.inputs[:n.data], out[0]) {
			return nil, false
		}
	}
	wanted := make([]edge, len(fetches))
	for i, name := range fetches {
		if wanted[i], fits = g.edge(name); !fits || wanted[i].port == spec.ControlPort {
			return nil, false
		}
	}
	return w.valuesOf(wanted)
}

func (w walk) allShapedLike(edges []edge, model spec.Tensor) bool {
	values, fits := w.valuesOf(edges)
	return fits && haveShapes(values, slices.Repeat([]spec.Tensor{model}, len(values)))
}

func (w walk) valuesOf(edges []edge) (values []spec.Tensor, fits bool) {
	for _, e := range edges {
		value, isFed := w.fed[e]
		if !isFed {
			out, fits := w.outputsOf(e.from)
			if !fits {
				return nil, false
			}
			value = out[e.port]
		}
		values = append(values, value)
	}
	return values, true
}

func (w walk) outputsOf(n *node) (out []spec.Tensor, fits bool) {
	if out, isKnown := w.outputs[n]; isKnown {
		return out, true
	}
	if w.tooLong() { // which also ends a cycle or a recursion
		return nil, false
	}
	inputs := n.inputs[:n.data]
	if n.op == "Merge" {
		inputs = slices.DeleteFunc(slices.Clone(inputs), func(e edge) bool { return e.from.op == "NextIteration" })
	}
	in, fits := w.valuesOf(inputs)
	if fits {
		out, fits = w.applyEveryWay(n, in)
	}
	if fits {
		w.outputs[n] = out
	}
	return out, fits
}

func (w walk) applyEveryWay(n *node, in []spec.Tensor) (out []spec.Tensor, fits bool) {
	function := func(attr string) *pb.NameAttrList { return n.Attr(attr).GetFunc() }
	switch n.op {
	case "Merge":
		return append(in[:min(1, len(in))], spec.Scalar(int32(0))), len(in) > 0
	case "Switch", "_SwitchN":
		return slices.Repeat(in[:1], len(n.outputs())), in[1].IsScalar()
	case "Assert":
		return nil, in[0].IsScalar()
	case "ControlTrigger":
		return nil, true
	case "If", "StatelessIf":
		return w.branches(in, function("then_branch"), function("else_branch"))
	case "Case", "StatelessCase":
		return w.branches(in, n.Attr("branches").GetList().GetFunc()...)
	case "While", "StatelessWhile":
		holds, fits := w.through(function("cond"), in)
		if !fits || len(holds) != 1 || !holds[0].IsScalar() {
			return nil, false
		}
		out, fits = w.through(function("body"), in)
		return out, fits && haveShapes(out, in)
	case "PartitionedCall", "StatefulPartitionedCall":
		return w.through(function("f"), in)
	}
	if w.function(n.op) != nil {
		return w.through(&pb.NameAttrList{Name: n.op, Attr: n.written}, in)
	}
	if n.written["shape"] != nil || n.written["element_shape"] != nil { // a promise that no kernel checks
		return nil, false
	}
	out, err := w.apply(n, in)
	return out, err == nil
}

func (w walk) branches(in []spec.Tensor, branches ...*pb.NameAttrList) (out []spec.Tensor, fits bool) {
	for i, branch := range branches {
		own, fits := w.through(branch, in[1:])
		if !fits || i > 0 && !haveShapes(own, out) {
			return nil, false
		}
		out = own
	}
	return out, in[0].IsScalar()
}

func (w walk) through(ref *pb.NameAttrList, args []spec.Tensor) (results []spec.Tensor, fits bool) {
	body, err := w.bodyFor(ref, args)
	if err != nil {
		return nil, false
	}
	feeds := map[string]spec.Tensor{}
	for i, n := range body.nodes[:body.arguments] {
		feeds[n.name] = args[i]
	}
	return w.everyWay(body.Graph, feeds, body.fetches)
}

func haveShapes(tensors, like []spec.Tensor) bool {
	return slices.EqualFunc(tensors, like, func(a, b spec.Tensor) bool { return slices.Equal(a.Shape(), b.Shape()) })
}
