package spec

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A GradientRegistry holds the gradient functions of primitive ops. An Executor
// that is one also runs SymbolicGradient.
type GradientRegistry interface {
	// QueryRegistry tells a creator, "no gradient" and "not registered" apart in its
	// answer. An error is the creator's, and is a failure unless the op's gradient is not declared.
	QueryRegistry(ctx context.Context, query *protocol.RegistryQuery) (*protocol.RegistryAnswer, error)
}

// Unused says which of an op's inputs, or of its outputs, its gradient does not
// read. The zero value says that all are used.
type Unused struct {
	all     bool
	indices []int
}

// AllUnused says that no tensor is read, however many there are.
func AllUnused() Unused { return Unused{all: true} }

// UnusedAt says that these tensors are not read. With no index, all are used.
func UnusedAt(indices ...int) Unused {
	return Unused{indices: slices.Compact(slices.Sorted(slices.Values(indices)))}
}

// All reports whether u is AllUnused.
func (u Unused) All() bool { return u.all }

// None reports whether every tensor is used.
func (u Unused) None() bool { return !u.all && len(u.indices) == 0 }

// Indices returns what was given to UnusedAt, in rising order.
func (u Unused) Indices() []int { return slices.Clone(u.indices) }

// Has reports whether the tensor at this flat position is unused.
func (u Unused) Has(index int) bool { return u.all || slices.Contains(u.indices, index) }

// String gives "all used", "all unused" or a form like "[0 2] unused".
func (u Unused) String() string {
	switch {
	case u.All():
		return "all unused"
	case u.None():
		return "all used"
	}
	return fmt.Sprint(u.indices, " unused")
}

// Exclusions are the tensors of an op that a tape need not keep.
type Exclusions struct{ Inputs, Outputs Unused }

// An ExclusionTable knows what the gradient of each op reads.
type ExclusionTable interface {
	// GradientExclusions takes any name. Calling a tensor unused is a promise;
	// calling it used promises nothing.
	GradientExclusions(ctx context.Context, op string) (Exclusions, error)
}

// A TapeEntry is what a tape has of one execution of an op. A tensor that is
// withheld is Dead, and a list that is withheld as a whole is nil.
type TapeEntry struct {
	Op              *pb.NameAttrList
	Inputs, Outputs []Tensor
}

// A Tape runs single ops, and the gradient functions that an ExclusionTable describes.
type Tape interface {
	// Forward returns the outputs of an op.
	Forward(ctx context.Context, op *pb.NameAttrList, inputs []Tensor) ([]Tensor, error)
	// Backward takes a gradient for each output and returns one for each input.
	// Either is Dead where there is none. It uses no tensor but those that it is given.
	Backward(ctx context.Context, entry TapeEntry, upstream []Tensor) ([]Tensor, error)
}
