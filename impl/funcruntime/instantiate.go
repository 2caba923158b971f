package funcruntime

import (
	"cmp"
	"context"

	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Handle stands for an instantiation in a Process, which never reuses one.
type Handle uint64

// InvalidHandle stands for no instantiation.
const InvalidHandle = ^Handle(0)

// InstantiateOptions says where, from what and with whose state to instantiate.
type InstantiateOptions struct {
	// Target is a device's name. Empty means the runtime's own.
	Target string
	// Overlay replaces the library, for nested calls too. Two overlays of equal
	// content are still two.
	Overlay *function.Library
	// StateHandle keeps the state in kernels apart from that of other values.
	StateHandle string
}

type instanceKey struct {
	canonical string
	library   *function.Library
}

type instance struct {
	key        instanceKey
	handle     Handle
	references int      // guarded by the process's mutex
	runtime    *Runtime // nil if the device is another process's
	function   *executor.Function
	remote     LocalHandle
}

// Instantiate binds a function's attrs. The same function, attrs and options give
// the same handle, until it has been released as often as it was given.
func (r *Runtime) Instantiate(ctx context.Context, f *pb.NameAttrList, opts InstantiateOptions) (Handle, error) {
	p := r.process
	opts.Target = cmp.Or(opts.Target, r.device.Name)
	key := instanceKey{
		canonical: function.CanonicalKey(spec.Instantiation{Function: f, Target: opts.Target, StateHandle: opts.StateHandle}),
		library:   cmp.Or(opts.Overlay, r.Library()),
	}
	if shared := p.acquire(key, nil); shared != nil {
		return shared.handle, nil
	}
	// This may take a round trip, so no lock is held and another caller may win.
	fresh := &instance{key: key, runtime: p.Runtime(opts.Target)}
	var err error
	switch {
	case fresh.runtime != nil:
		fresh.function, err = fresh.runtime.prepare(key.library, f)
	case p.config.Distributed != nil:
		fresh.remote, err = p.config.Distributed.Instantiate(ctx, key.library, f, opts)
	default:
		err = spec.Errorf(spec.Internal, "the process has no device %q, and no distributed runtime", opts.Target)
	}
	if err != nil {
		return InvalidHandle, err
	}
	winner := p.acquire(key, fresh)
	if winner != fresh {
		_ = p.free(ctx, fresh) // the caller has what it asked for
	}
	return winner.handle, nil
}

func (r *Runtime) prepare(library *function.Library, f *pb.NameAttrList) (*executor.Function, error) {
	var custom kernels.Factory
	if create := r.process.config.KernelCreator; create != nil {
		custom = func(n graph.Node) (kernels.Kernel, error) { return create(r, n) }
	}
	return executor.PrepareFunction(library, f, custom)
}

// acquire adds a reference to the instance of key. If there is none, fresh, which
// may be nil, becomes it.
func (p *Process) acquire(key instanceKey, fresh *instance) *instance {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	found := p.byKey[key]
	if found == nil {
		if found = fresh; found == nil {
			return nil
		}
		found.handle = p.next
		p.next++
		p.byKey[key], p.byHandle[found.handle] = found, found
	}
	found.references++
	return found
}

// Release undoes one Instantiate. The last release frees the instantiation and its
// state, though runs that have begun finish. An unknown handle gives NotFound.
func (r *Runtime) Release(ctx context.Context, h Handle) error {
	unused, err := r.process.drop(h)
	if unused == nil {
		return err
	}
	return r.process.free(ctx, unused)
}

// drop removes a reference, and returns the instance if that was its last.
func (p *Process) drop(h Handle) (*instance, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	found := p.byHandle[h]
	if found == nil {
		return nil, unknownHandle(h)
	}
	if found.references--; found.references > 0 {
		return nil, nil
	}
	delete(p.byKey, found.key)
	delete(p.byHandle, h)
	return found, nil
}

func (p *Process) free(ctx context.Context, unused *instance) error {
	if unused.runtime != nil {
		return nil
	}
	return p.config.Distributed.Release(ctx, unused.remote)
}

func (p *Process) find(h Handle) (*instance, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if found := p.byHandle[h]; found != nil {
		return found, nil
	}
	return nil, unknownHandle(h)
}

func unknownHandle(h Handle) error {
	return spec.Errorf(spec.NotFound, "handle %d is invalid or has been released", int64(h))
}

// Body returns an instantiation on r's own device, and nil for any other handle.
// The body stays valid after a release.
func (r *Runtime) Body(h Handle) *graph.Body {
	if found, err := r.process.find(h); err == nil && found.runtime == r {
		return found.function.Body
	}
	return nil
}

// DebugString shows the instantiation that Body returns, or says that there is none.
func (r *Runtime) DebugString(h Handle) string {
	body := r.Body(h)
	if body == nil {
		return "no such instantiation on " + r.device.Name
	}
	return function.DebugStringNodes(body.Export().Nodes)
}
