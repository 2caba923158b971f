package feature

import (
	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// The features that tell the patterns of findings apart.
var (
	HasMerge              = named("merge")
	HasConstantEnter      = named("constant-enter")
	NoArguments           = named("no-arguments")
	NoResults             = named("no-results")
	ControlReturn         = named("control-return")
	PassThrough           = named("pass-through-result")
	RepeatedResult        = named("repeated-result")
	ControlIntoFunctional = named("control-into-functional-op")
	ControlFromFunctional = named("control-from-functional-op")
	ControlFromSwitch     = named("control-from-switch")
	ControlFromSwitchN    = named("control-from-switchn")
	ConstantSelector      = named("constant-predicate-or-index")
	FailingCase           = named("error")

	controlFlow = named("if") | named("case") | named("while")
	Functional  = controlFlow | named("partitioned-call") | named("direct-call")
	Incidental  = controlFlow | HasSwitch | HasSwitchN | HasMerge | HasFrame | HasConstantEnter |
		named("functional-op-in-function") | named("switch-in-function") | named("several-frames") |
		ConstantSelector | PassThrough | NoArguments | FailingCase
)

// OfNode returns the feature of n's op, if it has one.
func OfNode(n *pb.NodeDef) Set {
	found := Of(&corpus.Case{Run: spec.Run{Graph: &pb.GraphDef{Node: []*pb.NodeDef{{Op: n.GetOp()}}}}})
	return found &^ named(spec.NonBoolPredicate)
}

// An Inspection looks at one case, and runs it on the model at most once.
type Inspection struct {
	Case *corpus.Case
	made *inspection
}

// A Detail is a feature that coverage does not count.
type Detail = Feature

// Details lists every Detail.
var Details = All[len(counted):]

// Holds reports whether the case has f.
func (f Feature) Holds(in *Inspection) bool {
	if in.made == nil {
		in.made = inspect(in.Case)
	}
	return f.holds(in.made)
}

// DetailsOf returns the names of those details of a graph case that are wanted.
func DetailsOf(c *corpus.Case, wanted func(name string) bool) (names []string) {
	in := inspect(c)
	for _, d := range Details {
		if wanted(d.Name) && d.holds(in) {
			names = append(names, d.Name)
		}
	}
	return names
}
