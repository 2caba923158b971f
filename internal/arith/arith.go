// Package arith computes the stateless, single-output ops. The reference and
// the model share it, and real TensorFlow keeps it honest.
package arith

import (
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Kernel computes one op. Exactly one field is set; the fixed arities spare
// the caller a slice. Inputs must have the dtypes that the op's signature gives.
type Kernel struct {
	Unary    func(x spec.Tensor) (spec.Tensor, error)
	Binary   func(x, y spec.Tensor) (spec.Tensor, error)
	Variadic func(in []spec.Tensor) (spec.Tensor, error)
}

// Apply runs k, whatever its arity.
func (k *Kernel) Apply(in []spec.Tensor) (spec.Tensor, error) {
	switch {
	case k.Unary != nil:
		return k.Unary(in[0])
	case k.Binary != nil:
		return k.Binary(in[0], in[1])
	}
	return k.Variadic(in)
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

func register[T spec.Element](op, typeAttr string, m maker) {
	if makers[op] == nil {
		makers[op] = &row{typeAttr: typeAttr}
	}
	makers[op].byDType[spec.DTypeOf[T]()] = m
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
	registerBool()
	registerLayout[string]()
	registerEquality(func(f func(a, b string) bool) Kernel {
		return Kernel{Binary: func(x, y spec.Tensor) (spec.Tensor, error) { return broadcast(x, y, f) }}
	})
}

func invalid(format string, args ...any) (spec.Tensor, error) {
	return spec.Dead, spec.Errorf(spec.InvalidArgument, format, args...)
}

// indices returns the elements of an integer tensor that holds axes or sizes.
func indices(t spec.Tensor) []int {
	switch values := t.Elements().(type) {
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
