package opmodel

import (
	"cmp"
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
)

type array struct {
	dtype                  spec.DType
	shape                  pattern
	cells                  []cell
	grows, clears, uniform bool
	isGradient             bool
	closed                 bool
	gradients              map[string]*array
}

type cell struct {
	value spec.Tensor // Dead until it is written or read
	// blank marks the zeros that a gradient starts with, to which nothing is added.
	blank, read bool
}

var flow = spec.Scalar[float32](0)

func (a *array) reach(index int) *cell {
	for len(a.cells) <= index {
		a.cells = append(a.cells, cell{})
	}
	return &a.cells[index]
}

func (a *array) write(index int, value spec.Tensor) (err error) {
	if a.closed || index < 0 || index >= len(a.cells) && !a.grows || value.DType() != a.dtype || !a.shape.matches(value.Shape()) {
		return errInvalid
	}
	if a.uniform {
		a.shape = patternOf(value)
	}
	c := a.reach(index)
	if c.read || !c.value.IsDead() && (!a.isGradient || !slices.Equal(c.value.Shape(), value.Shape())) {
		return errInvalid
	}
	if !c.value.IsDead() && !c.blank && value.Size() > 0 {
		value, err = arith.Add(c.value, value)
	}
	*c = cell{value: value}
	return err
}

func (a *array) read(index int) (_ spec.Tensor, err error) {
	if a.closed || index < 0 || index >= len(a.cells) && !a.isGradient {
		return spec.Dead, errInvalid
	}
	c := a.reach(index)
	if c.read && a.clears || c.value.IsDead() && !a.shape.isShape() {
		return spec.Dead, errInvalid
	}
	if c.value.IsDead() {
		c.value, err = arith.Zeros(a.dtype, a.shape)
		c.blank = true
	}
	if c.blank && a.dtype == spec.String && c.value.Size() > 0 {
		return spec.Dead, errInvalid
	}
	c.read = true
	return c.value, err
}

func (a *array) gradient(source string) (_ *array, err error) {
	if a.closed || a.isGradient {
		return nil, errInvalid
	}
	if a.grows = false; a.gradients[source] != nil {
		return a.gradients[source], nil
	}
	g := &array{dtype: a.dtype, shape: a.shape, uniform: a.uniform, clears: true, isGradient: true}
	for i, c := range a.cells {
		if g.reach(i); !c.value.IsDead() {
			g.cells[i].value, err = arith.ZerosLike(c.value)
			g.cells[i].blank = true
		}
	}
	a.gradients[source] = g
	return g, err
}

func onArray(r func(c call, a *array) ([]spec.Tensor, error)) rule {
	return on(func(c call, a *array) ([]spec.Tensor, error) {
		if dtype := cmp.Or(c.dtype("dtype"), c.dtype("T")); dtype != 0 && dtype != a.dtype {
			return nil, errInvalid
		}
		c.touched = true
		return r(c, a)
	})
}

var arrayRules = map[string]rule{
	"TensorArrayV3": func(c call) ([]spec.Tensor, error) {
		size, ok := number(c.in[0])
		if !ok || size < 0 {
			return nil, errInvalid
		}
		return give(spec.Opaque(spec.Resource, &array{
			dtype: c.dtype("dtype"), shape: patternIn(c.Attr("element_shape").GetShape()), cells: make([]cell, size),
			grows: c.Attr("dynamic_size").GetB(), clears: c.Attr("clear_after_read").GetB(),
			uniform: c.Attr("identical_element_shapes").GetB(), gradients: map[string]*array{},
		}), flow)
	},
	"TensorArrayGradV3": onArray(func(c call, a *array) ([]spec.Tensor, error) {
		g, err := a.gradient(string(c.Attr("source").GetS()))
		return []spec.Tensor{spec.Opaque(spec.Resource, g), flow}, err
	}),
	"TensorArrayWriteV3": onArray(func(c call, a *array) ([]spec.Tensor, error) {
		index, ok := number(c.in[0])
		if !ok {
			return nil, errInvalid
		}
		return giveOne(flow, a.write(index, c.in[1]))
	}),
	"TensorArrayScatterV3": onArray(func(c call, a *array) ([]spec.Tensor, error) {
		rows, err := arith.Rows(c.in[1])
		if err != nil || a.closed || !slices.Equal(c.in[0].Shape(), []int{len(rows)}) {
			return nil, errInvalid
		}
		for i, index := range arith.Indices(c.in[0]) {
			if err := a.write(index, rows[i]); err != nil {
				return nil, err
			}
		}
		return give(flow)
	}),
	"TensorArrayReadV3": onArray(func(c call, a *array) ([]spec.Tensor, error) {
		index, ok := number(c.in[0])
		if !ok {
			return nil, errInvalid
		}
		return giveOne(a.read(index))
	}),
	"TensorArrayGatherV3": onArray(gatherArray),
	"TensorArraySizeV3": onArray(func(_ call, a *array) ([]spec.Tensor, error) {
		if a.closed {
			return nil, errInvalid
		}
		return give(spec.Scalar(int32(len(a.cells))))
	}),
	"TensorArrayCloseV3": onArray(func(_ call, a *array) ([]spec.Tensor, error) {
		a.closed = true
		return give()
	}),
}

func gatherArray(c call, a *array) ([]spec.Tensor, error) {
	hint, indices := patternIn(c.Attr("element_shape").GetShape()), arith.Indices(c.in[0])
	var ok bool
	switch a.shape, ok = a.shape.and(hint); {
	case !ok || len(c.in[0].Shape()) != 1:
		return nil, errInvalid
	case len(indices) == 0 && !hint.isShape():
		return nil, spec.Errorf(spec.Unimplemented, "no shape")
	case len(indices) == 0:
		return giveOne(arith.Stack(a.dtype, hint, nil))
	}
	rows, err := each(len(indices), func(i int) (spec.Tensor, error) { return a.read(indices[i]) })
	if err != nil || !hint.matches(rows[0].Shape()) {
		return nil, errInvalid
	}
	if rows[0].Size() == 0 {
		rows = slices.Repeat(rows[:1], len(rows)) // the other shapes are not looked at
	}
	return giveOne(arith.Stack(a.dtype, rows[0].Shape(), rows))
}
