package function

import (
	"iter"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A Malformed is a sound function and one defect to put into it.
type Malformed struct {
	sound  Generic
	defect *defectRow
	choice int
}

// A Refusal is an instantiation that must fail.
type Refusal struct {
	Instantiation *protocol.Instantiate
	Defect        string
	Code          spec.Code
	Culprit       string // the node, attr, argument or result at fault
	// Call is set if the defect is one of the graph as a whole, which may go
	// unnoticed until the function is called.
	Call spec.Run
}

// Malformations draws functions with one defect each.
func Malformations(steering.Settings) *rapid.Generator[Malformed] {
	return rapid.Custom(func(t *rapid.T) Malformed {
		d := newDrawer(t)
		m := Malformed{d.generic(genericDTypes, 4), &defects[d.Below(len(defects))], d.Below(64)}
		// An implementation may well die of this one, and deaths are slow.
		if d.OneIn(160) {
			m.defect = &negativeLength
		}
		return m
	})
}

// MayBeFatal reports whether the defect is one that an implementation may well die of.
func (m Malformed) MayBeFatal() bool { return m.defect == &negativeLength }

// Refusal returns false if the function has no place for the defect.
func (m Malformed) Refusal() (Refusal, bool) {
	inst := m.sound.Instantiation()
	inst.Library.Function[0] = proto.CloneOf(inst.Library.Function[0])
	r := Refusal{Instantiation: inst, Defect: m.defect.what, Code: m.defect.code}
	r.Culprit = m.defect.apply(inst.Library.Function[0], inst.Function, m.choice)
	if m.defect.ofGraph {
		r.Call, _ = m.sound.Runs()
		r.Call.Graph.Library = inst.Library
	}
	return r, r.Culprit != ""
}

// Smaller lists smaller functions with the same defect.
func (m Malformed) Smaller() iter.Seq[Malformed] {
	return lists.MapSeq(m.sound.Smaller(), func(g Generic) Malformed { return Malformed{g, m.defect, m.choice} })
}

// A spoiler returns the name of what it spoilt, or "".
type spoiler func(f *pb.FunctionDef, ref *pb.NameAttrList, choice int) string

type defectRow struct {
	what    string
	code    spec.Code
	ofGraph bool
	apply   spoiler
}

var negativeLength = defectRow{"a negative list length", spec.InvalidArgument, false, listOfLength(-1, -2, -1<<31)}

var defects = []defectRow{
	{"an unknown function", spec.NotFound, false, func(_ *pb.FunctionDef, ref *pb.NameAttrList, _ int) string {
		ref.Name = "absent"
		return ref.Name
	}},
	{"an attr that is not given", spec.NotFound, false, givenAs(nil)},
	{"an attr of the wrong kind", spec.InvalidArgument, false, givenAs(pb.StringAttr("1"))},
	{"an attr that is still a placeholder", spec.InvalidArgument, false, givenAs(pb.PlaceholderAttr("T"))},
	{"an empty list argument", spec.Internal, false, listOfLength(0)},
	{"a huge list length", spec.InvalidArgument, false, listOfLength(1<<32+1, 1<<40+2)},
	{"two arguments of one name", spec.InvalidArgument, false, func(f *pb.FunctionDef, _ *pb.NameAttrList, _ int) string {
		f.Signature.InputArg = append(f.Signature.InputArg, slices.Repeat([]*pb.OpDef_ArgDef{{Name: "twin", Type: spec.Bool}}, 2)...)
		return "twin"
	}},

	{"an unknown op", spec.NotFound, false, inNode(func(_ *pb.FunctionDef, n *pb.NodeDef, _ int) bool {
		n.Op = "Absent"
		return true
	})},
	{"an unbound placeholder", spec.InvalidArgument, false, inNode(func(_ *pb.FunctionDef, n *pb.NodeDef, choice int) bool {
		value := pb.PlaceholderAttr("absent")
		for depth := range choice % 3 {
			ref := &pb.NameAttrList{Name: "g", Attr: pb.Attrs{"a": value}}
			if value = pb.FuncAttr(ref); (depth+choice)%2 == 1 {
				value = pb.ListAttr(&pb.AttrValue_ListValue{Func: []*pb.NameAttrList{ref}})
			}
		}
		n.Attr = build.WithAttr(n.Attr, "_extra", value)
		return true
	})},
	{"a node that lacks an attr", spec.NotFound, true, inNode(dropAttr)},
	{"an unknown input", spec.InvalidArgument, false, inInput(func(string) string { return "absent" })},
	{"an input in the syntax of a graph", spec.InvalidArgument, false, inInput(func(string) string { return "n0:0" })},
	{"an input past the end of its list", spec.InvalidArgument, false, inInput(func(input string) string {
		list, _ := spec.SplitTensorName(input)
		return list + ":99"
	})},
	{"an input of the wrong dtype", spec.InvalidArgument, false, inNode(func(f *pb.FunctionDef, n *pb.NodeDef, choice int) bool {
		return build.ReplaceInput(n, choice, func(string) string { return build.AddBoolArg(f) })
	})},
	{"too few inputs", spec.InvalidArgument, false, inNode(func(_ *pb.FunctionDef, n *pb.NodeDef, _ int) bool {
		data := len(subgraph.DataInputs(n))
		if data > 0 {
			n.Input = lists.Without(n.Input, data-1)
		}
		return data > 0
	})},
	{"too many inputs", spec.InvalidArgument, false, inNode(func(f *pb.FunctionDef, n *pb.NodeDef, _ int) bool {
		n.Input = slices.Insert(n.Input, len(subgraph.DataInputs(n)), build.AddBoolArg(f))
		return true
	})},
	{"an unknown control input", spec.InvalidArgument, false, inNode(func(_ *pb.FunctionDef, n *pb.NodeDef, choice int) bool {
		n.Input = append(n.Input, []string{"^absent", "^n"}[choice%2])
		return true
	})},
	{"two nodes of one name", spec.InvalidArgument, true, inNode(func(f *pb.FunctionDef, n *pb.NodeDef, _ int) bool {
		f.NodeDef = append(f.NodeDef, n)
		return true
	})},
	{"a cycle", spec.InvalidArgument, true, inNode(func(f *pb.FunctionDef, n *pb.NodeDef, _ int) bool {
		f.NodeDef = append(f.NodeDef, &pb.NodeDef{Name: n.Name + "_back", Op: "NoOp", Input: []string{"^" + n.Name}})
		n.Input = append(n.Input, "^"+n.Name+"_back")
		return true
	})},

	{"a result without a return", spec.InvalidArgument, false, inResult(func(f *pb.FunctionDef, name string) { delete(f.Ret, name) })},
	{"a dangling return", spec.InvalidArgument, false, inResult(func(f *pb.FunctionDef, name string) { f.Ret[name] = "absent:z:0" })},
	{"a return that is a control input", spec.InvalidArgument, false, inResult(func(f *pb.FunctionDef, name string) { f.Ret[name] = "^" + build.AddBoolArg(f) })},
	{"a return of the wrong dtype", spec.InvalidArgument, false, inResult(func(f *pb.FunctionDef, name string) { f.Ret[name] = build.AddBoolArg(f) })},
}

// givenAs replaces one attr of the reference, or with nil leaves it out.
func givenAs(value *pb.AttrValue) spoiler {
	return func(f *pb.FunctionDef, ref *pb.NameAttrList, choice int) string {
		names := slices.Sorted(maps.Keys(ref.Attr))
		if len(names) == 0 {
			return ""
		}
		name := names[choice%len(names)]
		if ref.Attr[name] = value; value == nil {
			delete(ref.Attr, name)
			f.Signature.Attr[slices.IndexFunc(f.Signature.Attr, func(a *pb.OpDef_AttrDef) bool { return a.Name == name })].DefaultValue = nil
		}
		return name
	}
}

func listOfLength(lengths ...int64) spoiler {
	return func(f *pb.FunctionDef, ref *pb.NameAttrList, choice int) string {
		f.Signature.Attr = append(f.Signature.Attr, &pb.OpDef_AttrDef{Name: "M", Type: "int"})
		f.Signature.InputArg = append(f.Signature.InputArg, &pb.OpDef_ArgDef{Name: "many", NumberAttr: "M", Type: spec.Float32})
		ref.Attr["M"] = &pb.AttrValue{Value: &pb.AttrValue_I{I: lengths[choice%len(lengths)]}}
		return "many"
	}
}

func inNode(spoil func(f *pb.FunctionDef, n *pb.NodeDef, choice int) bool) spoiler {
	return func(f *pb.FunctionDef, _ *pb.NameAttrList, choice int) (name string) {
		firstFrom(f.NodeDef, choice/8, func(n *pb.NodeDef) bool {
			if spoil(f, n, choice) {
				name = n.Name
			}
			return name != ""
		})
		return name
	}
}

func inInput(change func(string) string) spoiler {
	return inNode(func(_ *pb.FunctionDef, n *pb.NodeDef, choice int) bool {
		return build.ReplaceInput(n, choice, change)
	})
}

// dropAttr also makes the node run, as only its kernel may need the attr.
func dropAttr(f *pb.FunctionDef, n *pb.NodeDef, choice int) bool {
	op := ops.Lookup(n.Op)
	return op != nil && firstFrom(op.Def.Attr, choice, func(attr *pb.OpDef_AttrDef) bool {
		if attr.DefaultValue == nil {
			delete(n.Attr, attr.Name)
			f.Signature.ControlOutput, f.ControlRet = []string{"done"}, map[string]string{"done": n.Name}
		}
		return attr.DefaultValue == nil
	})
}

func inResult(spoil func(f *pb.FunctionDef, name string)) spoiler {
	return func(f *pb.FunctionDef, _ *pb.NameAttrList, choice int) string {
		name := f.Signature.OutputArg[choice%len(f.Signature.OutputArg)].Name
		spoil(f, name)
		return name
	}
}
