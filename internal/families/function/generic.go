package function

import (
	"iter"
	"maps"
	"slices"
	"strconv"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/internal/literal"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A Generic is a polymorphic function together with values for its attrs. Operands
// are choices among the values that fit, so any part can be left out.
type Generic struct {
	bindings  pb.Attrs // T, U: type; N: int; L: list(type); v: a tensor of dtype T
	defaulted int      // a bit for each of genericAttrs that has its value as a default
	args      []*pb.OpDef_ArgDef
	steps     []genericStep
	results   []int

	reversed    bool // consumers come before producers
	partitioned bool // it is called through PartitionedCall, if it can be
}

type genericStep struct {
	kind, choice  int
	after         int // chooses control inputs; 0 for none
	controlReturn bool
}

var genericAttrs = []*pb.OpDef_AttrDef{
	{Name: "T", Type: "type"}, {Name: "U", Type: "type"}, {Name: "N", Type: "int"},
	{Name: "L", Type: "list(type)"}, {Name: "v", Type: "tensor"},
}

// Generics draws functions that can be run.
func Generics(settings steering.Settings) *rapid.Generator[Generic] {
	dtypes := slices.DeleteFunc(slices.Clone(genericDTypes), func(dtype spec.DType) bool { return !settings.Subject.TakesDType(dtype) })
	if len(dtypes) == 0 {
		dtypes = genericDTypes
	}
	return rapid.Custom(func(t *rapid.T) Generic { return newDrawer(t).generic(dtypes, 8) })
}

// GenericsWithRefs also draws reference arguments, which cannot be fed.
func GenericsWithRefs(steering.Settings) *rapid.Generator[Generic] {
	return rapid.Custom(func(t *rapid.T) Generic {
		d := newDrawer(t)
		g := d.generic(genericDTypes, 8)
		for _, arg := range g.args {
			arg.IsRef = d.OneIn(8)
		}
		return g
	})
}

var genericDTypes = []spec.DType{spec.Float32, spec.Int32, spec.Float64, spec.Int64}

func (d drawer) generic(dtypes []spec.DType, mostSteps int) Generic {
	dtype := func() spec.DType { return dice.Pick(d.Dice, dtypes...) }
	t := dtype()
	g := Generic{defaulted: dice.Pick(d.Dice, 0, d.Below(32)), reversed: d.OneIn(4), partitioned: d.OneIn(2)}
	g.bindings = pb.Attrs{
		"T": pb.TypeAttr(t), "U": pb.TypeAttr(dtype()), "N": pb.IntAttr(dice.Pick(d.Dice, 1, 2, 3, 2, 1, 2, 3, 11)),
		"L": pb.TypesAttr(lists.Times(d.Between(1, 3), dtype)...),
		"v": pb.TensorAttr(scalarOf(t, d.Between(1, 8)).Proto()),
	}
	for range d.Below(4) {
		g.args = append(g.args, dice.Pick(d.Dice, []*pb.OpDef_ArgDef{
			{TypeAttr: "T"}, {TypeAttr: "U"}, {Type: dtypes[0]}, {NumberAttr: "N", Type: dtypes[0]},
			{NumberAttr: "N", TypeAttr: "T"}, {NumberAttr: "N", TypeAttr: "T"}, {TypeListAttr: "L"}, {TypeListAttr: "L"},
		}...))
	}
	for range d.Below(mostSteps) {
		g.steps = append(g.steps, genericStep{d.Below(len(genericSteps)), d.Below(256), dice.Pick(d.Dice, 0, d.Below(32)), d.OneIn(4)})
	}
	for range d.Between(1, 3) {
		g.results = append(g.results, d.Below(16))
	}
	return g
}

func scalarOf(dtype spec.DType, value int) spec.Tensor {
	return literal.Filled(dtype, nil, func() float64 { return float64(value) })
}

// Instantiation returns the function, first in a library with those it calls,
// and the reference that binds its attrs. That leaves out a default only if no
// argument or result depends on it, as TensorFlow reads no other.
func (g Generic) Instantiation() *protocol.Instantiate {
	r := g.render(false)
	ref := &pb.NameAttrList{Name: r.function.Signature.Name, Attr: pb.Attrs{}}
	for i, attr := range genericAttrs {
		if !r.usedAttrs[attr.Name] {
			continue
		}
		declared := &pb.OpDef_AttrDef{Name: attr.Name, Type: attr.Type}
		if g.defaulted>>i&1 == 1 {
			declared.DefaultValue = g.bindings[attr.Name]
		}
		if declared.DefaultValue == nil || r.typesSignature[attr.Name] {
			ref.Attr[attr.Name] = g.bindings[attr.Name]
		}
		r.function.Signature.Attr = append(r.function.Signature.Attr, declared)
	}
	return &protocol.Instantiate{Function: ref, Library: &pb.FunctionDefLibrary{Function: append([]*pb.FunctionDef{r.function}, r.callees...)}}
}

// Specialised returns what instantiating must give. It is written from the
// bindings directly, and never from the function with its placeholders.
func (g Generic) Specialised() *protocol.Body {
	r := g.render(true)
	return &protocol.Body{ArgTypes: r.argTypes, RetTypes: r.resultTypes, Nodes: slices.Concat(r.argNodes, r.function.NodeDef, r.resultNodes)}
}

// Runs returns a run that calls the function, and one of its specialised nodes
// that must give the same tensors.
func (g Generic) Runs() (call, specialised spec.Run) {
	r, inst := g.render(true), g.Instantiation()
	node := &pb.NodeDef{Name: "call", Op: inst.Function.Name, Attr: maps.Clone(inst.Function.Attr)}
	for _, attr := range inst.Library.Function[0].Signature.Attr {
		if attr.DefaultValue != nil {
			delete(node.Attr, attr.Name) // a node gets the defaults of its op
		}
	}
	// TensorFlow's PartitionedCall refuses, on purpose, a signature that has a list.
	if g.partitioned && !r.typesSignature["N"] && !r.typesSignature["L"] {
		node.Op, node.Attr = "PartitionedCall", pb.Attrs{
			"f": pb.FuncAttr(inst.Function), "Tin": pb.TypesAttr(r.argTypes...), "Tout": pb.TypesAttr(r.resultTypes...),
		}
	}
	var placeholders []*pb.NodeDef
	feeds := map[string]spec.Tensor{}
	for i, arg := range r.argNodes {
		placeholders = append(placeholders, &pb.NodeDef{Name: arg.Name, Op: "Placeholder", Attr: pb.Attrs{"dtype": pb.TypeAttr(r.argTypes[i])}})
		feeds[arg.Name+":0"], node.Input = scalarOf(r.argTypes[i], 10+3*i), append(node.Input, arg.Name)
	}
	call = spec.Run{Graph: graphOf(inst.Library, slices.Concat(placeholders, []*pb.NodeDef{node})), Feeds: feeds}
	specialised = spec.Run{Graph: graphOf(inst.Library, slices.Concat(placeholders, r.function.NodeDef)), Feeds: feeds}
	for i, result := range r.resultNodes {
		call.Fetches = append(call.Fetches, "call:"+strconv.Itoa(i))
		specialised.Fetches = append(specialised.Fetches, result.Input[0])
	}
	return call, specialised
}

func graphOf(library *pb.FunctionDefLibrary, nodes []*pb.NodeDef) *pb.GraphDef {
	return &pb.GraphDef{Node: nodes, Library: library, Versions: &pb.VersionDef{Producer: build.GraphVersion}}
}

// Smaller lists functions with fewer or plainer parts.
func (g Generic) Smaller() iter.Seq[Generic] {
	var smaller []Generic
	try := func(applies bool, change func(*Generic)) {
		if applies {
			smaller = append(smaller, g)
			change(&smaller[len(smaller)-1])
		}
	}
	try(len(g.steps)+len(g.args) > 1, func(s *Generic) { s.steps, s.args, s.results = nil, nil, s.results[:1] })
	try(len(g.steps) > 1, func(s *Generic) { s.steps = nil })
	for i, step := range g.steps {
		try(true, func(s *Generic) { s.steps = lists.Without(s.steps, i) })
		try(step.after != 0, func(s *Generic) {
			s.steps = lists.With(s.steps, i, genericStep{step.kind, step.choice, 0, step.controlReturn})
		})
		try(step.controlReturn, func(s *Generic) {
			s.steps = lists.With(s.steps, i, genericStep{step.kind, step.choice, step.after, false})
		})
	}
	for i := range g.args {
		try(true, func(s *Generic) { s.args = lists.Without(s.args, i) })
	}
	for i, choice := range g.results {
		try(len(g.results) > 1, func(s *Generic) { s.results = lists.Without(s.results, i) })
		for lower := range choice {
			try(true, func(s *Generic) { s.results = lists.With(s.results, i, lower) })
		}
	}
	try(g.defaulted != 0, func(s *Generic) { s.defaulted = 0 })
	try(g.reversed, func(s *Generic) { s.reversed = false })
	try(g.partitioned, func(s *Generic) { s.partitioned = false })
	return slices.Values(smaller)
}
