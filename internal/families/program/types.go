package program

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/internal/literal"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

const highestRank = 5

// varies stands for a size that is not known until the program runs.
const varies = -1

// A Type is a dtype with a shape. That of a container has the shape of what it holds.
type Type struct {
	DType spec.DType
	holds spec.DType // of a list, an optional or a variable
	dims  [highestRank]int16
	rank  int8
	// isOptional tells the two kinds of Variant apart.
	isOptional bool
}

var (
	boolScalar  = newType(spec.Bool)
	intScalar   = newType(spec.Int32)
	floatScalar = newType(spec.Float32)
)

func newType(dtype spec.DType, shape ...int) Type {
	t := Type{DType: dtype, rank: int8(len(shape))}
	for axis, size := range shape {
		t.dims[axis] = int16(size)
	}
	return t
}

// canBeTyped reports whether a Type can describe a value.
func canBeTyped(value spec.Tensor) bool {
	isTooLong := func(size int) bool { return size > math.MaxInt16 }
	return len(value.Shape()) <= highestRank && !slices.ContainsFunc(value.Shape(), isTooLong)
}

func typeOfTensor(value spec.Tensor) Type { return newType(value.DType(), value.Shape()...) }

func listOf(item Type) Type {
	item.DType, item.holds = spec.Variant, item.DType
	return item
}

func optionalOf(item Type) Type {
	item.isOptional = true
	return listOf(item)
}

// variableOf gives the type of a handle. A program has one variable of each type.
func variableOf(value Type) Type {
	value.DType, value.holds = spec.Resource, value.DType
	return value
}

// IsContainer reports whether t is that of a list, an optional or a variable.
func (t Type) IsContainer() bool { return t.holds != 0 }

// item returns the type of what a container holds.
func (t Type) item() Type { return Type{DType: t.holds, dims: t.dims, rank: t.rank} }

// Rank returns the number of axes.
func (t Type) Rank() int { return int(t.rank) }

func (t Type) shape() []int {
	if t.rank == 0 {
		return nil
	}
	shape := make([]int, t.rank)
	for axis := range shape {
		shape[axis] = int(t.dims[axis])
	}
	return shape
}

// without returns the type of one position along an axis.
func (t Type) without(axis int) Type { return newType(t.DType, lists.Without(t.shape(), axis)...) }

func (t Type) withDType(dtype spec.DType) Type {
	t.DType = dtype
	return t
}

func (t Type) isFixed() bool { return !slices.Contains(t.dims[:], varies) }

// loosened returns t with some axes, or else all, of a size that varies.
func (t Type) loosened(axes ...int) Type {
	for axis := range int(t.rank) {
		if len(axes) == 0 || slices.Contains(axes, axis) {
			t.dims[axis] = varies
		}
	}
	return t
}

// joined returns t with each size in which another type differs as one that varies.
func (t Type) joined(other Type) Type {
	for axis := range int(t.rank) {
		if t.dims[axis] != other.dims[axis] {
			t.dims[axis] = varies
		}
	}
	return t
}

// exampleShape is the shape of t's literals.
func (t Type) exampleShape() []int {
	const exampleSize = 5
	shape := t.shape()
	for axis, size := range shape {
		if size == varies {
			shape[axis] = exampleSize
		}
	}
	return shape
}

func (t Type) size() int { return literal.Size(t.exampleShape()) }

// admits reports whether a value of another type may stand where one of t is wanted.
func (t Type) admits(other Type) bool {
	for axis, size := range t.dims {
		if size == varies {
			other.dims[axis] = varies
		}
	}
	return t == other
}

// Describes reports whether a value is of this type.
func (t Type) Describes(value spec.Tensor) bool {
	if t.IsContainer() {
		return value.DType() == t.DType
	}
	return canBeTyped(value) && t.admits(typeOfTensor(value))
}

// Maker returns a block whose one result is the literal of a container's type: an empty
// list, an optional without a value, or the handle of the variable.
func (t Type) Maker() Block {
	s := Step{Label: 1, Outs: []Value{{Label: 2, Type: t}}}
	switch {
	case t.isOptional:
		s.Op = "OptionalNone"
	case t.DType == spec.Variant:
		s.Op, s.Attrs = "EmptyTensorList", t.elementAttrs()
		s.Args = []Operand{intLiteral(t.shape()...), Constant(spec.Scalar(int32(-1)))}
	default:
		sizes := strings.Trim(strings.ReplaceAll(fmt.Sprint(t.shape()), " ", "x"), "[]")
		s.Op, s.Attrs = "VarHandleOp", pb.Attrs{
			"shared_name": pb.StringAttr(strings.TrimSuffix("v_"+spec.DTypeName(t.holds)+"_"+sizes, "_")),
			"dtype":       pb.TypeAttr(t.holds),
			"shape":       pb.ShapeAttr(pb.NewShape(t.shape()...)),
		}
	}
	return Block{Steps: []Step{s}, Results: []Operand{s.Outs[0].operand()}}
}

func (t Type) elementAttrs() pb.Attrs { return pb.Attrs{"element_dtype": pb.TypeAttr(t.holds)} }

func ones(t Type) spec.Tensor { return filled(t, func() float64 { return 1 }) }

func filled(t Type, next func() float64) spec.Tensor {
	return literal.Filled(t.DType, t.exampleShape(), next)
}
