package program

import (
	"maps"
	"math/rand/v2"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// MalformedRun returns the run with one mistake in a part that it needs, and says which
// and what code it must fail with; or "" if the run has no place for the one chosen.
func (v Seeded) MalformedRun() (_ spec.Run, what string, code spec.Code) {
	run, random := v.Run(), v.random(0)
	m := mistakes[random.IntN(len(mistakes))]
	// From either end, so that the choice outlasts the deletion of other steps.
	nodes := slices.Clone(run.Graph.Node)
	if random.IntN(2) == 0 {
		slices.Reverse(nodes)
	}
	site := mistakeSite{Run: &run, random: random}
	for _, site.node = range nodes {
		if site.node.Op == "Placeholder" != m.ofFeed || m.ops != nil && !slices.Contains(m.ops, site.node.Op) || !m.apply(site) {
			continue
		}
		if !m.ofFeed {
			run.Targets = append(run.Targets, site.node.Name)
		}
		return run, m.what, m.code
	}
	return run, "", spec.OK
}

type mistakeSite struct {
	*spec.Run
	node   *pb.NodeDef
	random *rand.Rand
}

// add puts a node into the graph, which the run then needs.
func (s mistakeSite) add(name, op string, attrs pb.Attrs, inputs ...string) bool {
	s.Graph.Node = append(s.Graph.Node, &pb.NodeDef{Name: name, Op: op, Attr: attrs, Input: inputs})
	s.Targets = append(s.Targets, name)
	return true
}

func (s mistakeSite) constant(name string, value spec.Tensor) string {
	s.add(name, "Const", pb.Attrs{"dtype": pb.TypeAttr(value.DType()), "value": pb.TensorAttr(value.Proto())})
	return name
}

func (s mistakeSite) oneOf(texts ...string) string { return texts[s.random.IntN(len(texts))] }

func (s mistakeSite) replaceInput(with string) bool {
	return build.ReplaceInput(s.node, s.random.IntN(64), func(string) string { return with })
}

func (s mistakeSite) set(attr string, value *pb.AttrValue) bool {
	s.node.Attr = build.WithAttr(maps.Clone(s.node.Attr), attr, value)
	return true
}

// changeCallee edits a copy of a function that the node always runs.
func (s mistakeSite) changeCallee(change func(*pb.FunctionDef)) bool {
	attr := map[bool]string{true: "cond", false: "f"}[s.node.Attr["cond"] != nil]
	ref, library := proto.CloneOf(s.node.Attr[attr].GetFunc()), s.Graph.Library
	f := proto.CloneOf(subgraph.FindFunction(library, ref.Name))
	ref.Name, f.Signature.Name = "changed", "changed"
	change(f)
	library.Function = append(library.Function, f)
	return !hasWiring(s.Graph) && s.set(attr, pb.FuncAttr(ref))
}

type mistake struct {
	what   string
	code   spec.Code
	ofFeed bool     // it is made at a Placeholder
	ops    []string // of the nodes that it suits, if not all
	apply  func(mistakeSite) bool
}

var (
	loopOps     = []string{"While", "StatelessWhile"}
	int32Attr   = pb.TypeAttr(spec.Int32)
	nonScalars  = [][]int{{1}, {2}, {0}, {1, 1}}
	arithmetics = []string{"AddV2", "Sub", "Mul", "Neg", "Less", "AddN"}
)

// A missing attr, a fetch past the last port and a tensor that is fed twice are not among these,
// because TensorFlow's entry points disagree on them.
var mistakes = []mistake{
	{"an unknown op", spec.NotFound, false, nil, func(s mistakeSite) bool {
		s.node.Op = "Absent"
		return true
	}},
	{"a malformed name", spec.InvalidArgument, false, nil, func(s mistakeSite) bool {
		return s.add("a"+s.oneOf(" ", ",", "@", "[", "`", "{", "=", "?", "\xc3\xa9")+"b", "NoOp", nil)
	}},
	{"two nodes of one name", spec.InvalidArgument, false, nil, func(s mistakeSite) bool { return s.add(s.node.Name, "NoOp", nil) }},
	{"an unknown input", spec.InvalidArgument, false, nil, func(s mistakeSite) bool { return s.replaceInput("absent") }},
	{"an unknown control input", spec.InvalidArgument, false, nil, func(s mistakeSite) bool { return s.add("late", "NoOp", nil, "^absent") }},
	{"an input past the last port", spec.InvalidArgument, false, nil, func(s mistakeSite) bool {
		return s.add("reader", "Identity", pb.Attrs{"T": int32Attr}, s.constant("one", spec.Scalar[int32](1))+s.oneOf(":1", ":2"))
	}},
	{"an input of the wrong dtype", spec.InvalidArgument, false, nil, func(s mistakeSite) bool {
		return build.ReplaceInput(s.node, s.random.IntN(64), func(string) string { return s.constant("text", spec.Scalar("a")) })
	}},
	{"too few inputs", spec.InvalidArgument, false, arithmetics, func(s mistakeSite) bool {
		s.node.Input = s.node.Input[1:]
		return true
	}},
	{"too many inputs", spec.InvalidArgument, false, arithmetics, func(s mistakeSite) bool {
		s.node.Input = slices.Insert(s.node.Input, 0, s.node.Input[0])
		return true
	}},
	{"an attr of the wrong kind", spec.InvalidArgument, false, arithmetics, func(s mistakeSite) bool { return s.set("T", pb.IntAttr(1)) }},
	{"a value that is not of its dtype", spec.InvalidArgument, false, []string{"Const"}, func(s mistakeSite) bool {
		return s.set("value", pb.TensorAttr(spec.Scalar[uint8](1).Proto()))
	}},
	{"a cycle", spec.InvalidArgument, false, arithmetics, func(s mistakeSite) bool {
		s.node.Input = append(s.node.Input, "^back")
		return s.add("back", "NoOp", nil, "^"+s.node.Name)
	}},

	{"a predicate that is no scalar", spec.InvalidArgument, false, nil, func(s mistakeSite) bool {
		predicate := filled(newType(spec.Bool, nonScalars[s.random.IntN(len(nonScalars))]...), func() float64 { return 1 })
		return s.add("route", "Switch", pb.Attrs{"T": pb.TypeAttr(spec.Bool)}, s.constant("selector", predicate), "selector")
	}},
	{"an index that is no scalar", spec.InvalidArgument, false, []string{"Case", "StatelessCase"}, func(s mistakeSite) bool {
		if !hasWiring(s.Graph) {
			s.node.Input[0] = s.constant("selector", filled(newType(spec.Int32, nonScalars[s.random.IntN(len(nonScalars))]...), func() float64 { return 0 }))
		}
		return !hasWiring(s.Graph)
	}},
	{"a frame without a name", spec.InvalidArgument, false, []string{"Enter"}, func(s mistakeSite) bool { return s.set("frame_name", pb.StringAttr("")) }},
	{"an input from another frame", spec.InvalidArgument, false, []string{"LoopCond"}, func(s mistakeSite) bool {
		s.node.Input = append(s.node.Input, "^"+s.constant("outside", spec.Scalar(true)))
		return true
	}},
	{"a condition with two results", spec.InvalidArgument, false, loopOps, func(s mistakeSite) bool { return s.changeCallee(addResult) }},
	{"a condition with one more argument", spec.InvalidArgument, false, loopOps, func(s mistakeSite) bool {
		return s.changeCallee(func(f *pb.FunctionDef) { build.AddBoolArg(f) })
	}},

	{"a Placeholder that is not fed", spec.InvalidArgument, true, nil, func(s mistakeSite) bool {
		delete(s.Feeds, s.node.Name+":0")
		s.Fetches = append(s.Fetches, s.node.Name+":0")
		return true
	}},
	{"a feed of the wrong dtype", spec.InvalidArgument, true, nil, func(s mistakeSite) bool {
		s.Feeds[s.node.Name+":0"] = spec.Scalar[uint8](1)
		return s.add("reader", "ZerosLike", pb.Attrs{"T": s.node.Attr["dtype"]}, s.node.Name)
	}},
	{"an unknown fetch", spec.InvalidArgument, true, nil, func(s mistakeSite) bool {
		s.Fetches = append(s.Fetches, "absent:0")
		return true
	}},
	{"an unknown target", spec.NotFound, true, nil, func(s mistakeSite) bool {
		s.Targets = append(s.Targets, "absent")
		return true
	}},
}

func addResult(f *pb.FunctionDef) {
	first := f.Signature.OutputArg[0]
	again := proto.CloneOf(first)
	again.Name = "again"
	f.Signature.OutputArg, f.Ret[again.Name] = append(f.Signature.OutputArg, again), f.Ret[first.Name]
}
