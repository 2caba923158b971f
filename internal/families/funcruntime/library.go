package funcruntime

// The functions that runtime scripts call. Each shows one thing about the runtime
// in its result. All but Swap take an int64 scalar x and give an int64 scalar y.

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A scalarBody builds a function. Its nodes' names start with the function's, so
// that statistics tell them apart.
type scalarBody struct{ def *pb.FunctionDef }

func newScalarBody(name string) scalarBody {
	return scalarBody{&pb.FunctionDef{Signature: &pb.OpDef{
		Name:     name,
		InputArg: []*pb.OpDef_ArgDef{{Name: "x", Type: spec.Int64}}, OutputArg: []*pb.OpDef_ArgDef{{Name: "y", Type: spec.Int64}},
	}}}
}

// node adds a node, whose T is int64, and returns its first output.
func (b scalarBody) node(name, op string, attrs pb.Attrs, inputs ...string) string {
	n := &pb.NodeDef{Name: b.def.Signature.Name + "/" + name, Op: op, Input: inputs, Attr: pb.Attrs{}}
	output := "y"
	if signature := ops.Lookup(op); signature != nil {
		if signature.AttrPosition("T") != ops.None {
			n.Attr["T"] = build.Int64Attr
		}
		if len(signature.Outputs) > 0 {
			output = signature.Outputs[0].Name
		}
	}
	maps.Copy(n.Attr, attrs)
	b.def.NodeDef = append(b.def.NodeDef, n)
	return n.Name + ":" + output + ":0"
}

func (b scalarBody) constant(name string, value int64, controls ...string) string {
	return b.node(name, "Const", pb.Attrs{"dtype": build.Int64Attr, "value": pb.TensorAttr(spec.Scalar(value).Proto())}, controls...)
}

func (b scalarBody) isNatural(x string) string {
	return b.node("natural", "GreaterEqual", nil, x, b.constant("zero", 0))
}

func (b scalarBody) assert(condition string) string {
	return build.ControlOf(b.node("assert", "Assert", pb.Attrs{"T": pb.TypesAttr(spec.Int64)}, condition, "x"))
}

func (b scalarBody) probe(kind string) string {
	return b.node("probe", "Neg", pb.Attrs{payload.ProbeAttr: pb.StringAttr(kind)}, "x")
}

func (b scalarBody) variable() string {
	return b.node("variable", "VarHandleOp", pb.Attrs{"dtype": build.Int64Attr, "shape": pb.ShapeAttr(pb.NewShape()), "shared_name": pb.StringAttr("v")})
}

// transfer adds a _Send or a _Recv.
func (b scalarBody) transfer(op, key string, inputs ...string) string {
	attrs := build.TransferAttrs(key, build.TransferDevices[1])
	if op == "_Recv" {
		attrs["tensor_type"] = build.Int64Attr
	}
	return b.node(strings.ToLower(op[1:])+"_"+key, op, attrs, inputs...)
}

// once wires a loop that passes x through body in its one trip.
func (b scalarBody) once(frame string, body func(x string) string) string {
	variable := func(name, first string, dtype *pb.AttrValue) string {
		entered := b.node(frame+"_enter_"+name, "Enter", pb.Attrs{"T": dtype, "frame_name": pb.StringAttr(frame)}, first)
		return b.node(frame+"_"+name, "Merge", pb.Attrs{"T": dtype, "N": pb.IntAttr(2)}, entered, b.def.Signature.Name+"/"+frame+"_next_"+name+":output:0")
	}
	flag := pb.Attrs{"T": pb.TypeAttr(spec.Bool)}
	again := b.node(frame+"_cond", "LoopCond", nil, variable("again", b.node(frame+"_yes", "Equal", nil, "x", "x"), flag["T"]))
	stays := trueSide(b.node(frame+"_stays", "Switch", flag, again, again))
	b.node(frame+"_next_again", "NextIteration", flag, b.node(frame+"_no", "LogicalNot", nil, stays))
	switched := b.node(frame+"_switch", "Switch", nil, variable("value", "x", build.Int64Attr), again)
	b.node(frame+"_next_value", "NextIteration", nil, body(trueSide(switched)))
	return b.node(frame+"_exit", "Exit", nil, switched)
}

func (b scalarBody) stateful() scalarBody {
	b.def.Signature.IsStateful = true
	return b
}

func (b scalarBody) returning(y string) *pb.FunctionDef {
	b.def.Ret = map[string]string{"y": y}
	return b.def
}

func trueSide(switched string) string {
	return strings.Replace(switched, "output_false", "output_true", 1)
}

func probing(kind string) func(scalarBody) string {
	return func(b scalarBody) string { return b.probe(kind) }
}

func calling(function string) func(scalarBody) string {
	return func(b scalarBody) string { return b.node("call", function, nil, "x") }
}

// branchingTo calls a function through an If, unless x is negative.
func branchingTo(function string) func(scalarBody) string {
	return func(b scalarBody) string {
		return b.node("if", "If", pb.Attrs{
			"Tcond": pb.TypeAttr(spec.Bool), "Tin": pb.TypesAttr(spec.Int64), "Tout": pb.TypesAttr(spec.Int64),
			"then_branch": build.FuncNamed(function), "else_branch": build.FuncNamed("InnerSame"),
		}, b.isNatural("x"), "x")
	}
}

func partitioning(function string) func(scalarBody) string {
	return func(b scalarBody) string {
		types := pb.TypesAttr(spec.Int64)
		attrs := pb.Attrs{"Tin": types, "Tout": types, "f": build.FuncNamed(function)}
		return b.node("call", "PartitionedCall", attrs, "x")
	}
}

func unchanged(scalarBody) string { return "x" }

func scaling(factor int64) func(scalarBody) string {
	return func(b scalarBody) string { return b.node("product", "Mul", nil, "x", b.constant("factor", factor)) }
}

// TickLimit is how far the function Tick counts its variable.
const TickLimit = 3

type scalarBodies map[string]func(scalarBody) string

// Functions whose names start with Inner are only called by others: a runtime may
// hold handles of its own to those.
var baseBodies = scalarBodies{
	"Scale": scaling(2), "NestedScale": calling("InnerScale"), "InnerScale": scaling(2),
	"BranchedScale": branchingTo("InnerScale"), "PartitionedScale": partitioning("InnerScale"),
	"Count": probing("count"), "NestedCount": calling("InnerCount"), "InnerCount": probing("count"),
	"StepCount": probing("step_count"), "NestedStepCount": calling("InnerStepCount"), "InnerStepCount": probing("step_count"),
	"StepID": probing("step_id"), "Refused": probing("unknown"), "Broken": calling("NoSuchOp"),
	"Place": func(b scalarBody) string { return b.stateful().probe("device") },
	"Magnitude": func(b scalarBody) string {
		b.node("unneeded", "Div", nil, "x", b.constant("nothing", 0))
		switched := b.node("switch", "Switch", nil, "x", b.isNatural("x"))
		return b.node("merge", "Merge", pb.Attrs{"N": pb.IntAttr(2)}, b.node("negated", "Neg", nil, switched), trueSide(switched))
	},
	"DeadIfNegative": func(b scalarBody) string { return trueSide(b.node("switch", "Switch", nil, "x", b.isNatural("x"))) },
	"FailIfNegative": func(b scalarBody) string {
		b.stateful().assert(b.isNatural("x"))
		return "x"
	},
	"Store": func(b scalarBody) string {
		b.stateful().node("assign", "AssignVariableOp", pb.Attrs{"dtype": build.Int64Attr}, b.variable(), "x")
		return "x"
	},
	"Tick": func(b scalarBody) string {
		return b.node("sum", "AddV2", nil, "x", b.stateful().node("tick", "ResourceCountUpTo", pb.Attrs{"limit": pb.IntAttr(TickLimit)}, b.variable()))
	},
	// Its signature does not admit to its state.
	"Load": func(b scalarBody) string {
		return b.node("sum", "AddV2", nil, "x", b.node("read", "ReadVariableOp", pb.Attrs{"dtype": build.Int64Attr}, b.variable()))
	},

	// x + (x-1) + ... + 0, less 1 or the negative x at which it ends.
	"Triangle":      calling("InnerTriangle"),
	"InnerTriangle": branchingTo("InnerStep"),
	"InnerSame":     unchanged,
	"InnerStep": func(b scalarBody) string {
		return b.node("sum", "AddV2", nil, "x", b.node("call", "InnerTriangle", nil, b.node("less", "Sub", nil, "x", b.constant("one", 1))))
	},

	// These signal, and then never end unless x is negative.
	"Spin": spinning, "NestedSpin": calling("InnerSpin"), "InnerSpin": spinning,
	"InnerNatural": func(b scalarBody) string {
		b.def.Signature.OutputArg[0].Type = spec.Bool
		return b.isNatural("x")
	},
	"WiredSpin": func(b scalarBody) string {
		entered := b.node("enter", "Enter", pb.Attrs{"frame_name": pb.StringAttr("spin")}, b.probe("signal"))
		merged := b.node("merge", "Merge", pb.Attrs{"N": pb.IntAttr(2)}, entered, "WiredSpin/next:output:0")
		natural := b.node("natural", "GreaterEqual", nil, merged, b.constant("zero", 0, build.ControlOf(merged)))
		switched := b.node("switch", "Switch", nil, merged, b.node("again", "LoopCond", nil, natural))
		b.node("next", "NextIteration", nil, trueSide(switched))
		return b.node("exit", "Exit", nil, switched)
	},
	// It counts x down to -1, and then passes a ControlTrigger.
	"Countdown": func(b scalarBody) string {
		entered := b.node("enter", "Enter", pb.Attrs{"frame_name": pb.StringAttr("countdown")}, "x")
		merged := b.node("merge", "Merge", pb.Attrs{"N": pb.IntAttr(2)}, entered, "Countdown/next:output:0")
		natural := b.node("natural", "GreaterEqual", nil, merged, b.constant("zero", 0, build.ControlOf(merged)))
		switched := b.node("switch", "Switch", nil, merged, b.node("again", "LoopCond", nil, natural))
		b.node("next", "NextIteration", nil, b.node("less", "Sub", nil, trueSide(switched), b.constant("one", 1, build.ControlOf(merged))))
		exit := b.node("exit", "Exit", nil, switched)
		trigger := b.node("trigger", "ControlTrigger", nil, build.ControlOf(exit))
		return b.node("negated", "Neg", nil, exit, build.ControlOf(trigger))
	},
	"Wait": func(b scalarBody) string {
		return b.stateful().transfer("_Recv", "never", build.ControlOf(b.probe("signal")))
	},
}

func spinning(b scalarBody) string {
	return b.node("while", "While", pb.Attrs{"T": pb.TypesAttr(spec.Int64), "cond": build.FuncNamed("InnerNatural"), "body": build.FuncNamed("InnerSame")}, b.probe("signal"))
}

func (bodies scalarBodies) build() map[string]*pb.FunctionDef {
	functions := map[string]*pb.FunctionDef{}
	for name, body := range bodies {
		b := newScalarBody(name)
		functions[name] = b.returning(body(b))
	}
	return functions
}

// runtimeLibraries are the base library and then the overlays. Two overlays are
// equal, and the last lacks a callee that the base has.
var runtimeLibraries = sync.OnceValue(func() []map[string]*pb.FunctionDef {
	base := baseBodies.build()
	generic := func(name string) *pb.OpDef_ArgDef { return &pb.OpDef_ArgDef{Name: name, TypeAttr: "T"} }
	base["Swap"] = &pb.FunctionDef{
		Signature: &pb.OpDef{
			Name: "Swap", Attr: []*pb.OpDef_AttrDef{{Name: "T", Type: "type"}},
			InputArg: []*pb.OpDef_ArgDef{generic("a"), generic("b")}, OutputArg: []*pb.OpDef_ArgDef{generic("p"), generic("q"), generic("r")},
		},
		NodeDef: []*pb.NodeDef{{Name: "Swap/same", Op: "Identity", Input: []string{"a"}, Attr: pb.Attrs{"T": pb.PlaceholderAttr("T")}}},
		Ret:     map[string]string{"p": "b", "q": "a", "r": "Swap/same:output:0"},
	}
	overlay := scalarBodies{
		"Scale": scaling(3), "NestedScale": calling("InnerScale"), "InnerScale": scaling(3), "Count": probing("count"), "OverlayScale": scaling(5),
		// These name functions in attrs: ones that the base defines otherwise, and one that it lacks.
		"BranchedScale": branchingTo("InnerScale"), "PartitionedScale": partitioning("InnerScale"),
		"BranchedOverlayScale":    branchingTo("InnerOverlayScale"),
		"PartitionedOverlayScale": partitioning("InnerOverlayScale"),
		"InnerOverlayScale":       scaling(5), "InnerSame": unchanged,
	}.build()
	return []map[string]*pb.FunctionDef{base, overlay, overlay, {"NestedScale": base["NestedScale"]}}
})

// libraryFor returns those of the wanted functions that exist, and all that they call.
func libraryFor(functions map[string]*pb.FunctionDef, wanted []string) *pb.FunctionDefLibrary {
	calls := lists.Map(wanted, func(name string) *pb.NodeDef { return &pb.NodeDef{Op: name} })
	whole := &pb.FunctionDefLibrary{Function: slices.Collect(maps.Values(functions))}
	library := &pb.FunctionDefLibrary{Function: subgraph.Needed(whole, calls).GetFunction()}
	slices.SortFunc(library.Function, func(a, b *pb.FunctionDef) int { return cmp.Compare(a.Signature.Name, b.Signature.Name) })
	return library
}
