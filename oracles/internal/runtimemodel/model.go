// Package runtimemodel says what trace a generated runtime script must give.
//
// The answer is itself a trace, which a case keeps beside its script. Compare
// reads it loosely where implementations may differ.
package runtimemodel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// AnyFailure is the code of a call that must fail, with a code of its choice.
const AnyFailure = "ANY"

// codeSeparator joins the codes of a call that has several reasons to fail.
const codeSeparator = " or "

// AllowedCodes lists the codes that the code of a wanted result, other than AnyFailure, stands for.
func AllowedCodes(wanted string) []string { return strings.Split(wanted, codeSeparator) }

// failure is the result of a call that must fail with one of these codes.
func failure(codes ...spec.Code) *result {
	names := make([]string, len(codes))
	for i, code := range codes {
		names[i] = code.String()
	}
	return &result{Code: strings.Join(names, codeSeparator)}
}

type (
	call   = protocol.RuntimeCall
	result = protocol.RuntimeResult
)

type model struct {
	script    *protocol.RuntimeScript
	devices   []string
	libraries [][]*pb.FunctionDef // by process
	instances []*instance         // a handle is a position, from 1
	labels    map[uint32]*instance
	released  map[uint32]bool
	variables map[int]int64 // by device
	steps     map[[2]int]int64
	stopped   map[int]bool // by device
	// undecided marks a script that misuses the runtime, or has no single answer.
	undecided bool
}

type identity struct {
	process, overlay uint32
	device           int
	name, state      string
	dtype            spec.DType
}

type instance struct {
	identity
	def        *pb.FunctionDef
	handle     uint64
	references int
	count      int64
}

func newModel(script *protocol.RuntimeScript) *model {
	return &model{
		script: script, devices: payload.ScriptDevices(script),
		libraries: [][]*pb.FunctionDef{script.Library.GetFunction()},
		labels:    map[uint32]*instance{}, released: map[uint32]bool{},
		variables: map[int]int64{}, steps: map[[2]int]int64{}, stopped: map[int]bool{},
	}
}

// Answer returns the trace of a script from package generators, if it has just one.
func Answer(script *protocol.RuntimeScript) (*protocol.RuntimeTrace, bool) {
	if payload.CheckScript(script) != nil {
		return nil, false
	}
	m := newModel(script)
	trace := &protocol.RuntimeTrace{}
	for _, c := range script.Calls {
		trace.Results = append(trace.Results, m.answer(c))
	}
	return trace, !m.undecided && len(trace.Results) > 0
}

func find(library []*pb.FunctionDef, name string) *pb.FunctionDef {
	if at := slices.IndexFunc(library, func(f *pb.FunctionDef) bool { return f.Signature.Name == name }); at >= 0 {
		return library[at]
	}
	return nil
}

func (m *model) answer(c *call) *result {
	library := m.libraries[c.Process]
	switch kind := c.Call.(type) {
	case *protocol.RuntimeCall_Instantiate_:
		in, r := m.instantiate(c, kind.Instantiate)
		m.labels[kind.Instantiate.Label] = in
		return r
	case *protocol.RuntimeCall_Release:
		m.release(kind.Release)
	case *protocol.RuntimeCall_Inspect:
		return &result{Body: m.inspect(c, m.labels[kind.Inspect])}
	case *protocol.RuntimeCall_Run_:
		return m.run(c, m.labels[kind.Run.Label], kind.Run)
	case *protocol.RuntimeCall_Kernel_:
		return m.kernel(c, kind.Kernel)
	case *protocol.RuntimeCall_Race_:
		return m.race(c, kind.Race)
	case *protocol.RuntimeCall_IsStateful:
		if op := ops.Lookup(kind.IsStateful); op != nil {
			return &result{Stateful: op.Def.GetIsStateful()}
		}
		return &result{Stateful: find(library, kind.IsStateful).GetSignature().GetIsStateful()}
	case *protocol.RuntimeCall_Describe:
		d := &protocol.RuntimeResult_Description{Device: m.devices[c.Device], GraphDefVersion: m.script.GraphDefVersion, HasGivenEnv: true}
		for _, f := range library {
			d.Functions = append(d.Functions, f.Signature.Name)
		}
		return &result{Description: d}
	case *protocol.RuntimeCall_Clone:
		m.libraries = append(m.libraries, slices.Clone(library))
	case *protocol.RuntimeCall_AddFunction:
		if find(library, kind.AddFunction.Signature.Name) == nil {
			m.libraries[c.Process] = append(slices.Clip(library), kind.AddFunction)
		}
	case *protocol.RuntimeCall_StopWorker:
		m.stopped[int(m.script.Devices+kind.StopWorker)] = true
	}
	return &result{}
}

func (m *model) instantiate(c *call, inst *protocol.RuntimeCall_Instantiate) (*instance, *result) {
	id := identity{
		process: c.Process, overlay: inst.Overlay, device: slices.Index(m.devices, cmp.Or(inst.Target, m.devices[c.Device])),
		name: inst.Function.Name, state: inst.StateHandle, dtype: inst.Function.Attr["T"].GetType(),
	}
	for _, in := range m.instances {
		if in.identity == id && in.references > 0 {
			in.references++
			return in, &result{Handle: in.handle}
		}
	}
	library := m.libraries[c.Process]
	if id.overlay > 0 {
		library = m.script.Overlays[id.overlay-1].Function
	}
	def := find(library, id.name)
	unknown := func(n *pb.NodeDef) bool { return ops.Lookup(n.Op) == nil && find(library, n.Op) == nil }
	unsound := def == nil || len(def.Signature.Attr) > len(inst.Function.Attr) || slices.ContainsFunc(def.NodeDef, unknown)
	switch {
	case unsound && id.device < 0:
		return nil, failure(spec.NotFound, spec.Internal)
	case unsound && m.stopped[id.device]:
		return nil, failure(spec.NotFound, spec.Unavailable)
	case unsound:
		return nil, failure(spec.NotFound)
	case id.device < 0:
		return nil, failure(spec.Internal)
	case m.stopped[id.device]:
		return nil, failure(spec.Unavailable)
	}
	in := &instance{identity: id, def: def, handle: uint64(len(m.instances) + 1), references: 1}
	m.instances = append(m.instances, in)
	return in, &result{Handle: in.handle}
}

func (m *model) release(label uint32) {
	if in := m.labels[label]; in != nil {
		m.undecided = m.undecided || m.released[label] || m.stopped[in.device]
		m.released[label] = true
		in.references--
	}
}

func (m *model) inspect(c *call, in *instance) *protocol.RuntimeResult_Body {
	if in == nil || in.device != int(c.Device) {
		return nil
	}
	m.undecided = m.undecided || in.references == 0
	body := &protocol.RuntimeResult_Body{ArgTypes: in.types(in.def.Signature.InputArg), RetTypes: in.types(in.def.Signature.OutputArg)}
	for _, n := range in.def.NodeDef {
		body.Nodes = append(body.Nodes, n.Name)
		// A runtime may show the body without the nodes that never run.
		if n.Op != "Div" {
			body.DebugString += n.Op + " "
		}
	}
	return body
}

func (in *instance) types(args []*pb.OpDef_ArgDef) (types []spec.DType) {
	for _, arg := range args {
		types = append(types, cmp.Or(arg.Type, in.dtype))
	}
	return types
}

// race is in order, as its rounds are compared in any. That holds for a counter
// only if the script keeps it alive.
func (m *model) race(c *call, race *protocol.RuntimeCall_Race) *result {
	all := &result{}
	for range race.Threads * race.Rounds {
		in, round := m.instantiate(c, race.Instantiate)
		if in != nil {
			round = m.run(c, in, race.Run)
			in.references--
			m.undecided = m.undecided || in.references == 0 && in.count > 0
		}
		all.Rounds = append(all.Rounds, round)
	}
	return all
}
