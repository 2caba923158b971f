package kernels

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
)

// An array is a TensorArray. Each cell is written once, before it is read; those
// of a gradient array add up what is written to them.
type array struct {
	sync.Mutex
	arrayOptions
	size      int
	cells     map[int]cell // a large size costs nothing until it is used
	gradients map[string]*array
	closed    bool
}

type arrayOptions struct {
	dtype                              spec.DType
	shape                              partialShape
	grows, clearsAfterRead, sameShapes bool
	isGradient                         bool
}

type cell struct {
	value         spec.Tensor // Dead stands for zeros
	shape         []int
	written, read bool
}

func (a *array) write(index int, value spec.Tensor) (err error) {
	if index < 0 || index >= a.size && !a.grows || index >= math.MaxInt32 {
		return invalid("an array of size %d has no index %d", a.size, index)
	}
	if err := cmp.Or(checkDType("array", a.dtype, value.DType()), a.shape.check(exactly(value.Shape()))); err != nil {
		return err
	}
	if a.sameShapes {
		a.shape = exactly(value.Shape())
	}
	switch c := a.cells[index]; {
	case c.read:
		return invalid("index %d has already been read", index)
	case !c.written:
	case !a.isGradient:
		return invalid("index %d has already been written", index)
	case !slices.Equal(c.shape, value.Shape()):
		return invalid("index %d has shape %v, not %v", index, c.shape, value.Shape())
	case !c.value.IsDead() && value.Size() > 0:
		if value, err = arith.Add(c.value, value); err != nil {
			return err
		}
	}
	a.cells[index], a.size = cell{value: value, shape: value.Shape(), written: true}, max(a.size, index+1)
	return nil
}

func (a *array) read(index int) (value spec.Tensor, err error) {
	// The gradient of an array that grew later is read past its end.
	if index < 0 || index >= a.size && !a.isGradient || index >= math.MaxInt32 {
		return spec.Dead, invalid("an array of size %d has no index %d", a.size, index)
	}
	c := a.cells[index]
	switch {
	case c.read && a.clearsAfterRead:
		return spec.Dead, invalid("index %d was cleared when it was read", index)
	case c.written:
	case !a.shape.isComplete():
		return spec.Dead, invalid("index %d has not been written, and its shape is not known", index)
	default:
		c.shape = a.shape.sizes
	}
	if value = c.value; value.IsDead() {
		if a.dtype == spec.String && !slices.Contains(c.shape, 0) {
			return spec.Dead, invalid("index %d has not been written, and strings have no zero", index)
		}
		if value, err = zeros(a.dtype, c.shape); err != nil {
			return spec.Dead, err
		}
	}
	if c.written, c.read = true, true; a.clearsAfterRead {
		c.value = spec.Dead
	}
	a.cells[index], a.size = c, max(a.size, index+1)
	return value, nil
}

// gradient returns the one array in which a source collects a's gradients, and
// stops a from growing.
func (a *array) gradient(source string) (*array, error) {
	if a.isGradient {
		return nil, invalid("a gradient array has no gradient")
	}
	a.grows = false
	if a.gradients[source] == nil {
		g := a.newArray(a.size)
		g.isGradient, g.clearsAfterRead = true, true
		for index, c := range a.cells {
			g.cells[index] = cell{shape: c.shape, written: true}
		}
		a.gradients[source] = g
	}
	return a.gradients[source], nil
}

func (o arrayOptions) newArray(size int) *array {
	return &array{arrayOptions: o, size: size, cells: map[int]cell{}, gradients: map[string]*array{}}
}
