// Package dual differentiates forwards, with dual numbers. It knows what each op
// computes, and the derivatives of a few elementary functions; it has no gradient rules.
package dual

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/gradient"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// An Answer holds the derivatives at a point.
type Answer struct {
	// Gradients has one for each argument, given Upstream for each result.
	Upstream, Gradients []spec.Tensor
	// Second has the gradient, given Direction, of the function from the arguments
	// and Upstream to Gradients. It means nothing if the library names gradients.
	Direction, Second []spec.Tensor
	// These say how far rounding may move each of Gradients and Second.
	GradientBounds, SecondBounds []spec.Bound
	// Overridden says that a gradient named in the library was used.
	Overridden bool
}

// A value is a tensor of floats, or else has plain set.
type value struct {
	dtype    spec.DType
	shape    []int
	elements []number
	plain    spec.Tensor
}

var errUndecided = errors.New("the derivative is not defined, or could be lost to rounding")

type evaluator struct {
	library    *pb.FunctionDefLibrary
	limit      float64 // on every magnitude, so that rounding leaves most digits alone
	epsilon    float64 // of the coarsest float that has been met
	overridden bool
}

// Differentiate returns false for an invalid call, and at or near a kink or a pole.
func Differentiate(p gradient.Point) (Answer, bool) {
	e := &evaluator{library: p.Library, limit: 100}
	if slices.ContainsFunc(p.Args, func(t spec.Tensor) bool { return t.DType() == spec.Float32 }) {
		e.limit = 8
	}
	answer := Answer{Direction: gradient.Weights(p.Args)}
	args, count := variables(p.Args, answer.Direction)
	results, err := e.apply(p.F, args)
	if err != nil {
		return Answer{}, false
	}
	var values []spec.Tensor
	for _, result := range results {
		values = append(values, result.tensor(func(i int) float64 { return result.elements[i].value.mid }))
	}
	answer.Upstream, answer.Overridden = gradient.Weights(values), e.overridden
	loss := number{by: make([]jet, count)}
	for i, result := range results {
		for k, weight := range constants(answer.Upstream[i]).elements {
			for j, d := range result.elements[k].by {
				loss.by[j] = loss.by[j].plus(d.times(weight.jet))
			}
		}
	}
	var first, second []estimate
	for _, d := range loss.by {
		first, second = append(first, d.value), append(second, d.along)
	}
	for _, result := range results {
		for _, y := range result.elements {
			second = append(second, y.along)
		}
	}
	answer.Gradients, answer.GradientBounds = e.tensors(args, first, 0)
	answer.Second, answer.SecondBounds = e.tensors(slices.Concat(args, results), second, cancelledTerms(first))
	return answer, true
}

// cancelledTerms is the error, in epsilons, of second derivatives whose terms cancel in a
// gradient function and never arise here, as when that of a product divides by each factor.
func cancelledTerms(gradients []estimate) (epsilons float64) {
	const growth = 8 // from a gradient to such a term
	for _, g := range gradients {
		epsilons = max(epsilons, growth*math.Abs(g.mid))
	}
	return epsilons
}

// tensors deals estimates out to tensors like the given ones, and adds slack to the error of each.
func (e *evaluator) tensors(likes []value, estimates []estimate, slack float64) ([]spec.Tensor, []spec.Bound) {
	tensors, bounds := make([]spec.Tensor, len(likes)), make([]spec.Bound, len(likes))
	for k, like := range likes {
		tensors[k] = like.tensor(func(i int) float64 { return estimates[i].mid })
		bounds[k] = tensors[k].BoundBy(func(i int, _ float64) float64 {
			return e.epsilon*(estimates[i].epsilons+slack) + spec.LeastNormal(like.dtype)
		})
		estimates = estimates[len(like.elements):]
	}
	return tensors, bounds
}

// variables makes each float a variable, and counts them.
func variables(args, direction []spec.Tensor) (values []value, count int) {
	for _, arg := range args {
		values = append(values, constants(arg))
		count += len(values[len(values)-1].elements)
	}
	next := 0
	for i, v := range values {
		for k, along := range constants(direction[i]).elements {
			v.elements[k].along, v.elements[k].by = along.value, make([]jet, count)
			v.elements[k].by[next] = unit
			next++
		}
	}
	return values, count
}

func constants(t spec.Tensor) value {
	v := value{dtype: t.DType(), shape: t.Shape()}
	switch elements := t.Elements().(type) {
	case []float64:
		v.elements = each(len(elements), func(i int) number { return constant(elements[i]) })
	case []float32:
		v.elements = each(len(elements), func(i int) number { return constant(float64(elements[i])) })
	default:
		v.plain = t
	}
	return v
}

func each[E any](count int, element func(i int) E) []E {
	list := make([]E, count)
	for i := range list {
		list[i] = element(i)
	}
	return list
}

// tensor returns one of v's dtype and shape: of these floats, or else of zeros.
func (v value) tensor(element func(i int) float64) spec.Tensor {
	switch v.dtype {
	case spec.Float64:
		return spec.NewTensor(v.shape, each(len(v.elements), element))
	case spec.Float32:
		return spec.NewTensor(v.shape, each(len(v.elements), func(i int) float32 { return float32(element(i)) }))
	}
	zeros, _ := compute(&pb.NameAttrList{Name: "ZerosLike"}, v.dtype, v.plain) // every dtype has them
	return zeros[0]
}

// apply runs a function or an op.
func (e *evaluator) apply(f *pb.NameAttrList, args []value) (results []value, err error) {
	if f.Name == "PartitionedCall" {
		f = f.Attr[spec.FuncAttr].GetFunc()
	}
	if at := slices.IndexFunc(e.library.GetFunction(), func(def *pb.FunctionDef) bool { return def.Signature.Name == f.Name }); at >= 0 {
		results, err = e.call(e.library.Function[at], args)
	} else {
		results, err = applyOp(f, args)
	}
	for _, g := range e.library.GetGradient() {
		if g.FunctionName == f.Name && err == nil && slices.ContainsFunc(args, value.varies) {
			results, err = e.override(g.GradientFunc, args, results)
		}
	}
	for _, v := range slices.Concat(args, results) {
		e.epsilon = max(e.epsilon, spec.Epsilon(v.dtype))
	}
	for _, result := range results {
		if slices.ContainsFunc(result.elements, func(x number) bool { return !x.isWithin(e.limit) }) {
			return nil, errUndecided
		}
	}
	return results, err
}

func (v value) varies() bool {
	return slices.ContainsFunc(v.elements, func(x number) bool { return x.by != nil })
}

// call takes a body whose nodes follow their inputs.
func (e *evaluator) call(f *pb.FunctionDef, args []value) (results []value, err error) {
	values := map[string]value{}
	for i, arg := range f.Signature.InputArg {
		values[arg.Name] = args[i]
	}
	for _, n := range f.NodeDef {
		var in []value
		for _, name := range n.Input {
			if !subgraph.IsControl(name) {
				in = append(in, values[name])
			}
		}
		out, err := e.apply(&pb.NameAttrList{Name: n.Op, Attr: n.Attr}, in)
		if err != nil {
			return nil, err
		}
		for i, v := range out {
			values[n.Name+":"+e.outputName(n.Op, i)] = v
		}
	}
	for _, result := range f.Signature.OutputArg {
		results = append(results, values[f.Ret[result.Name]])
	}
	return results, nil
}

// outputName takes an op to have one output or list, and a function no list.
func (e *evaluator) outputName(op string, port int) string {
	for _, f := range e.library.GetFunction() {
		if f.Signature.Name == op {
			return f.Signature.OutputArg[port].Name + ":0"
		}
	}
	return ops.Lookup(op).Outputs[0].Name + ":" + strconv.Itoa(port)
}

// override gives the results the derivatives that a gradient function implies. It
// reads them off one at a time, from upstream gradients that have a single one.
func (e *evaluator) override(gradient string, args, results []value) ([]value, error) {
	e.overridden = true
	changed := slices.Clone(results)
	for i, result := range results {
		changed[i].elements = slices.Clone(result.elements)
		for k, y := range result.elements {
			in := each(len(args), func(j int) value { return args[j].mapped(frozen) })
			for _, other := range results {
				in = append(in, other.mapped(func(number) number { return constant(0) }))
			}
			in[len(args)+i].elements[k] = constant(1)
			slopes, err := e.apply(&pb.NameAttrList{Name: gradient}, in)
			if err != nil {
				return nil, err
			}
			y = frozen(y)
			for j, arg := range args {
				for l, x := range arg.elements {
					y = combined(y.jet, y, unit, x, slopes[j].elements[l].jet)
				}
			}
			changed[i].elements[k] = y
		}
	}
	return changed, nil
}

func frozen(x number) number { return number{jet: jet{value: x.value}} }

func (v value) mapped(f func(number) number) value {
	v.elements = each(len(v.elements), func(i int) number { return f(v.elements[i]) })
	return v
}

// An opAttrs gives an op's attrs for operands of another dtype.
type opAttrs struct {
	op       *pb.NameAttrList
	typeAttr string
	dtype    spec.DType
}

func (a opAttrs) Attr(name string) *pb.AttrValue {
	if name == a.typeAttr {
		return pb.TypeAttr(a.dtype)
	}
	return ops.Lookup(a.op.Name).Value(a.op.Attr, name)
}

// compute runs an op's kernel for a dtype.
func compute(op *pb.NameAttrList, dtype spec.DType, in ...spec.Tensor) ([]spec.Tensor, error) {
	typeAttr, _ := arith.DTypes(op.Name)
	kernel, err := arith.New(op.Name, opAttrs{op, typeAttr, dtype})
	if err != nil {
		return nil, err
	}
	return kernel.ApplyAll(in)
}
