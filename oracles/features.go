package oracles

import (
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Features is a set of things that occur in a graph case. They measure what the
// generators reach, and tell the causes of findings apart.
type Features uint64

// FeatureNames names the features, by bit.
var FeatureNames []string

func feature(name string) Features {
	FeatureNames = append(FeatureNames, name)
	return 1 << (len(FeatureNames) - 1)
}

var (
	hasIf              = feature("if")
	hasCase            = feature("case")
	hasWhile           = feature("while")
	hasPartitionedCall = feature("partitioned-call")
	hasDirectCall      = feature("direct-call")
	hasSwitch          = feature("switch")
	hasSwitchN         = feature("switchn")
	hasMerge           = feature("merge")
	hasFrame           = feature("frame")
	hasConstantEnter   = feature("constant-enter")
	hasTrigger         = feature("control-trigger")
	hasAssert          = feature("assert")
	hasVariable        = feature("variable")

	nestedFunctional = feature("functional-op-in-function")
	wiredInFunction  = feature("switch-in-function")
	severalFrames    = feature("several-frames")
	polymorphic      = feature(spec.PolymorphicFunction)
	recursion        = feature(spec.Recursion)
	noInline         = feature("noinline")
	noArguments      = feature("no-arguments")
	noResults        = feature("no-results")
	controlReturn    = feature("control-return")
	passThrough      = feature("pass-through-result")
	repeatedResult   = feature("repeated-result")
	nonBoolPredicate = feature(spec.NonBoolPredicate)

	controlIntoFunctional = feature("control-into-functional-op")
	controlFromFunctional = feature("control-from-functional-op")
	controlFromSwitch     = feature("control-from-switch")
	controlFromSwitchN    = feature("control-from-switchn")
	controlIntoMerge      = feature("control-into-merge")
	controlIntoLoopMerge  = feature("control-into-loop-merge")
	controlIntoExit       = feature("control-into-exit")
	firstValueInBody      = feature("enter-read-in-body")
	constantSelector      = feature("constant-predicate-or-index")

	fedInside   = feature("fed-computed-tensor")
	deadFetch   = feature("dead-fetch")
	failingCase = feature(spec.Failure)
)

var featureOfOp = map[string]Features{
	"If": hasIf, "StatelessIf": hasIf, "Case": hasCase, "StatelessCase": hasCase,
	"While": hasWhile, "StatelessWhile": hasWhile,
	"PartitionedCall": hasPartitionedCall, "StatefulPartitionedCall": hasPartitionedCall,
	"Switch": hasSwitch, "_SwitchN": hasSwitchN, "Merge": hasMerge, "Enter": hasFrame,
	"ControlTrigger": hasTrigger, "Assert": hasAssert, "VarHandleOp": hasVariable,
}

var functional = hasIf | hasCase | hasWhile | hasPartitionedCall | hasDirectCall

// Bits lists the positions in FeatureNames of the members, in rising order.
func (f Features) Bits() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := uint64(f); rest != 0; rest &= rest - 1 {
			if !yield(bits.TrailingZeros64(rest)) {
				return
			}
		}
	}
}

// Names returns the names of the members.
func (f Features) Names() (names []string) {
	for bit := range f.Bits() {
		names = append(names, FeatureNames[bit])
	}
	return names
}

func (f Features) when(holds bool) Features {
	if holds {
		return f
	}
	return 0
}

func opFeature(n *pb.NodeDef) Features {
	if f, ok := featureOfOp[n.GetOp()]; ok {
		return f
	}
	return hasDirectCall.when(isDirectCall(n))
}

// FeaturesOf returns the features of a case, which has none without a graph.
func FeaturesOf(c *corpus.Case) Features {
	if c.Graph == nil {
		return 0
	}
	library := c.Graph.GetLibrary()
	found := featuresOfNodes(library, c.Graph.GetNode()) | failingCase.when(c.Error != spec.OK) |
		deadFetch.when(slices.ContainsFunc(c.Want, spec.Tensor.IsDead))
	isFed, calling := make(map[string]bool, len(c.Feeds)), make([]string, 0, 8)
	for name := range c.Feeds {
		name, _ := spec.SplitTensorName(name)
		isFed[name] = true
	}
	found |= fedInside.when(slices.ContainsFunc(c.Graph.Node, func(n *pb.NodeDef) bool { return n.GetOp() != "Placeholder" && isFed[n.GetName()] }))
	for _, f := range library.GetFunction() {
		inside, signature := featuresOfNodes(library, f.GetNodeDef()), f.GetSignature()
		found |= inside | nestedFunctional.when(inside&functional != 0) | wiredInFunction.when(inside&(hasSwitch|hasSwitchN) != 0) |
			polymorphic.when(len(signature.GetAttr()) > 0) | noInline.when(f.GetAttr()["_noinline"].GetB()) |
			noArguments.when(len(signature.GetInputArg()) == 0) | noResults.when(len(signature.GetOutputArg()) == 0) |
			controlReturn.when(len(f.GetControlRet()) > 0)
		if inside&functional != 0 {
			calling = append(calling, signature.GetName())
		}
		returned := make([]string, 0, 8)
		for _, tensor := range f.GetRet() {
			found |= passThrough.when(!strings.Contains(tensor, ":")) | repeatedResult.when(slices.Contains(returned, tensor))
			returned = append(returned, tensor)
		}
	}
	if len(calling) > 0 {
		isRecursive := recursiveFunctions(library)
		found |= recursion.when(slices.ContainsFunc(calling, func(name string) bool { return isRecursive[name] }))
	}
	return found
}

func featuresOfNodes(library *pb.FunctionDefLibrary, nodes []*pb.NodeDef) (found Features) {
	byName := make(map[string]*pb.NodeDef, len(nodes))
	for _, n := range nodes {
		byName[n.GetName()] = n
	}
	var frame []byte
	for _, n := range nodes {
		own := opFeature(n)
		found |= own
		switch own {
		case hasIf:
			found |= nonBoolPredicate.when(n.Attr["Tcond"].GetType() != spec.Bool)
		case hasWhile:
			for _, result := range findFunction(library, n.Attr["cond"].GetFunc().GetName()).GetSignature().GetOutputArg() {
				found |= nonBoolPredicate.when(result.GetType() != spec.Bool)
			}
		case hasFrame:
			name := n.Attr["frame_name"].GetS()
			found |= hasConstantEnter.when(n.Attr["is_constant"].GetB()) | severalFrames.when(frame != nil && !slices.Equal(frame, name))
			frame = name
		}
		isLoopMerge := false
		for i, input := range n.GetInput() {
			name, _, _ := strings.Cut(strings.TrimPrefix(input, "^"), ":")
			source := byName[name] // nil for an argument
			isLoopMerge = isLoopMerge || source.GetOp() == "NextIteration"
			found |= firstValueInBody.when(source.GetOp() == "Enter" && own != hasMerge && !source.Attr["is_constant"].GetB())
			if !strings.HasPrefix(input, "^") {
				found |= constantSelector.when(i == 1 && own&(hasSwitch|hasSwitchN) != 0 && source.GetOp() == "Const")
				continue
			}
			found |= controlIntoFunctional.when(own&functional != 0) | controlIntoExit.when(n.Op == "Exit") |
				controlIntoMerge.when(own == hasMerge && !isLoopMerge) | controlIntoLoopMerge.when(own == hasMerge && isLoopMerge)
			if source != nil {
				from := opFeature(source)
				found |= controlFromFunctional.when(from&functional != 0) | controlFromSwitch.when(from == hasSwitch) | controlFromSwitchN.when(from == hasSwitchN)
			}
		}
	}
	return found
}
