package spec

import (
	"context"
	"maps"
	"slices"

	"github.com/tfconform/conform/spec/pb"
)

// A FunctionComparer decides whether two definitions are the same function.
type FunctionComparer interface {
	// FunctionsEqual must not depend on the order of the nodes.
	FunctionsEqual(ctx context.Context, a, b *pb.FunctionDef) (bool, error)
}

// A FunctionHasher hashes definitions.
type FunctionHasher interface {
	// HashFunction must give one value to functions that the same
	// implementation calls equal.
	HashFunction(ctx context.Context, f *pb.FunctionDef) (uint64, error)
}

// An Instantiation names a function, its attrs, and where and with whose state
// it is to run.
type Instantiation struct {
	Function    *pb.NameAttrList
	Target      string // a device name; empty means the local device
	StateHandle string
	// Overlay identifies the library that stands in for the runtime's own, and is
	// 0 if none does. Overlays are told apart by identity, not by content.
	Overlay uint64
}

// A Canonicalizer gives the keys under which a runtime caches instantiations.
type Canonicalizer interface {
	// CanonicalKey must give one key to one instantiation, and different keys to
	// different ones.
	CanonicalKey(ctx context.Context, inst Instantiation) (string, error)
}

// A Body is a function with its attrs bound, as a graph: one _Arg per argument
// tensor, the function's nodes, then one _Retval per result tensor.
type Body struct {
	ArgTypes, RetTypes []DType // without reference markers
	Nodes              []*pb.NodeDef
}

// An Instantiator binds the attrs of functions.
type Instantiator interface {
	// Instantiate fails with NotFound for an unknown function or op or a missing
	// attr, and with InvalidArgument for an ill-formed body.
	Instantiate(ctx context.Context, library *pb.FunctionDefLibrary, function *pb.NameAttrList) (*Body, error)
}

// A Run asks for tensors of a graph. Tensors are named "node:port" or "node".
type Run struct {
	Graph   *pb.GraphDef
	Feeds   map[string]Tensor
	Fetches []string
	Targets []string // nodes to run for their effects
}

// SortedFeeds returns the feeds in the order of their names.
func (r Run) SortedFeeds() (names []string, values []Tensor) {
	if len(r.Feeds) == 0 {
		return nil, nil
	}
	names = slices.Sorted(maps.Keys(r.Feeds))
	for _, name := range names {
		values = append(values, r.Feeds[name])
	}
	return names, values
}

// FeedsWithPorts returns the feeds, each named "node:port". A tensor that is fed
// under both of its names stays so.
func (r Run) FeedsWithPorts() map[string]Tensor {
	feeds := make(map[string]Tensor, len(r.Feeds))
	for name, value := range r.Feeds {
		if _, isTaken := r.Feeds[WithPort(name)]; !isTaken {
			name = WithPort(name)
		}
		feeds[name] = value
	}
	return feeds
}

// An Executor runs graphs.
type Executor interface {
	// Execute returns one tensor per fetch, Dead for those that were not
	// produced. If the run fails, the error carries a Code.
	Execute(ctx context.Context, run Run) ([]Tensor, error)
}

// LowerOptions selects the nodes to lower.
type LowerOptions struct {
	// MarkedOnly restricts lowering to nodes that have LowerUsingSwitchMerge or
	// LowerAsMultiDeviceFunction set.
	MarkedOnly bool
}

// The attrs that mark a node for lowering.
const (
	LowerUsingSwitchMerge      = "_lower_using_switch_merge"       // on If, While and Case
	LowerAsMultiDeviceFunction = "_lower_as_multi_device_function" // on calls
)

// A Lowerer rewrites If, While and Case to Switch, Merge, Enter, Exit and
// NextIteration, and inlines calls.
type Lowerer interface {
	// Lower keeps every name that could be fetched or targeted. It leaves calls
	// of recursive and _noinline functions, and nodes marked for XLA or TPU.
	Lower(ctx context.Context, g *pb.GraphDef, opts LowerOptions) (*pb.GraphDef, error)
}

// A DeadnessAnalyzer finds nodes whose inputs can be part live, part dead.
type DeadnessAnalyzer interface {
	// MayMismatch names such nodes of g, Merge nodes left out. Leaving any other
	// node out is a promise; naming one promises nothing.
	MayMismatch(ctx context.Context, g *pb.GraphDef) ([]string, error)
}
