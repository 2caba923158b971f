package arith

import (
	"context"

	"github.com/tfconform/conform/spec"
)

// elementsPerCheck is how many costly elements are computed between two looks at a context.
const elementsPerCheck = 256

// stoppableBinary gives f both of its forms.
func stoppableBinary(f func(ctx context.Context, x, y spec.Tensor) (spec.Tensor, error)) *Kernel {
	return &Kernel{
		Binary:    func(x, y spec.Tensor) (spec.Tensor, error) { return f(context.Background(), x, y) },
		Stoppable: func(ctx context.Context, in []spec.Tensor) (spec.Tensor, error) { return f(ctx, in[0], in[1]) },
	}
}

func stoppable(f func(ctx context.Context, in []spec.Tensor) (spec.Tensor, error)) *Kernel {
	plain := func(in []spec.Tensor) (spec.Tensor, error) { return f(context.Background(), in) }
	return &Kernel{Variadic: plain, Stoppable: f}
}

func stoppableMany(f func(ctx context.Context, in []spec.Tensor) ([]spec.Tensor, error)) *Kernel {
	plain := func(in []spec.Tensor) ([]spec.Tensor, error) { return f(context.Background(), in) }
	return &Kernel{Many: plain, StoppableMany: f}
}

// costlyUnary is unary for a function that takes far longer than reading its operand.
func costlyUnary[T spec.Number](f func(T) T) Kernel {
	k := unary(f)
	plain := k.Unary
	k.Stoppable = func(ctx context.Context, in []spec.Tensor) (spec.Tensor, error) {
		x := in[0]
		if x.Size() <= elementsPerCheck {
			return plain(x)
		}
		out := make([]T, x.Size())
		for i, v := range spec.Values[T](x) {
			if i%elementsPerCheck == 0 && ctx.Err() != nil {
				return spec.Dead, ctx.Err()
			}
			out[i] = f(v)
		}
		return spec.NewTensor(x.Shape(), out), nil
	}
	return k
}

// costly makes k, which applies f to pairs of elements, stoppable.
func costly[In, Out spec.Element](k Kernel, f func(a, b In) Out) Kernel {
	plain := k.Binary
	k.Stoppable = func(ctx context.Context, in []spec.Tensor) (spec.Tensor, error) {
		x, y := in[0], in[1]
		if x.Size()*y.Size() <= elementsPerCheck {
			return plain(x, y)
		}
		shape, count, err := commonShape(x.Shape(), y.Shape())
		if err != nil {
			return plain(x, y) // which knows what shapes that do not fit give
		}
		xs, ys, out := spec.Values[In](x), spec.Values[In](y), make([]Out, count)
		inX, inY := newCursor(shape, x.Shape()), newCursor(shape, y.Shape())
		for i := range out {
			if i%elementsPerCheck == 0 && ctx.Err() != nil {
				return spec.Dead, ctx.Err()
			}
			out[i] = f(xs[inX.next()], ys[inY.next()])
		}
		return spec.NewTensor(shape, out), nil
	}
	return k
}

func costlyBinary[T spec.Number](f func(a, b T) T) Kernel { return costly(binary(f), f) }
