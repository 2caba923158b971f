package runtimemodel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/internal/families/funcruntime"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

func (m *model) run(c *call, in *instance, run *protocol.RuntimeCall_Run) *result {
	r := m.admit(c, in, run)
	if r == nil {
		r = m.execute(in, run)
	}
	r.Callbacks = 1
	return r
}

// admit returns the failure of a run that does not begin.
func (m *model) admit(c *call, in *instance, run *protocol.RuntimeCall_Run) *result {
	if in == nil || in.references == 0 {
		return &result{Code: AnyFailure}
	}
	isLocal := in.device == int(c.Device)
	// TensorFlow uses the flag itself, to have a function fetch its arguments.
	m.undecided = m.undecided || isLocal && run.RemoteExecution
	fits := slices.EqualFunc(run.Args, in.types(in.def.Signature.InputArg), func(arg *pb.TensorProto, dtype spec.DType) bool { return arg.Dtype == dtype })
	crosses := run.RemoteExecution && slices.Contains(m.devices, run.SourceDevice) && (run.ArgAllocators == 0 || int(run.ArgAllocators) == len(run.Args))
	var codes []spec.Code
	if run.Interrupt == protocol.RuntimeCall_Run_CANCEL_FIRST {
		codes = append(codes, spec.Cancelled)
	}
	if !fits || !isLocal && !crosses {
		codes = append(codes, spec.InvalidArgument)
	}
	if m.stopped[in.device] {
		codes = append(codes, spec.Unavailable)
	}
	if in.name == "Refused" && m.script.Probes {
		codes = append(codes, spec.FailedPrecondition)
	}
	if len(codes) == 0 {
		return nil
	}
	return failure(codes...)
}

func (m *model) execute(in *instance, run *protocol.RuntimeCall_Run) *result {
	r := &result{}
	if in.name == "Swap" {
		r.Values = []*pb.TensorProto{run.Args[1], run.Args[0], run.Args[0]}
	} else {
		e := &evaluation{model: m, instance: in, options: run}
		if r = e.result(run.Args[0]); r.Code != "" {
			return r
		}
		if run.Stats {
			r.Executed = e.executed
		}
	}
	r.UsedRunner = run.Runner && in.device < int(m.script.Devices)
	return r
}

func (m *model) kernel(c *call, k *protocol.RuntimeCall_Kernel) *result {
	in := &instance{identity: identity{name: k.Node.Op, device: int(c.Device)}}
	probe := string(k.Node.Attr[payload.ProbeAttr].GetS())
	switch {
	case in.name != "Neg" && find(m.libraries[c.Process], in.name) == nil:
		return failure(spec.NotFound)
	case !m.script.Probes || probe == "":
	case probe == "unknown":
		return failure(spec.FailedPrecondition)
	default:
		in.name = map[string]string{"count": "Count", "device": "Place"}[probe]
	}
	all := &result{}
	for range k.Rounds {
		all.Rounds = append(all.Rounds, (&evaluation{model: m, instance: in}).result(k.Inputs[0]))
	}
	return all
}

// An evaluation works out one of the generator's scalar functions, by its name.
type evaluation struct {
	*model
	*instance
	options  *protocol.RuntimeCall_Run
	executed []string // kept only for the functions whose statistics are checked
}

func (e *evaluation) result(arg *pb.TensorProto) *result {
	y, code := e.apply(e.name, arg.Int64Val[0])
	if code != spec.OK {
		return failure(code)
	}
	return &result{Values: scalar(y)}
}

func scalar(value int64) []*pb.TensorProto { return []*pb.TensorProto{spec.Scalar(value).Proto()} }

func (e *evaluation) ran(function string, nodes ...string) {
	for _, node := range nodes {
		e.executed = append(e.executed, function+"/"+node)
	}
}

func (e *evaluation) apply(name string, x int64) (int64, spec.Code) {
	if callee, nests := strings.CutPrefix(name, "Nested"); nests || name == "Triangle" {
		e.ran(name, "call")
		return e.apply("Inner"+callee, x)
	}
	if callee, calls := strings.CutPrefix(name, "Partitioned"); calls {
		return e.apply("Inner"+callee, x)
	}
	if callee, branches := strings.CutPrefix(name, "Branched"); branches {
		if x < 0 {
			return x, spec.OK
		}
		return e.apply("Inner"+callee, x)
	}
	switch kind := strings.TrimPrefix(name, "Inner"); kind {
	case "Neg":
		return -x, spec.OK
	case "OverlayScale":
		return 5 * x, spec.OK
	case "Scale":
		if e.ran(name, "factor", "product"); e.overlay > 0 {
			return 3 * x, spec.OK
		}
		return 2 * x, spec.OK
	case "Magnitude":
		if e.ran(name, "zero", "natural", "switch", "merge"); x < 0 {
			e.ran(name, "negated")
		}
		return max(x, -x), spec.OK
	case "Triangle":
		if e.ran(name, "zero", "natural", "if"); x < 0 {
			return x, spec.OK
		}
		e.ran("InnerStep", "one", "less", "call", "sum")
		rest, code := e.apply(name, x-1)
		return x + rest, code
	case "Countdown":
		for e.ran(name, "enter", "exit", "trigger", "negated"); ; x-- {
			if e.ran(name, "merge", "zero", "natural", "again", "switch", "one"); x < 0 {
				return -x, spec.OK
			}
			e.ran(name, "less", "next")
		}
	case "DeadIfNegative":
		return x, failsIf(x < 0, spec.Internal)
	case "FailIfNegative":
		e.ran(name, "zero", "natural", "assert")
		return x, failsIf(x < 0, spec.InvalidArgument)
	case "Store":
		e.variables[e.device] = x
		return x, spec.OK
	case "Load":
		value, stored := e.variables[e.device]
		return x + value, failsIf(!stored, spec.FailedPrecondition)
	case "Tick":
		value, stored := e.variables[e.device]
		if !stored || value >= funcruntime.TickLimit {
			return 0, cmp.Or(failsIf(!stored, spec.NotFound), spec.OutOfRange)
		}
		e.variables[e.device]++
		return x + value, spec.OK
	case "Spin", "WiredSpin", "Wait":
		return x, e.interrupted(kind == "Wait" || x >= 0)
	default:
		return e.probe(kind, x), spec.OK
	}
}

func failsIf(condition bool, code spec.Code) spec.Code {
	if condition {
		return code
	}
	return spec.OK
}

func (e *evaluation) probe(kind string, x int64) int64 {
	if !e.script.Probes {
		return -x
	}
	switch kind {
	case "Count":
		e.count++
		return x + e.count - 1
	case "StepCount":
		step := [2]int{e.device, int(e.options.StepContainer)}
		e.undecided = e.undecided || e.options.StepContainer == 0
		e.steps[step]++
		return x + e.steps[step] - 1
	case "StepID":
		return x + e.options.StepId
	}
	return x + int64(e.device)
}

// interrupted gives the code of a run that signals. If it ends by itself, an
// interrupt would race with its end; if not, it needs one.
func (e *evaluation) interrupted(endless bool) spec.Code {
	switch interrupt := e.options.Interrupt; {
	case !endless && interrupt == protocol.RuntimeCall_Run_NONE:
	case endless && interrupt == protocol.RuntimeCall_Run_CANCEL_AT_SIGNAL:
		return spec.Cancelled
	case endless && interrupt == protocol.RuntimeCall_Run_STOP_WORKERS_AT_SIGNAL && e.device >= int(e.script.Devices):
		for device := int(e.script.Devices); device < len(e.devices); device++ {
			e.stopped[device] = true
		}
		return spec.Unavailable
	default:
		e.undecided = true
	}
	return spec.OK
}

// AnswerRelay returns the trace of a relay's script.
func AnswerRelay(relay funcruntime.Relay, script *protocol.RuntimeScript) *protocol.RuntimeTrace {
	end, trace := scalar(funcruntime.RelayStart+int64(len(relay.Hops))), &protocol.RuntimeTrace{}
	for _, c := range script.Calls {
		r := &result{Handle: uint64(c.GetInstantiate().GetLabel())}
		run, receives := c.GetRun(), c.GetTransfer() != nil && c.GetTransfer().Value == nil
		if run != nil {
			r.Callbacks = 1
		}
		switch {
		case run == nil && !receives:
		case relay.Fails:
			r.Code = AnyFailure
		case receives && relay.Decoy:
			r.Values = scalar(funcruntime.RelayDecoy)
		case receives && relay.Dies:
			r.Values = payload.TensorProtos([]spec.Tensor{spec.Dead})
		case receives, !relay.ToScript && int(run.Label)-1 == relay.Hops[len(relay.Hops)-1].Run:
			r.Values = end
		default:
			r.Values = scalar(funcruntime.RelayStart)
		}
		trace.Results = append(trace.Results, r)
	}
	return trace
}
