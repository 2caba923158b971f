package executor

import (
	"slices"
	"strings"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func transferKey(n graph.Node) kernels.Key {
	text := func(attr string) string { return string(n.Attr(attr).GetS()) }
	return kernels.Key{From: text("send_device"), To: text("recv_device"), Name: text("tensor_name")}
}

func errNoRendezvous() error { return spec.Errorf(spec.Internal, "the run has no rendezvous") }

// send passes deadness on too, or the receiver would wait for ever.
func (m *machine) send(key kernels.Key, value spec.Tensor, arrived state) error {
	switch {
	case arrived == absent:
		return nil
	case m.step.Rendezvous == nil:
		return errNoRendezvous()
	case arrived == dead:
		value = spec.Dead
	}
	return m.step.Rendezvous.Send(key, value)
}

func (m *machine) receive(r *routine, in *instruction, out *slot) (err error) {
	if m.step.Rendezvous == nil {
		return errNoRendezvous()
	}
	if out.tensor, err = m.step.Recv(r.keys[in.extra]); err != nil {
		return err
	}
	if out.state = live; out.tensor.IsDead() {
		out.state = dead
	} else if want := r.g.Node(in.node).OutputTypes()[0]; out.tensor.DType() != want {
		return spec.Errorf(spec.Internal, "it receives %s, but was sent %v", spec.DTypeName(want), out.tensor)
	}
	return nil
}

func isSend(op string) bool { return builtins[op] == opSend }
func isRecv(op string) bool { return strings.HasSuffix(op, "Recv") && builtins[op] == opRecv }

// findWaiting lists the Recv nodes, and the nodes whose functions may reach one.
func (c *compiler) findWaiting() {
	for _, step := range c.schedule.Steps {
		if step.Kind != flow.Visit {
			continue
		}
		n := c.g.Node(step.ID)
		if isRecv(n.Op()) || n.Class().IsFunctional() && !c.linker.noneWaits && c.linker.mayWait(n.Callees()) ||
			c.linker.mayWaitInDataset(n.Op()) {
			if c.waiting == nil {
				c.waiting = map[graph.ID]bool{}
			}
			c.waiting[n.ID] = true
		}
	}
}

// mayWaitInDataset reports whether op runs the functions of a dataset, which may be any of the library's.
func (l *linker) mayWaitInDataset(op string) bool {
	readsDataset := op == "ReduceDataset" || strings.HasPrefix(op, "IteratorGetNext")
	return readsDataset && l.library.HasOp(isRecv)
}

// mayWait reads definitions, because callees are instantiated only when they run.
func (l *linker) mayWait(refs []*pb.NameAttrList) bool {
	var seen []string
	if l.neverWaits == nil {
		l.neverWaits = map[string]bool{}
	}
	for pending := slices.Clip(refs); len(pending) > 0; {
		ref := pending[0]
		pending = appendFunctions(pending[1:], ref.GetAttr())
		f := l.library.Find(ref.GetName())
		if f == nil || l.neverWaits[ref.GetName()] {
			continue
		}
		l.neverWaits[ref.GetName()], seen = true, append(seen, ref.GetName())
		if name := l.library.FindGradient(ref.GetName()); name != "" {
			pending = append(pending, &pb.NameAttrList{Name: name})
		}
		for _, attr := range f.Def.GetSignature().GetAttr() {
			pending = appendFunctions(pending, pb.Attrs{"": attr.GetDefaultValue()})
		}
		for _, n := range f.Def.GetNodeDef() {
			switch op := n.GetOp(); {
			case isRecv(op) || l.mayWaitInDataset(op):
				for _, name := range seen {
					delete(l.neverWaits, name)
				}
				return true
			case l.library.Find(op) != nil:
				pending = append(pending, &pb.NameAttrList{Name: op, Attr: n.GetAttr()})
			case len(n.GetAttr()) > 2: // as has every op that runs functions
				pending = appendFunctions(pending, n.Attr)
			}
		}
	}
	return false
}

func appendFunctions(refs []*pb.NameAttrList, attrs pb.Attrs) []*pb.NameAttrList {
	for _, value := range attrs {
		if ref := value.GetFunc(); ref != nil {
			refs = append(refs, ref)
		}
		refs = append(refs, value.GetList().GetFunc()...)
	}
	return refs
}

// checkSenders declines a Program that waits though nothing in it can send, as
// one partition of a larger graph does. Nobody else can reach its rendezvous.
func checkSenders(main *routine, schedule *graph.Schedule) error {
	if !main.mayWait() || main.g.Library.HasOp(isSend) {
		return nil
	}
	sent := map[kernels.Key]bool{}
	var receivers []graph.Node
	for _, step := range schedule.Steps {
		if step.Kind != flow.Visit {
			continue
		}
		if n := main.g.Node(step.ID); isSend(n.Op()) {
			sent[transferKey(n)] = true
		} else if isRecv(n.Op()) {
			receivers = append(receivers, n)
		}
	}
	for _, n := range receivers {
		if !sent[transferKey(n)] {
			return spec.AtNode(n.Name(), spec.Unsupportedf("a Recv whose Send is not part of the run"))
		}
	}
	if len(sent) == 0 {
		return spec.Unsupportedf("a function with a Recv whose Send is not part of the run")
	}
	return nil
}
