package executor_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
)

// An endingContext ends when it has been asked a number of times, so that no clock is needed.
type endingContext struct {
	context.Context
	answersLeft int
}

func (c *endingContext) Err() error {
	if c.answersLeft--; c.answersLeft < 0 {
		return context.Canceled
	}
	return nil
}

func TestLongWorkStopsPartWay(t *testing.T) {
	const side = 1100
	matrix := func(dtype spec.DType) spec.Tensor {
		shape := []int{side, side}
		switch dtype {
		case spec.Int32:
			return spec.NewTensor(shape, make([]int32, side*side))
		case spec.String:
			return spec.NewTensor(shape, slices.Repeat([]string{"a"}, side*side))
		}
		return spec.NewTensor(shape, make([]float32, side*side))
	}
	sums := "axis = Const value=0\nflat = Const value=-1\nv = Reshape x flat T=float32\ny = Pack"
	var each string
	for i := range 8 {
		sums += fmt.Sprintf(" s%d", i)
		each += fmt.Sprintf("\ns%d = Sum v axis T=float32", i)
	}
	for _, c := range []struct {
		dtype spec.DType
		nodes string
	}{
		{spec.Float32, "y = MatMul x x"},
		{spec.Int32, "y = MatMul x x"},
		{spec.Float32, "y = BatchMatMulV2 x x"},
		{spec.Float32, "y = Pow x x"},
		{spec.Int32, "y = Pow x x"},
		{spec.Float32, "y = FloorMod x x"},
		{spec.Float32, "y = Sin x"},
		{spec.String, "y = Equal x x"},
		{spec.Float32, "y = AddN x x x x x x x x"},
		{spec.Float32, sums + " T=float32" + each + "\nunused = Identity x"},
	} {
		name := spec.DTypeName(c.dtype)
		g := graphtext.Parse("x = Placeholder dtype=" + name + "\n" + c.nodes + " T=" + name)
		run := spec.Run{Graph: g, Feeds: map[string]spec.Tensor{"x": matrix(c.dtype)}, Fetches: []string{"y"}}
		// A run asks once before it starts, and once after each large result.
		_, err := executor.Execute(&endingContext{t.Context(), 3}, run)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s on %s: got %v", c.nodes, name, err)
		}
	}
}
