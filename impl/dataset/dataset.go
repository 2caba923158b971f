// Package dataset holds tf.data's utilities, and the datasets and iterators that are
// built on them. The executor runs these as kernels; docs/datasets.md lists the ops.
package dataset

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
)

// A dataset is the content of a variant: an immutable recipe for a sequence.
type dataset struct {
	structure
	name   string // in prefixes
	node   string
	start  starter
	length cardinality
}

// A starter begins one pass over a sequence.
type starter func(prefix *path) producer

// A producer gives the next element, which becomes the caller's, or io.EOF. After
// that it is not called again.
type producer func(step *kernels.Step) ([]spec.Tensor, error)

func datasetIn(t spec.Tensor) (*dataset, error) {
	if d, ok := t.Elements().(*dataset); ok {
		return d, nil
	}
	return nil, invalid("%v is not a dataset", t)
}

// A path is a prefix in parts, so that deep nesting takes linear memory.
type path struct {
	parent *path
	name   string
}

// An Iterator makes one pass over a dataset. It is not safe for concurrent use.
type Iterator struct {
	dataset *dataset
	prefix  path
	produce producer // nil before the first read
	ended   bool
}

func (d *dataset) iterate(parent *path) *Iterator {
	return &Iterator{dataset: d, prefix: path{parent, d.name}}
}

// Prefix names the iterator by its place among those that enclose it, as in
// "Iterator::FlatMap[2]::Range".
func (it *Iterator) Prefix() string {
	var names []string
	for p := &it.prefix; p != nil; p = p.parent {
		names = append(names, p.name)
	}
	slices.Reverse(names)
	return strings.Join(names, "")
}

// Next returns the next element, or io.EOF from the end of the sequence on. The
// functions that it runs are part of step.
func (it *Iterator) Next(step *kernels.Step) ([]spec.Tensor, error) {
	switch {
	case it.ended:
		return nil, io.EOF
	case step.Context.Err() != nil:
		return nil, step.Context.Err()
	case step.Depth > limits.CallDepth.Get():
		return nil, it.blame(limits.CallDepth.Passed())
	case it.produce == nil:
		if err := spend(step, bytesPerIterator); err != nil {
			return nil, it.blame(err)
		}
		it.produce = it.dataset.start(&it.prefix)
	}
	step.Depth++
	element, err := it.produce(step)
	step.Depth--
	if err == nil {
		if err = verifyTypes(it.dataset.types, element, spec.Tensor.DType); err == nil {
			return element, nil
		}
	}
	if isEnd(err) {
		it.ended, it.produce = true, nil
		return nil, err
	}
	return nil, it.blame(err)
}

// bytesPerIterator stands for an iterator, its prefix and its producer's state.
const bytesPerIterator = 512

// spend counts memory against the run's limit. A whole pipeline may run inside one
// kernel, so the executor cannot do that for it.
func spend(step *kernels.Step, bytes int) error {
	if step.Memory != nil && step.Memory.Spend(bytes) {
		return step.Memory.Check()
	}
	return nil
}

// blame names the innermost node at fault. OutOfRange would read as the end of the
// sequence to a graph, so it is no error that an iterator may give.
func (it *Iterator) blame(err error) error {
	coded, _ := errors.AsType[*spec.Error](err)
	switch {
	case spec.CodeOf(err) == spec.OutOfRange:
		return &spec.Error{Code: spec.Internal, Node: it.dataset.node, Cause: "its function gave OUT_OF_RANGE: " + err.Error()}
	case coded != nil && coded.Node != "":
		return err
	}
	return spec.AtNode(it.dataset.node, err)
}

func isEnd(err error) bool { return err == io.EOF } //nolint:errorlint // as with io.Reader, it is never wrapped

func ended(*kernels.Step) ([]spec.Tensor, error) { return nil, io.EOF }
