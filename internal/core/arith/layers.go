package arith

import (
	"slices"

	"github.com/tfconform/conform/spec"
)

// channelAxis returns the function that finds the axis along which a bias lies.
func channelAxis(attrs Attrs) func(spec.Tensor) (int, error) {
	channelsFirst := string(attrs.Attr("data_format").GetS()) == "NCHW"
	return func(x spec.Tensor) (int, error) {
		switch rank := len(x.Shape()); {
		case rank < 2:
			return 0, invalidError("needs at least a matrix, not shape %v", x.Shape())
		case channelsFirst:
			return 1, nil
		default:
			return rank - 1, nil
		}
	}
}

func biasAdd(add Kernel) maker {
	return func(attrs Attrs) *Kernel {
		axisOf := channelAxis(attrs)
		return &Kernel{Binary: func(x, bias spec.Tensor) (spec.Tensor, error) {
			axis, err := axisOf(x)
			if err != nil {
				return spec.Dead, err
			}
			if !slices.Equal(bias.Shape(), x.Shape()[axis:axis+1]) {
				return invalid("a bias of shape %v does not fit axis %d of shape %v", bias.Shape(), axis, x.Shape())
			}
			return add.Binary(x, reshaped(bias, padded(bias.Shape(), len(x.Shape())-axis)))
		}}
	}
}

// padded appends ones to shape until it has this rank.
func padded(shape []int, rank int) []int {
	return slices.Concat(shape, slices.Repeat([]int{1}, rank-len(shape)))
}

func biasAddGrad[T spec.Number](attrs Attrs) *Kernel {
	axisOf := channelAxis(attrs)
	return &Kernel{Unary: func(dy spec.Tensor) (spec.Tensor, error) {
		axis, err := axisOf(dy)
		if err != nil {
			return spec.Dead, err
		}
		return reduce(dy, withoutAxis(upTo(len(dy.Shape())), axis), false, 0, plus[T])
	}}
}
