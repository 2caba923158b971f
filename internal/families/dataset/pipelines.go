package dataset

// Dataset pipelines over int64 tensors. An operand counts round the values in
// scope, so any stage, result or link can be deleted.

import (
	"iter"
	"slices"

	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
)

// A Quantity is a literal, or one of the enclosing function's arguments.
type Quantity struct {
	Literal spec.Tensor // spec.Dead for an argument
	Arg     int
}

// In returns the position of q in a scope of so many values, or false for a literal.
func (q Quantity) In(scope int) (position int, ok bool) {
	if !q.Literal.IsDead() {
		return 0, false
	}
	return q.Arg % scope, true
}

// A Term is a quantity that passes through a chain of ops.
type Term struct {
	Quantity
	Links []Link
}

// A Link is an op that gives its one operand, or a binary op with its right operand.
type Link struct {
	Op    string
	Right *Quantity
}

// A Lambda is a stage's function. It takes the state, the element and then what it captures.
type Lambda struct {
	Captured []Quantity
	State    []Term // the next state, of a scan or a reduce
	Results  []Term // a predicate holds if its one result is not 0
	Asserts  []Term // that each is not 0
	// Counts says that each call adds to the run's counter. One that would pass a
	// Limit above 0 fails with OutOfRange.
	Counts bool
	Limit  int
}

// A Stage is one dataset op.
type Stage struct {
	Op   string
	Args []Quantity // its bounds, counts, components or initial state
	Flag bool       // drop_remainder or preserve_cardinality
	Lambda
	// Inner is what a flat map's or an interleave's function returns, or the second
	// input of a zip or a concatenation.
	Inner Pipeline
}

// A Pipeline is a source and the stages that follow it.
type Pipeline []Stage

// Width returns the number of components in each element.
func (p Pipeline) Width() int {
	switch last, before := p[len(p)-1], p[:len(p)-1]; last.Op {
	case "RangeDataset":
		return 1
	case "TensorDataset", "TensorSliceDataset":
		return len(last.Args)
	case "MapDataset", "ScanDataset":
		return len(last.Results)
	case "FlatMapDataset", "InterleaveDataset":
		return last.Inner.Width()
	case "ZipDataset":
		return before.Width() + last.Inner.Width()
	default:
		return before.Width()
	}
}

// A Consumption is a pipeline and how it is read.
type Consumption struct {
	Pipeline Pipeline
	// Sink is a ReduceDataset, a DatasetCardinality, or the op by which an iterator is read.
	Sink Stage
	// DType is that of the components. Only a lone range has any but int64.
	DType spec.DType
	// Rewritable leaves an implementation free to optimise the pipeline and to read ahead.
	Rewritable bool

	// Of an iterator.
	Reads    int  // at most so many elements are read
	Overruns bool // the end is met by a read that fails, not by two optionals without a value
	Claims   Claim
}

// A Claim is what an iterator declares of its elements.
type Claim int

// The claims.
const (
	claimsAnyShape Claim = iota
	Scalars
	AnotherDType
	AnotherWidth
)

// Counts reports whether some function counts its calls.
func (c Consumption) Counts() bool {
	return c.Sink.Counts || slices.ContainsFunc(c.Pipeline, func(s Stage) bool { return s.Counts })
}

// Smaller lists simpler consumptions.
func (c Consumption) Smaller() iter.Seq[Consumption] {
	var smaller []Consumption
	add := func(differs bool, change func(*Consumption)) {
		if differs {
			smaller = append(smaller, changed(c, change))
		}
	}
	for _, reads := range []int{1, 2, 4, c.Reads - 1} {
		add(c.Sink.Op == "ReduceDataset" || 0 < reads && reads < c.Reads, func(c *Consumption) {
			c.Sink, c.Reads = Stage{Op: "IteratorGetNext"}, max(1, reads)
		})
	}
	for _, p := range c.Pipeline.smaller() {
		add(true, func(c *Consumption) { c.Pipeline = p })
	}
	for _, sink := range c.Sink.smaller() {
		add(true, func(c *Consumption) { c.Sink = sink })
	}
	add(c.Sink.Op == "IteratorGetNextAsOptional", func(c *Consumption) { c.Sink.Op = "IteratorGetNext" })
	add(!c.Overruns, func(c *Consumption) { c.Overruns = true })
	add(c.Claims != claimsAnyShape, func(c *Consumption) { c.Claims = claimsAnyShape })
	add(c.DType != spec.Int64, func(c *Consumption) { c.DType = spec.Int64 })
	add(!c.Rewritable, func(c *Consumption) { c.Rewritable = true })
	return slices.Values(smaller)
}

func changed[V any](v V, change func(*V)) V {
	change(&v)
	return v
}

func (p Pipeline) smaller() (smaller []Pipeline) {
	for i := len(p) - 1; i > 0; i-- {
		smaller = append(smaller, p[:i])
	}
	for i := 1; i < len(p)-1; i++ {
		smaller = append(smaller, lists.Without(p, i))
	}
	for i, s := range p {
		for _, simpler := range s.smaller() {
			smaller = append(smaller, lists.With(p, i, simpler))
		}
	}
	return smaller
}

func (s Stage) smaller() (smaller []Stage) {
	add := func(change func(*Stage)) { smaller = append(smaller, changed(s, change)) }
	for _, inner := range s.Inner.smaller() {
		add(func(s *Stage) { s.Inner = inner })
	}
	if s.Counts {
		add(func(s *Stage) { s.Counts = false })
	}
	for i := range s.Captured {
		add(func(s *Stage) { s.Captured = lists.Without(s.Captured, i) })
	}
	for i := range s.Asserts {
		add(func(s *Stage) { s.Asserts = lists.Without(s.Asserts, i) })
	}
	for i := 0; len(s.Results) > 1 && i < len(s.Results); i++ {
		add(func(s *Stage) { s.Results = lists.Without(s.Results, i) })
	}
	for i := 0; len(s.State) > 1 && i < len(s.State); i++ {
		add(func(s *Stage) { s.State, s.Args = lists.Without(s.State, i), lists.Without(s.Args, i) })
	}
	if s.Op == "TensorDataset" || s.Op == "TensorSliceDataset" {
		for i := 0; len(s.Args) > 1 && i < len(s.Args); i++ {
			add(func(s *Stage) { s.Args = lists.Without(s.Args, i) })
		}
	}
	for _, terms := range withoutALink(s.State) {
		add(func(s *Stage) { s.State = terms })
	}
	for _, terms := range withoutALink(s.Results) {
		add(func(s *Stage) { s.Results = terms })
	}
	for _, terms := range withoutALink(s.Asserts) {
		add(func(s *Stage) { s.Asserts = terms })
	}
	return smaller
}

func withoutALink(terms []Term) (smaller [][]Term) {
	for i, term := range terms {
		for j := range term.Links {
			smaller = append(smaller, lists.With(terms, i, Term{term.Quantity, lists.Without(term.Links, j)}))
		}
	}
	return smaller
}

// An ElementCall makes an iterator of what a flat map's function returns for one element.
type ElementCall struct {
	Function    Stage // its Captured are literals
	Element     []spec.Tensor
	Returns     Return
	ThreadIndex int64
	Prefix      string
	Reads       int
}

// A Return is what a function gives that should give a dataset.
type Return int

// The returns.
const (
	OneDataset Return = iota
	twoDatasets
	noResult
	plainTensor
	otherVariant
)

// Smaller lists simpler calls.
func (c ElementCall) Smaller() iter.Seq[ElementCall] {
	smaller := lists.Map(c.Function.smaller(), func(s Stage) ElementCall { return changed(c, func(c *ElementCall) { c.Function = s }) })
	for i := 0; len(c.Element) > 1 && i < len(c.Element); i++ {
		smaller = append(smaller, changed(c, func(c *ElementCall) { c.Element = lists.Without(c.Element, i) }))
	}
	if c.Reads > 0 {
		smaller = append(smaller, changed(c, func(c *ElementCall) { c.Reads-- }))
	}
	return slices.Values(smaller)
}
