package function

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// ParseSignature builds a signature from declarations such as "x: N*T" and
// "T: {float, double} = DT_FLOAT"; docs/functions.md gives the language. A bad
// one gives InvalidArgument with a SyntaxError.
func ParseSignature(name string, args, results, attrs []string) (*pb.OpDef, error) {
	p := signatureParser{def: &pb.OpDef{Name: name}, attrs: map[string]*pb.OpDef_AttrDef{}}
	for _, text := range attrs {
		p.scanner = scanner{text: text}
		p.def.Attr = append(p.def.Attr, p.attr())
		if err := p.end(); err != nil {
			return nil, err
		}
	}
	var err error
	if p.def.InputArg, err = p.args(args); err != nil {
		return nil, err
	}
	if p.def.OutputArg, err = p.args(results); err != nil {
		return nil, err
	}
	return p.def, nil
}

type signatureParser struct {
	scanner
	def   *pb.OpDef
	attrs map[string]*pb.OpDef_AttrDef
}

func (p *signatureParser) args(texts []string) (args []*pb.OpDef_ArgDef, err error) {
	taken := map[string]bool{}
	for _, text := range texts {
		p.scanner = scanner{text: text}
		arg := p.arg()
		if taken[arg.Name] {
			p.failAt(0, "%q is declared twice", arg.Name)
		}
		if err := p.end(); err != nil {
			return nil, err
		}
		args, taken[arg.Name] = append(args, arg), true
	}
	return args, nil
}

func (p *signatureParser) arg() *pb.OpDef_ArgDef {
	arg := &pb.OpDef_ArgDef{}
	arg.Name, _ = p.word("a name")
	if capital := strings.IndexFunc(arg.Name, unicode.IsUpper); capital >= 0 {
		p.failAt(capital, "an argument's name has no capitals")
	}
	p.expect(":")
	arg.IsRef = p.acceptCall("Ref")
	element, at := p.word("a dtype or an attr")
	if p.accept("*") {
		if arg.NumberAttr = element; p.attrs[element].GetType() != "int" {
			p.failAt(at, "%q is not declared as an int", element)
		}
		p.requireElements(element)
		element, at = p.word("a dtype or an attr")
	}
	switch dtype, isDType := dtypesByName[element]; {
	case isDType:
		arg.Type = dtype
	case p.attrs[element].GetType() == "type":
		arg.TypeAttr = element
	case p.attrs[element].GetType() != "list(type)":
		p.failAt(at, "%q is neither a dtype nor declared as a type or a list(type)", element)
	case arg.NumberAttr != "":
		p.failAt(at, "the list of types %q cannot be repeated", element)
	default:
		arg.TypeListAttr = element
		p.requireElements(element)
	}
	if arg.IsRef {
		p.expect(")")
	}
	p.def.IsStateful = p.def.IsStateful || arg.Type == spec.Resource
	return arg
}

// requireElements gives the attr that sizes a list argument its implied minimum.
func (p *signatureParser) requireElements(name string) {
	if attr := p.attrs[name]; attr != nil && !attr.HasMinimum {
		attr.HasMinimum, attr.Minimum = true, 1
	}
}

func (p *signatureParser) attr() *pb.OpDef_AttrDef {
	def := &pb.OpDef_AttrDef{}
	if def.Name, _ = p.word("a name"); p.attrs[def.Name] != nil {
		p.failAt(0, "%q is declared twice", def.Name)
	}
	p.attrs[def.Name] = def
	p.expect(":")
	attr := ops.Attr{Def: def, IsList: p.acceptCall("list")}
	attr.Kind, def.AllowedValues = p.kind()
	if def.Type = attr.Kind.String(); attr.IsList {
		def.Type = "list(" + def.Type + ")"
		p.expect(")")
	}
	if at := p.at; p.accept(">=") {
		if !attr.IsList && attr.Kind != ops.Int {
			p.failAt(at, "only an int or a list has a minimum")
		}
		def.HasMinimum, def.Minimum = true, p.minimum()
	}
	if p.accept("=") {
		at := p.at
		def.DefaultValue = p.value(attr, at, strings.TrimRight(p.take(len(p.rest())), spaces))
	}
	return def
}

func (p *signatureParser) minimum() int64 {
	at := p.at
	minimum, err := strconv.ParseInt(p.integer(), 10, 64)
	if err != nil {
		p.failAt(at, "expected an integer of 64 bits")
	}
	return minimum
}

func (p *signatureParser) kind() (kind ops.Kind, allowed *pb.AttrValue) {
	if p.accept("{") {
		return p.choices()
	}
	name, at := p.word("a kind")
	if set := dtypeSets[name]; set != nil {
		return ops.Type, pb.TypesAttr(slices.Clone(set)...)
	}
	for kind := ops.String; kind <= ops.Func; kind++ {
		if kind.String() == name {
			return kind, nil
		}
	}
	p.failAt(at, "%q is not a kind, such as int, type or list(string)", name)
	return ops.Unset, nil
}

// choices reads strings or dtypes up to the closing brace.
func (p *signatureParser) choices() (ops.Kind, *pb.AttrValue) {
	kind, allowed := ops.Type, &pb.AttrValue_ListValue{}
	if p.atQuote() {
		kind = ops.String
	}
	for p.err == nil {
		if at := p.at; kind == ops.String {
			allowed.S = append(allowed.S, p.value(ops.Attr{Kind: kind}, at, p.quoted()).GetS())
		} else {
			allowed.Type = append(allowed.Type, p.dtypes()...)
		}
		if !p.accept(",") || strings.HasPrefix(p.rest(), "}") {
			break
		}
	}
	p.expect("}")
	return kind, pb.ListAttr(allowed)
}

func (p *signatureParser) dtypes() []spec.DType {
	name, at := p.word("a dtype")
	if dtype, ok := dtypesByName[name]; ok {
		return []spec.DType{dtype}
	}
	if dtypeSets[name] == nil {
		p.failAt(at, "%q is not a dtype", name)
	}
	return dtypeSets[name]
}

// attrFields names the field of an AttrValue, and of its list, for each kind.
var attrFields = [...]string{
	ops.String: "s", ops.Int: "i", ops.Float: "f", ops.Bool: "b",
	ops.Type: "type", ops.Shape: "shape", ops.Tensor: "tensor", ops.Func: "func",
}

// value reads text, which began at this offset, in protobuf's text format.
func (p *signatureParser) value(attr ops.Attr, at int, text string) *pb.AttrValue {
	value, field := &pb.AttrValue{}, attrFields[attr.Kind]+": "+text
	if attr.IsList {
		if field = "list {" + field + "}"; !strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]") {
			p.failAt(at, "expected a list in square brackets")
		}
	}
	if prototext.Unmarshal([]byte(field), value) != nil || attr.CheckKind(value) != nil {
		p.failAt(at, "expected a value of kind %v", attr.Kind)
	}
	return value
}
