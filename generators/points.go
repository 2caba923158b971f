package generators

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A Point is a function or an op, with the arguments at which it is differentiated.
type Point struct {
	Library *pb.FunctionDefLibrary
	F       *pb.NameAttrList
	Args    []spec.Tensor
}

// The node that a Point's runs fetch, and the function that Derivative adds.
const (
	GradientNode       = "gradient"
	DerivativeFunction = "derivative"
)

func dtypesOf(tensors []spec.Tensor) []spec.DType { return mapSlice(tensors, spec.Tensor.DType) }

func (p Point) gradientAttrs(upstream []spec.Tensor) pb.Attrs {
	return pb.Attrs{
		spec.FuncAttr: pb.FuncAttr(p.F),
		"Tin":         pb.TypesAttr(dtypesOf(slices.Concat(p.Args, upstream))...), "Tout": pb.TypesAttr(dtypesOf(p.Args)...),
	}
}

// Gradient returns a run of one SymbolicGradient, given the gradient of each result.
func (p Point) Gradient(upstream []spec.Tensor) spec.Run {
	return p.run(&pb.NodeDef{Op: spec.GradientOp, Attr: p.gradientAttrs(upstream)}, upstream, len(p.Args))
}

// Call returns a run that calls a function with so many results.
func (p Point) Call(results int) spec.Run {
	return p.run(&pb.NodeDef{Op: p.F.Name, Attr: p.F.Attr}, nil, results)
}

func (p Point) run(n *pb.NodeDef, upstream []spec.Tensor, outputs int) spec.Run {
	run := spec.Run{Graph: &pb.GraphDef{Library: p.Library, Versions: &pb.VersionDef{Producer: graphVersion}}, Feeds: map[string]spec.Tensor{}}
	for i, value := range slices.Concat(p.Args, upstream) {
		name := "x" + strconv.Itoa(i)
		if i >= len(p.Args) {
			name = "dy" + strconv.Itoa(i-len(p.Args))
		}
		run.Graph.Node = append(run.Graph.Node, &pb.NodeDef{Name: name, Op: "Placeholder", Attr: pb.Attrs{"dtype": pb.TypeAttr(value.DType())}})
		run.Feeds[name+":0"], n.Input = value, append(n.Input, name)
	}
	n.Name, run.Graph.Node = GradientNode, append(run.Graph.Node, n)
	for port := range outputs {
		run.Fetches = append(run.Fetches, n.Name+":"+strconv.Itoa(port))
	}
	return run
}

// Derivative returns the point of a function that holds p's SymbolicGradient.
func (p Point) Derivative(upstream []spec.Tensor) Point {
	args := slices.Concat(p.Args, upstream)
	n := &pb.NodeDef{Name: GradientNode, Op: spec.GradientOp, Attr: p.gradientAttrs(upstream)}
	f := &pb.FunctionDef{Signature: &pb.OpDef{Name: DerivativeFunction}, NodeDef: []*pb.NodeDef{n}, Ret: map[string]string{}}
	for i, arg := range args {
		position := strconv.Itoa(i)
		f.Signature.InputArg, n.Input = append(f.Signature.InputArg, &pb.OpDef_ArgDef{Name: "a" + position, Type: arg.DType()}), append(n.Input, "a"+position)
		if i < len(p.Args) {
			f.Signature.OutputArg = append(f.Signature.OutputArg, &pb.OpDef_ArgDef{Name: "d" + position, Type: arg.DType()})
			f.Ret["d"+position] = n.Name + ":output:" + position
		}
	}
	library := &pb.FunctionDefLibrary{Function: append(slices.Clip(p.Library.GetFunction()), f), Gradient: p.Library.GetGradient()}
	return Point{library, &pb.NameAttrList{Name: DerivativeFunction}, args}
}

// IsFloat reports whether a tensor is of a dtype that has derivatives.
func IsFloat(t spec.Tensor) bool { return slices.Contains(floatDTypes, t.DType()) }

// Weights returns a tensor of the dtype and shape of each of likes. Its floats differ
// from their neighbours and are not zero. Integers are zero, and bools true.
func Weights(likes []spec.Tensor) []spec.Tensor {
	codes, next := [...]int{4, -2, 3, 6, -5, 1, -3}, 0
	return mapSlice(likes, func(like spec.Tensor) spec.Tensor {
		in := Input{DType: like.DType(), shape: like.Shape(), codes: make([]int, like.Size())}
		for i := range in.codes {
			if IsFloat(like) {
				in.codes[i] = codes[next%len(codes)]
				next++
			} else if like.DType() == spec.Bool {
				in.codes[i] = 1
			}
		}
		return in.Tensor()
	})
}

// An OpPoint is a call of one stateless op. It may be invalid.
type OpPoint struct{ OpCall }

// Point gives the op all its attrs, as a node of a graph has them.
func (p OpPoint) Point() Point {
	attrs := maps.Clone(p.attrs)
	for _, attr := range ops.Lookup(p.Op).Attrs {
		attrs[attr.Def.Name] = p.Attr(attr.Def.Name)
	}
	return Point{F: &pb.NameAttrList{Name: p.Op, Attr: attrs}, Args: mapSlice(p.Inputs, Input.Tensor)}
}

// Smaller lists simpler calls. An index of int32, and a tensor that is not empty,
// count as simpler, so that a finding has neither unless it needs it.
func (p OpPoint) Smaller() iter.Seq[OpPoint] {
	simpler := p.smaller()
	for _, dtype := range []spec.DType{spec.Int64, spec.Int16} {
		if slices.ContainsFunc(p.Inputs, func(in Input) bool { return in.isIndex && in.DType == dtype }) {
			simpler = slices.Insert(simpler, 0, newOpCall(p.Op, p.attrs, mapSlice(p.Inputs, func(in Input) Input {
				if in.isIndex && in.DType == dtype {
					in.DType = spec.Int32
				}
				return in
			})...))
		}
	}
	if slices.ContainsFunc(p.Inputs, func(in Input) bool { return !in.isIndex && len(in.codes) == 0 }) {
		simpler = append(simpler, OpCall{p.Op, mapSlice(p.Inputs, func(in Input) Input {
			if in.isIndex {
				return in
			}
			return in.reshaped(mapSlice(in.shape, func(size int) int { return max(size, 1) }))
		}), p.attrs})
	}
	return slices.Values(mapSlice(simpler, func(c OpCall) OpPoint { return OpPoint{c} }))
}

// flatOps are the ops of operationRows that take floats and have no gradient.
var flatOps = strings.Fields(`Round Floor Ceil IsNan IsInf IsFinite OnesLike ZerosLike ToBool Rank Shape ShapeN Size Range
	FloorDiv TruncateDiv Less LessEqual Greater GreaterEqual Equal NotEqual ArgMax ArgMin`)

// smoothRows has a row for each op of operationRows that has a gradient.
func smoothRows() (rows []operationRow) {
	for _, row := range oneOpEach(operationRows) {
		if slices.Contains(row.dtypes, spec.Float32) && !slices.Contains(flatOps, row.ops) {
			row.dtypes = floatDTypes
			switch row.ops {
			case "Cast":
				row.inputs = func(d *opDrawer) []Input { d.set("DstT", pb.TypeAttr(d.dtypeAmong(floatDTypes...))); return d.one() }
			case "Log", "Log1p", "Sqrt", "Rsqrt", "Pow":
				row.inputs = positive(row.inputs)
			}
			if row.ops != "Prod" {
				row.inputs = nonZero(row.inputs)
			}
			rows = append(rows, row)
		}
	}
	return append(rows, operationRow{"Identity", floatDTypes, 0, (*opDrawer).one})
}

// SmoothOpNames lists the ops that SmoothOps and TapedSmoothOps draw, if they are declared.
func SmoothOpNames() []string {
	return mapSlice(smoothRows(), func(row operationRow) string { return row.ops })
}

func oneOpEach(rows []operationRow) (split []operationRow) {
	for _, row := range rows {
		for _, row.ops = range strings.Fields(row.ops) {
			split = append(split, row)
		}
	}
	return split
}

// recoded changes each float that draw gives.
func recoded(draw func(*opDrawer) []Input, change func(code int) int) func(*opDrawer) []Input {
	return func(d *opDrawer) []Input {
		return mapSlice(draw(d), func(in Input) Input {
			if slices.Contains(floatDTypes, in.DType) {
				in.codes = mapSlice(in.codes, change)
			}
			return in
		})
	}
}

func positive(draw func(*opDrawer) []Input) func(*opDrawer) []Input {
	return recoded(draw, func(code int) int { return max(code, 1-code) })
}

// nonZero keeps away from the kink or pole that many an op has.
func nonZero(draw func(*opDrawer) []Input) func(*opDrawer) []Input {
	return recoded(draw, func(code int) int {
		if code == 0 {
			return 9
		}
		return code
	})
}

// isListed reads an empty list of a Description as having every op.
func isListed(declared []string, op string) bool {
	return len(declared) == 0 || slices.Contains(declared, op)
}

// Differentiates reports whether the subject runs these ops and has them in its
// gradient registry.
func (s Settings) Differentiates(ops ...string) bool {
	return s.Subject.TakesOps(ops...) && !slices.ContainsFunc(ops, func(op string) bool { return !isListed(s.Subject.Differentiates, op) })
}

// opPoints draws from the rows whose op is taken, or from all if none is.
func opPoints(settings Settings, rows []operationRow, isTaken func(op string) bool) *rapid.Generator[OpPoint] {
	if taken := slices.DeleteFunc(slices.Clone(rows), func(row operationRow) bool { return !isTaken(row.ops) }); len(taken) > 0 {
		rows = taken
	}
	return rapid.Custom(func(t *rapid.T) OpPoint {
		d := &opDrawer{dice: dice{t}, subject: settings.Subject}
		row := pick(d.dice, rows...)
		d.dtype, d.index = d.dtypeAmong(row.dtypes...), d.dtypeAmong(spec.Int32, spec.Int32, spec.Int32, spec.Int64)
		return OpPoint{d.call(row.ops, row.inputs(d)...)}
	})
}

// SmoothOps generates calls of the ops whose gradients the subject declares.
func SmoothOps(settings Settings) *rapid.Generator[OpPoint] {
	rows := smoothRows()
	// A reduction has far more forms than most ops: any axes, from either end, kept or not.
	reductions := slices.DeleteFunc(slices.Clone(rows), func(row operationRow) bool { return ops.Lookup(row.ops).AttrPosition("keep_dims") == ops.None })
	return opPoints(settings, append(rows, slices.Repeat(reductions, 4)...), func(op string) bool { return settings.Differentiates(op) })
}

// AnyOps generates calls of ops with gradients and without.
func AnyOps(settings Settings) *rapid.Generator[OpPoint] {
	flat := slices.DeleteFunc(oneOpEach(operationRows), func(row operationRow) bool {
		return slices.Contains(row.dtypes, spec.Float32) && !slices.Contains(flatOps, row.ops)
	})
	// The reference's registry has all of those, and lacks these.
	unusual := oneOpEach([]operationRow{{"PreventGradient Rint Softsign", floatDTypes, 0, (*opDrawer).one}})
	return opPoints(settings, slices.Concat(smoothRows(), flat, unusual, unusual), func(op string) bool { return settings.Subject.TakesOps(op) })
}

// A Registration is a query that registers gradients for made-up ops.
type Registration struct{ *protocol.RegistryQuery }

// Registrations generates queries for one of the ops that they register, or for another.
func Registrations(Settings) *rapid.Generator[Registration] {
	names := []string{"MadeUp", "MadeUpV2", "Madeup", "_MadeUp"}
	return rapid.Custom(func(t *rapid.T) Registration {
		d := dice{t}
		query := &protocol.RegistryQuery{Op: &pb.NameAttrList{Name: pick(d, names...)}}
		for _, i := range (&opDrawer{dice: d}).permutation(len(names))[:d.below(len(names)+1)] {
			entry := &protocol.RegistryQuery_Entry{Op: names[i]}
			if d.oneIn(2) {
				entry.Gradient = &pb.FunctionDef{Signature: &pb.OpDef{Name: "gradient" + strconv.Itoa(d.below(8))}}
			}
			query.Entries = append(query.Entries, entry)
		}
		return Registration{query}
	})
}

// Smaller lists queries with fewer entries.
func (r Registration) Smaller() iter.Seq[Registration] {
	var simpler []Registration
	for i := range r.Entries {
		simpler = append(simpler, Registration{&protocol.RegistryQuery{Op: r.Op, Entries: without(r.Entries, i)}})
	}
	return slices.Values(simpler)
}
