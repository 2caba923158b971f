package function

import (
	"bytes"
	"iter"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// An InstantiationPair is two different instantiations.
type InstantiationPair struct {
	Sides      [2]*protocol.Instantiation
	Difference string // what it is that differs, such as "a float"
}

// InstantiationPairs draws pairs that differ in one small thing.
func InstantiationPairs(steering.Settings) *rapid.Generator[InstantiationPair] {
	const device = "/job:localhost/replica:0/task:0/device:CPU:"
	return rapid.Custom(func(t *rapid.T) InstantiationPair {
		d := newDrawer(t)
		funcs, what := d.funcTwins(0)
		a := &protocol.Instantiation{Function: funcs[0], Target: dice.Pick(d.Dice, "", "", device+"0"), StateHandle: dice.Pick(d.Dice, "", "", "s"), Overlay: dice.Pick[uint64](d.Dice, 0, 0, 0, 8)}
		b := proto.CloneOf(a)
		switch d.Below(16) {
		case 15:
			b.Target, what = device+"1", "the target"
		case 14:
			b.StateHandle, what = a.StateHandle+dice.Pick(d.Dice, "s", "1", "]"), "the state handle"
		case 13:
			a.Target, a.StateHandle, b.Target, b.StateHandle = device+"0", "", "", device+"0"
			what = "which option is set"
		case 12:
			b.Overlay, what = a.Overlay+8, "the overlay library"
		case 11:
			// One side has as the end of an option's text what the other has as an attr.
			a.Function, b.Function = &pb.NameAttrList{Name: "f", Attr: pb.Attrs{"n": pb.IntAttr(1)}}, &pb.NameAttrList{Name: "f"}
			option := dice.Pick(d.Dice, [2]*string{&a.StateHandle, &b.StateHandle}, [2]*string{&a.Target, &b.Target})
			separator := dice.Pick(d.Dice, ",", ", ", " ", ";")
			*option[0], *option[1] = device+"0", device+"0"+separator+"n"+dice.Pick(d.Dice, "=", ":")+"1"
			what = "where an option ends and an attr begins"
		default:
			b.Function = funcs[1]
		}
		return InstantiationPair{[2]*protocol.Instantiation{a, b}, what}
	})
}

// TensorAttrPairs draws two instantiations whose one attr is a tensor.
func TensorAttrPairs(steering.Settings) *rapid.Generator[InstantiationPair] {
	return rapid.Custom(func(t *rapid.T) InstantiationPair {
		tensors, what := newDrawer(t).tensorTwins()
		return InstantiationPair{Difference: what, Sides: mapTwins(tensors, func(value spec.Tensor) *protocol.Instantiation {
			return &protocol.Instantiation{Function: &pb.NameAttrList{Name: "f", Attr: pb.Attrs{"v": pb.TensorAttr(value.Proto())}}}
		})}
	})
}

// Calls returns a run that calls both sides of one of TensorAttrPairs. The
// function returns its attr, so those tensors are what the run must give.
func (p InstantiationPair) Calls() (run spec.Run, want []*pb.TensorProto) {
	f := &pb.FunctionDef{
		Signature: &pb.OpDef{
			Name: "f", OutputArg: []*pb.OpDef_ArgDef{{Name: "r", TypeAttr: "T"}},
			Attr: []*pb.OpDef_AttrDef{{Name: "T", Type: "type"}, {Name: "v", Type: "tensor"}},
		},
		NodeDef: []*pb.NodeDef{{Name: "c", Op: "Const", Attr: pb.Attrs{"dtype": pb.PlaceholderAttr("T"), "value": pb.PlaceholderAttr("v")}}},
		Ret:     map[string]string{"r": "c:output:0"},
	}
	run.Graph = graphOf(&pb.FunctionDefLibrary{Function: []*pb.FunctionDef{f}}, nil)
	for side, name := range []string{"a", "b"} {
		value := p.Sides[side].Function.Attr["v"]
		run.Graph.Node = append(run.Graph.Node, &pb.NodeDef{Name: name, Op: "f", Attr: pb.Attrs{"T": pb.TypeAttr(value.GetTensor().Dtype), "v": value}})
		run.Fetches, want = append(run.Fetches, name+":0"), append(want, value.GetTensor())
	}
	return run, want
}

// Smaller lists pairs that lack something which both sides have.
func (p InstantiationPair) Smaller() iter.Seq[InstantiationPair] {
	return func(yield func(InstantiationPair) bool) {
		a, b := p.Sides[0], p.Sides[1]
		if a.Target == b.Target && a.StateHandle == b.StateHandle && a.Overlay == b.Overlay && (a.Target+a.StateHandle != "" || a.Overlay != 0) {
			if !yield(InstantiationPair{[2]*protocol.Instantiation{{Function: a.Function}, {Function: b.Function}}, p.Difference}) {
				return
			}
		}
		for _, funcs := range smallerFuncs(twins[*pb.NameAttrList]{a.Function, b.Function}) {
			smaller := p
			for side, inst := range p.Sides {
				smaller.Sides[side] = &protocol.Instantiation{Function: funcs[side], Target: inst.Target, StateHandle: inst.StateHandle, Overlay: inst.Overlay}
			}
			if !yield(smaller) {
				return
			}
		}
	}
}

// Identical reports whether two messages are the same to the bit. For proto.Equal,
// 0 and -0 are one.
func Identical(a, b proto.Message) bool {
	options := proto.MarshalOptions{Deterministic: true}
	wireA, errA := options.Marshal(a)
	wireB, errB := options.Marshal(b)
	return errA == nil && errB == nil && bytes.Equal(wireA, wireB)
}

// smallerFuncs keeps whatever tells the two apart.
func smallerFuncs(funcs twins[*pb.NameAttrList]) (smaller []twins[*pb.NameAttrList]) {
	for _, name := range slices.Sorted(maps.Keys(funcs[0].Attr)) {
		values := twins[*pb.AttrValue]{funcs[0].Attr[name], funcs[1].Attr[name]}
		if values[1] == nil {
			continue
		}
		replacements := []twins[*pb.AttrValue]{{}}
		if !Identical(values[0], values[1]) {
			replacements = slices.DeleteFunc(smallerAttrs(values), func(v twins[*pb.AttrValue]) bool { return Identical(v[0], v[1]) })
		}
		for _, replacement := range replacements {
			edited := mapTwins(funcs, proto.CloneOf)
			for side, f := range edited {
				if f.Attr[name] = replacement[side]; replacement[side] == nil {
					delete(f.Attr, name)
				}
			}
			smaller = append(smaller, edited)
		}
	}
	return smaller
}

func smallerAttrs(values twins[*pb.AttrValue]) (smaller []twins[*pb.AttrValue]) {
	a, b := values[0], values[1]
	switch {
	case a.GetFunc() != nil:
		for _, name := range slices.Sorted(maps.Keys(a.GetFunc().Attr)) {
			if other := b.GetFunc().Attr[name]; other != nil {
				smaller = append(smaller, twins[*pb.AttrValue]{a.GetFunc().Attr[name], other})
			}
		}
		for _, funcs := range smallerFuncs(mapTwins(values, (*pb.AttrValue).GetFunc)) {
			smaller = append(smaller, mapTwins(funcs, pb.FuncAttr))
		}
	case len(a.GetList().GetFunc()) > 0:
		for i, f := range a.GetList().Func {
			smaller = append(smaller, twins[*pb.AttrValue]{pb.FuncAttr(f), pb.FuncAttr(b.GetList().Func[i])})
		}
	case len(a.GetList().GetTensor()) > 0:
		smaller = append(smaller, mapTwins(values, func(v *pb.AttrValue) *pb.AttrValue { return pb.TensorAttr(v.GetList().Tensor[0]) }))
	case a.GetList() != nil || len(a.GetTensor().GetTensorShape().GetDim()) == 1 && len(b.GetTensor().GetTensorShape().GetDim()) == 1:
		length := min(elements(a).Len(), elements(b).Len())
		for run := length / 2; run > 0; run /= 2 {
			for start := 0; start+run <= length; start += run {
				smaller = append(smaller, mapTwins(values, func(v *pb.AttrValue) *pb.AttrValue { return withoutElements(v, start, run) }))
			}
		}
		for i := range length {
			if text, ok := elements(a).Get(i).Interface().([]byte); ok && len(text) > 1 && elements(a).Get(i).Equal(elements(b).Get(i)) {
				smaller = append(smaller, mapTwins(values, func(v *pb.AttrValue) *pb.AttrValue {
					v = proto.CloneOf(v)
					elements(v).Set(i, protoreflect.ValueOfBytes([]byte("a")))
					return v
				}))
			}
		}
	}
	return smaller
}

// elements returns the one repeated field that a list or a tensor has filled.
func elements(v *pb.AttrValue) protoreflect.List {
	holder := v.GetList().ProtoReflect()
	if v.GetTensor() != nil {
		holder = v.GetTensor().ProtoReflect()
	}
	list := (&pb.AttrValue_ListValue{}).ProtoReflect()
	found := list.Get(list.Descriptor().Fields().Get(0)).List()
	holder.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if field.IsList() {
			found = value.List()
		}
		return true
	})
	return found
}

func withoutElements(v *pb.AttrValue, start, count int) *pb.AttrValue {
	v = proto.CloneOf(v)
	list := elements(v)
	dropRun(list, start, count)
	if t := v.GetTensor(); t != nil {
		t.TensorShape = pb.NewShape(list.Len())
	}
	return v
}
