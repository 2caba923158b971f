package dataset

import (
	"math"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/core/uniform"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
)

var (
	sourceOps = strings.Fields("RangeDataset RangeDataset TensorSliceDataset TensorSliceDataset TensorDataset")
	stageOps  = strings.Fields(`MapDataset MapDataset FilterDataset FlatMapDataset InterleaveDataset InterleaveDataset ScanDataset
		TakeWhileDataset TakeDataset SkipDataset RepeatDataset BatchDatasetV2 UnbatchDataset
		ConcatenateDataset ZipDataset`)
	forwardingStageOps = strings.Fields("MapDataset MapDataset MapDataset ScanDataset")
	sinkOps            = strings.Fields(`ReduceDataset ReduceDataset IteratorGetNext IteratorGetNext IteratorGetNextSync
		IteratorGetNextAsOptional DatasetCardinality`)
	iteratorOps        = []string{"AnonymousIteratorV3", "MakeIterator"}
	counterVariableOps = []string{"VarHandleOp", "AssignVariableOp", "ReadVariableOp", "ResourceCountUpTo"}
)

// A pipelineDrawer draws the parts of a pipeline.
type pipelineDrawer struct {
	dice.Dice
	*pipelineFocus
}

type pipelineFocus struct {
	settings                      steering.Settings
	sources, stages, sinks, links []string
	mistakes                      bool // errors are sought, not only met
}

func newPipelineFocus(settings steering.Settings, stages, links []string, mistakes bool) *pipelineFocus {
	// With nothing declared the case is drawn all the same, and is then not sent.
	declared := func(ops []string, needs func(op string) []string) []string {
		kept := slices.DeleteFunc(slices.Clone(ops), func(op string) bool { return !settings.Takes(append(needs(op), op)...) })
		if len(kept) == 0 {
			return ops
		}
		return kept
	}
	alone := func(string) []string { return nil }
	return &pipelineFocus{
		settings: settings, mistakes: mistakes, sources: declared(sourceOps, alone), stages: declared(stages, alone), links: declared(links, alone),
		sinks: declared(sinkOps, func(op string) []string {
			if op == "ReduceDataset" || op == "DatasetCardinality" {
				return nil
			}
			return slices.Clone(iteratorOps)
		}),
	}
}

func drawing[V any](focus *pipelineFocus, draw func(pipelineDrawer) V) *rapid.Generator[V] {
	return rapid.Custom(func(t *rapid.T) V { return draw(pipelineDrawer{dice.New(t), focus}) })
}

var (
	soundLinks   = strings.Fields("Identity AddV2 AddV2 Sub Mul FloorMod Maximum")
	failingLinks = slices.Concat(soundLinks, []string{"FloorDiv", "FloorDiv"})
)

// Pipelines draws pipelines of every stage, nested two deep.
func Pipelines(settings steering.Settings) *rapid.Generator[Consumption] {
	return drawing(newPipelineFocus(settings, stageOps, soundLinks, false), func(d pipelineDrawer) Consumption {
		if !d.OneIn(8) || !settings.Takes("RangeDataset", "TensorSliceDataset", "InterleaveDataset") {
			return d.consumption()
		}
		// The order of an interleave shows only where its iterators end at different times.
		uneven := Pipeline{{Op: "RangeDataset", Args: []Quantity{d.number(0, 1), {Arg: 0}, d.number(1, 1)}}}
		return d.consuming(d.extended(Pipeline{
			{Op: "TensorSliceDataset", Args: []Quantity{d.array(d.Between(3, 5))}},
			{Op: "InterleaveDataset", Args: []Quantity{d.number(2, 3), d.number(1, 2)}, Inner: uneven},
		}, false, d.Below(2), 1))
	})
}

// FailingPipelines draws pipelines with bad operands, functions that fail on some
// elements, and iterators that declare other elements than they get.
func FailingPipelines(settings steering.Settings) *rapid.Generator[Consumption] {
	anywhere := drawing(newPipelineFocus(settings, stageOps, failingLinks, true), pipelineDrawer.consumption)
	if !settings.Takes("Sub", "Assert", "NotEqual") {
		return anywhere
	}
	// Most of those fail at once. These show what each stage does with an error in mid-sequence.
	midway := drawing(newPipelineFocus(settings, stageOps, soundLinks, false), func(d pipelineDrawer) Consumption {
		failing := Lambda{Results: []Term{{}}, Asserts: []Term{{Links: []Link{{"Sub", new(d.number(1, 4))}}}}}
		p := Pipeline{
			{Op: "RangeDataset", Args: []Quantity{d.number(0, 0), d.number(6, 6), d.number(1, 1)}},
			{Op: "MapDataset", Lambda: failing},
		}
		return d.consuming(d.extended(p, false, d.Between(1, 2), 1))
	})
	return uniform.Evenly([]*rapid.Generator[Consumption]{anywhere, midway})
}

// ForwardingPipelines draws maps, scans and reductions whose functions mostly
// forward their arguments, with and without an effect.
func ForwardingPipelines(settings steering.Settings) *rapid.Generator[Consumption] {
	links := strings.Fields("Identity Identity Identity Identity Identity Identity Snapshot AddV2")
	return drawing(newPipelineFocus(settings, forwardingStageOps, links, false), func(d pipelineDrawer) Consumption {
		c := d.consuming(d.pipeline(false, d.Between(1, 2), 0))
		if d.OneIn(2) {
			d.addCounter(&c)
		} else if d.OneIn(4) && settings.Takes("Assert", "NotEqual") {
			c.Pipeline[1].Asserts = []Term{d.term()}
		}
		return c
	})
}

// Sources draws lone sources, among them ranges of every dtype and at the edges of int64.
func Sources(settings steering.Settings) *rapid.Generator[Consumption] {
	return drawing(newPipelineFocus(settings, stageOps, soundLinks, true), func(d pipelineDrawer) Consumption {
		c := d.consuming(d.pipeline(false, 0, 0))
		// A reduction would not return from a range that misses its end.
		if c.Pipeline[0].Op != "RangeDataset" || c.Sink.Op == "ReduceDataset" {
			return c
		}
		if d.OneIn(2) {
			c.DType = dice.Pick(d.Dice, spec.Int32, spec.Int16, spec.Int8, spec.Float32, spec.Float64)
			return c
		}
		c.Pipeline[0].Args = lists.Times(3, func() Quantity {
			return Quantity{Literal: spec.Scalar(dice.Pick[int64](d.Dice, 0, math.MaxInt64-2, math.MinInt64+2, 1<<62, -1<<62) + int64(d.Between(-2, 2)))}
		})
		if d.OneIn(2) { // a few small steps up to an edge
			sign := dice.Pick[int64](d.Dice, 1, -1)
			c.Pipeline[0].Args = lists.Map([]int64{math.MaxInt64 - int64(d.Between(1, 4)), math.MaxInt64, int64(d.Between(1, 4))}, func(n int64) Quantity {
				return Quantity{Literal: spec.Scalar(sign * n)}
			})
		}
		return c
	})
}

// ElementCalls draws functions from an element to a dataset, and some that give none.
func ElementCalls(settings steering.Settings) *rapid.Generator[ElementCall] {
	return drawing(newPipelineFocus(settings, stageOps, failingLinks, true), func(d pipelineDrawer) ElementCall {
		c := ElementCall{
			Function:    d.stage("FlatMapDataset", nil, false, 1),
			Element:     lists.Times(d.Between(1, 3), func() spec.Tensor { return d.number(0, 5).Literal }),
			ThreadIndex: dice.Pick[int64](d.Dice, 0, 1, 2, 10, -1, 1<<40), Prefix: dice.Pick(d.Dice, "Iterator", "Iterator::FlatMap[3]::Interleave", "p", ""),
			Reads: d.Below(8),
		}
		if d.OneIn(4) {
			c.Returns = dice.Pick(d.Dice, twoDatasets, noResult, plainTensor, otherVariant)
		}
		return c
	})
}

func (d pipelineDrawer) errs(times int) bool { return d.mistakes && d.OneIn(times) }

func (d pipelineDrawer) consumption() Consumption {
	c := d.consuming(d.pipeline(false, d.Between(1, 3+d.settings.Doublings), 2))
	if d.OneIn(4) {
		d.addCounter(&c)
	}
	return c
}

func (d pipelineDrawer) consuming(p Pipeline) Consumption {
	c := Consumption{Pipeline: p, Sink: Stage{Op: dice.Pick(d.Dice, d.sinks...)}, DType: spec.Int64}
	// Rewriting takes TensorFlow far longer than running.
	c.Rewritable = d.OneIn(16) || !d.settings.Takes("OptionsDataset")
	if c.Sink.Op == "DatasetCardinality" {
		return c
	}
	if c.Sink.Op != "ReduceDataset" {
		c.Reads = dice.Pick(d.Dice, 1, 3, 8, 16)
		c.Overruns = d.OneIn(8) || !d.settings.Takes("IteratorGetNextAsOptional", "OptionalHasValue")
		if d.errs(4) {
			c.Claims = dice.Pick(d.Dice, Scalars, Scalars, AnotherDType, AnotherWidth)
		}
		return c
	}
	c.Sink = d.stage(c.Sink.Op, p, false, 0)
	if slices.Contains(d.links, "Mul") { // a state that tells the order of the elements
		c.Sink.State[0] = Term{Links: []Link{{"Mul", &Quantity{Literal: spec.Scalar[int64](7)}}, {"AddV2", &Quantity{Arg: len(c.Sink.State) + d.Below(p.Width())}}}}
	}
	return c
}

// addCounter gives the effect to one function, whose calls thus have one order.
func (d pipelineDrawer) addCounter(c *Consumption) {
	var lambdas []*Lambda
	for i := range c.Pipeline {
		if s := &c.Pipeline[i]; len(s.Results) > 0 || s.Op == "FlatMapDataset" || s.Op == "InterleaveDataset" {
			lambdas = append(lambdas, &s.Lambda)
		}
	}
	if c.Sink.Op == "ReduceDataset" {
		lambdas = append(lambdas, &c.Sink.Lambda)
	}
	if len(lambdas) > 0 && d.settings.Takes(counterVariableOps...) {
		l := dice.Pick(d.Dice, lambdas...)
		if l.Counts, c.Rewritable = true, !d.settings.Takes("OptionsDataset"); d.mistakes {
			l.Limit = d.Below(4)
		}
	}
}

func (d pipelineDrawer) number(low, high int) Quantity {
	return Quantity{Literal: spec.Scalar(int64(d.Between(low, high)))}
}

// quantity may be an argument only inside a function.
func (d pipelineDrawer) quantity(inside bool, low, high int) Quantity {
	if inside && d.OneIn(2) {
		return Quantity{Arg: d.Below(8)}
	}
	return d.number(low, high)
}

func (d pipelineDrawer) array(shape ...int) Quantity {
	count, _ := spec.CountElements(shape) // it is small
	return Quantity{Literal: spec.NewTensor(shape, lists.Times(count, func() int64 { return int64(d.Below(8)) }))}
}

// positive is an operand that must be a scalar above 0.
func (d pipelineDrawer) positive(high int) Quantity {
	if d.errs(16) {
		return dice.Pick(d.Dice, d.number(0, 0), d.number(-2, -2), d.array(1))
	}
	return d.number(1, high)
}

func (d pipelineDrawer) term() Term {
	t := Term{Quantity: Quantity{Arg: d.Below(8)}}
	if d.OneIn(8) {
		t.Quantity = d.number(0, 7)
	}
	t.Links = lists.Times(dice.Pick(d.Dice, 0, 1, 1, 2), func() Link {
		switch op := dice.Pick(d.Dice, d.links...); op {
		case "Identity", "Snapshot":
			return Link{Op: op}
		case "FloorMod":
			return Link{op, new(d.number(2, 3))}
		default:
			return Link{op, new(d.quantity(true, 1, 4))}
		}
	})
	return t
}

func (d pipelineDrawer) pipeline(inside bool, stages, nesting int) Pipeline {
	return d.extended(Pipeline{d.source(inside)}, inside, stages, nesting)
}

func (d pipelineDrawer) extended(p Pipeline, inside bool, stages, nesting int) Pipeline {
	for range stages {
		op := dice.Pick(d.Dice, d.stages...)
		if nesting == 0 && slices.Contains([]string{"FlatMapDataset", "InterleaveDataset", "ZipDataset", "ConcatenateDataset"}, op) {
			op = "MapDataset"
		}
		if op == "UnbatchDataset" && d.settings.Takes("BatchDatasetV2") {
			p = append(p, d.stage("BatchDatasetV2", p, inside, nesting))
		}
		p = append(p, d.stage(op, p, inside, nesting))
	}
	return p
}

func (d pipelineDrawer) source(inside bool) Stage {
	s := Stage{Op: dice.Pick(d.Dice, d.sources...)}
	switch s.Op {
	case "RangeDataset":
		s.Args = []Quantity{d.number(-1, 2), d.quantity(inside, 1, 8), d.positive(2)}
		if d.OneIn(4) {
			s.Args = []Quantity{s.Args[1], s.Args[0], d.number(-2, -1)}
		}
	case "TensorDataset":
		s.Args = lists.Times(d.Between(1, 2), func() Quantity { return d.quantity(inside, 0, 7) })
	default:
		rows := d.Below(6)
		s.Args = lists.Times(d.Between(1, 3), func() Quantity {
			switch {
			case d.errs(16):
				return dice.Pick(d.Dice, d.quantity(inside, 0, 0), d.array(rows+1))
			case d.OneIn(16):
				return d.array(rows, d.Below(3))
			}
			return d.array(rows)
		})
	}
	return s
}

func (d pipelineDrawer) stage(op string, input Pipeline, inside bool, nesting int) Stage {
	s := Stage{Op: op, Flag: d.OneIn(2)}
	switch op {
	case "TakeDataset", "SkipDataset", "RepeatDataset":
		s.Args = []Quantity{d.quantity(inside, -1, 3)}
		return s
	case "UnbatchDataset":
		return s
	case "BatchDatasetV2":
		s.Args = []Quantity{d.positive(3)}
		return s
	case "ZipDataset", "ConcatenateDataset":
		s.Inner = d.pipeline(inside, d.Below(2), nesting-1)
		if op == "ConcatenateDataset" && s.Inner.Width() != input.Width() && !d.errs(4) {
			results := lists.Times(input.Width(), d.term)
			s.Inner = append(s.Inner, Stage{Op: "MapDataset", Lambda: Lambda{Results: results}})
		}
		return s
	case "MapDataset":
		s.Results = lists.Times(d.Between(1, 4), d.term)
	case "FilterDataset", "TakeWhileDataset":
		s.Results = []Term{d.term()}
	case "InterleaveDataset":
		s.Args = []Quantity{d.positive(4), d.positive(3)}
		fallthrough
	case "FlatMapDataset":
		s.Inner = d.pipeline(true, d.Below(2), nesting-1)
	case "ScanDataset":
		s.Results = lists.Times(d.Between(1, 2), d.term)
		fallthrough
	default:
		s.Args = lists.Times(d.Between(1, 2), func() Quantity { return d.quantity(inside, 0, 7) })
		s.State = lists.Times(len(s.Args), d.term)
	}
	s.Captured = lists.Times(dice.Pick(d.Dice, 0, 0, 1, 2), func() Quantity { return d.quantity(inside, 1, 8) })
	if d.errs(4) && d.settings.Takes("Assert", "NotEqual") {
		s.Asserts = []Term{d.term()}
	}
	return s
}
