package funcruntime

import (
	"cmp"
	"iter"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A Focus says what the scripts of one property consist of.
type Focus struct {
	// An entry that is repeated is drawn more often.
	Functions []string
	Actions   []Action

	Devices, Workers uint32 // no devices means one
	// Which options vary.
	StateHandles, Overlays, Steps, Stats, Mistakes, WithoutProbes bool
	Interrupts                                                    []protocol.RuntimeCall_Run_Interrupt
}

// An Action is a kind of call.
type Action uint8

// The actions.
const (
	Instantiating Action = iota
	Releasing
	Running
	Inspecting
	CreatingKernel
	Racing
	AskingStateful
	Describing
	Cloning
	AddingFunction
	StoppingWorker
)

// Calls is a script without its libraries, which follow from the calls.
type Calls struct{ bare *protocol.RuntimeScript }

// Script returns the whole script.
func (c Calls) Script() *protocol.RuntimeScript {
	libraries := runtimeLibraries()
	var wanted []string
	overlays := uint32(0)
	for _, call := range c.bare.Calls {
		instantiate := cmp.Or(call.GetInstantiate(), call.GetRace().GetInstantiate())
		wanted = append(wanted, cmp.Or(instantiate.GetFunction().GetName(), call.GetKernel().GetNode().GetOp(), call.GetIsStateful()))
		overlays = max(overlays, instantiate.GetOverlay())
	}
	script := c.withCalls(c.bare.Calls).bare
	script.Library = libraryFor(libraries[0], wanted)
	for _, overlay := range libraries[1:][:overlays] {
		script.Overlays = append(script.Overlays, libraryFor(overlay, wanted))
	}
	return script
}

func (c Calls) withCalls(calls []*protocol.RuntimeCall) Calls {
	return Calls{&protocol.RuntimeScript{
		Devices: c.bare.Devices, Workers: c.bare.Workers, GraphDefVersion: c.bare.GraphDefVersion, Probes: c.bare.Probes, Calls: calls,
	}}
}

// Smaller drops a call, or an option of one. Not every result is a sound script.
func (c Calls) Smaller() iter.Seq[Calls] {
	return func(yield func(Calls) bool) {
		calls := c.bare.Calls
		for i := range slices.Backward(calls) {
			if !yield(c.withCalls(lists.Without(calls, i))) {
				return
			}
		}
		for i, call := range calls {
			for _, option := range droppableOptions {
				plainer := proto.CloneOf(call)
				if clearOption(plainer, option) && !yield(c.withCalls(lists.With(calls, i, plainer))) {
					return
				}
			}
		}
	}
}

var droppableOptions = []protoreflect.Name{
	"target", "state_handle", "overlay",
	"frame_results", "step_id", "step_container", "stats", "runner", "arg_allocators", "result_allocators",
}

func clearOption(call *protocol.RuntimeCall, name protoreflect.Name) bool {
	for _, m := range []protoreflect.Message{call.GetInstantiate().ProtoReflect(), call.GetRun().ProtoReflect()} {
		if field := m.Descriptor().Fields().ByName(name); field != nil && m.Has(field) {
			m.Clear(field)
			return true
		}
	}
	return false
}

// Scripts draws scripts that start with an instantiation.
func (f Focus) Scripts(steering.Settings) *rapid.Generator[Calls] {
	return rapid.Custom(func(t *rapid.T) Calls {
		d := dice.New(t)
		script := &protocol.RuntimeScript{
			Devices: max(1, f.Devices), Workers: f.Workers, GraphDefVersion: int32(d.Between(1000, 1007)), Probes: !f.WithoutProbes || !d.OneIn(4),
		}
		w := &scriptWriter{Dice: d, focus: f, script: script, devices: payload.ScriptDevices(script)}
		// Few functions to a script, so that its calls meet.
		for range 2 {
			w.functions = append(w.functions, dice.Pick(d, f.Functions...))
		}
		w.write(Instantiating)
		for range d.Between(3, 10) {
			w.write(dice.Pick(d, f.Actions...))
		}
		return Calls{script}
	})
}

type scriptWriter struct {
	dice.Dice
	focus     Focus
	script    *protocol.RuntimeScript
	devices   []string
	functions []string
	clones    int
	held      []*heldHandle
}

type heldHandle struct {
	*protocol.RuntimeCall_Instantiate
	process  uint32
	device   string
	released bool
}

func (w *scriptWriter) write(action Action) {
	call := &protocol.RuntimeCall{Process: uint32(w.Below(w.clones + 1)), Device: uint32(w.Below(int(w.script.Devices)))}
	switch action {
	case Instantiating:
		h := w.instantiation(call)
		h.Label, w.held = uint32(len(w.held)+1), append(w.held, h)
		call.Call = &protocol.RuntimeCall_Instantiate_{Instantiate: h.RuntimeCall_Instantiate}
	case Releasing:
		h := w.handle(call)
		if h.released {
			return
		}
		if h.Function != nil && slices.Contains(w.focus.Actions, Running) && w.OneIn(3) {
			w.renew(call, h)
			return
		}
		h.released, call.Call = true, &protocol.RuntimeCall_Release{Release: h.Label}
	case Running:
		call.Call = &protocol.RuntimeCall_Run_{Run: w.run(call, w.handle(call))}
	case Inspecting:
		call.Call = &protocol.RuntimeCall_Inspect{Inspect: w.handle(call).Label}
	case CreatingKernel:
		call.Call = &protocol.RuntimeCall_Kernel_{Kernel: w.kernel()}
	case Racing:
		h := w.instantiation(call)
		call.Call = &protocol.RuntimeCall_Race_{Race: &protocol.RuntimeCall_Race{
			Instantiate: h.RuntimeCall_Instantiate, Run: w.run(call, h), Threads: uint32(w.Between(2, 3)), Rounds: uint32(w.Between(1, 4)),
		}}
	case AskingStateful:
		call.Call = &protocol.RuntimeCall_IsStateful{IsStateful: dice.Pick(w.Dice, "Scale", "Store", "Load", "Place", "Neg", "Assert", "_Recv", "Missing")}
	case Describing:
		call.Call = &protocol.RuntimeCall_Describe{Describe: true}
	case Cloning:
		w.clones++
		call.Call = &protocol.RuntimeCall_Clone{Clone: true}
	case AddingFunction:
		call.Call = &protocol.RuntimeCall_AddFunction{AddFunction: runtimeLibraries()[1]["OverlayScale"]}
	case StoppingWorker:
		call.Call = &protocol.RuntimeCall_StopWorker{StopWorker: uint32(w.Below(int(w.script.Workers)))}
	}
	w.script.Calls = append(w.script.Calls, call)
}

// renew runs a handle, releases it and runs its successor, which shows whether the state went too.
func (w *scriptWriter) renew(at *protocol.RuntimeCall, h *heldHandle) {
	add := func() *protocol.RuntimeCall {
		w.script.Calls = append(w.script.Calls, proto.CloneOf(at))
		return w.script.Calls[len(w.script.Calls)-1]
	}
	next := &heldHandle{RuntimeCall_Instantiate: proto.CloneOf(h.RuntimeCall_Instantiate), process: h.process, device: cmp.Or(h.Target, w.devices[at.Device])}
	next.Label, w.held, h.released = uint32(len(w.held)+1), append(w.held, next), true
	add().Call = &protocol.RuntimeCall_Run_{Run: w.run(at, h)}
	add().Call = &protocol.RuntimeCall_Release{Release: h.Label}
	add().Call = &protocol.RuntimeCall_Instantiate_{Instantiate: next.RuntimeCall_Instantiate}
	add().Call = &protocol.RuntimeCall_Run_{Run: w.run(at, next)}
}

// handle picks a handle, and moves the call to its process.
func (w *scriptWriter) handle(call *protocol.RuntimeCall) *heldHandle {
	h := dice.Pick(w.Dice, w.held...)
	if w.focus.Mistakes && w.OneIn(16) {
		return &heldHandle{RuntimeCall_Instantiate: &protocol.RuntimeCall_Instantiate{}, device: w.devices[call.Device]}
	}
	call.Process = h.process
	return h
}

func (w *scriptWriter) instantiation(call *protocol.RuntimeCall) *heldHandle {
	inst := &protocol.RuntimeCall_Instantiate{Function: &pb.NameAttrList{Name: dice.Pick(w.Dice, w.functions...)}}
	if inst.Function.Name == "Swap" && (!w.focus.Mistakes || !w.OneIn(8)) {
		dtype := dice.Pick(w.Dice, spec.Int64, spec.Float32, spec.String, spec.Bool)
		inst.Function.Attr = pb.Attrs{"T": pb.TypeAttr(dtype)}
	}
	switch {
	case w.focus.Mistakes && w.focus.Workers == 0 && w.OneIn(16):
		inst.Target = "/job:nowhere/replica:0/task:0/device:CPU:0"
	case w.focus.Workers > 0 && !w.OneIn(8):
		inst.Target = dice.Pick(w.Dice, w.devices[w.script.Devices:]...)
	case w.OneIn(2):
		inst.Target = dice.Pick(w.Dice, w.devices[:w.script.Devices]...)
	}
	if w.focus.StateHandles {
		inst.StateHandle = dice.Pick(w.Dice, "", "", "a", "b")
	}
	if w.focus.Overlays {
		inst.Overlay = uint32(w.Below(len(runtimeLibraries())))
	}
	return &heldHandle{RuntimeCall_Instantiate: inst, process: call.Process, device: cmp.Or(inst.Target, w.devices[call.Device])}
}

func (w *scriptWriter) scalar() *pb.TensorProto { return spec.Scalar(int64(w.Between(-2, 5))).Proto() }

func (w *scriptWriter) tensor(dtype spec.DType) *pb.TensorProto {
	shape := dice.Pick(w.Dice, nil, []int{0}, []int{2}, []int{2, 1})
	count, _ := spec.CountElements(shape) // these are sound
	first := w.Below(2)
	switch dtype {
	case spec.Float32:
		return spec.NewTensor(shape, []float32{-1.5, 0.1, 3e38}[first:][:count]).Proto()
	case spec.String:
		return spec.NewTensor(shape, []string{"", "a\x00\xff", "b"}[first:][:count]).Proto()
	case spec.Bool:
		return spec.NewTensor(shape, []bool{false, true, true}[first:][:count]).Proto()
	}
	return spec.NewTensor(shape, []int64{1 << 62, -1, 7}[first:][:count]).Proto()
}

// countedFunctions are those for which the model knows the statistics.
var countedFunctions = []string{"NestedScale", "Magnitude", "Triangle", "Countdown", "FailIfNegative"}

func (w *scriptWriter) run(call *protocol.RuntimeCall, h *heldHandle) *protocol.RuntimeCall_Run {
	name := h.Function.GetName()
	run := &protocol.RuntimeCall_Run{Label: h.Label, Args: []*pb.TensorProto{w.scalar()}, CreateRendezvous: name == "Wait"}
	run.Stats = w.focus.Stats && slices.Contains(countedFunctions, name)
	results := []spec.DType{spec.Int64}
	if dtype := h.Function.GetAttr()["T"].GetType(); dtype != 0 {
		run.Args, results = []*pb.TensorProto{w.tensor(dtype), w.tensor(dtype)}, []spec.DType{dtype, dtype, dtype}
	}
	if w.OneIn(3) {
		run.FrameResults = results
	}
	if w.OneIn(4) {
		run.ArgAllocators, run.ResultAllocators = uint32(len(run.Args)), uint32(len(results))
	}
	if h.device != w.devices[call.Device] {
		run.RemoteExecution, run.SourceDevice = true, w.devices[call.Device]
	}
	if w.focus.Steps {
		run.StepId, run.StepContainer, run.Runner = dice.Pick[int64](w.Dice, 0, 7, -3, 1<<40), uint32(w.Between(1, 2)), w.OneIn(2)
	}
	if len(w.focus.Interrupts) > 0 {
		run.Interrupt = dice.Pick(w.Dice, w.focus.Interrupts...)
	}
	if w.focus.Mistakes && w.OneIn(4) {
		w.spoil(run)
	}
	return run
}

func (w *scriptWriter) spoil(run *protocol.RuntimeCall_Run) {
	switch mistake := w.Below(5); {
	// From another device this ends TensorFlow's process, which is slow to restart.
	case mistake == 0 && (!run.RemoteExecution || w.OneIn(4)):
		run.Args, run.ArgAllocators = run.Args[1:], 0
	case mistake <= 1:
		run.Args[0] = spec.Scalar(int32(1)).Proto()
	case !run.RemoteExecution:
	case mistake == 2:
		run.RemoteExecution = false
	case mistake == 3:
		run.SourceDevice = "/job:nowhere/replica:0/task:0/device:CPU:0"
	default:
		run.ArgAllocators = uint32(len(run.Args) + 1)
	}
}

func (w *scriptWriter) kernel() *protocol.RuntimeCall_Kernel {
	node := &pb.NodeDef{Name: "node", Op: dice.Pick(w.Dice, "Neg", "Neg", "Neg", "Scale", "NestedScale", "Triangle", "FailIfNegative", "Missing"), Input: []string{"x"}}
	if node.Op == "Neg" {
		if node.Attr = (pb.Attrs{"T": build.Int64Attr}); !w.OneIn(4) {
			node.Attr[payload.ProbeAttr] = pb.StringAttr(dice.Pick(w.Dice, "count", "device", "unknown"))
		}
	}
	return &protocol.RuntimeCall_Kernel{Node: node, Inputs: []*pb.TensorProto{w.scalar()}, Rounds: uint32(w.Between(1, 2))}
}
