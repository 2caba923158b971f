// Package arith computes the stateless ops. The reference and the model share it,
// and real TensorFlow keeps it honest.
package arith

import (
	"context"
	"maps"
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Kernel computes one op. Exactly one of the first four fields is set; the fixed arities
// spare the caller a slice. Inputs must have the dtypes that the op's signature gives.
type Kernel struct {
	Unary    func(x spec.Tensor) (spec.Tensor, error)
	Binary   func(x, y spec.Tensor) (spec.Tensor, error)
	Variadic func(in []spec.Tensor) (spec.Tensor, error)
	// Many is for an op that need not have exactly one output.
	Many func(in []spec.Tensor) ([]spec.Tensor, error)

	// Stoppable is the same op, which gives up soon after ctx ends. It is set as well where an
	// op may take much longer than a pass over its operands and its result.
	Stoppable func(ctx context.Context, in []spec.Tensor) (spec.Tensor, error)
	// StoppableMany is to Many what Stoppable is to the others.
	StoppableMany func(ctx context.Context, in []spec.Tensor) ([]spec.Tensor, error)
}

// Apply runs a kernel of one output, whatever its arity.
func (k *Kernel) Apply(in []spec.Tensor) (spec.Tensor, error) {
	switch {
	case k.Unary != nil:
		return k.Unary(in[0])
	case k.Binary != nil:
		return k.Binary(in[0], in[1])
	case k.Variadic != nil:
		return k.Variadic(in)
	}
	return spec.Dead, spec.Unsupportedf("an op with several outputs")
}

// ApplyAll runs any kernel.
func (k *Kernel) ApplyAll(in []spec.Tensor) ([]spec.Tensor, error) {
	if k.Many != nil {
		return k.Many(in)
	}
	out, err := k.Apply(in)
	return []spec.Tensor{out}, err
}

// Attrs gives a node's attrs, with defaults filled in.
type Attrs interface {
	Attr(name string) *pb.AttrValue
}

// A maker returns an op's kernel for one dtype, or nil if it cannot honour attrs.
type maker func(attrs Attrs) *Kernel

// makers has a row per op.
var makers = map[string]*row{}

type row struct {
	typeAttr string // the attr that selects the dtype; empty for ops on bool alone
	byDType  [spec.Uint64 + 1]maker
}

// New returns the kernel of op, or spec.ErrUnsupported.
func New(op string, attrs Attrs) (*Kernel, error) {
	r := makers[op]
	if r == nil {
		return nil, spec.Unsupportedf("op %s", op)
	}
	dtype := spec.Bool
	if r.typeAttr != "" {
		dtype = attrs.Attr(r.typeAttr).GetType()
	}
	if dtype < 0 || int(dtype) >= len(r.byDType) || r.byDType[dtype] == nil {
		return nil, spec.Unsupportedf("op %s on %s", op, spec.DTypeName(dtype))
	}
	if kernel := r.byDType[dtype](attrs); kernel != nil {
		return kernel, nil
	}
	return nil, spec.Unsupportedf("op %s with these attrs", op)
}

// Ops returns the names of all ops, sorted.
func Ops() []string { return slices.Sorted(maps.Keys(makers)) }

// DTypes returns the dtypes for which op has a kernel, and the attr that chooses
// among them, if there is one.
func DTypes(op string) (typeAttr string, dtypes []spec.DType) {
	for dtype, m := range makers[op].byDType {
		if m != nil {
			dtypes = append(dtypes, spec.DType(dtype))
		}
	}
	return makers[op].typeAttr, dtypes
}

func register[T spec.Element](op, typeAttr string, m maker) {
	registerFor(spec.DTypeOf[T](), op, typeAttr, m)
}

func registerFor(dtype spec.DType, op, typeAttr string, m maker) {
	if makers[op] == nil {
		makers[op] = &row{typeAttr: typeAttr}
	}
	makers[op].byDType[dtype] = m
}

// fixed is the maker of a kernel that reads no attr.
func fixed(k Kernel) maker { return func(Attrs) *Kernel { return &k } }

func init() {
	registerInteger[int8]()
	registerInteger[int16]()
	registerInteger[int32]()
	registerInteger[int64]()
	registerInteger[uint8]()
	registerInteger[uint16]()
	registerInteger[uint32]()
	registerInteger[uint64]()
	registerFloat[float32]()
	registerFloat[float64]()
	register[float32]("FusedBatchNormV3", "T", fusedBatchNorm)
	registerSuppressions()
	registerBool()
	registerString()
	registerHandles()
	registerShapeArithmetic[int32]()
	registerShapeArithmetic[int64]()
}

func invalid(format string, args ...any) (spec.Tensor, error) {
	return spec.Dead, invalidError(format, args...)
}

func invalidError(format string, args ...any) error {
	return spec.Errorf(spec.InvalidArgument, format, args...)
}

// Indices returns the elements of an integer tensor that holds axes or sizes.
func Indices(t spec.Tensor) []int {
	switch values := t.Elements().(type) {
	case []int8:
		return convert[int](values)
	case []uint8:
		return convert[int](values)
	case []uint16:
		return convert[int](values)
	case []int16:
		return convert[int](values)
	case []int32:
		return convert[int](values)
	}
	return convert[int](spec.Values[int64](t))
}

func convert[To spec.Number | int, From spec.Number | int](values []From) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}
