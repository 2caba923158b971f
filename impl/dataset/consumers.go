package dataset

// The ops that read a dataset.

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
)

var rootPrefix = &path{name: "Iterator"}

func reduce(step *kernels.Step, o *operands, out []spec.Tensor) error {
	source, state, f := o.dataset(), o.state(), o.function()
	if o.err != nil {
		return o.err
	}
	if len(f.body.RetTypes) != len(state) {
		return invalid("function %q returns %d tensors for a state of %d", f.body.Name, len(f.body.RetTypes), len(state))
	}
	for input := source.iterate(rootPrefix); ; {
		element, err := input.Next(step)
		if isEnd(err) {
			copy(out, state)
			return o.verify(state)
		}
		if err != nil {
			return err
		}
		if state, err = f.Consume(step, slices.Concat(state, element)); err != nil {
			return err
		}
	}
}

// A handle is the content of an iterator resource. While it is read, it is a key in
// the context, so that a function of its dataset cannot wait for it for ever.
type handle struct {
	structure
	busy     chan struct{} // a lock that a run can give up waiting for
	iterator *Iterator     // nil until MakeIterator has run
}

func newHandle(_ *kernels.Step, o *operands, out []spec.Tensor) error {
	out[0] = spec.Opaque(spec.Resource, &handle{structure: o.structure, busy: make(chan struct{}, 1)})
	return nil
}

func withHandle(step *kernels.Step, t spec.Tensor, use func(*handle) error) error {
	h, ok := t.Elements().(*handle)
	if !ok {
		return invalid("the %v is not an iterator", t)
	}
	if step.Context.Value(h) != nil {
		return spec.Errorf(spec.FailedPrecondition, "the iterator is used by a function of its own dataset")
	}
	select {
	case h.busy <- struct{}{}:
		defer func() { <-h.busy }()
		return use(h)
	case <-step.Context.Done():
		return step.Context.Err()
	}
}

func initialize(step *kernels.Step, o *operands, _ []spec.Tensor) error {
	source := o.dataset()
	return withHandle(step, o.next(), func(h *handle) error {
		err := cmp.Or(o.err, VerifyTypesMatch(h.types, source.types), VerifyShapesCompatible(h.shapes, source.shapes))
		if err == nil {
			h.iterator = source.iterate(rootPrefix)
		}
		return err
	})
}

// read returns no element at the end of the sequence.
func read(step *kernels.Step, o *operands) (element []spec.Tensor, err error) {
	err = withHandle(step, o.next(), func(h *handle) (err error) {
		if h.iterator == nil {
			return spec.Errorf(spec.FailedPrecondition, "the iterator has no dataset; run MakeIterator first")
		}
		reading := *step
		reading.Context = context.WithValue(step.Context, h, true)
		if element, err = h.iterator.Next(&reading); err != nil {
			return err
		}
		return o.verify(element)
	})
	if isEnd(err) {
		return nil, nil
	}
	return element, err
}

func getNext(step *kernels.Step, o *operands, out []spec.Tensor) error {
	element, err := read(step, o)
	if err == nil && element == nil {
		return spec.Errorf(spec.OutOfRange, "the sequence has ended")
	}
	copy(out, element)
	return err
}

func getNextAsOptional(step *kernels.Step, o *operands, out []spec.Tensor) error {
	element, err := read(step, o)
	out[0] = kernels.NewOptional(element...)
	return err
}
