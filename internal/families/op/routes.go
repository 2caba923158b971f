package op

// A call on a reference variable may lie in conditionals and loops, which are wired as tf.cond and
// tf.while_loop of TensorFlow 1 wire them.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Construct is a conditional or a loop around a call. Where the call does not run, the variable
// stands in for its result.
type Construct struct {
	form  form
	Times int // how often what it holds runs
}

type form uint8

const (
	thenBranch form = iota
	elseBranch
	capturingLoop // the reference is a constant of the loop
	carryingLoop  // the call's result is a loop variable
)

// IsLoop reports whether the construct is no conditional.
func (c Construct) IsLoop() bool { return c.form >= capturingLoop }

var routeOps = strings.Fields(`Switch Merge Enter Exit NextIteration LoopCond Identity Less AddV2
	RefSwitch RefMerge RefEnter RefExit RefNextIteration RefIdentity`)

func simplerRoutes(route []Construct) (simpler [][]Construct) {
	for i, c := range route {
		simpler = append(simpler, lists.Without(route, i))
		if c.Times > 1 {
			simpler = append(simpler, lists.With(route, i, Construct{c.form, c.Times - 1}))
		}
	}
	return simpler
}

// steering returns the predicate or the number of trips.
func (c Construct) steering() spec.Tensor {
	if c.IsLoop() {
		return spec.Scalar(int32(c.Times))
	}
	return spec.Scalar((c.Times > 0) == (c.form == thenBranch))
}

// An edge is a tensor of the graph.
type edge struct {
	name  string
	dtype spec.DType
}

func (e edge) port(port int) edge { return edge{spec.TensorName(e.name, port), e.dtype} }

// A router writes the constructs around one call.
type router struct {
	run    *spec.Run
	call   *pb.NodeDef
	result spec.DType
}

// writeRouted writes the call n within its route. It returns the node that takes n's name, and is yet to be added.
func writeRouted(run *spec.Run, n *pb.NodeDef, c Call, previous string, feedsSteering bool) *pb.NodeDef {
	r := &router{run: run, call: n, result: c.OutputTypes()[0]}
	var operands []edge
	for i, in := range c.Inputs {
		operands = append(operands, edge{n.Input[i], in.DType})
	}
	for _, construct := range slices.Backward(c.Inputs[0].Route) {
		value, name := construct.steering(), r.freshName("steering")
		addTensor(run, name, value, feedsSteering)
		operands = append(operands, edge{name, value.DType()})
	}
	result := r.write(c.Inputs[0].Route, operands, previous)
	last := "DeepCopy"
	if r.result > spec.RefOffset {
		last = "RefIdentity"
	}
	return &pb.NodeDef{Name: n.Name, Op: last, Input: []string{result.name}, Attr: typedAs(r.result)}
}

// write takes the call's operands and then what steers each construct, the outermost last. All that it
// writes waits for the node after.
func (r *router) write(route []Construct, operands []edge, after string) edge {
	if len(route) == 0 {
		inputs := lists.Map(operands, func(e edge) string { return e.name })
		return edge{r.add(r.call.Op, r.call.Attr, after, inputs...), r.result}
	}
	last := len(operands) - 1
	if route[0].IsLoop() {
		return r.writeLoop(route, operands[:last], operands[last], after)
	}
	return r.writeConditional(route, operands[:last], operands[last], after)
}

func (r *router) writeConditional(route []Construct, operands []edge, predicate edge, after string) edge {
	side := 1
	if route[0].form == elseBranch {
		side = 0
	}
	switched := func(e edge) edge { return r.pass("Switch", e.dtype, after, e, predicate) }
	switches := lists.Map(operands, switched)
	pivot := r.pass("Identity", spec.Bool, "", switched(predicate).port(side))
	inside := r.write(route[1:], lists.Map(switches, func(e edge) edge { return e.port(side) }), pivot.name)
	return r.pass("Merge", r.result, "", inside, switches[0].port(1-side))
}

func (r *router) writeLoop(route []Construct, operands []edge, trips edge, after string) edge {
	frame := r.freshName("frame")
	enter := func(e edge, isConstant bool) edge {
		entered := r.pass("Enter", e.dtype, after, e)
		attrs := r.newest().Attr
		attrs["frame_name"], attrs["is_constant"] = pb.StringAttr(frame), pb.BoolAttr(isConstant)
		return entered
	}
	count, closeCount := r.loopVariable(enter(r.constant(0, after), false), spec.Int32)
	less := r.add("Less", typedAs(spec.Int32), "", count.name, enter(trips, true).name)
	again := edge{r.add("LoopCond", nil, "", less), spec.Bool}
	count = r.pass("Switch", spec.Int32, "", count, again)
	pivot := r.pass("Identity", spec.Int32, "", count.port(1))
	inner := lists.Map(operands[1:], func(e edge) edge { return enter(e, true) })
	// A trip ends only after its call, so that no two calls overlap.
	writeBody := func(variable edge) edge {
		result := r.write(route[1:], append([]edge{variable}, inner...), pivot.name)
		closeCount(r.pass("AddV2", spec.Int32, result.name, pivot, r.constant(1, pivot.name)))
		return result
	}
	if route[0].form == capturingLoop {
		writeBody(enter(operands[0], true))
		return r.pass("Identity", r.result, r.pass("Exit", spec.Int32, "", count).name, operands[0])
	}
	carried, closeCarried := r.loopVariable(enter(operands[0], false), r.result)
	carried = r.pass("Switch", r.result, "", carried, again)
	closeCarried(writeBody(carried.port(1)))
	return r.pass("Exit", r.result, "", carried)
}

// loopVariable writes a Merge, and returns with it the function that gives it its back edge.
func (r *router) loopVariable(first edge, dtype spec.DType) (merged edge, closeWith func(next edge)) {
	merged = r.pass("Merge", dtype, "", first, first)
	merge := r.newest()
	return merged, func(next edge) { merge.Input[1] = r.pass("NextIteration", dtype, "", next).name }
}

// pass writes an op whose attr T is its result's dtype. For a reference it is the op's Ref form.
func (r *router) pass(op string, dtype spec.DType, after string, inputs ...edge) edge {
	attrs := typedAs(dtype)
	if op == "Merge" {
		attrs["N"] = pb.IntAttr(len(inputs))
	}
	if dtype > spec.RefOffset {
		op = "Ref" + op
	}
	return edge{r.add(op, attrs, after, lists.Map(inputs, func(e edge) string { return e.name })...), dtype}
}

func (r *router) constant(value int32, after string) edge {
	attrs := pb.Attrs{"dtype": pb.TypeAttr(spec.Int32), "value": pb.TensorAttr(spec.Scalar(value).Proto())}
	return edge{r.add("Const", attrs, after), spec.Int32}
}

func (r *router) add(op string, attrs pb.Attrs, after string, inputs ...string) string {
	if after != "" {
		inputs = append(inputs, "^"+after)
	}
	n := &pb.NodeDef{Name: r.freshName(op), Op: op, Input: inputs, Attr: attrs}
	r.run.Graph.Node = append(r.run.Graph.Node, n)
	return n.Name
}

func (r *router) newest() *pb.NodeDef { return r.run.Graph.Node[len(r.run.Graph.Node)-1] }

func (r *router) freshName(role string) string {
	return r.call.Name + "_" + role + strconv.Itoa(len(r.run.Graph.Node))
}

func typedAs(dtype spec.DType) pb.Attrs { return pb.Attrs{"T": pb.TypeAttr(spec.BaseDType(dtype))} }
