package dataset

// The datasets that rearrange the elements of others.

import (
	"cmp"
	"io"
	"strconv"
	"unsafe"

	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
)

func unchanged(o *operands) starter {
	source := o.dataset()
	o.length = source.length
	return func(prefix *path) producer { return source.iterate(prefix).Next }
}

// For the next three, a negative count stands for infinity.

func taken(o *operands) starter {
	source, count := o.dataset(), o.integer("count")
	o.length = source.length.atMost(limit(count))
	return func(prefix *path) producer {
		input, given := source.iterate(prefix), int64(0)
		return func(step *kernels.Step) ([]spec.Tensor, error) {
			if given == count {
				return nil, io.EOF
			}
			given++
			return input.Next(step)
		}
	}
}

func skipped(o *operands) starter {
	source, count := o.dataset(), o.integer("count")
	o.length = source.length.without(limit(count))
	return func(prefix *path) producer {
		if count < 0 {
			return ended
		}
		input, left := source.iterate(prefix), count
		return func(step *kernels.Step) ([]spec.Tensor, error) {
			for ; left > 0; left-- {
				if _, err := input.Next(step); err != nil {
					return nil, err
				}
			}
			return input.Next(step)
		}
	}
}

func repeated(o *operands) starter {
	source, count := o.dataset(), o.integer("count")
	o.length = source.length.times(limit(count))
	return func(prefix *path) producer {
		input, passes, isEmpty := source.iterate(prefix), int64(0), true
		return func(step *kernels.Step) ([]spec.Tensor, error) {
			for ; passes != count; passes++ {
				element, err := input.Next(step)
				if !isEnd(err) || isEmpty && count < 0 {
					isEmpty = false
					return element, err
				}
				input, isEmpty = source.iterate(prefix), true
			}
			return nil, io.EOF
		}
	}
}

const bytesPerRow = int(unsafe.Sizeof(spec.Tensor{}))

func batched(o *operands) starter {
	source, size, dropsRemainder := o.dataset(), o.integer("batch_size"), spec.Item[bool](o.scalar("drop_remainder"))
	o.require(size > 0, "the batch_size must be positive, not %d", size)
	o.length = source.length.inBatches(size, dropsRemainder)
	return func(prefix *path) producer {
		input := source.iterate(prefix)
		return func(step *kernels.Step) ([]spec.Tensor, error) {
			columns := make([][]spec.Tensor, len(source.types))
			for row := range size {
				element, err := input.Next(step)
				if isEnd(err) && len(columns[0]) > 0 && !dropsRemainder {
					break
				}
				if err != nil {
					return nil, err
				}
				for i, component := range element {
					columns[i] = append(columns[i], component)
					values := int(row+1) * max(1, component.Size())
					if err := cmp.Or(limits.Elements.Check(values), spend(step, bytesPerRow+component.Bytes())); err != nil {
						return nil, err
					}
				}
			}
			return stacked(columns)
		}
	}
}

func stacked(columns [][]spec.Tensor) (batch []spec.Tensor, err error) {
	batch = make([]spec.Tensor, len(columns))
	for i := 0; i < len(columns) && err == nil; i++ {
		first := columns[i][0]
		if first.IsOpaque() {
			return nil, spec.Unsupportedf("a batch of %v", first)
		}
		batch[i], err = arith.Stack(first.DType(), first.Shape(), columns[i])
	}
	return batch, err
}

func unbatched(o *operands) starter {
	source := o.dataset()
	if source.length == endless {
		o.length = endless
	}
	for _, shape := range source.shapes {
		if dims := shape.GetDim(); len(dims) > 0 && dims[0].GetSize() > 0 {
			o.length = source.length.times(cardinality(dims[0].GetSize()))
		}
	}
	return func(prefix *path) producer {
		input, row, rows := source.iterate(prefix), 0, 0
		var batch []spec.Tensor
		return func(step *kernels.Step) (_ []spec.Tensor, err error) {
			for row == rows {
				if batch, err = input.Next(step); err != nil {
					return nil, err
				}
				row = 0
				if rows, err = commonRows(batch); err != nil {
					return nil, err
				}
			}
			row++
			return rowOf(batch, row-1), nil
		}
	}
}

// inputs iterates several datasets, whose prefixes their positions tell apart.
func inputs(prefix *path, sources ...*dataset) []*Iterator {
	iterators := make([]*Iterator, len(sources))
	for i, source := range sources {
		iterators[i] = source.iterate(&path{prefix, "[" + strconv.Itoa(i) + "]"})
	}
	return iterators
}

func concatenated(o *operands) starter {
	first, second := o.dataset(), o.dataset()
	o.check(VerifyTypesMatch(first.types, second.types))
	o.length = first.length.plus(second.length)
	return func(prefix *path) producer {
		parts := inputs(prefix, first, second)
		return func(step *kernels.Step) ([]spec.Tensor, error) {
			if element, err := parts[0].Next(step); !isEnd(err) {
				return element, err
			}
			return parts[1].Next(step)
		}
	}
}

func zipped(o *operands) starter {
	sources := make([]*dataset, len(o.rest))
	o.length = endless
	for i := range sources {
		sources[i] = o.dataset()
		o.length = o.length.atMost(sources[i].length)
	}
	return func(prefix *path) producer {
		parts := inputs(prefix, sources...)
		return func(step *kernels.Step) (joined []spec.Tensor, firstErr error) {
			// The parts after one that fails are read too, so that they stay in step.
			for _, part := range parts {
				element, err := part.Next(step)
				if joined, firstErr = append(joined, element...), cmp.Or(firstErr, err); isEnd(err) || spec.CodeOf(err) == spec.ResourceExhausted {
					break
				}
			}
			return joined, firstErr
		}
	}
}
