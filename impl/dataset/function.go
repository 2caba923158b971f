package dataset

import (
	"slices"
	"strconv"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
)

// A Call runs a function in full, as part of step.
type Call func(step *kernels.Step, args []spec.Tensor) ([]spec.Tensor, error)

// A Function is what a dataset applies to its elements, with the inputs that it has
// captured. It is immutable.
type Function struct {
	*analysis
	captured []spec.Tensor
}

type analysis struct {
	body    *graph.Body
	call    Call
	sources []Source // none if the function must run
	canMove []bool
}

// NewFunction returns the function that call runs, which has captured nothing yet.
// executor.Function's ForDatasets does this for a function of a library.
func NewFunction(body *graph.Body, call Call) (Function, error) {
	sources, err := ShortCircuitSources(body)
	if err != nil {
		return Function{}, err
	}
	indices := make([]int, len(sources))
	for i, source := range sources {
		if indices[i] = source.Index; !source.Constant.IsDead() {
			indices[i] = -1
		}
	}
	return Function{analysis: &analysis{body, call, sources, MoveVector(indices)}}, nil
}

// Capture returns f with these as its last arguments.
func (f Function) Capture(inputs ...spec.Tensor) Function {
	return Function{f.analysis, slices.Clone(inputs)}
}

// Consume applies f to an element that the caller gives up: a component that is
// moved to the results leaves spec.Dead behind.
func (f Function) Consume(step *kernels.Step, element []spec.Tensor) ([]spec.Tensor, error) {
	return f.apply(step, element, true)
}

// Borrow applies f to an element, and leaves that as it is.
func (f Function) Borrow(step *kernels.Step, element []spec.Tensor) ([]spec.Tensor, error) {
	return f.apply(step, element, false)
}

func (f Function) apply(step *kernels.Step, element []spec.Tensor, mayMove bool) ([]spec.Tensor, error) {
	if len(f.sources) == 0 || !f.fits(element) {
		return f.call(step, append(slices.Clip(element), f.captured...))
	}
	results := make([]spec.Tensor, len(f.sources))
	for i, source := range f.sources {
		switch {
		case !source.Constant.IsDead():
			results[i] = source.Constant
		case source.Index >= len(element):
			results[i] = f.captured[source.Index-len(element)]
		case mayMove && f.canMove[i]:
			results[i], element[source.Index] = element[source.Index], spec.Dead
		default:
			results[i] = element[source.Index]
		}
	}
	return results, nil
}

// fits keeps a short circuit from accepting arguments that the full call refuses.
func (f Function) fits(element []spec.Tensor) bool {
	types, isOf := f.body.ArgTypes, func(t spec.Tensor, dtype spec.DType) bool { return t.DType() == dtype }
	return len(element) <= len(types) &&
		slices.EqualFunc(element, types[:len(element)], isOf) && slices.EqualFunc(f.captured, types[len(element):], isOf)
}

// holds applies a predicate. As in TensorFlow, its one bool may have any rank.
func (f Function) holds(step *kernels.Step, element []spec.Tensor) (bool, error) {
	results, err := f.Borrow(step, element)
	if err != nil {
		return false, err
	}
	if len(results) != 1 || results[0].DType() != spec.Bool || results[0].Size() != 1 {
		return false, invalid("predicate %q must return a single bool, not %v", f.body.Name, results)
	}
	return spec.Values[bool](results[0])[0], nil
}

// MakeIteratorFromInputElement iterates the dataset that f makes of an element, which
// it borrows. The iterator's prefix starts with "prefix[threadIndex]". Any result but
// one dataset gives InvalidArgument.
func MakeIteratorFromInputElement(step *kernels.Step, element []spec.Tensor, threadIndex int64, f Function, prefix string) (*Iterator, error) {
	return f.iterate(step, element, threadIndex, &path{name: prefix})
}

func (f Function) iterate(step *kernels.Step, element []spec.Tensor, threadIndex int64, parent *path) (*Iterator, error) {
	results, err := f.Borrow(step, element)
	if err != nil {
		return nil, err
	}
	if len(results) != 1 {
		return nil, invalid("function %q must return one dataset, not %d tensors", f.body.Name, len(results))
	}
	d, err := datasetIn(results[0])
	if err != nil {
		return nil, invalid("function %q must return a dataset: %v", f.body.Name, err)
	}
	return d.iterate(&path{parent, "[" + strconv.FormatInt(threadIndex, 10) + "]"}), nil
}
