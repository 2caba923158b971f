package function

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A Sketch is a function that can be written both in brief and in full.
type Sketch struct {
	name          string
	byAlias       bool
	attrs         []attrDeclaration
	args, results []argDeclaration
	nodes         []sketchedNode
	flaw          *flaw
}

type sketchedNode struct {
	row    *sketchRow
	choice int
}

// A sketchRow is a node in brief, with the attrs and outputs that it has in full.
type sketchRow struct {
	brief   *protocol.Definition_Node
	attrs   pb.Attrs
	outputs []string
}

func constantRow(value spec.Tensor) sketchRow {
	return sketchRow{
		&protocol.Definition_Node{Op: "Const", Constant: value.Proto()},
		pb.Attrs{"dtype": pb.TypeAttr(value.DType()), "value": pb.TensorAttr(value.Proto())}, []string{"output:0"},
	}
}

// opSketch has a node's attrs from a function that is told how to write a placeholder.
func opSketch(op string, attrs func(placeholder func(string) *pb.AttrValue) pb.Attrs, outputs ...string) sketchRow {
	dollar := func(name string) *pb.AttrValue { return pb.StringAttr("$" + name) }
	return sketchRow{&protocol.Definition_Node{Op: op, Attrs: attrs(dollar)}, attrs(pb.PlaceholderAttr), outputs}
}

// The last row is no primitive, so it is not for Define.
var sketchRows = func() []sketchRow {
	type placeholder = func(string) *pb.AttrValue
	ofT := func(p placeholder) pb.Attrs { return pb.Attrs{"T": p("T")} }
	return []sketchRow{
		constantRow(spec.Scalar[float32](1.5)), constantRow(spec.Vector[int32](3, 3, 4)), constantRow(spec.Vector(true)),
		opSketch("Neg", ofT, "y:0"),
		opSketch("Unique", ofT, "y:0", "idx:0"),
		opSketch("RandomUniform", ofT, "output:0"),
		opSketch("NoOp", func(p placeholder) pb.Attrs {
			return pb.Attrs{"_a": pb.StringAttr("$"), "_b": pb.StringAttr("a$T"), "_c": p("long_name")}
		}),
		opSketch("DynamicPartition", func(placeholder) pb.Attrs { return pb.Attrs{"num_partitions": pb.IntAttr(3)} }, "outputs:0", "outputs:1", "outputs:2"),
		opSketch("SparseSplit", func(placeholder) pb.Attrs { return pb.Attrs{"num_split": pb.IntAttr(1)} },
			"output_indices:0", "output_values:0", "output_shape:0"),
		opSketch("PartitionedCall", func(p placeholder) pb.Attrs {
			inner := pb.FuncAttr(&pb.NameAttrList{Name: "h", Attr: ofT(p)})
			return pb.Attrs{"Tout": pb.TypesAttr(spec.Bool, spec.Int8), "f": pb.FuncAttr(&pb.NameAttrList{Name: "g", Attr: pb.Attrs{"N": p("N"), "h": inner}})}
		}, "output:0", "output:1"),
		opSketch("g", ofT, "y:0"),
	}
}()

// Sketches draws sound definitions.
func Sketches(steering.Settings) *rapid.Generator[Sketch] {
	return rapid.Custom(func(t *rapid.T) Sketch { return newDrawer(t).sketch() })
}

// FlawedSketches draws definitions that have one malformed declaration.
func FlawedSketches(steering.Settings) *rapid.Generator[Sketch] {
	return rapid.Custom(func(t *rapid.T) Sketch {
		d := newDrawer(t)
		s := d.sketch()
		s.flaw = d.flaw()
		return s
	})
}

func (d drawer) sketch() Sketch {
	s, rows := Sketch{name: "f", byAlias: d.OneIn(2)}, len(sketchRows)
	if s.byAlias {
		s.name, rows = dice.Pick(d.Dice, "f", ""), rows-1
	}
	for i := range d.Below(3) {
		s.attrs = append(s.attrs, d.attrDeclaration(dice.Pick(d.Dice, "a", "Z_", "list", "typeA")+strconv.Itoa(i), dice.Pick(d.Dice, kindRows...), d.OneIn(2)))
	}
	s.args, s.results = lists.Times(d.Below(3), d.argDeclaration), lists.Times(d.Below(3), d.argDeclaration)
	s.nodes = lists.Times(d.Below(4), func() sketchedNode {
		return sketchedNode{&sketchRows[d.Below(rows)], d.Below(64)}
	})
	return s
}

// Flaw says what is malformed, if anything.
func (s Sketch) Flaw() string {
	if s.flaw == nil {
		return ""
	}
	return s.flaw.what
}

// Forms returns the brief form and, unless there is a flaw, the function it means.
func (s Sketch) Forms() (*protocol.Definition, *pb.FunctionDef) {
	w := &sketchWriter{
		brief: &protocol.Definition{Name: s.name, ByAlias: s.byAlias},
		full:  &pb.FunctionDef{Signature: &pb.OpDef{Name: s.name}, Ret: map[string]string{}, ControlRet: map[string]string{}},
	}
	if s.name == "" {
		w.full.Signature.Name = "_"
	}
	for _, attr := range s.attrs {
		w.declareAttr(attr)
	}
	for i, arg := range s.args {
		name := "x_" + strconv.Itoa(i)
		w.declareArg(name, arg, &w.brief.Args, &w.full.Signature.InputArg)
		w.aliases, w.tensors = append(w.aliases, name), append(w.tensors, name)
	}
	for _, n := range s.nodes {
		w.addNode(n)
	}
	for len(w.aliases) < len(s.results) {
		w.addNode(sketchedNode{row: &sketchRows[0]})
	}
	for i, result := range s.results {
		at := len(w.aliases) - 1 - i
		w.declareArg(w.aliases[at], result, &w.brief.Results, &w.full.Signature.OutputArg)
		w.full.Ret[w.aliases[at]] = w.tensors[at]
	}
	if !s.byAlias {
		w.brief.Returns, w.brief.ControlReturns = maps.Clone(w.full.Ret), maps.Clone(w.full.ControlRet)
	}
	if s.flaw != nil {
		w.brief.Args, w.brief.Attrs = append(w.brief.Args, s.flaw.args...), append(w.brief.Attrs, s.flaw.attrs...)
		return w.brief, nil
	}
	return w.brief, w.full
}

type sketchWriter struct {
	brief            *protocol.Definition
	full             *pb.FunctionDef
	aliases, tensors []string // the same tensors under both names
}

// declareAttr does nothing if the name is taken, and returns what has it.
func (w *sketchWriter) declareAttr(attr attrDeclaration) *pb.OpDef_AttrDef {
	signature := w.full.Signature
	if at := slices.IndexFunc(signature.Attr, func(other *pb.OpDef_AttrDef) bool { return other.Name == attr.def.Name }); at >= 0 {
		return signature.Attr[at]
	}
	w.brief.Attrs, signature.Attr = append(w.brief.Attrs, attr.text), append(signature.Attr, proto.CloneOf(attr.def))
	return signature.Attr[len(signature.Attr)-1]
}

func (w *sketchWriter) declareArg(name string, arg argDeclaration, texts *[]string, defs *[]*pb.OpDef_ArgDef) {
	for _, needed := range arg.attrs {
		if attr := w.declareAttr(needed); attr.Type != "type" && !attr.HasMinimum {
			attr.HasMinimum, attr.Minimum = true, 1
		}
	}
	def := proto.CloneOf(arg.def)
	def.Name = name
	*texts, *defs = append(*texts, name+arg.text), append(*defs, def)
	w.full.Signature.IsStateful = w.full.Signature.IsStateful || def.Type == spec.Resource
}

func (w *sketchWriter) addNode(n sketchedNode) {
	brief := proto.CloneOf(n.row.brief)
	full := &pb.NodeDef{Name: "n" + strconv.Itoa(len(w.full.NodeDef)), Op: brief.Op, Attr: n.row.attrs}
	if brief.Constant == nil {
		for i := range min(n.choice%3, len(w.aliases)) {
			at := (n.choice + i) % len(w.aliases)
			full.Input = append(full.Input, w.tensors[at])
			brief.Inputs = append(brief.Inputs, map[bool]string{true: w.aliases[at], false: w.tensors[at]}[w.brief.ByAlias])
		}
		if n.choice >= 32 && len(w.full.NodeDef) > 0 {
			brief.After, full.Input = []string{"n0"}, append(full.Input, "^n0")
		}
	}
	brief.Outputs = []string{full.Name}
	for i, output := range n.row.outputs {
		if i > 0 {
			brief.Outputs = append(brief.Outputs, fmt.Sprintf("%s_%d", full.Name, i))
		}
		w.aliases, w.tensors = append(w.aliases, brief.Outputs[i]), append(w.tensors, full.Name+":"+output)
	}
	if n.choice%4 == 3 && !w.brief.ByAlias {
		w.full.ControlRet["after_"+full.Name] = full.Name
		w.full.Signature.ControlOutput = append(w.full.Signature.ControlOutput, "after_"+full.Name)
	}
	if op := ops.Lookup(full.Op); op == nil || op.Def.IsStateful {
		w.full.Signature.IsStateful = true
	}
	w.brief.Nodes, w.full.NodeDef = append(w.brief.Nodes, brief), append(w.full.NodeDef, full)
}

// Smaller lists sketches that lack one declaration or node.
func (s Sketch) Smaller() iter.Seq[Sketch] {
	return slices.Values(slices.Concat(
		lackingEach(s, func(s *Sketch) *[]sketchedNode { return &s.nodes }),
		lackingEach(s, func(s *Sketch) *[]argDeclaration { return &s.results }),
		lackingEach(s, func(s *Sketch) *[]argDeclaration { return &s.args }),
		lackingEach(s, func(s *Sketch) *[]attrDeclaration { return &s.attrs }),
	))
}

func lackingEach[Whole, E any](whole Whole, list func(*Whole) *[]E) (smaller []Whole) {
	for i := range *list(&whole) {
		smaller = append(smaller, whole)
		*list(&smaller[i]) = lists.Without(*list(&whole), i)
	}
	return smaller
}
