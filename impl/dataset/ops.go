package dataset

import (
	"cmp"
	"strings"
	"sync"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Linker prepares the function that a node names.
type Linker func(ref *pb.NameAttrList) (Function, error)

// makers has a row for each op that gives a dataset.
var makers = map[string]func(*operands) starter{
	"RangeDataset":       rangeOf,
	"TensorDataset":      single,
	"TensorSliceDataset": slicesOf,

	"MapDataset":        mapped,
	"ScanDataset":       scanned,
	"FilterDataset":     filtered,
	"TakeWhileDataset":  takenWhile,
	"FlatMapDataset":    flatMapped,
	"InterleaveDataset": interleaved,

	"TakeDataset":        taken,
	"SkipDataset":        skipped,
	"RepeatDataset":      repeated,
	"BatchDatasetV2":     batched,
	"UnbatchDataset":     unbatched,
	"ConcatenateDataset": concatenated,
	"ZipDataset":         zipped,
	"OptionsDataset":     unchanged,
}

// consumers has a row for each other op.
var consumers = map[string]func(step *kernels.Step, o *operands, out []spec.Tensor) error{
	"ReduceDataset":             reduce,
	"DatasetCardinality":        measure,
	"AnonymousIteratorV3":       newHandle,
	"MakeIterator":              initialize,
	"IteratorGetNext":           getNext,
	"IteratorGetNextSync":       getNext,
	"IteratorGetNextAsOptional": getNextAsOptional,
}

// HasOp reports whether op is one of the dataset and iterator ops that have a kernel.
func HasOp(op string) bool { return makers[op] != nil || consumers[op] != nil }

// A site is what is known of a node before it runs.
type site struct {
	graph.Node
	structure
	captures int
	linked   func() (Function, error)
}

// NewKernel returns the kernel of a dataset or iterator op, and nil for any other.
// A function is linked when its node first runs, so recursion ends.
func NewKernel(n graph.Node, link Linker) (kernels.Kernel, error) {
	if !HasOp(n.Op()) {
		return nil, nil
	}
	maker, consumer := makers[n.Op()], consumers[n.Op()]
	s := &site{
		Node: n, captures: len(n.Attr("Targuments").GetList().GetType()),
		structure: structure{cmp.Or(n.Attr("Toutput_types"), n.Attr("output_types")).GetList().GetType(), n.Attr("output_shapes").GetList().GetShape()},
		linked:    sync.OnceValues(func() (Function, error) { return link(cmp.Or(n.Attr("f"), n.Attr("predicate")).GetFunc()) }),
	}
	if len(s.types) != len(s.shapes) {
		return nil, invalid("there are %d output_shapes for %d dtypes", len(s.shapes), len(s.types))
	}
	if consumer != nil {
		return func(step *kernels.Step, in, out []spec.Tensor) error {
			return consumer(step, &operands{site: s, rest: in}, out)
		}, nil
	}
	name, _, _ := strings.Cut("::"+n.Op(), "Dataset")
	return func(_ *kernels.Step, in, out []spec.Tensor) error {
		o := &operands{site: s, rest: in, length: unknown}
		start := maker(o)
		out[0] = spec.Opaque(spec.Variant, &dataset{s.structure, name, n.Name(), start, o.length})
		return o.err
	}, nil
}

// operands reads the inputs of one run of a node from left to right, and keeps the
// first error. After one, what it returns is fit only to be dropped.
type operands struct {
	*site
	rest []spec.Tensor
	err  error
	// length is for a maker to set, if it knows how many elements its dataset has.
	length cardinality
}

func (o *operands) check(err error) { o.err = cmp.Or(o.err, err) }

func (o *operands) require(holds bool, format string, args ...any) {
	if !holds {
		o.check(invalid(format, args...))
	}
}

// take returns a copy of the next inputs, as a kernel may not keep their slice.
func (o *operands) take(count int) []spec.Tensor {
	taken := make([]spec.Tensor, count)
	o.rest = o.rest[copy(taken, o.rest):]
	return taken
}

func (o *operands) next() spec.Tensor {
	t := o.rest[0]
	o.rest = o.rest[1:]
	return t
}

func (o *operands) dataset() *dataset {
	d, err := datasetIn(o.next())
	if o.check(err); err != nil {
		return &dataset{}
	}
	return d
}

func (o *operands) scalar(role string) spec.Tensor {
	t := o.next()
	if !t.IsScalar() {
		o.check(invalid("the %s must be a scalar, not of shape %v", role, t.Shape()))
	}
	return t
}

func (o *operands) integer(role string) int64 { return spec.Item[int64](o.scalar(role)) }

// state returns the inputs that come before the captured ones.
func (o *operands) state() []spec.Tensor { return o.take(len(o.rest) - o.captures) }

func (o *operands) function() Function {
	f, err := o.linked()
	o.check(err)
	f.captured = o.take(o.captures)
	return f
}
