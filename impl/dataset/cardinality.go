package dataset

import (
	"math"
	"math/bits"

	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
)

// A cardinality is the number of a dataset's elements, as far as that follows without running a function.
type cardinality int64

const (
	endless cardinality = -1
	unknown cardinality = -2
)

func exactly(count uint64) cardinality {
	if count > math.MaxInt64 {
		return unknown
	}
	return cardinality(count)
}

// limit reads the count of a take, a skip or a repeat, which is endless if negative.
func limit(count int64) cardinality { return max(endless, cardinality(count)) }

func (c cardinality) plus(other cardinality) cardinality {
	switch {
	case c == endless || other == endless:
		return endless
	case c == unknown || other == unknown:
		return unknown
	}
	return exactly(uint64(c) + uint64(other))
}

// times takes an unknown number not to be zero, as TensorFlow does.
func (c cardinality) times(other cardinality) cardinality {
	switch {
	case c == 0 || other == 0:
		return 0
	case c == endless || other == endless:
		return endless
	case c == unknown || other == unknown:
		return unknown
	}
	if overflow, product := bits.Mul64(uint64(c), uint64(other)); overflow == 0 {
		return exactly(product)
	}
	return unknown
}

func (c cardinality) atMost(other cardinality) cardinality {
	if c == unknown || other == unknown {
		return unknown
	}
	return cardinality(min(uint64(c), uint64(other))) // as which endless is the largest
}

func (c cardinality) without(skipped cardinality) cardinality {
	switch {
	case c < 0:
		return c
	case skipped == endless:
		return 0
	}
	return max(0, c-skipped)
}

func (c cardinality) inBatches(size int64, dropsRemainder bool) cardinality {
	if c <= 0 || size <= 0 {
		return c
	}
	if dropsRemainder {
		return c / cardinality(size)
	}
	return (c-1)/cardinality(size) + 1
}

func measure(_ *kernels.Step, o *operands, out []spec.Tensor) error {
	out[0] = spec.Scalar(int64(o.dataset().length))
	return o.err
}
