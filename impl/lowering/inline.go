package lowering

import (
	"cmp"
	"maps"
	"strings"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// call writes a call of f, inlined if it may be, and returns the name of the
// node that has its results.
func (w *writer) call(f callee, p place, inputs []string) string {
	if f.staysACall {
		return w.add(p.name, f.ref.GetName(), p.device, f.ref.GetAttr(), inputs...)
	}
	in := inliner{writer: w, template: f.template, at: p, names: make([]string, f.body.Len())}
	in.gate = w.gather(p.scope+"inputs", p.device, f.body.ArgTypes, inputs)
	for _, step := range f.schedule.Steps {
		if step.Kind == flow.Visit && f.body.Node(step.ID).Class() != flow.Argument {
			in.copyNode(f.body.Node(step.ID))
		}
	}
	return w.gather(p.name, p.device, f.body.RetTypes, in.outputs())
}

// An inliner writes one copy of a function's body.
type inliner struct {
	*writer
	*template
	at         place
	gate       string
	names      []string
	frameGates map[int32]string
}

func (in *inliner) rename(name string) string { return in.at.scope + "/" + name }

func (in *inliner) name(id graph.ID) string {
	if in.names[id] == "" {
		in.names[id] = in.rename(in.body.Node(id).Name())
	}
	return in.names[id]
}

func (in *inliner) tensor(e graph.Endpoint) string {
	switch {
	case in.body.Node(e.Node).Class() != flow.Argument:
		return spec.TensorName(in.name(e.Node), int(e.Port))
	case e.Port == spec.ControlPort:
		return "^" + in.gate
	}
	return spec.TensorName(in.gate, int(e.Node))
}

func (in *inliner) copyNode(n graph.Node) {
	name, device := in.name(n.ID), cmp.Or(n.Def().GetDevice(), in.at.device)
	inputs := make([]string, len(n.Edges()), max(1, len(n.Edges())))
	for i, e := range n.Edges() {
		inputs[i] = in.tensor(e)
	}
	if len(inputs) == 0 {
		inputs = append(inputs, "^"+in.gate)
	}
	switch s := in.sites[n.ID]; {
	case s != nil:
		in.lower(s, in.place(name, in.template.marker, device), inputs)
	case n.Class() == flow.ControlTrigger:
		// A trigger is live whatever its inputs, but a dead call must not run.
		trigger := in.add(name+in.template.marker+"trigger", n.Op(), device, in.attrs[n.ID], inputs...)
		in.add(name, "NoOp", device, nil, "^"+trigger, "^"+in.gateIn(in.schedule.FrameOf(n.ID)))
	default:
		in.add(name, n.Op(), device, in.renameInAttrs(n), inputs...)
		keepAnnotations(in.nodes[len(in.nodes)-1], n.Def())
	}
}

// keepAnnotations carries over the fields that lowering does not read.
func keepAnnotations(copied, original *pb.NodeDef) {
	copied.ExperimentalDebugInfo, copied.ExperimentalType = original.ExperimentalDebugInfo, original.ExperimentalType
	if unknown := original.ProtoReflect().GetUnknown(); len(unknown) > 0 {
		copied.ProtoReflect().SetUnknown(unknown)
	}
}

// gateIn returns a node in one of the body's frames that is as live as the call.
func (in *inliner) gateIn(id int32) string {
	if name, ok := in.frameGates[id]; ok {
		return name
	}
	if in.frameGates == nil {
		in.frameGates = map[int32]string{}
	}
	if id == 0 {
		in.frameGates[id] = in.constant(in.at, in.gate)
		return in.frameGates[id]
	}
	frame := &in.schedule.Frames[id]
	attrs := enterAttrs(spec.Bool, in.rename(frame.Name), in.body.Node(frame.Enters[0]).Attr("parallel_iterations"), true)
	name := in.addPart(in.at, "gate", int(id), "Enter", attrs, in.gateIn(frame.Parent))
	in.frameGates[id] = name
	return name
}

// renameInAttrs adapts the attrs that name a frame or other nodes of the body.
func (in *inliner) renameInAttrs(n graph.Node) pb.Attrs {
	attrs := in.attrs[n.ID]
	colocation := attrs["_class"].GetList().GetS()
	if n.Class() != flow.Enter && len(colocation) == 0 {
		return attrs
	}
	attrs = maps.Clone(attrs)
	if n.Class() == flow.Enter {
		attrs["frame_name"] = pb.StringAttr(in.rename(string(attrs["frame_name"].GetS())))
	}
	if len(colocation) > 0 {
		groups := &pb.AttrValue_ListValue{}
		for _, group := range colocation {
			// A group must name a node that the lowered graph has.
			peer, err := in.body.Find(strings.TrimPrefix(string(group), "loc:@"))
			if err == nil && in.attrs[peer.ID] != nil {
				groups.S = append(groups.S, []byte("loc:@"+in.name(peer.ID)))
			}
		}
		attrs["_class"] = pb.ListAttr(groups)
	}
	return attrs
}

// outputs returns the inputs of the node that stands for the finished call.
func (in *inliner) outputs() []string {
	inputs := make([]string, 0, len(in.body.Results)+len(in.effects)+1)
	for _, result := range in.body.Results {
		inputs = append(inputs, in.tensor(result))
	}
	results := len(inputs)
	for _, id := range in.effects {
		inputs = append(inputs, in.tensor(graph.Endpoint{Node: id, Port: spec.ControlPort}))
	}
	// An effect on a side that the body did not take is dead, yet the call is not.
	if len(in.effects) > 0 && (in.body.Has(flow.Switch) || in.body.Has(flow.SwitchN) || in.body.Has(flow.Recv)) {
		trigger := in.add(in.at.scope+"effects", "ControlTrigger", in.at.device, nil, inputs[results:]...)
		inputs = append(inputs[:results:results], "^"+trigger)
	}
	if results == 0 {
		inputs = append(inputs, "^"+in.gate)
	}
	return inputs
}
