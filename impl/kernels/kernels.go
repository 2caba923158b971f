// Package kernels holds the ops that have state or several outputs, and lets a
// program add ops of its own.
package kernels

import (
	"context"
	"sync"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/guard"
	"github.com/tfconform/conform/spec"
)

// A Kernel computes one node whose inputs are all live. It must set every output,
// and keep neither slice. Several runs may call it at once.
type Kernel func(step *Step, in, out []spec.Tensor) error

// A Factory makes the kernel of a node, whose attrs and dtypes have been checked
// against its op's signature.
type Factory func(n graph.Node) (Kernel, error)

// A Step is what a kernel may use of the run that it is part of.
type Step struct {
	Context context.Context
	Device  *Resources // outlives the run

	ID         int64
	Container  *Resources  // lives as long as the step, which may span several runs
	Rendezvous *Rendezvous // nil if the caller of a function gave none

	// Depth counts the calls that enclose the kernel. A function that is called with
	// this step counts on from there, so that recursion through a kernel has a limit too.
	Depth int
	// Memory is the run's meter, for a kernel that allocates more than its outputs. It
	// may be nil, and only the kernel's own goroutine may use it.
	Memory *guard.Meter
	// OnWait, unless it is nil, is called when the kernel can do nothing but wait for a Send.
	OnWait func()
}

// LoadOrStore returns the resource of this name, which is fresh if there was none.
func (r *Resources) LoadOrStore(container, name string, fresh any) any {
	resource, _ := r.byName.LoadOrStore(resourceName{container, name}, fresh)
	return resource
}

var registry sync.Map // op name to Factory

// Register makes factory the one for op, in place of any other.
func Register(op string, factory Factory) { registry.Store(op, factory) }

// Lookup returns the registered factory of op, or nil.
func Lookup(op string) Factory {
	found, _ := registry.Load(op)
	factory, _ := found.(Factory)
	return factory
}

func registerAll(table map[string]Factory) {
	for op, factory := range table {
		Register(op, factory)
	}
}

// fixed is the factory of a kernel that reads no attr.
func fixed(kernel Kernel) Factory { return func(graph.Node) (Kernel, error) { return kernel, nil } }

func invalid(format string, args ...any) error {
	return spec.Errorf(spec.InvalidArgument, format, args...)
}
