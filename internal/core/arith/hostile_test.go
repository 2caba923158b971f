package arith_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

type spoiler struct{ *rand.Rand }

func (s spoiler) number() int {
	numbers := []int{0, 1, 2, 3, -1, -2, math.MaxInt32, math.MinInt32, 1 << 32, 1 << 62, math.MaxInt64, math.MinInt64}
	return numbers[s.IntN(len(numbers))]
}

// operand changes an integer or the shape. A tensor without elements may have axes of any size.
func (s spoiler) operand(x spec.Tensor) spec.Tensor {
	if isIndex := x.DType() == spec.Int32 || x.DType() == spec.Int64; isIndex && x.Size() > 0 && s.IntN(2) == 0 {
		values := arith.Indices(x)
		values[s.IntN(len(values))] = s.number()
		changed, _ := arith.IndexTensor(x.DType(), x.Shape(), values)
		return changed
	}
	shape := slices.Insert(slices.Clone(x.Shape()), s.IntN(len(x.Shape())+1), 1)[s.IntN(2):]
	for range min(len(shape), s.IntN(3)) {
		shape[s.IntN(len(shape))] = max(0, s.number())
	}
	changed, _ := arith.Zeros(x.DType(), shape)
	return changed
}

func (s spoiler) attr(value *pb.AttrValue) *pb.AttrValue {
	if list := slices.Clone(value.GetList().GetI()); len(list) > 0 {
		list[s.IntN(len(list))] = int64(s.number())
		return pb.ListAttr(&pb.AttrValue_ListValue{I: list[s.IntN(8)/7:]})
	}
	if _, isInt := value.Value.(*pb.AttrValue_I); isInt {
		return pb.IntAttr(s.number())
	}
	if text := slices.Clone(value.GetS()); len(text) > 0 {
		text[s.IntN(len(text))] = "ij.,->"[s.IntN(6)]
		return pb.StringAttr(string(text))
	}
	return value
}

func TestNoKernelPanicsOnSpoiltOperands(t *testing.T) {
	before := limits.Elements.Get()
	must(0, limits.Elements.Set(1<<12))
	defer func() { must(0, limits.Elements.Set(before)) }()
	scripts := op.Stateless(steering.Settings{})
	for seed := range 10_000 {
		sound, s := scripts.Example(seed).Calls[0], spoiler{rand.New(rand.NewPCG(uint64(seed), 0))}
		for range 30 {
			c, in := op.Call{Op: sound.Op, Attrs: maps.Clone(sound.Attrs)}, []spec.Tensor{}
			for _, input := range sound.Inputs {
				in = append(in, input.Tensor())
			}
			for range 1 + s.IntN(2) {
				if at := s.IntN(len(in)); s.IntN(4) > 0 {
					if changed := s.operand(in[at]); !changed.IsDead() {
						in[at] = changed
					}
				} else if names := slices.Sorted(maps.Keys(c.Attrs)); len(names) > 0 {
					name := names[s.IntN(len(names))]
					c.Attrs[name] = s.attr(c.Attrs[name])
				}
			}
			mustNotPanic(t, c, in)
		}
	}
}

func mustNotPanic(t *testing.T, c op.Call, in []spec.Tensor) {
	t.Helper()
	defer func() {
		if r := recover(); r != nil {
			t.Errorf("%s%v with %v: %v", c.Op, in, c.Attrs, r)
		}
	}()
	if kernel, err := arith.New(c.Op, c); err == nil {
		_, _ = kernel.ApplyAll(in) // any answer will do
	}
}
