package lowering

// Planning decides what is lowered and how large the result is, before any node
// is written. It visits each instantiation once, however often it is called.

import (
	"context"
	"fmt"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

// A site is a functional node that is to be lowered.
type site struct {
	node    graph.Node
	callees []callee
}

type callee struct {
	ref *pb.NameAttrList
	*template
}

// A template is an instantiation, ready to be inlined many times.
type template struct {
	body       *graph.Body
	schedule   *graph.Schedule
	staysACall bool
	// cycleHead is the outermost function, open at the time, that this one leads back to.
	cycleHead *template
	size      int
	marker    string
	sites     []*site    // by node; nil for those that are copied
	attrs     []pb.Attrs // by node; nil for those that are dropped
	effects   []graph.ID // outside the body's own loops
}

// size bounds the number of nodes that lowering s adds.
func (s *site) size() int {
	if s == nil {
		return 0
	}
	size := 0
	for _, c := range s.callees {
		size += c.size + 3
	}
	if class := s.node.Class(); class != flow.DirectCall && class != flow.PartitionedCall {
		size += 4 + len(s.callees) + 3*(len(s.node.Inputs())+len(s.node.OutputTypes()))
	}
	return size
}

type planner struct {
	ctx       context.Context
	library   *function.Library
	opts      spec.LowerOptions
	templates map[string]*template
	stack     []*template
	open      map[string]int // function name to position in stack

	takesCustomOps bool
}

// planSite returns nil for a node that stays as it is.
func (p *planner) planSite(n graph.Node) (*site, error) {
	if !p.selects(n) {
		return nil, nil
	}
	if n.Class() == flow.While && n.Attr("parallel_iterations").GetI() < 1 {
		return nil, n.Errorf(spec.InvalidArgument, "parallel_iterations must be at least 1")
	}
	s := &site{node: n}
	for i, ref := range n.Callees() {
		t, err := p.planFunction(ref)
		if err == nil {
			err = n.CheckCallee(i, t.body)
		}
		if err != nil {
			return nil, p.blame(n, err)
		}
		s.callees = append(s.callees, callee{ref, t})
	}
	if isCall(n) && s.callees[0].staysACall {
		return nil, nil
	}
	return s, nil
}

// blame names the outermost node alone, which keeps deep chains linear.
func (p *planner) blame(n graph.Node, err error) error {
	if len(p.stack) > 1 {
		return err
	}
	if len(p.stack) == 1 {
		return fmt.Errorf("function %q: %w", p.stack[0].body.Name, spec.AtNode(n.Name(), err))
	}
	return spec.AtNode(n.Name(), err)
}

func isCall(n graph.Node) bool {
	return n.Class() == flow.DirectCall || n.Class() == flow.PartitionedCall
}

func (p *planner) selects(n graph.Node) bool {
	switch {
	case !n.Class().IsFunctional(), n.Class() == flow.Gradient:
		return false
	case len(n.Attr("_tpu_replicate").GetS()) > 0, len(n.Attr("_xla_compile_id").GetS()) > 0, n.Attr("_XlaMustCompile").GetB():
		return false
	case !p.opts.MarkedOnly:
		return true
	case isCall(n):
		return n.Attr(spec.LowerAsMultiDeviceFunction).GetB()
	}
	return n.Attr(spec.LowerUsingSwitchMerge).GetB()
}

func (p *planner) planFunction(ref *pb.NameAttrList) (*template, error) {
	// Recursion goes by name, because attrs can differ at every level.
	at, recursive := p.open[ref.GetName()]
	if recursive {
		p.markCycle(at)
	}
	key := function.CanonicalKey(spec.Instantiation{Function: ref})
	if t := p.templates[key]; t != nil {
		// A function that is already planned may lead back to one that is still open.
		for head := t.cycleHead; head != nil; head = head.cycleHead {
			if at, isOpen := p.open[head.body.Name]; isOpen {
				p.markCycle(at)
				break
			}
		}
		return t, nil
	}
	if err := p.ctx.Err(); err != nil {
		return nil, err
	}
	if err := limits.CallDepth.Check(len(p.stack) + 1); err != nil {
		return nil, err
	}
	body, isOutline, err := p.instantiate(ref)
	if err != nil {
		return nil, err
	}
	t := &template{body: body, staysACall: recursive || isOutline || p.library.Find(body.Name).Def.GetAttr()["_noinline"].GetB()}
	p.templates[key] = t
	if t.staysACall {
		return t, nil
	}
	p.open[body.Name], p.stack = len(p.stack), append(p.stack, t)
	err = p.planBody(t)
	p.stack = p.stack[:len(p.stack)-1]
	delete(p.open, body.Name)
	if t.staysACall {
		t.size = 0
	}
	return t, err
}

// instantiate gives only the outline of a function with a custom op. That cannot be
// inlined, as nothing says which port an output's name stands for.
func (p *planner) instantiate(ref *pb.NameAttrList) (body *graph.Body, isOutline bool, err error) {
	body, err = graph.Instantiate(p.library, ref)
	if f := p.library.Find(ref.GetName()); spec.CodeOf(err) == spec.NotFound && p.takesCustomOps && f != nil && graph.HasCustomOp(p.library, f) {
		body, err = graph.Outline(f, ref.GetAttr())
		return body, true, err
	}
	return body, false, err
}

// markCycle notes that the function being planned leads back to an open one.
func (p *planner) markCycle(at int) {
	p.stack[at].staysACall = true
	for _, t := range p.stack[at+1:] {
		if t.staysACall = true; t.cycleHead == nil || at < p.open[t.cycleHead.body.Name] {
			t.cycleHead = p.stack[at]
		}
	}
}

func (p *planner) planBody(t *template) (err error) {
	if t.schedule, err = t.body.ScheduleCall(); err != nil {
		return err
	}
	t.marker = markerFor(t.body.Graph)
	t.sites, t.attrs = make([]*site, t.body.Len()), make([]pb.Attrs, t.body.Len())
	size := 0
	for _, step := range t.schedule.Steps {
		if step.Kind != flow.Visit || t.body.Node(step.ID).Class() == flow.Argument {
			continue
		}
		n := t.body.Node(step.ID)
		if t.sites[n.ID], err = p.planSite(n); err != nil {
			return err
		}
		if t.attrs[n.ID] = n.Attrs(); t.attrs[n.ID] == nil {
			t.attrs[n.ID] = pb.Attrs{}
		}
		size = min(size+1+t.sites[n.ID].size(), limits.InlinedNodes.Get()+1)
	}
	t.size = size
	for _, id := range t.body.Effects() {
		if t.schedule.FrameOf(id) == 0 {
			t.effects = append(t.effects, id)
		}
	}
	return nil
}
