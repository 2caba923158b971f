package function

import (
	"slices"

	"github.com/tfconform/conform/spec"
)

// A CallFrame is what a running function reads its arguments from and writes its
// results to.
type CallFrame interface {
	NumArgs() int
	NumResults() int
	Arg(index int) (spec.Tensor, error)
	// SetResult may be called concurrently for different indices.
	SetResult(index int, value spec.Tensor) error
}

// A Frame is a CallFrame that checks dtypes, and never shapes. The caller uses
// SetArgs before the call, and Results or ConsumeResults after it. A refused call
// changes nothing.
type Frame struct {
	argTypes, resultTypes []spec.DType
	args, results         []spec.Tensor // Dead where not set
}

// NewFrame returns an empty frame for a function of these types, which it keeps.
func NewFrame(argTypes, resultTypes []spec.DType) *Frame {
	tensors := make([]spec.Tensor, len(argTypes)+len(resultTypes))
	return &Frame{argTypes, resultTypes, tensors[:len(argTypes)], tensors[len(argTypes):]}
}

// NumArgs returns the number of arguments that the function takes.
func (f *Frame) NumArgs() int { return len(f.argTypes) }

// NumResults returns the number of results that the function gives.
func (f *Frame) NumResults() int { return len(f.resultTypes) }

// SetArgs sets all the arguments. A wrong count or dtype gives InvalidArgument.
func (f *Frame) SetArgs(args []spec.Tensor) error {
	if len(args) != len(f.argTypes) {
		return spec.Errorf(spec.InvalidArgument, "the function takes %d arguments, not %d", len(f.argTypes), len(args))
	}
	for i, arg := range args {
		if err := checkDType("argument", i, arg, f.argTypes[i]); err != nil {
			return err
		}
	}
	copy(f.args, args)
	return nil
}

// Arg returns an argument, or InvalidArgument if no such argument has been set.
func (f *Frame) Arg(index int) (spec.Tensor, error) {
	if index < 0 || index >= len(f.args) || f.args[index].IsDead() {
		return spec.Dead, spec.Errorf(spec.InvalidArgument, "argument %d of %d has no value", index, len(f.args))
	}
	return f.args[index], nil
}

// SetResult sets a result. A wrong index or dtype gives InvalidArgument, and a
// result that is already set gives Internal.
func (f *Frame) SetResult(index int, value spec.Tensor) error {
	if index < 0 || index >= len(f.results) {
		return spec.Errorf(spec.InvalidArgument, "there is no result %d; the function has %d", index, len(f.results))
	}
	if err := checkDType("result", index, value, f.resultTypes[index]); err != nil {
		return err
	}
	if !f.results[index].IsDead() {
		return spec.Errorf(spec.Internal, "result %d is already set", index)
	}
	f.results[index] = value
	return nil
}

func checkDType(role string, index int, value spec.Tensor, want spec.DType) error {
	if value.DType() != want {
		return spec.Errorf(spec.InvalidArgument, "%s %d must be %s, not %v", role, index, spec.DTypeName(want), value)
	}
	return nil
}

// Results returns all the results, or Internal if one is not set.
func (f *Frame) Results() ([]spec.Tensor, error) {
	if unset := slices.IndexFunc(f.results, spec.Tensor.IsDead); unset >= 0 {
		return nil, spec.Errorf(spec.Internal, "result %d has no value", unset)
	}
	return slices.Clone(f.results), nil
}

// ConsumeResults is Results, after which the frame lets go of them: none is set.
func (f *Frame) ConsumeResults() ([]spec.Tensor, error) {
	results, err := f.Results()
	if err == nil {
		clear(f.results)
	}
	return results, err
}
