package kernels

import (
	"cmp"
	"slices"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
)

func init() {
	registerAll(map[string]Factory{
		"OptionalNone":      fixed(newOptional),
		"OptionalFromValue": fixed(newOptional),
		"OptionalHasValue":  fixed(optionalHasValue),
		"OptionalGetValue":  optionalGetValue,
	})
}

// An optional is the content of an Optional variant. One with a value has at
// least one component.
type optional []spec.Tensor

// NewOptional returns an Optional variant, which has no value if there is no component.
func NewOptional(components ...spec.Tensor) spec.Tensor {
	return spec.Opaque(spec.Variant, optional(slices.Clone(components)))
}

func newOptional(_ *Step, in, out []spec.Tensor) error {
	out[0] = NewOptional(in...)
	return nil
}

func optionalHasValue(_ *Step, in, out []spec.Tensor) error {
	o, err := content[optional](in[0], "an optional")
	out[0] = spec.Scalar(len(o) > 0)
	return err
}

func optionalGetValue(n graph.Node) (Kernel, error) {
	dtypes := n.OutputTypes()
	var shapes []partialShape
	for _, shape := range n.Attr("output_shapes").GetList().GetShape() {
		shapes = append(shapes, shapeFromProto(shape))
	}
	if len(shapes) != len(dtypes) {
		return nil, invalid("there are %d output_shapes for %d output_types", len(shapes), len(dtypes))
	}
	return func(_ *Step, in, out []spec.Tensor) error {
		o, err := content[optional](in[0], "an optional")
		if err == nil && len(o) != len(out) {
			err = invalid("the optional has %d components, not %d", len(o), len(out))
		}
		for i := 0; i < len(o) && err == nil; i++ {
			out[i], err = o[i], cmp.Or(checkDType("optional", o[i].DType(), dtypes[i]), shapes[i].check(exactly(o[i].Shape())))
		}
		return err
	}, nil
}

func (o optional) mapped(f func(i int) (spec.Tensor, error)) (_ spec.Tensor, err error) {
	result := make(optional, len(o))
	for i := 0; i < len(o) && err == nil; i++ {
		result[i], err = f(i)
	}
	return spec.Opaque(spec.Variant, result), err
}

// ZerosLike implements arith.Addend.
func (o optional) ZerosLike() (spec.Tensor, error) {
	return o.mapped(func(i int) (spec.Tensor, error) { return zeroOfItem(o[i]) })
}

// Add implements arith.Addend.
func (o optional) Add(term any) (spec.Tensor, error) {
	other, ok := term.(optional)
	if !ok {
		return spec.Dead, spec.Errorf(spec.Internal, "only an optional can be added to an optional")
	}
	if len(o) != len(other) {
		return spec.Dead, invalid("optionals of %d and %d components cannot be added", len(o), len(other))
	}
	return o.mapped(func(i int) (spec.Tensor, error) { return arith.Add(o[i], other[i]) })
}
