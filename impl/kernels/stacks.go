package kernels

import (
	"slices"
	"sync"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/spec"
)

func init() {
	registerAll(map[string]Factory{
		"StackV2":      newStack,
		"StackPushV2":  fixed(locking("a stack", (*stack).push)),
		"StackPopV2":   fixed(locking("a stack", (*stack).pop)),
		"StackCloseV2": fixed(locking("a stack", (*stack).close)),
	})
}

// locking runs op on the resource that is the first input, with its lock held and
// with the other inputs.
func locking[R sync.Locker](kind string, op func(resource R, in, out []spec.Tensor) error) Kernel {
	return func(_ *Step, in, out []spec.Tensor) error {
		resource, err := content[R](in[0], kind)
		if err != nil {
			return err
		}
		resource.Lock()
		defer resource.Unlock()
		return op(resource, in[1:], out)
	}
}

type stack struct {
	sync.Mutex
	dtype    spec.DType
	capacity int // no bound if negative
	items    []spec.Tensor
	closed   bool
}

func newStack(n graph.Node) (Kernel, error) {
	dtype := n.Attr("elem_type").GetType()
	return func(_ *Step, in, out []spec.Tensor) error {
		capacity, err := scalarInt(in[0], "greatest size")
		out[0] = spec.Opaque(spec.Resource, &stack{dtype: dtype, capacity: capacity})
		return err
	}, nil
}

func (s *stack) push(in, out []spec.Tensor) error {
	if err := checkDType("stack", s.dtype, in[0].DType()); err != nil {
		return err
	}
	switch {
	case s.closed:
		return invalid("the stack is closed")
	case len(s.items) == s.capacity:
		return invalid("the stack is full at %d items", s.capacity)
	}
	s.items, out[0] = append(s.items, in[0]), in[0]
	return nil
}

func (s *stack) pop(_, out []spec.Tensor) error {
	last := len(s.items) - 1
	if last < 0 {
		return invalid("the stack is empty or closed")
	}
	out[0] = s.items[last]
	s.items = slices.Delete(s.items, last, last+1)
	return nil
}

func (s *stack) close(_, _ []spec.Tensor) error {
	s.items, s.closed = nil, true
	return nil
}
