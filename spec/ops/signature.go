package ops

import (
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Signature is an OpDef whose references between arguments and attrs are
// resolved to positions.
type Signature struct {
	Def             *pb.OpDef
	Inputs, Outputs []Arg
	Attrs           []Attr
}

// None is the position of an attr that an argument does not have.
const None = -1

// An Arg is one argument or result. Its attrs are positions in Signature.Attrs.
type Arg struct {
	Name                               string
	Type                               spec.DType
	TypeAttr, NumberAttr, TypeListAttr int
	IsRef                              bool
}

// An Attr is one declared attr.
type Attr struct {
	Def    *pb.OpDef_AttrDef
	Kind   Kind
	IsList bool

	dtypes uint64 // a bit for each dtype that is known to pass Check
}

// NewSignature resolves def, which it keeps.
func NewSignature(def *pb.OpDef) (*Signature, error) {
	s := &Signature{Def: def, Attrs: make([]Attr, len(def.GetAttr()))}
	for i, attr := range def.GetAttr() {
		element, isList := strings.CutPrefix(attr.GetType(), "list(")
		kind := slices.Index(kindNames, strings.TrimSuffix(element, ")"))
		if kind <= 0 {
			return nil, spec.Errorf(spec.InvalidArgument, "attr %q has the unknown kind %q", attr.GetName(), attr.GetType())
		}
		s.Attrs[i] = Attr{Def: attr, Kind: Kind(kind), IsList: isList}
		s.Attrs[i].noteDTypes()
	}
	var err error
	if s.Inputs, err = s.resolve(def.GetInputArg()); err != nil {
		return nil, err
	}
	s.Outputs, err = s.resolve(def.GetOutputArg())
	return s, err
}

func (s *Signature) resolve(defs []*pb.OpDef_ArgDef) (args []Arg, err error) {
	args = make([]Arg, len(defs))
	for i, def := range defs {
		position := func(name string, kind Kind, isList bool) int {
			if name == "" {
				return None
			}
			at := s.AttrPosition(name)
			if at == None || s.Attrs[at].Kind != kind || s.Attrs[at].IsList != isList {
				err = spec.Errorf(spec.InvalidArgument, "argument %q needs attr %q to be declared as %s",
					def.GetName(), name, kind.name(isList))
			}
			return at
		}
		args[i] = Arg{
			Name: def.GetName(), Type: def.GetType(), IsRef: def.GetIsRef(),
			TypeAttr:     position(def.GetTypeAttr(), Type, false),
			NumberAttr:   position(def.GetNumberAttr(), Int, false),
			TypeListAttr: position(def.GetTypeListAttr(), Type, true),
		}
	}
	return args, err
}

// AttrPosition returns the position of the named attr, or None.
func (s *Signature) AttrPosition(name string) int {
	for i := range s.Attrs {
		if s.Attrs[i].Def.GetName() == name {
			return i
		}
	}
	return None
}

// Value returns the named attr from attrs, else its default, else nil.
func (s *Signature) Value(attrs pb.Attrs, name string) *pb.AttrValue {
	if value := attrs[name]; value != nil {
		return value
	}
	if at := s.AttrPosition(name); at != None {
		return s.Attrs[at].Def.GetDefaultValue()
	}
	return nil
}

// MaxListLength is the most tensors that one argument may stand for.
const MaxListLength = 1 << 20

// Count returns the number of tensors that a stands for. Values holds the attrs'
// values in the order of Signature.Attrs.
func (a *Arg) Count(values []*pb.AttrValue) int {
	switch {
	case a.TypeListAttr != None:
		return len(values[a.TypeListAttr].GetList().GetType())
	case a.NumberAttr != None:
		return int(values[a.NumberAttr].GetI())
	}
	return 1
}

// AppendTypes appends the dtype of each tensor that Count counts.
func (a *Arg) AppendTypes(types []spec.DType, values []*pb.AttrValue) ([]spec.DType, error) {
	start := len(types)
	dtype := a.Type
	if dtype == 0 && a.TypeAttr != None {
		dtype = values[a.TypeAttr].GetType()
	}
	switch {
	case a.TypeListAttr != None:
		types = append(types, values[a.TypeListAttr].GetList().GetType()...)
	case a.NumberAttr != None:
		count := a.Count(values)
		if count < 0 || count > MaxListLength {
			return nil, spec.Errorf(spec.InvalidArgument, "%q cannot be a list of %d tensors; the range is 0 to %d",
				a.Name, count, MaxListLength)
		}
		for range count {
			types = append(types, dtype)
		}
	default:
		types = append(types, dtype)
	}
	if a.IsRef {
		for i := start; i < len(types); i++ {
			types[i] = spec.BaseDType(types[i]) + spec.RefOffset
		}
	}
	return types, nil
}

// ImpliedAttrs returns the attrs that follow from the dtypes of a node's inputs, which must
// fit the signature. It takes all the lists among the arguments to be equally long.
func (s *Signature) ImpliedAttrs(inputs []spec.DType) pb.Attrs {
	attrs, lists := pb.Attrs{}, 0
	for _, arg := range s.Inputs {
		if arg.NumberAttr != None || arg.TypeListAttr != None {
			lists++
		}
	}
	length := (len(inputs) - len(s.Inputs) + lists) / max(1, lists)
	for _, arg := range s.Def.InputArg {
		if arg.TypeAttr != "" {
			attrs[arg.TypeAttr] = pb.TypeAttr(inputs[0])
		}
		switch {
		case arg.NumberAttr != "":
			attrs[arg.NumberAttr], inputs = pb.IntAttr(length), inputs[length:]
		case arg.TypeListAttr != "":
			attrs[arg.TypeListAttr], inputs = pb.TypesAttr(inputs[:length:length]...), inputs[length:]
		default:
			inputs = inputs[1:]
		}
	}
	return attrs
}
