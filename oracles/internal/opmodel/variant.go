package opmodel

import (
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
)

// An optional without components has no value.
type optional []spec.Tensor

func wrap(c call) ([]spec.Tensor, error) { return give(spec.Opaque(spec.Variant, optional(c.in))) }

var optionalRules = map[string]rule{
	"OptionalNone":      wrap,
	"OptionalFromValue": wrap,
	"OptionalHasValue":  on(func(_ call, o optional) ([]spec.Tensor, error) { return give(spec.Scalar(len(o) > 0)) }),
	"OptionalGetValue": on(func(c call, o optional) ([]spec.Tensor, error) {
		dtypes, shapes := c.Attr("output_types").GetList().GetType(), c.Attr("output_shapes").GetList().GetShape()
		if len(o) != len(dtypes) {
			return nil, errInvalid
		}
		for i, component := range o {
			if component.DType() != dtypes[i] || !patternIn(shapes[i]).matches(component.Shape()) {
				return nil, errInvalid
			}
		}
		return o, nil
	}),
}

var variantRules = map[string]rule{
	"ZerosLike": func(c call) ([]spec.Tensor, error) { return giveOne(zeroOf(c.in[0])) },
	"AddN": func(c call) (_ []spec.Tensor, err error) {
		total := c.in[0]
		for _, term := range c.in[1:] {
			if total, err = sum(total, term); err != nil {
				return nil, err
			}
		}
		return give(total)
	},
}

func each(count int, f func(i int) (spec.Tensor, error)) (results []spec.Tensor, err error) {
	results = make([]spec.Tensor, count)
	for i := 0; i < count && err == nil; i++ {
		results[i], err = f(i)
	}
	return results, err
}

func zeroOf(x spec.Tensor) (spec.Tensor, error) {
	switch x := x.Elements().(type) {
	case nil:
		return spec.Dead, nil
	case []string:
		return spec.Dead, errInvalid
	case list:
		items, err := each(len(x.items), func(i int) (spec.Tensor, error) { return zeroOf(x.items[i]) })
		return list{x.dtype, x.shape, items, -1}.value(), err
	case optional:
		components, err := each(len(x), func(i int) (spec.Tensor, error) { return zeroOf(x[i]) })
		return spec.Opaque(spec.Variant, optional(components)), err
	}
	return arith.ZerosLike(x)
}

func sum(x, y spec.Tensor) (spec.Tensor, error) {
	switch {
	case x.IsDead():
		return y, nil
	case y.IsDead():
		return x, nil
	case x.DType() != y.DType():
		return spec.Dead, errInvalid
	case !x.IsOpaque():
		return arith.Add(x, y)
	}
	a, isListX := x.Elements().(list)
	b, isListY := y.Elements().(list)
	if isListX != isListY {
		return spec.Dead, errInternal
	}
	if !isListX {
		components, err := sums(x.Elements().(optional), y.Elements().(optional))
		return spec.Opaque(spec.Variant, optional(components)), err
	}
	shape, ok := a.shape.and(b.shape)
	if !ok || a.dtype != b.dtype {
		return spec.Dead, errInvalid
	}
	items, err := sums(a.items, b.items)
	return list{a.dtype, shape, items, -1}.value(), err
}

func sums(xs, ys []spec.Tensor) ([]spec.Tensor, error) {
	if len(xs) != len(ys) {
		return nil, errInvalid
	}
	return each(len(xs), func(i int) (spec.Tensor, error) { return sum(xs[i], ys[i]) })
}
