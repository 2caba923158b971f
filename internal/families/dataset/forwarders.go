package dataset

// The functions that short circuits are sought in, and the inputs of the other
// dataset utilities.

import (
	"iter"
	"slices"
	"strconv"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A Forwarder is a function whose results are its arguments or constants, or nearly so.
type Forwarder struct {
	Results []Forward
	Effect  Effect

	args      []forwardedArg
	bystander bool // a stateless node that nothing needs
	reversed  bool // the order of the nodes
}

// A forwardedArg is one argument, which stands for several tensors if it is a list.
type forwardedArg struct {
	dtypes  []spec.DType
	generic bool // its dtypes are attrs
}

// A Forward is one result. Its Quantity counts round the argument tensors.
type Forward struct {
	Quantity
	// Through lists the ops on the way. All but ZerosLike give their operand.
	Through []string
}

// An Effect is what a function does besides giving its results.
type Effect int

// The effects. With each, the function's signature is stateful.
const (
	NoEffect Effect = iota
	countsAsControlReturn
	countsBeforeResult
	countsUnawaited
	asserts
	lastEffect = asserts
)

// ForwarderFocus says what Forwarders may have besides arguments and Identity.
type ForwarderFocus struct {
	Constants bool
	Obstacles bool // other ops, and effects
}

// Forwarders draws functions with arguments of every form, unused and repeated ones included.
func (focus ForwarderFocus) Forwarders(steering.Settings) *rapid.Generator[Forwarder] {
	return rapid.Custom(func(t *rapid.T) Forwarder {
		d := dice.New(t)
		dtype := func() spec.DType { return dice.Pick(d, spec.Int64, spec.Int64, spec.Float32, spec.String, spec.Bool) }
		f := Forwarder{bystander: d.OneIn(4), reversed: d.OneIn(2)}
		f.args = lists.Times(d.Between(1, 4), func() forwardedArg {
			return forwardedArg{lists.Times(dice.Pick(d, 1, 1, 2, 3), dtype), d.OneIn(2)}
		})
		f.Results = lists.Times(d.Between(1, 4), func() Forward {
			r := Forward{Quantity: Quantity{Arg: d.Below(16)}}
			r.Through = slices.Repeat([]string{"Identity"}, dice.Pick(d, 0, 0, 1, 1, 2, 5))
			if focus.Constants && d.OneIn(4) {
				r.Literal = dice.Pick(d, spec.Scalar(int64(d.Below(4))), spec.Vector[float32](1.5, 1.5, 2), spec.Scalar("text"), spec.Vector[bool]())
			}
			if focus.Obstacles && d.OneIn(4) {
				r.Through = slices.Insert(r.Through, d.Below(len(r.Through)+1), dice.Pick(d, "ZerosLike", "ZerosLike", "Snapshot", "StopGradient", "IdentityN"))
			}
			return r
		})
		if focus.Obstacles && d.OneIn(4) {
			f.Effect = Effect(d.Between(1, int(lastEffect)))
		}
		return f
	})
}

// Arity returns the number of argument tensors.
func (f Forwarder) Arity() (count int) {
	for _, arg := range f.args {
		count += len(arg.dtypes)
	}
	return count
}

// Smaller lists simpler functions.
func (f Forwarder) Smaller() iter.Seq[Forwarder] {
	var smaller []Forwarder
	add := func(differs bool, change func(*Forwarder)) {
		if differs {
			smaller = append(smaller, changed(f, change))
		}
	}
	for i, r := range f.Results {
		add(len(f.Results) > 1, func(f *Forwarder) { f.Results = lists.Without(f.Results, i) })
		for j := range r.Through {
			add(true, func(f *Forwarder) {
				f.Results = lists.With(f.Results, i, Forward{r.Quantity, lists.Without(r.Through, j)})
			})
		}
	}
	for i, arg := range f.args {
		add(len(f.args) > 1, func(f *Forwarder) { f.args = lists.Without(f.args, i) })
		add(len(arg.dtypes) > 1 || arg.generic, func(f *Forwarder) { f.args = lists.With(f.args, i, forwardedArg{dtypes: arg.dtypes[:1]}) })
	}
	add(f.Effect != NoEffect, func(f *Forwarder) { f.Effect = NoEffect })
	add(f.bystander, func(f *Forwarder) { f.bystander = false })
	add(f.reversed, func(f *Forwarder) { f.reversed = false })
	return slices.Values(smaller)
}

// Instantiation renders the function.
func (f Forwarder) Instantiation() *protocol.Instantiate {
	w, ref := newFunctionWriter("F"), &pb.NameAttrList{Name: "F", Attr: pb.Attrs{}}
	var tensors []string
	var dtypes []spec.DType
	for i, arg := range f.args {
		tensors, dtypes = append(tensors, arg.declare(w.def.Signature, ref.Attr, strconv.Itoa(i))...), append(dtypes, arg.dtypes...)
	}
	through := func(op, tensor string, dtype spec.DType, controls ...string) string {
		if op == "IdentityN" {
			return nthOutput(w.add(op, pb.Attrs{"T": pb.TypesAttr(dtypes[0], dtype)}, tensors[0], tensor), 1)
		}
		return w.add(op, pb.Attrs{"T": pb.TypeAttr(dtype)}, append([]string{tensor}, controls...)...)
	}
	if f.bystander {
		through("ZerosLike", tensors[0], dtypes[0])
	}
	effect := f.Effect.write(&w)
	for i, r := range f.Results {
		tensor, dtype := "", r.Literal.DType()
		if position, ok := r.In(len(tensors)); ok {
			tensor, dtype = tensors[position], dtypes[position]
		} else {
			tensor = w.constant(r.Literal)
		}
		for _, op := range r.Through {
			tensor = through(op, tensor, dtype)
		}
		if i == 0 && f.Effect == countsBeforeResult {
			tensor = through("Identity", tensor, dtype, build.ControlOf(effect))
		}
		w.returns(dtype, tensor)
	}
	if f.reversed {
		slices.Reverse(w.def.NodeDef)
	}
	return &protocol.Instantiate{Library: &pb.FunctionDefLibrary{Function: []*pb.FunctionDef{w.def}}, Function: ref}
}

// declare adds the argument to a signature, and returns the names of its tensors.
func (a forwardedArg) declare(signature *pb.OpDef, values pb.Attrs, number string) (tensors []string) {
	def := &pb.OpDef_ArgDef{Name: "x" + number, Type: a.dtypes[0]}
	signature.InputArg = append(signature.InputArg, def)
	attr := func(name, kind string, value *pb.AttrValue) string {
		signature.Attr, values[name] = append(signature.Attr, &pb.OpDef_AttrDef{Name: name, Type: kind}), value
		return name
	}
	isMixed := slices.ContainsFunc(a.dtypes, func(dtype spec.DType) bool { return dtype != a.dtypes[0] })
	switch {
	case isMixed:
		def.Type, def.TypeListAttr = 0, attr("T"+number, "list(type)", pb.TypesAttr(a.dtypes...))
	case a.generic:
		def.Type, def.TypeAttr = 0, attr("T"+number, "type", pb.TypeAttr(a.dtypes[0]))
	}
	if len(a.dtypes) == 1 {
		return []string{def.Name}
	}
	if !isMixed {
		def.NumberAttr = attr("N"+number, "int", pb.IntAttr(len(a.dtypes)))
	}
	signature.Attr[len(signature.Attr)-1].HasMinimum = true
	for i := range a.dtypes {
		tensors = append(tensors, def.Name+":"+strconv.Itoa(i))
	}
	return tensors
}

func (e Effect) write(w *nodeWriter) (node string) {
	switch e {
	case NoEffect:
	case asserts:
		condition := w.constant(spec.Scalar(false))
		node = w.add("Assert", pb.Attrs{"T": pb.TypesAttr(spec.Bool)}, condition, condition)
	default:
		node = w.add("AssignAddVariableOp", pb.Attrs{"dtype": build.Int64Attr}, w.counter(), w.constant(spec.Scalar[int64](1)))
	}
	if e == asserts || e == countsAsControlReturn {
		w.returnsControl(node)
	}
	return node
}
