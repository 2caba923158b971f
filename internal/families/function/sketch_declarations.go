package function

// The signature language: each declaration is drawn as text and as a message.

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

type attrDeclaration struct {
	text string
	def  *pb.OpDef_AttrDef
}

// An argDeclaration lacks the name that comes first.
type argDeclaration struct {
	text  string
	def   *pb.OpDef_ArgDef
	attrs []attrDeclaration // those that it mentions
}

// A kindRow has a kind's literals and their values.
type kindRow struct {
	name     string
	literals []attrLiteral
}

type attrLiteral struct {
	text  string
	value *pb.AttrValue
}

var (
	intKind    = kindRow{"int", []attrLiteral{{"3", pb.IntAttr(3)}, {"-12", pb.IntAttr(-12)}}}
	typeKind   = kindRow{"type", []attrLiteral{{"DT_FLOAT", pb.TypeAttr(spec.Float32)}, {"DT_UINT8", pb.TypeAttr(spec.Uint8)}}}
	stringKind = kindRow{"string", []attrLiteral{
		{"'a'", pb.StringAttr("a")}, {`""`, pb.StringAttr("")}, {`"it's, {b}"`, pb.StringAttr("it's, {b}")}, {`'\n\x41\''`, pb.StringAttr("\nA'")},
	}}
	kindRows = []kindRow{
		intKind, typeKind, typeKind, stringKind,
		{"float", []attrLiteral{{"1.5", pb.FloatAttr(1.5)}, {"-2e3", pb.FloatAttr(-2000)}, {"-inf", pb.FloatAttr(float32(math.Inf(-1)))}}},
		{"bool", []attrLiteral{{"true", pb.BoolAttr(true)}, {"false", pb.BoolAttr(false)}}},
		{"shape", []attrLiteral{{"{}", pb.ShapeAttr(pb.NewShape())}, {"{ dim { size: 2 } dim { size: -1 } }", pb.ShapeAttr(pb.NewShape(2, -1))}}},
		{"tensor", []attrLiteral{{"{ dtype: DT_INT32 tensor_shape {} int_val: 5 }", pb.TensorAttr(spec.Scalar[int32](5).Proto())}}},
		{"func", []attrLiteral{{"{ name: 'g' }", pb.FuncAttr(&pb.NameAttrList{Name: "g"})}}},
	}
)

// spaced follows each token with a space or none, the same throughout.
func (d drawer) spaced(tokens ...string) string {
	return strings.Join(tokens, dice.Pick(d.Dice, "", " ", " ", " \t"))
}

func (d drawer) dtypeWord() (string, spec.DType) {
	dtype := d.dtypeTwins()[0]
	return dice.Pick(d.Dice, spec.DTypeName(dtype), strings.ToLower(strings.TrimPrefix(dtype.String(), "DT_"))), dtype
}

// dtypeSet reads a named set's members from an op that is declared with it.
func (d drawer) dtypeSet() (string, []spec.DType) {
	row := dice.Pick(d.Dice, [2]string{"numbertype", "ApplyGradientDescent"}, [2]string{"realnumbertype", "Less"}, [2]string{"quantizedtype", "Dequantize"})
	op := ops.Lookup(row[1])
	return row[0], op.Attrs[op.AttrPosition("T")].Def.AllowedValues.GetList().Type
}

// restricted returns a kind's name, or a set of allowed values in its place.
func (d drawer) restricted(kind kindRow) (string, *pb.AttrValue) {
	if kind.name != "type" && kind.name != "string" || d.OneIn(3) {
		return kind.name, nil
	}
	if kind.name == "type" && d.OneIn(4) {
		name, dtypes := d.dtypeSet()
		return name, pb.TypesAttr(dtypes...)
	}
	allowed := &pb.AttrValue_ListValue{}
	choices := lists.Times(d.Between(1, 3), func() string {
		switch {
		case kind.name == "string":
			literal := dice.Pick(d.Dice, kind.literals...)
			allowed.S = append(allowed.S, literal.value.GetS())
			return literal.text
		case d.OneIn(4):
			name, dtypes := d.dtypeSet()
			allowed.Type = append(allowed.Type, dtypes...)
			return name
		}
		name, dtype := d.dtypeWord()
		allowed.Type = append(allowed.Type, dtype)
		return name
	})
	members := strings.Join(choices, d.spaced("", ",", "")) + dice.Pick(d.Dice, "", "", ",")
	return d.spaced("{", members, "}"), pb.ListAttr(allowed)
}

func (d drawer) attrDeclaration(name string, kind kindRow, isList bool) attrDeclaration {
	def := &pb.OpDef_AttrDef{Name: name, Type: kind.name}
	var text string
	if text, def.AllowedValues = d.restricted(kind); isList {
		text, def.Type = d.spaced("list", "(", text, ")"), "list("+kind.name+")"
	}
	if (isList || kind.name == "int") && d.OneIn(2) {
		def.HasMinimum, def.Minimum = true, dice.Pick[int64](d.Dice, 0, 1, 2, -3, 1<<40)
		text = d.spaced(text, ">=", strconv.FormatInt(def.Minimum, 10))
	}
	if d.OneIn(2) {
		literal := dice.Pick(d.Dice, kind.literals...)
		if isList {
			element := func() attrLiteral { return dice.Pick(d.Dice, kind.literals...) }
			literal = listLiteral(lists.Times(d.Below(3), element))
		}
		text, def.DefaultValue = d.spaced(text, "=", literal.text), literal.value
	}
	return attrDeclaration{d.spaced(name, ":", text, ""), def}
}

func listLiteral(literals []attrLiteral) attrLiteral {
	list := (&pb.AttrValue_ListValue{}).ProtoReflect()
	for _, literal := range literals {
		proto.Clone(literal.value).ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
			list.Mutable(list.Descriptor().Fields().ByName(field.Name())).List().Append(value)
			return true
		})
	}
	texts := lists.Map(literals, func(l attrLiteral) string { return l.text })
	return attrLiteral{"[" + strings.Join(texts, ", ") + "]", pb.ListAttr(list.Interface().(*pb.AttrValue_ListValue))}
}

func (d drawer) argDeclaration() argDeclaration {
	arg := argDeclaration{def: &pb.OpDef_ArgDef{IsRef: d.OneIn(4)}}
	mention := func(kind kindRow, isList bool, names ...string) string {
		arg.attrs = append(arg.attrs, d.attrDeclaration(dice.Pick(d.Dice, names...), kind, isList))
		return arg.attrs[len(arg.attrs)-1].def.Name
	}
	switch d.Below(4) {
	case 0, 1:
		arg.text, arg.def.Type = d.dtypeWord()
	case 2:
		arg.def.TypeAttr = mention(typeKind, false, "T", "Ref", "floats")
	case 3:
		arg.def.TypeListAttr = mention(typeKind, true, "L", "out_types")
	}
	if arg.text = cmp.Or(arg.text, arg.def.TypeAttr, arg.def.TypeListAttr); arg.def.TypeListAttr == "" && d.OneIn(2) {
		arg.def.NumberAttr = mention(intKind, false, "N", "count")
		arg.text = d.spaced(arg.def.NumberAttr, "*", arg.text)
	}
	if arg.def.IsRef {
		arg.text = d.spaced("Ref", "(", arg.text, ")")
	}
	arg.text = d.spaced("", ":", arg.text, "")
	return arg
}

// A flaw is declarations to add, of which one is malformed.
type flaw struct {
	what        string
	args, attrs []string
}

func (d drawer) flaw() *flaw {
	dtype, _ := d.dtypeWord()
	kind := dice.Pick(d.Dice, kindRows...)
	arg := func(what, text string, attrs ...string) flaw { return flaw{what, []string{text}, attrs} }
	attr := func(what, text string) flaw { return flaw{what, nil, []string{text}} }
	chosen := dice.Pick(d.Dice,
		arg("a malformed name", dice.Pick(d.Dice, "", "Bad", "bAd", "_bad", "1bad", " bad", "b-d")+": "+dtype),
		attr("a malformed name", dice.Pick(d.Dice, "", "_bad", "1bad", "b.d")+": "+kind.name),
		arg("no colon", "bad "+dtype),
		attr("no colon", "bad "+kind.name),
		arg("an unknown type", "bad: "+dice.Pick(d.Dice, "", "Absent", dtype+"x", "Ref()")),
		arg("an attr of the wrong kind as a type", "bad: Bad", "Bad: "+dice.Pick(d.Dice, "int", "string", "list(int)")),
		arg("a length without a type", "bad: Bad*", "Bad: int"),
		attr("an unknown kind", "bad: "+dice.Pick(d.Dice, "", "Int", "double", "list", "list(list(int))")),
		arg("an open parenthesis", "bad: Ref("+dtype),
		attr("an open parenthesis", "bad: list("+kind.name),
		attr("a malformed set", "bad: {"+dice.Pick(d.Dice, "}", dtype, dtype+" "+dtype+"}", dtype+", 'a'}", "'a', "+dtype+"}", "absent}", "'a}", ",}")),
		arg("text after the end", "bad: "+dtype+dice.Pick(d.Dice, " x", ")", ",", " = 1")),
		attr("text after the end", "bad: "+kind.name+dice.Pick(d.Dice, " x", ")", ",")),
		attr("a minimum of what has none", "bad: "+dice.Pick(d.Dice, "float", "string", "type")+" >= 1"),
		attr("a malformed minimum", "bad: int >= "+dice.Pick(d.Dice, "", "x", "-", "1.5", "99999999999999999999")),
		attr("a malformed default", "bad: "+kind.name+" = "+dice.Pick(d.Dice, "", "absent", "[", "{", "'a")),
		attr("a default that is no list", "bad: list("+kind.name+") = "+kind.literals[0].text),
	)
	return &chosen
}
