package executor

import (
	"sync"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/gradient"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/guard"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Function is an instantiation prepared for repeated calls. It has kernels of
// its own, in its callees too, and is safe for concurrent use.
type Function struct {
	Body     *graph.Body
	mayWait  bool
	compiled func() (callee, error)
}

// PrepareFunction instantiates a function and checks its frames. Its kernels are
// made at the first call, by createKernel unless that is nil or gives nil, nil.
// Switch, Merge and the other ops that steer tokens have no kernel to replace.
func PrepareFunction(library *function.Library, ref *pb.NameAttrList, createKernel kernels.Factory) (*Function, error) {
	body, err := gradient.Instantiate(library, ref)
	if err != nil {
		return nil, err
	}
	schedule, err := body.ScheduleCall()
	if err != nil {
		return nil, err
	}
	l, key := &linker{library: library, createKernel: createKernel}, function.CanonicalKey(spec.Instantiation{Function: ref})
	return &Function{Body: body, mayWait: l.mayWait([]*pb.NameAttrList{ref}), compiled: sync.OnceValues(func() (callee, error) {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		compiled, err := l.add(key, body, schedule)
		if err != nil {
			return callee{}, err
		}
		return compiled, checkCalls(compiled.routine)
	})}, nil
}

// MayWait reports whether a call can reach a Recv.
func (f *Function) MayWait() bool { return f.mayWait }

// MakeKernels makes the kernels of the body now, if no call has.
func (f *Function) MakeKernels() error {
	_, err := f.compiled()
	return err
}

// Call runs the function as part of step, whose Context and Device must be set.
// observe may be nil. A dead result gives Internal.
func (f *Function) Call(step kernels.Step, observe Observer, args ...spec.Tensor) ([]spec.Tensor, error) {
	return f.call(step, observe, nil, args)
}

// call counts on from the caller's meter, if it is given one.
func (f *Function) call(step kernels.Step, observe Observer, memory *guard.Meter, args []spec.Tensor) ([]spec.Tensor, error) {
	if err := function.NewFrame(f.Body.ArgTypes, nil).SetArgs(args); err != nil {
		return nil, err
	}
	compiled, err := f.compiled()
	if err != nil {
		return nil, err
	}
	m := machines.Get().(*machine)
	defer machines.Put(m)
	defer m.reset()
	m.step, m.observe, m.outer = step, observe, step.Depth
	if memory != nil {
		m.memory = *memory
		defer func() { *memory = m.memory }()
	}
	slots := m.pushWith(compiled.routine, args)
	if err := m.call(&compiled, slots); err != nil {
		return nil, err
	}
	return compiled.collect(slots), nil
}
