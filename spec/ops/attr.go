package ops

import (
	"bytes"
	"math"
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Kind is what an attr, or each element of a list attr, holds.
type Kind uint8

// The kinds.
const (
	Unset Kind = iota
	String
	Int
	Float
	Bool
	Type
	Shape
	Tensor
	Func
)

var kindNames = []string{"nothing", "string", "int", "float", "bool", "type", "shape", "tensor", "func"}

func (k Kind) String() string { return kindNames[k] }

func (k Kind) name(isList bool) string {
	if isList {
		return "list(" + k.String() + ")"
	}
	return k.String()
}

// KindOf returns the kind of a value that is not a list or a placeholder, and
// Unset for those.
func KindOf(value *pb.AttrValue) Kind {
	switch value.GetValue().(type) {
	case *pb.AttrValue_Type:
		return Type
	case *pb.AttrValue_S:
		return String
	case *pb.AttrValue_I:
		return Int
	case *pb.AttrValue_F:
		return Float
	case *pb.AttrValue_B:
		return Bool
	case *pb.AttrValue_Shape:
		return Shape
	case *pb.AttrValue_Tensor:
		return Tensor
	case *pb.AttrValue_Func:
		return Func
	}
	return Unset
}

// listLengths returns how many elements of each kind a list holds.
func listLengths(l *pb.AttrValue_ListValue) [Func + 1]int {
	return [...]int{
		String: len(l.GetS()), Int: len(l.GetI()), Float: len(l.GetF()), Bool: len(l.GetB()),
		Type: len(l.GetType()), Shape: len(l.GetShape()), Tensor: len(l.GetTensor()), Func: len(l.GetFunc()),
	}
}

// Check is CheckKind and then CheckBounds.
func (a *Attr) Check(value *pb.AttrValue) error {
	if a.dtypes>>uint32(value.GetType())&1 != 0 {
		return nil
	}
	if err := a.CheckKind(value); err != nil {
		return err
	}
	return a.CheckBounds(value)
}

// noteDTypes lets Check pass the commonest attr, a dtype, by one test.
func (a *Attr) noteDTypes() {
	if a.Kind != Type || a.IsList || a.Def.GetHasMinimum() {
		return
	}
	allowed := a.Def.GetAllowedValues().GetList()
	if allowed == nil {
		a.dtypes = math.MaxUint64
	}
	for _, dtype := range allowed.GetType() {
		a.dtypes |= 1 << uint32(dtype)
	}
	a.dtypes &^= 1 // DT_INVALID, which is also what a value of another kind gives
}

// CheckKind fails unless value is of the attr's kind.
func (a *Attr) CheckKind(value *pb.AttrValue) error {
	if !a.IsList {
		if KindOf(value) != a.Kind {
			return a.wrongKind(value)
		}
		if a.Kind == Type {
			return a.checkDType(value.GetType())
		}
		return nil
	}
	// Old writers leave an empty list without any value.
	if value.GetList() == nil && value.GetValue() != nil {
		return a.wrongKind(value)
	}
	for kind, length := range listLengths(value.GetList()) {
		if length > 0 && Kind(kind) != a.Kind {
			return a.errorf("must be %s, not %s", a.Def.GetType(), Kind(kind).name(true))
		}
	}
	for _, dtype := range value.GetList().GetType() {
		if err := a.checkDType(dtype); err != nil {
			return err
		}
	}
	return nil
}

func (a *Attr) wrongKind(value *pb.AttrValue) error {
	switch {
	case value.GetPlaceholder() != "":
		return a.errorf("is the unbound placeholder $%s", value.GetPlaceholder())
	case value.GetList() != nil:
		return a.errorf("must be %s, not a list", a.Def.GetType())
	}
	return a.errorf("must be %s, not %s", a.Def.GetType(), KindOf(value))
}

func (a *Attr) checkDType(dtype spec.DType) error {
	if dtype <= 0 || dtype >= spec.RefOffset {
		return a.errorf("cannot be %v", dtype)
	}
	return nil
}

// CheckBounds fails unless value, which is of the right kind, meets the attr's
// minimum and is among its allowed values.
func (a *Attr) CheckBounds(value *pb.AttrValue) error {
	if a.Def.GetHasMinimum() {
		size := value.GetI()
		if a.IsList {
			size = int64(listLengths(value.GetList())[a.Kind])
		}
		if size < a.Def.GetMinimum() {
			return a.errorf("has size %d, below the minimum of %d", size, a.Def.GetMinimum())
		}
	}
	allowed := a.Def.GetAllowedValues().GetList()
	if allowed == nil {
		return nil
	}
	types, texts := value.GetList().GetType(), value.GetList().GetS()
	switch KindOf(value) {
	case Type:
		types = []spec.DType{value.GetType()}
	case String:
		texts = [][]byte{value.GetS()}
	}
	for _, dtype := range types {
		if !slices.Contains(allowed.Type, dtype) {
			return a.errorf("cannot be %v; it takes %v", dtype, allowed.Type)
		}
	}
	for _, text := range texts {
		if !slices.ContainsFunc(allowed.S, func(s []byte) bool { return bytes.Equal(s, text) }) {
			return a.errorf("cannot be %q; it takes %q", text, allowed.S)
		}
	}
	return nil
}

func (a *Attr) errorf(format string, args ...any) error {
	return spec.Errorf(spec.InvalidArgument, "attr %q "+format, append([]any{a.Def.GetName()}, args...)...)
}
