package datasetmodel

import (
	"math"
	"slices"

	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/internal/families/dataset"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// An Answer is how far to run a consumption, and what that run must give.
type Answer struct {
	dataset.Reading
	Values []spec.Tensor
	Code   spec.Code
	// PassesInt64 says that a range would leave int64 with the step after its last.
	PassesInt64 bool
}

// Consume returns false if there is not just one answer.
func Consume(c dataset.Consumption) (a Answer, decided bool) {
	if !isWellFormed(c.Pipeline, nil) {
		return Answer{Reading: dataset.Reading{Reads: 1}, Code: spec.InvalidArgument}, true
	}
	m := &model{}
	l := m.list(c.Pipeline, nil)
	if c.Sink.Op == "DatasetCardinality" {
		length := spec.Scalar(int64(len(l.elements)))
		return Answer{Values: []spec.Tensor{length}}, l.then == spec.OK && !m.passedInt64 && hasKnownLength(c.Pipeline)
	}
	readsAll := true
	if c.Sink.Op == "ReduceDataset" {
		a.Values, a.Code = m.reduce(l, closure{c.Sink, values(c.Sink.Captured, nil)})
	} else {
		a, readsAll = m.iterate(c, l), c.Reads > len(l.elements)
	}
	// Lists are made whole, so the model calls functions that lazy iterators need not.
	counting := fromCounter(c.Pipeline)
	overcounts := counting != nil && slices.ContainsFunc(counting[1:], leavesElementsUnread)
	if overcounts && counting[0].Limit > 0 && slices.ContainsFunc(counting, func(s dataset.Stage) bool { return s.Op == "RepeatDataset" }) {
		return a, false
	}
	if a.CountsToo = a.Code == spec.OK && (c.Sink.Counts || counting != nil && readsAll && !m.gaveUp && !overcounts); a.CountsToo {
		a.Values = append(a.Values, spec.Scalar(m.calls))
	}
	if a.PassesInt64 = m.passedInt64; a.Code != spec.OK {
		a.Values = nil
	}
	return a, a.Code != unknown && (!c.Rewritable || !m.gaveUp && !c.Counts())
}

// hasKnownLength reports whether the length of a pipeline follows from its operands alone.
func hasKnownLength(p dataset.Pipeline) bool {
	return !slices.ContainsFunc(p, func(s dataset.Stage) bool {
		switch s.Op {
		case "MapDataset", "ScanDataset":
			return !s.Flag
		case "ZipDataset", "ConcatenateDataset":
			return !hasKnownLength(s.Inner)
		case "SkipDataset": // tf.data calls an endless sequence so even if all of it is skipped
			return skipsAll(s)
		case "RangeDataset": // which tf.data calls endless if it stops at the largest int64
			return number(s.Args[1].Literal) == math.MaxInt64
		case "FilterDataset", "TakeWhileDataset", "FlatMapDataset", "InterleaveDataset", "UnbatchDataset":
			return true
		}
		return false
	})
}

func skipsAll(s dataset.Stage) bool { return s.Op == "SkipDataset" && number(s.Args[0].Literal) < 0 }

// fromCounter returns the stage that counts its calls and those that follow it, if there is one.
func fromCounter(p dataset.Pipeline) dataset.Pipeline {
	if at := slices.IndexFunc(p, func(s dataset.Stage) bool { return s.Counts }); at >= 0 {
		return p[at:]
	}
	return nil
}

func leavesElementsUnread(s dataset.Stage) bool {
	return s.Op == "TakeDataset" || s.Op == "TakeWhileDataset" || s.Op == "ZipDataset" || skipsAll(s)
}

func (m *model) reduce(l list, f closure) (state element, code spec.Code) {
	state = values(f.Args, nil)
	for _, e := range l.elements {
		if state, code = m.call(f, slices.Concat(state, e)); code != spec.OK {
			return nil, code
		}
	}
	return state, l.then
}

func (m *model) iterate(c dataset.Consumption, l list) (a Answer) {
	if c.Claims == dataset.AnotherDType || c.Claims == dataset.AnotherWidth {
		return Answer{Reading: dataset.Reading{Reads: 1}, Code: spec.InvalidArgument}
	}
	// Whether a wrong claim shows without an element depends on what is inferred.
	if c.Claims == dataset.Scalars && len(l.elements) == 0 {
		return Answer{Code: unknown}
	}
	for _, e := range l.elements[:min(c.Reads, len(l.elements))] {
		a.Reads++
		for _, component := range e {
			if c.Claims == dataset.Scalars && !component.IsScalar() {
				return Answer{Reading: a.Reading, Code: spec.InvalidArgument}
			}
			a.Values = append(a.Values, converted(component, c.DType))
		}
	}
	switch {
	case a.Reads == c.Reads:
	case l.then != spec.OK:
		a.Reads, a.Code = a.Reads+1, l.then
	case c.Overruns && c.Sink.Op != "IteratorGetNextAsOptional":
		a.Reads, a.Code = a.Reads+1, spec.OutOfRange
	default:
		if a.Probes = 2; m.endMayNotLast {
			a.Probes = 1
		}
		a.Values = append(a.Values, slices.Repeat(element{spec.Scalar(false)}, a.Probes)...)
	}
	return a
}

func converted(t spec.Tensor, dtype spec.DType) spec.Tensor {
	if dtype != spec.Int64 {
		t, _ = apply("Cast", attrs{"SrcT": pb.TypeAttr(spec.Int64), "DstT": pb.TypeAttr(dtype)}, t) // every number fits
	}
	return t
}

// Iterate returns what the iterator must give, or the code with which making it must fail.
func Iterate(c dataset.ElementCall) (_ *protocol.Iteration, refusal spec.Code, decided bool) {
	m, f := &model{}, closure{c.Function, values(c.Function.Captured, nil)}
	if _, code := m.call(f, c.Element); code != spec.OK || c.Returns != dataset.OneDataset {
		return nil, spec.InvalidArgument, true
	}
	l := take(m.list(f.Inner, f.scope(c.Element)), int64(c.Reads))
	iteration := &protocol.Iteration{Ended: len(l.elements) < c.Reads && l.then == spec.OK}
	for _, e := range l.elements {
		iteration.Elements = append(iteration.Elements,
			&protocol.Iteration_Element{Components: payload.TensorProtos(e)})
	}
	if l.then != spec.OK {
		iteration.Code = l.then.String()
	}
	return iteration, spec.OK, l.then != unknown
}

// Sources returns the only short circuit that is right for a function, which is
// empty if it must run. Without constants, a result that is one makes it run.
func Sources(f dataset.Forwarder, constants bool) (_ *protocol.Sources, decided bool) {
	right, mustRun := &protocol.Sources{}, f.Effect != dataset.NoEffect
	for _, r := range f.Results {
		position, isArgument := r.In(f.Arity())
		isChanged := slices.Contains(r.Through, "ZerosLike")
		if isChanged && !isArgument && constants { // an implementation may fold it
			return nil, false
		}
		mustRun = mustRun || isChanged || !isArgument && !constants
		right.Sources = append(right.Sources, &protocol.Sources_Source{Index: int32(position), Constant: r.Literal.Proto()})
	}
	if mustRun {
		right.Sources = nil
	}
	return right, true
}

// SomeTensorFits reports whether two shapes are compatible. If any tensor fits both,
// so does the one that has the larger of their sizes on each axis.
func SomeTensorFits(a, b *pb.TensorShapeProto) bool {
	if a.GetUnknownRank() || b.GetUnknownRank() {
		return true
	}
	var witness []int64
	for axis := range min(len(a.GetDim()), len(b.GetDim())) {
		witness = append(witness, max(0, a.Dim[axis].GetSize(), b.Dim[axis].GetSize()))
	}
	fits := func(dim *pb.TensorShapeProto_Dim, size int64) bool {
		return dim.GetSize() == -1 || dim.GetSize() == size
	}
	return slices.EqualFunc(a.GetDim(), witness, fits) && slices.EqualFunc(b.GetDim(), witness, fits)
}
