package feature

import (
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Set is a set of things that occur in a graph case. They measure what the
// generators reach, and tell the causes of findings apart.
type Set uint64

// Names names the features, by bit.
var Names []string

func named(name string) Set {
	Names = append(Names, name)
	return 1 << (len(Names) - 1)
}

// The features, in the order of their bits.
var (
	HasIf              = named("if")
	HasCase            = named("case")
	HasWhile           = named("while")
	hasPartitionedCall = named("partitioned-call")
	hasDirectCall      = named("direct-call")
	HasSwitch          = named("switch")
	HasSwitchN         = named("switchn")
	HasMerge           = named("merge")
	HasFrame           = named("frame")
	HasConstantEnter   = named("constant-enter")
	hasTrigger         = named("control-trigger")
	hasAssert          = named("assert")
	HasVariable        = named("variable")

	nestedFunctional = named("functional-op-in-function")
	WiredInFunction  = named("switch-in-function")
	SeveralFrames    = named("several-frames")
	polymorphic      = named(spec.PolymorphicFunction)
	Recursion        = named(spec.Recursion)
	noInline         = named("noinline")
	NoArguments      = named("no-arguments")
	NoResults        = named("no-results")
	ControlReturn    = named("control-return")
	PassThrough      = named("pass-through-result")
	RepeatedResult   = named("repeated-result")
	nonBoolPredicate = named(spec.NonBoolPredicate)

	ControlIntoFunctional = named("control-into-functional-op")
	ControlFromFunctional = named("control-from-functional-op")
	ControlFromSwitch     = named("control-from-switch")
	ControlFromSwitchN    = named("control-from-switchn")
	ControlIntoMerge      = named("control-into-merge")
	ControlIntoLoopMerge  = named("control-into-loop-merge")
	ControlIntoExit       = named("control-into-exit")
	FirstValueInBody      = named("enter-read-in-body")
	ConstantSelector      = named("constant-predicate-or-index")

	FedInside   = named("fed-computed-tensor")
	DeadFetch   = named("dead-fetch")
	FailingCase = named(spec.Failure)
)

// ByOp gives the feature that a node has by its op alone.
var ByOp = map[string]Set{
	"If": HasIf, "StatelessIf": HasIf, "Case": HasCase, "StatelessCase": HasCase,
	"While": HasWhile, "StatelessWhile": HasWhile,
	"PartitionedCall": hasPartitionedCall, "StatefulPartitionedCall": hasPartitionedCall,
	"Switch": HasSwitch, "_SwitchN": HasSwitchN, "Merge": HasMerge, "Enter": HasFrame,
	"ControlTrigger": hasTrigger, "Assert": hasAssert, "VarHandleOp": HasVariable,
}

// Functional holds the features of the ops that call functions.
var Functional = HasIf | HasCase | HasWhile | hasPartitionedCall | hasDirectCall

// Bits lists the positions in Names of the members, in rising order.
func (f Set) Bits() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := uint64(f); rest != 0; rest &= rest - 1 {
			if !yield(bits.TrailingZeros64(rest)) {
				return
			}
		}
	}
}

// Names returns the names of the members.
func (f Set) Names() (names []string) {
	for bit := range f.Bits() {
		names = append(names, Names[bit])
	}
	return names
}

func (f Set) when(holds bool) Set {
	if holds {
		return f
	}
	return 0
}

// OfNode returns the feature of n's op, if it has one.
func OfNode(n *pb.NodeDef) Set {
	if f, ok := ByOp[n.GetOp()]; ok {
		return f
	}
	return hasDirectCall.when(subgraph.IsDirectCall(n))
}

// Of returns the features of a case, which has none without a graph.
func Of(c *corpus.Case) Set {
	if c.Graph == nil {
		return 0
	}
	library := c.Graph.GetLibrary()
	found := featuresOfNodes(library, c.Graph.GetNode()) | FailingCase.when(c.Error != spec.OK) |
		DeadFetch.when(slices.ContainsFunc(c.Want, spec.Tensor.IsDead))
	isFed, calling := make(map[string]bool, len(c.Feeds)), make([]string, 0, 8)
	for name := range c.Feeds {
		name, _ := spec.SplitTensorName(name)
		isFed[name] = true
	}
	found |= FedInside.when(slices.ContainsFunc(c.Graph.Node, func(n *pb.NodeDef) bool {
		return n.GetOp() != "Placeholder" && isFed[n.GetName()]
	}))
	for _, f := range library.GetFunction() {
		inside, signature := featuresOfNodes(library, f.GetNodeDef()), f.GetSignature()
		found |= inside | nestedFunctional.when(inside&Functional != 0) |
			WiredInFunction.when(inside&(HasSwitch|HasSwitchN) != 0) |
			polymorphic.when(len(signature.GetAttr()) > 0) | noInline.when(f.GetAttr()["_noinline"].GetB()) |
			NoArguments.when(len(signature.GetInputArg()) == 0) | NoResults.when(len(signature.GetOutputArg()) == 0) |
			ControlReturn.when(len(f.GetControlRet()) > 0)
		if inside&Functional != 0 {
			calling = append(calling, signature.GetName())
		}
		returned := make([]string, 0, 8)
		for _, tensor := range f.GetRet() {
			found |= PassThrough.when(!strings.Contains(tensor, ":")) |
				RepeatedResult.when(slices.Contains(returned, tensor))
			returned = append(returned, tensor)
		}
	}
	if len(calling) > 0 {
		isRecursive := subgraph.RecursiveFunctions(library)
		found |= Recursion.when(slices.ContainsFunc(calling, func(name string) bool { return isRecursive[name] }))
	}
	return found
}

func featuresOfNodes(library *pb.FunctionDefLibrary, nodes []*pb.NodeDef) (found Set) {
	byName := make(map[string]*pb.NodeDef, len(nodes))
	for _, n := range nodes {
		byName[n.GetName()] = n
	}
	var frame []byte
	for _, n := range nodes {
		own := OfNode(n)
		found |= own
		switch own {
		case HasIf:
			found |= nonBoolPredicate.when(n.Attr["Tcond"].GetType() != spec.Bool)
		case HasWhile:
			for _, result := range subgraph.FindFunction(library,
				n.Attr["cond"].GetFunc().GetName()).GetSignature().GetOutputArg() {
				found |= nonBoolPredicate.when(result.GetType() != spec.Bool)
			}
		case HasFrame:
			name := n.Attr["frame_name"].GetS()
			found |= HasConstantEnter.when(n.Attr["is_constant"].GetB()) |
				SeveralFrames.when(frame != nil && !slices.Equal(frame, name))
			frame = name
		}
		isLoopMerge := false
		for i, input := range n.GetInput() {
			name, _, _ := strings.Cut(strings.TrimPrefix(input, "^"), ":")
			source := byName[name] // nil for an argument
			isLoopMerge = isLoopMerge || source.GetOp() == "NextIteration"
			found |= FirstValueInBody.when(source.GetOp() == "Enter" && own != HasMerge &&
				!source.Attr["is_constant"].GetB())
			if !strings.HasPrefix(input, "^") {
				found |= ConstantSelector.when(i == 1 && own&(HasSwitch|HasSwitchN) != 0 && source.GetOp() == "Const")
				continue
			}
			found |= ControlIntoFunctional.when(own&Functional != 0) | ControlIntoExit.when(n.Op == "Exit") |
				ControlIntoMerge.when(own == HasMerge && !isLoopMerge) |
				ControlIntoLoopMerge.when(own == HasMerge && isLoopMerge)
			if source != nil {
				from := OfNode(source)
				found |= ControlFromFunctional.when(from&Functional != 0) | ControlFromSwitch.when(from == HasSwitch) |
					ControlFromSwitchN.when(from == HasSwitchN)
			}
		}
	}
	return found
}

// Incidental are the features that many a fault can do with or without.
var Incidental = HasIf | HasCase | HasWhile | HasSwitch | HasSwitchN | HasMerge | HasFrame | HasConstantEnter |
	nestedFunctional | WiredInFunction | SeveralFrames | ConstantSelector | PassThrough | NoArguments | FailingCase

// FlowOps are the ops that any wired conditional has.
var FlowOps = []string{"Switch", "Merge"}

// FreeFlow is what a subject must declare to be sent freely wired graphs.
var FreeFlow = append([]string{spec.FreeFormSwitch}, FlowOps...)

// IsFunctional reports whether n is an If, a Case, a While or a call.
func IsFunctional(n *pb.NodeDef) bool { return OfNode(n)&Functional != 0 }
