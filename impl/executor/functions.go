package executor

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/gradient"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/guard"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

// A linker compiles each instantiation once for a Program.
type linker struct {
	library      *function.Library
	createKernel kernels.Factory // may be nil
	mutex        sync.Mutex
	linked       map[string]callee
	memory       guard.Meter     // of the constants
	noneWaits    bool            // known beforehand of all functions, which saves a search
	neverWaits   map[string]bool // by function name
}

type callee struct {
	*routine
	body *graph.Body
	// misfit is a mismatch with the calling node, which counts only if the
	// function is run.
	misfit error
}

func (l *linker) link(ref *pb.NameAttrList) (callee, error) {
	key := function.CanonicalKey(spec.Instantiation{Function: ref})
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if f, ok := l.linked[key]; ok {
		return f, nil
	}
	body, err := gradient.Instantiate(l.library, ref)
	if err != nil {
		return callee{}, err
	}
	schedule, err := body.ScheduleCall()
	if err != nil {
		return callee{}, err
	}
	return l.add(key, body, schedule)
}

// add compiles a body. The caller holds the mutex.
func (l *linker) add(key string, body *graph.Body, schedule *graph.Schedule) (callee, error) {
	args := make([]graph.Endpoint, len(body.ArgTypes))
	for i := range args {
		args[i].Node = graph.ID(i)
	}
	r, err := compile(body.Graph, schedule, l, args, body.Results)
	if err != nil {
		return callee{}, fmt.Errorf("function %q: %w", body.Name, err)
	}
	if l.linked == nil {
		l.linked = map[string]callee{}
	}
	l.linked[key] = callee{routine: r, body: body}
	return l.linked[key], nil
}

// A callSite links a node's functions when it first runs, so recursion ends.
type callSite struct {
	node    graph.Node
	linker  *linker
	callees atomic.Pointer[[]callee]
}

func (s *callSite) link() (_ []callee, err error) {
	if linked := s.callees.Load(); linked != nil {
		return *linked, nil
	}
	refs := s.node.Callees()
	callees := make([]callee, len(refs))
	for i, ref := range refs {
		if callees[i], err = s.linker.link(ref); err != nil {
			return nil, err
		}
		callees[i].misfit = s.node.CheckCallee(i, callees[i].body)
	}
	s.callees.Store(&callees)
	return callees, nil
}

func (m *machine) runFunctional(r *routine, in *instruction, slots []slot) error {
	callees, err := r.sites[in.extra].link()
	if err != nil {
		return err
	}
	args, out, chosen := r.inputs(in), slots[in.out:], 0
	out[0].state = live // the control output, if there is no other
	switch in.op {
	case opWhile:
		copySlots(out, slots, args)
		return m.runWhile(&callees[0], &callees[1], out[:len(args)])
	case opIf:
		var holds bool
		if holds, err = arith.Truth(slots[in.a].tensor); !holds {
			chosen = 1
		}
		args = args[1:]
	case opCase:
		chosen, err = choose(slots[in.a].tensor, len(callees))
		args = args[1:]
	}
	if err != nil {
		return err
	}
	f := &callees[chosen]
	if f.misfit != nil {
		return f.misfit
	}
	if m.depth >= m.used { // a new level, as in deep recursion
		if err := m.spend(f.size * bytesPerSlot); err != nil {
			return err
		}
	}
	own := m.push(f.routine)
	copySlots(own[firstArgument:], slots, args)
	if err := m.call(f, own); err != nil {
		return err
	}
	copySlots(out, own, f.results)
	m.depth--
	return nil
}

func (m *machine) runWhile(cond, body *callee, variables []slot) error {
	if cond.misfit != nil {
		return cond.misfit
	}
	// The two never run at once, so the larger one's slots serve both.
	larger := cond.routine
	if body.size > cond.size {
		larger = body.routine
	}
	own := m.push(larger)
	args := own[firstArgument:][:len(variables)]
	for {
		copy(args, variables)
		if err := m.call(cond, own); err != nil {
			return err
		}
		if holds, err := arith.Truth(own[cond.results[0]].tensor); err != nil || !holds {
			m.depth--
			return err
		}
		if body.misfit != nil {
			return body.misfit
		}
		if err := m.call(body, own); err != nil {
			return err
		}
		copySlots(variables, own, body.results)
	}
}

func (m *machine) call(f *callee, slots []slot) error {
	if err := m.step.Context.Err(); err != nil {
		return err
	}
	if m.outer+m.depth > limits.CallDepth.Get()+1 {
		return limits.CallDepth.Passed()
	}
	depth := m.depth
	if err := m.run(f.routine, f.code, slots); err != nil {
		m.depth = depth - 1
		if m.outer+m.depth >= longestTrace {
			return err
		}
		return fmt.Errorf("function %q: %w", f.body.Name, err)
	}
	for i, at := range f.results {
		if slots[at].state != live {
			return spec.Errorf(spec.Internal, "result %d of function %q is dead", i, f.body.Name)
		}
	}
	return nil
}

// longestTrace is how many levels of calls an error names, besides the node
// that failed. Naming all would make deep recursion quadratic.
const longestTrace = 8

func (m *machine) blame(node string, err error) error {
	if coded, ok := err.(*spec.Error); ok && coded.Node != "" && m.outer+m.depth > longestTrace { //nolint:errorlint // only the outermost counts
		return err
	}
	return spec.AtNode(node, err)
}
