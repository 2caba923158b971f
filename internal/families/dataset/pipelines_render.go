package dataset

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A pipelineWriter writes stages into one graph or function.
type pipelineWriter struct {
	nodeWriter
	library  *pb.FunctionDefLibrary
	dtype    spec.DType
	scope    []string
	variable string            // the run's counter
	written  map[string]string // so that equal terms share nodes
}

var anyShape = &pb.TensorShapeProto{UnknownRank: true}

func typesAttr(dtype spec.DType, count int) *pb.AttrValue {
	return pb.TypesAttr(slices.Repeat([]spec.DType{dtype}, count)...)
}

func elementAttrs(dtype spec.DType, shape *pb.TensorShapeProto, width int) pb.Attrs {
	return pb.Attrs{
		"output_types":  typesAttr(dtype, width),
		"output_shapes": pb.ListAttr(&pb.AttrValue_ListValue{Shape: slices.Repeat([]*pb.TensorShapeProto{shape}, width)}),
	}
}

func (w *pipelineWriter) once(key string, write func() string) string {
	if w.written[key] == "" {
		w.written[key] = write()
	}
	return w.written[key]
}

func (w *pipelineWriter) quantity(q Quantity) string {
	if position, ok := q.In(len(w.scope)); ok {
		return w.scope[position]
	}
	if !q.Literal.IsScalar() {
		return w.constant(q.Literal)
	}
	return w.once(strconv.FormatInt(spec.Item[int64](q.Literal), 10), func() string { return w.constant(q.Literal) })
}

func (w *pipelineWriter) term(t Term) string {
	tensor := w.quantity(t.Quantity)
	for _, link := range t.Links {
		inputs := []string{tensor}
		if link.Right != nil {
			inputs = append(inputs, w.quantity(*link.Right))
		}
		tensor = w.once(link.Op+strings.Join(inputs, ","), func() string { return w.add(link.Op, pb.Attrs{"T": build.Int64Attr}, inputs...) })
	}
	return tensor
}

func (w *pipelineWriter) isNotZero(t Term) string {
	zero := Quantity{Literal: spec.Scalar[int64](0)}
	return w.add("NotEqual", pb.Attrs{"T": build.Int64Attr}, w.term(t), w.quantity(zero))
}

// function starts a stage's function, with its arguments and effects.
func (w *pipelineWriter) function(l Lambda, width int) *pipelineWriter {
	f := &pipelineWriter{nodeWriter: newFunctionWriter("F" + strconv.Itoa(len(w.library.Function))), library: w.library, dtype: spec.Int64, written: map[string]string{}}
	w.library.Function = append(w.library.Function, f.def)
	for i := range len(l.State) + width + len(l.Captured) {
		f.scope = append(f.scope, "x"+strconv.Itoa(i))
		f.def.Signature.InputArg = append(f.def.Signature.InputArg, &pb.OpDef_ArgDef{Name: f.scope[i], Type: spec.Int64})
	}
	if l.Counts {
		f.def.Signature.InputArg = append(f.def.Signature.InputArg, &pb.OpDef_ArgDef{Name: "calls", Type: spec.Resource})
		f.returnsControl(f.add("ResourceCountUpTo", pb.Attrs{"T": build.Int64Attr, "limit": pb.IntAttr(cmp.Or(l.Limit, math.MaxInt32))}, "calls"))
	}
	for _, t := range l.Asserts {
		f.returnsControl(f.add("Assert", pb.Attrs{"T": typesAttr(spec.Int64, 1)}, f.isNotZero(t), f.scope[0]))
	}
	return f
}

// lambda writes a stage's function, and returns the attrs and inputs that go with it.
func (w *pipelineWriter) lambda(s Stage, width int) (pb.Attrs, []string) {
	f, attr := w.function(s.Lambda, width), "f"
	switch {
	case s.Inner != nil:
		f.returns(spec.Variant, f.pipeline(s.Inner))
	case s.Op == "FilterDataset" || s.Op == "TakeWhileDataset":
		attr = "predicate"
		f.returns(spec.Bool, f.isNotZero(s.Results[0]))
	default:
		for _, t := range slices.Concat(s.State, s.Results) {
			f.returns(spec.Int64, f.term(t))
		}
	}
	captured, types := lists.Map(s.Captured, w.quantity), typesAttr(spec.Int64, len(s.Captured))
	if s.Counts {
		captured, types.GetList().Type = append(captured, w.variable), append(types.GetList().Type, spec.Resource)
	}
	attrs := pb.Attrs{attr: build.FuncNamed(f.def.Signature.Name), "Targuments": types}
	if s.State != nil {
		attrs["Tstate"] = typesAttr(spec.Int64, len(s.State))
	}
	return attrs, captured
}

func (w *pipelineWriter) pipeline(p Pipeline) string {
	s, before, attrs := p[len(p)-1], p[:len(p)-1], elementAttrs(w.dtype, anyShape, p.Width())
	var inputs []string
	if len(before) > 0 {
		inputs = append(inputs, w.pipeline(before))
	}
	args := lists.Map(s.Args, w.quantity)
	switch s.Op {
	case "TensorDataset", "TensorSliceDataset":
		attrs["Toutput_types"] = attrs["output_types"]
		delete(attrs, "output_types")
	case "BatchDatasetV2":
		args = append(args, w.constant(spec.Scalar(s.Flag)))
	case "ZipDataset":
		attrs["N"] = pb.IntAttr(2)
		fallthrough
	case "ConcatenateDataset":
		args = []string{w.pipeline(s.Inner)}
	case "MapDataset", "ScanDataset":
		attrs["preserve_cardinality"] = pb.BoolAttr(s.Flag)
		fallthrough
	case "FilterDataset", "TakeWhileDataset", "FlatMapDataset", "InterleaveDataset":
		more, captured := w.lambda(s, before.Width())
		if maps.Copy(attrs, more); s.Op == "InterleaveDataset" {
			args, captured = captured, args
		}
		args = append(args, captured...)
	}
	return w.add(s.Op, attrs, append(inputs, args...)...)
}

// asWritten is a tf.data Options message that turns off autotuning and the default optimisations.
const asWritten = "\x1a\x02\x08\x00\x3a\x02\x08\x00"

// A Reading says how far a consumption goes, which depends on its elements.
type Reading struct {
	Reads     int  // of an iterator; each component is fetched
	Probes    int  // reads that follow, and fetch only whether they have a value
	CountsToo bool // the counter is fetched last
}

// Run renders the consumption.
func (c Consumption) Run(reading Reading) spec.Run {
	w := &pipelineWriter{library: &pb.FunctionDefLibrary{}, dtype: c.DType, written: map[string]string{}}
	var after []string
	if c.Counts() {
		w.variable = w.counter()
		after = []string{build.ControlOf(w.add("AssignVariableOp", pb.Attrs{"dtype": build.Int64Attr}, w.variable, w.constant(spec.Scalar[int64](0))))}
	}
	// inOrder adds a node that waits for the one that it added before.
	inOrder := func(op string, attrs pb.Attrs, inputs ...string) string {
		output := w.add(op, attrs, append(inputs, after...)...)
		after = []string{build.ControlOf(output)}
		return output
	}
	dataset := w.pipeline(c.Pipeline)
	if !c.Rewritable {
		dataset = w.add("OptionsDataset", build.WithAttr(elementAttrs(c.DType, anyShape, c.Pipeline.Width()), "serialized_options", pb.StringAttr(asWritten)), dataset)
	}
	var run spec.Run
	switch c.Sink.Op {
	case "DatasetCardinality":
		run.Fetches = []string{inOrder(c.Sink.Op, nil, dataset)}
	case "ReduceDataset":
		attrs, captured := w.lambda(c.Sink, c.Pipeline.Width())
		maps.Copy(attrs, elementAttrs(spec.Int64, anyShape, len(c.Sink.State)))
		state := inOrder(c.Sink.Op, attrs, slices.Concat([]string{dataset}, lists.Map(c.Sink.Args, w.quantity), captured)...)
		for i := range c.Sink.State {
			run.Fetches = append(run.Fetches, nthOutput(state, i))
		}
	default:
		run.Fetches = c.iterate(w, inOrder, dataset, reading)
	}
	if reading.CountsToo {
		run.Fetches = append(run.Fetches, inOrder("ReadVariableOp", pb.Attrs{"dtype": build.Int64Attr}, w.variable))
	}
	run.Graph = &pb.GraphDef{Node: w.nodes, Versions: &pb.VersionDef{Producer: build.GraphVersion}}
	if len(w.library.Function) > 0 {
		run.Graph.Library = w.library
	}
	return run
}

func (c Consumption) iterate(w *pipelineWriter, inOrder func(string, pb.Attrs, ...string) string, dataset string, reading Reading) (fetches []string) {
	dtype, shape, width := c.DType, anyShape, c.Pipeline.Width()
	switch c.Claims {
	case Scalars:
		shape = pb.NewShape()
	case AnotherDType:
		dtype = spec.Uint8
	case AnotherWidth:
		width++
	}
	attrs := elementAttrs(dtype, shape, width)
	iterator := w.add("AnonymousIteratorV3", attrs)
	inOrder("MakeIterator", nil, dataset, iterator)
	for range reading.Reads {
		element := inOrder(c.Sink.Op, attrs, iterator)
		if c.Sink.Op == "IteratorGetNextAsOptional" {
			element = w.add("OptionalGetValue", attrs, element)
		}
		for i := range width {
			fetches = append(fetches, nthOutput(element, i))
		}
	}
	for range reading.Probes {
		fetches = append(fetches, w.add("OptionalHasValue", nil, inOrder("IteratorGetNextAsOptional", attrs, iterator)))
	}
	return fetches
}

// Iteration renders the call.
func (c ElementCall) Iteration() *protocol.ElementIteration {
	library := &pb.FunctionDefLibrary{}
	f := (&pipelineWriter{library: library}).function(c.Function.Lambda, len(c.Element))
	switch c.Returns {
	case plainTensor:
		f.returns(spec.Int64, f.scope[0])
	case otherVariant:
		f.returns(spec.Variant, f.add("OptionalNone", nil))
	case OneDataset, twoDatasets:
		dataset := f.pipeline(c.Function.Inner)
		if f.returns(spec.Variant, dataset); c.Returns == twoDatasets {
			f.returns(spec.Variant, dataset)
		}
	}
	return &protocol.ElementIteration{
		Library: library, Function: &pb.NameAttrList{Name: f.def.Signature.Name},
		Element: payload.TensorProtos(c.Element), Captured: lists.Map(c.Function.Captured, func(q Quantity) *pb.TensorProto { return q.Literal.Proto() }),
		ThreadIndex: c.ThreadIndex, Prefix: c.Prefix, Reads: uint32(c.Reads),
	}
}
