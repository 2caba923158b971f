package dataset

// The datasets that are made of tensors.

import (
	"io"
	"slices"

	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// counted is the sequence of so many elements, each of which follows from its position.
func (o *operands) counted(length uint64, at func(position uint64) ([]spec.Tensor, error)) starter {
	o.length = exactly(length)
	return func(*path) producer {
		given := uint64(0)
		return func(*kernels.Step) ([]spec.Tensor, error) {
			if given == length {
				return nil, io.EOF
			}
			given++
			return at(given - 1)
		}
	}
}

func rangeOf(o *operands) starter {
	start, stop, stride := o.integer("start"), o.integer("stop"), o.integer("step")
	o.require(stride != 0, "the step must not be 0")
	// Unsigned differences hold any distance, so a range ends even at the edge of int64.
	var length uint64
	if stride > 0 && start < stop {
		length = uint64(stop-start-1)/uint64(stride) + 1
	} else if stride < 0 && start > stop {
		length = uint64(start-stop-1)/uint64(-stride) + 1
	}
	convert := func(t spec.Tensor) (spec.Tensor, error) { return t, nil }
	if o.types[0] != spec.Int64 {
		cast, err := arith.New("Cast", castTo(o.types[0]))
		if o.check(err); err == nil {
			convert = cast.Unary
		}
	}
	return o.counted(length, func(position uint64) ([]spec.Tensor, error) {
		value, err := convert(spec.Scalar(start + int64(position)*stride))
		return []spec.Tensor{value}, err
	})
}

// castTo gives the attrs of a Cast from int64.
type castTo spec.DType

func (dtype castTo) Attr(name string) *pb.AttrValue {
	if name == "DstT" {
		return pb.TypeAttr(spec.DType(dtype))
	}
	return pb.TypeAttr(spec.Int64)
}

func single(o *operands) starter {
	element := o.take(len(o.rest))
	o.check(o.verify(element))
	return o.counted(1, func(uint64) ([]spec.Tensor, error) { return slices.Clone(element), nil })
}

func slicesOf(o *operands) starter {
	components, shapes := o.take(len(o.rest)), []*pb.TensorShapeProto{}
	rows, err := commonRows(components)
	if o.check(err); err != nil {
		return nil
	}
	for _, component := range components {
		shapes = append(shapes, pb.NewShape(component.Shape()[1:]...))
	}
	o.check(VerifyShapesCompatible(o.shapes, shapes))
	return o.counted(uint64(rows), func(row uint64) ([]spec.Tensor, error) { return rowOf(components, int(row)), nil })
}

// commonRows returns the number of rows that every component must have.
func commonRows(components []spec.Tensor) (rows int, err error) {
	for i, component := range components {
		if component.IsScalar() {
			return 0, invalid("component %d is a scalar, which has no rows", i)
		}
		if rows = components[0].Shape()[0]; component.Shape()[0] != rows {
			return 0, invalid("component %d has %d rows, but the first has %d", i, component.Shape()[0], rows)
		}
	}
	return rows, nil
}

func rowOf(components []spec.Tensor, row int) []spec.Tensor {
	element := make([]spec.Tensor, len(components))
	for i, component := range components {
		element[i] = arith.Row(component, row)
	}
	return element
}
