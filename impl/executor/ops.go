package executor

import (
	"cmp"

	"github.com/tfconform/conform/impl/dataset"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

type opcode uint8

const (
	// These run only if all their inputs are live.
	opUnary opcode = iota
	opBinary
	opVariadic
	opStoppable
	opConst
	opIdentity
	opIdentityN
	opNoOp
	opKernel
	opRead
	opSwitch
	opSwitchN
	opIf
	opCase
	opWhile
	opCall
	opRecv

	// These have rules of their own for dead and absent inputs.
	opMerge
	opEnter
	opExit
	opNextIteration
	opControlTrigger
	opSend
	opDataflow
	opBegin
	opEnd
)

var opcodeByClass = [...]opcode{
	flow.Switch: opSwitch, flow.SwitchN: opSwitchN, flow.Merge: opMerge,
	flow.Enter: opEnter, flow.Exit: opExit, flow.NextIteration: opNextIteration,
	flow.LoopCond: opIdentity, flow.ControlTrigger: opControlTrigger,
	flow.If: opIf, flow.Case: opCase, flow.While: opWhile,
	flow.PartitionedCall: opCall, flow.DirectCall: opCall, flow.Gradient: opCall,
}

// builtins are the ordinary ops that compute nothing. The rest are in package
// kernels, in dataset or, if they are stateless and have one output, in arith.
var builtins = map[string]opcode{
	"Const":                  opConst,
	"DeepCopy":               opIdentity,
	"Identity":               opIdentity,
	"IdentityN":              opIdentityN,
	"NoOp":                   opNoOp,
	"PlaceholderWithDefault": opIdentity,
	"PreventGradient":        opIdentity,
	"RefIdentity":            opIdentity,
	"Snapshot":               opIdentity,
	"StopGradient":           opIdentity,

	"Recv": opRecv, "_Recv": opRecv, "_HostRecv": opRecv,
	"Send": opSend, "_Send": opSend, "_HostSend": opSend,
}

func (c *compiler) selectOp(in *instruction) (err error) {
	class := c.node.Class()
	if create := c.linker.createKernel; create != nil && (class == flow.Ordinary || class.IsFunctional()) {
		if kernel, err := create(c.node); kernel != nil || err != nil {
			c.addKernel(in, kernel)
			return err
		}
	}
	if class.IsFunctional() {
		in.extra = int32(len(c.sites))
		c.sites = append(c.sites, &callSite{node: c.node, linker: c.linker})
	}
	if class != flow.Ordinary && class != flow.Recv {
		in.op = opcodeByClass[class]
		return nil
	}
	var isBuiltin bool
	if in.op, isBuiltin = builtins[c.node.Op()]; isBuiltin {
		switch in.op {
		case opConst:
			return c.addConstant(in)
		case opSend, opRecv:
			in.extra, c.keys = int32(len(c.keys)), append(c.keys, transferKey(c.node))
		}
		return nil
	}
	if factory := kernels.Lookup(c.node.Op()); factory != nil {
		kernel, err := factory(c.node)
		c.addKernel(in, kernel)
		return err
	}
	switch in.kernel, err = arith.New(c.node.Op(), &c.node); {
	case err != nil: // datasets come last, so that arithmetic does not pay for the look-up
		kernel, refusal := dataset.NewKernel(c.node, c.linker.linkForDatasets)
		if kernel == nil {
			return cmp.Or(refusal, err)
		}
		c.addKernel(in, kernel)
	case in.kernel.Stoppable != nil:
		in.op = opStoppable
	case in.kernel.Unary != nil:
		in.op = opUnary
	case in.kernel.Binary != nil:
		in.op = opBinary
	default:
		in.op = opVariadic
	}
	return nil
}

func (c *compiler) addKernel(in *instruction, kernel kernels.Kernel) {
	in.op, in.extra, c.kernels = opKernel, int32(len(c.kernels)), append(c.kernels, kernel)
}

func (c *compiler) addConstant(in *instruction) error {
	value, err := spec.TensorFromProto(c.node.Attr("value").GetTensor())
	if err != nil {
		return err
	}
	if want := c.node.OutputTypes()[0]; value.DType() != want {
		return spec.Errorf(spec.InvalidArgument, "its value is %s, but its dtype is %s", spec.DTypeName(value.DType()), spec.DTypeName(want))
	}
	in.extra = int32(len(c.constants))
	c.constants = append(c.constants, value)
	if c.linker.memory.Spend(value.Bytes()) {
		return c.linker.memory.Check()
	}
	return nil
}
