package datasetmodel

import (
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/families/dataset"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A closure is a stage's function with the values that it has captured.
type closure struct {
	dataset.Stage
	captured element
}

func (f closure) scope(args element) element { return slices.Concat(args, f.captured) }

// call always evaluates the whole function. It returns the next state, then the results.
func (m *model) call(f closure, args element) (results element, code spec.Code) {
	scope := f.scope(args)
	fails := f.Inner != nil && !isWellFormed(f.Inner, scope)
	for _, t := range slices.Concat(f.State, f.Results) {
		result, ok := evaluate(t, scope)
		results, fails = append(results, result), fails || !ok
	}
	for _, t := range f.Asserts {
		condition, ok := evaluate(t, scope)
		fails = fails || !ok || !condition.IsScalar() || number(condition) == 0
	}
	switch isAtLimit := f.Counts && f.Limit > 0 && m.calls == int64(f.Limit); {
	case isAtLimit && fails:
		return nil, unknown
	case isAtLimit:
		return nil, spec.OutOfRange
	case fails:
		return nil, spec.InvalidArgument
	case f.Counts:
		m.calls++
	}
	return results, spec.OK
}

func number(scalar spec.Tensor) int64 { return spec.Item[int64](scalar) }

func value(q dataset.Quantity, scope element) spec.Tensor {
	if position, ok := q.In(len(scope)); ok {
		return scope[position]
	}
	return q.Literal
}

func values(quantities []dataset.Quantity, scope element) (e element) {
	for _, q := range quantities {
		e = append(e, value(q, scope))
	}
	return e
}

// evaluate returns false if an op fails, which is always with InvalidArgument.
func evaluate(t dataset.Term, scope element) (spec.Tensor, bool) {
	result := value(t.Quantity, scope)
	for _, link := range t.Links {
		if link.Right == nil {
			continue
		}
		var err error
		if result, err = apply(link.Op, onInt64, result, value(*link.Right, scope)); err != nil {
			return spec.Dead, false
		}
	}
	return result, true
}

type attrs pb.Attrs

func (a attrs) Attr(name string) *pb.AttrValue { return a[name] }

var onInt64 = attrs{"T": pb.TypeAttr(spec.Int64)}

func apply(op string, a attrs, in ...spec.Tensor) (spec.Tensor, error) {
	kernel, err := arith.New(op, a)
	if err != nil {
		return spec.Dead, err
	}
	return kernel.Apply(in)
}
