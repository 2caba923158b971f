package check

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/arith"
	"github.com/tfconform/conform/spec"
)

// A probe wraps the reference's kernels for one run. It fails those whose result is
// open to an implementation, and may round the others as another one might.
type probe struct {
	// rounding is 0, or the sign given to a fixed stream of rounding errors.
	rounding float64
	random   rand.PCG
	mayRound bool // some result could have been rounded another way

	g        *graph.Graph // its own nodes get values from standIn, if they fail
	standIn  func(node string, port int) (spec.Tensor, bool)
	failures map[string]error
}

var (
	errNotFinite  = errors.New("it gives a float that is not finite, on which implementations may differ")
	errNearTie    = errors.New("it compares floats that may differ only by rounding")
	errOutOfRange = errors.New("it casts a float that the integer cannot hold")
)

var (
	// dividing ops are approximate too where an optimizer multiplies by the reciprocal.
	dividing = strings.Fields("Div DivNoNan RealDiv")
	// The error of accumulating ops goes by the size of their terms.
	accumulating = strings.Fields("AddN BatchMatMul BatchMatMulV2 BiasAddGrad MatMul Mean Sum UnsortedSegmentSum")
	comparing    = strings.Fields("Equal NotEqual Less LessEqual Greater GreaterEqual")
	// rounded ops are exact as long as their results are short.
	rounded = append(strings.Fields(`Add AddV2 BiasAdd Cast FloorDiv FloorMod Mod Mul MulNoNan Prod Range ReciprocalGrad RsqrtGrad
		SigmoidGrad SqrtGrad Square SquaredDifference Sub TanhGrad TruncateDiv TruncateMod`), accumulating...)
)

func (p *probe) createKernel(n graph.Node) (kernels.Kernel, error) {
	compute, err := kernelOf(n)
	if compute == nil || err != nil {
		return nil, err
	}
	op := n.Op()
	isApproximate, accumulates := arith.IsApproximate(op) || slices.Contains(dividing, op), slices.Contains(accumulating, op)
	computes, compares := isApproximate || slices.Contains(rounded, op), slices.Contains(comparing, op)
	return func(step *kernels.Step, in, out []spec.Tensor) error {
		err := compute(step, in, out)
		if err == nil && op == "Cast" && !holdsCast(in[0], out[0]) {
			err = errOutOfRange
		}
		if err == nil && compares && isFloat(in[0].DType()) && nearlyTie(n, in) {
			err = errNearTie
		}
		if err == nil && computes {
			scale := 0.0
			for i := 0; accumulates && p.rounding != 0 && i < len(in); i++ {
				scale = max(scale, largest(in[i]))
			}
			switch out[0].DType() {
			case spec.Float32:
				out[0], err = round[float32](p, out[0], 0x1p-23, scale, isApproximate)
			case spec.Float64:
				out[0], err = round[float64](p, out[0], 0x1p-52, scale, isApproximate)
			}
		}
		if err != nil && p.substitute(n, out, err) {
			return nil
		}
		return err
	}, nil
}

// kernelOf returns nil for the ops that the executor itself takes care of.
func kernelOf(n graph.Node) (kernels.Kernel, error) {
	if n.Class() != graph.Ordinary {
		return nil, nil
	}
	if factory := kernels.Lookup(n.Op()); factory != nil {
		return factory(n)
	}
	kernel, err := arith.New(n.Op(), n)
	if err != nil {
		return nil, nil //nolint:nilerr // the executor gives it again, unless the op is its own
	}
	return func(_ *kernels.Step, in, out []spec.Tensor) (err error) {
		out[0], err = kernel.Apply(in)
		return err
	}, nil
}

func (p *probe) substitute(n graph.Node, out []spec.Tensor, failure error) (ok bool) {
	if p.standIn == nil || n.IsStateful() {
		return false
	}
	if own, err := p.g.Find(n.Name()); err != nil || own != n {
		return false
	}
	for port := range out {
		if out[port], ok = p.standIn(n.Name(), port); !ok {
			return false
		}
	}
	p.failures[n.Name()] = failure
	return true
}

// round moves each element of t that may have been rounded by a few units in its last place.
func round[T spec.Float](p *probe, t spec.Tensor, unit, scale float64, isApproximate bool) (spec.Tensor, error) {
	values := spec.Values[T](t)
	if p.rounding != 0 {
		values = slices.Clone(values)
	}
	for i, element := range values {
		v := float64(element)
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return t, errNotFinite
		}
		if isShort := math.Abs(v) <= 1<<12 && v*256 == math.Trunc(v*256); isShort && !isApproximate && scale <= 1<<12 {
			continue
		}
		if p.mayRound = true; p.rounding != 0 {
			steps := [...]float64{-7, -5, -3, -2, 2, 3, 5, 7}
			values[i] = T(v + p.rounding*steps[p.random.Uint64()%8]*unit*max(math.Abs(v), scale))
		}
	}
	return spec.NewTensor(t.Shape(), values), nil
}

// floats returns the elements of a tensor of numbers, and nil for any other.
func floats(t spec.Tensor) (converted []float64) {
	elements := reflect.ValueOf(t.Elements())
	for i := 0; !t.IsOpaque() && i < elements.Len(); i++ {
		if element := elements.Index(i); element.CanFloat() || element.CanInt() || element.CanUint() {
			converted = append(converted, element.Convert(reflect.TypeFor[float64]()).Float())
		}
	}
	return converted
}

func largest(t spec.Tensor) (most float64) {
	for _, v := range floats(t) {
		most = max(most, math.Abs(v))
	}
	return most
}

func isFloat(dtype spec.DType) bool { return dtype == spec.Float32 || dtype == spec.Float64 }

// holdsCast reports whether a cast did no more than drop fractions. What else becomes
// of a float is undefined in C++.
func holdsCast(in, out spec.Tensor) bool {
	if !isFloat(in.DType()) || isFloat(out.DType()) || out.DType() == spec.Bool {
		return true
	}
	return slices.EqualFunc(floats(in), floats(out), func(from, to float64) bool { return math.Trunc(from) == to })
}

// nearlyTie reports whether a comparison has floats that are close, yet not equal.
// Moving them at random would seldom make them equal, as exact arithmetic might.
func nearlyTie(n graph.Node, in []spec.Tensor) bool {
	subtract, err := arith.New("Sub", n)
	if err != nil {
		return false
	}
	differences, err := subtract.Apply(in)
	near := 0x1p-18 * min(largest(in[0]), largest(in[1]))
	return err == nil && slices.ContainsFunc(floats(differences), func(d float64) bool { return d != 0 && math.Abs(d) < near })
}
