package oracles

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/core/fail"
	opgen "github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// imprecise is the reference, with each float that it gives changed.
type imprecise struct {
	impl.Reference
	change func(float64) float64
}

func (m imprecise) changed(tensors []spec.Tensor, err error) ([]spec.Tensor, error) {
	for k, t := range tensors {
		wide, narrow := make([]float64, len(t.Floats())), make([]float32, len(t.Floats()))
		for i, v := range t.Floats() {
			wide[i], narrow[i] = m.change(v), float32(m.change(v))
		}
		switch t.DType() {
		case spec.Float32:
			tensors[k] = spec.NewTensor(t.Shape(), narrow)
		case spec.Float64:
			tensors[k] = spec.NewTensor(t.Shape(), wide)
		}
	}
	return tensors, err
}

func (m imprecise) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	return m.changed(m.Reference.Execute(ctx, run))
}

func (m imprecise) Backward(ctx context.Context, entry spec.TapeEntry, upstream []spec.Tensor) ([]spec.Tensor, error) {
	return m.changed(m.Reference.Backward(ctx, entry, upstream))
}

// keepingBits rounds the significand alone, so that no overflow gives the fault away.
func keepingBits(bits int) func(float64) float64 {
	return func(v float64) float64 {
		fraction, exponent := math.Frexp(v)
		if exponent > 100 {
			return v
		}
		return math.Ldexp(math.Round(math.Ldexp(fraction, bits)), exponent-bits)
	}
}

func offBy(share float64) func(float64) float64 {
	return func(v float64) float64 { return v * (1 - share) }
}

func flushed(v float64) float64 {
	if math.Abs(v) < 1e-6 {
		return 0
	}
	return v
}

// catches reports whether one of the first cases that a property draws for a declaration finds a wrong value.
func catches(t *testing.T, p *property.Property, declared spec.Description, change func(float64) float64) bool {
	s, drafts := property.NewSubject(imprecise{change: change}, 0), p.Drafts(generators.Settings{Subject: declared})
	for seed := range 300 {
		if c, decided := drafts.Example(seed).Case(); decided && p.Check(t.Context(), s, c).Kind == fail.Wrong {
			return true
		}
	}
	return false
}

func TestImpreciseArithmeticIsCaught(t *testing.T) {
	const rounding = `Exp Log Log1p Sqrt Rsqrt Reciprocal Sin Cos Tanh Sigmoid Softmax Pow Div RealDiv Mul AddV2
		AddN Sum Mean Prod BiasAddGrad UnsortedSegmentSum MatMul BatchMatMulV2 SqrtGrad`
	for _, fault := range []struct {
		name, ops string
		dtype     spec.DType
		change    func(float64) float64
	}{
		{"single precision", rounding, spec.Float64, keepingBits(24)},
		{"an error of 1e-13", rounding, spec.Float64, offBy(1e-13)},
		{"half precision", rounding, spec.Float32, keepingBits(11)},
		{"an error of 1e-5", rounding, spec.Float32, offBy(1e-5)},
		{"small results flushed", "Exp Log1p Reciprocal Sin Tanh Sigmoid Pow Div", spec.Float32, flushed},
		{"small results flushed", "Exp Log1p Reciprocal Sin Tanh Sigmoid Pow Div", spec.Float64, flushed},
	} {
		for op := range strings.FieldsSeq(fault.ops) {
			declared := spec.Description{Ops: []string{op}, DTypes: []spec.DType{fault.dtype, spec.Int32}}
			if !catches(t, Lookup("execution.arithmetic"), declared, fault.change) {
				t.Errorf("%s of %s passes with %s", op, spec.DTypeName(fault.dtype), fault.name)
			}
		}
	}
}

func TestImpreciseGradientsAreCaught(t *testing.T) {
	for _, id := range strings.Fields(`op-matches-dual-numbers function-matches-dual-numbers library-gradient-wins
		second-order registered-function-differentiates survives-lowering tape-matches-dual-numbers`) {
		declared := spec.Description{DTypes: []spec.DType{spec.Float64, spec.Int32, spec.Bool}}
		if !catches(t, Lookup("gradient."+id), declared, offBy(1e-12)) {
			t.Errorf("gradient.%s passes an error of 1e-12 in float64", id)
		}
	}
	for _, id := range []string{"gradient.op-matches-dual-numbers", "gradient.tape-matches-dual-numbers"} {
		for _, op := range opgen.SmoothNames() {
			only := []string{op}
			declared := spec.Description{Differentiates: only, TapeOps: only, DTypes: []spec.DType{spec.Float32, spec.Int32}}
			if op != "Sign" && !catches(t, Lookup(id), declared, offBy(1e-5)) { // whose gradient is zero
				t.Errorf("%s passes an error of 1e-5 in the float32 gradient of %s", id, op)
			}
		}
	}
}

func TestALastBitOfALibraryFunctionIsNoFault(t *testing.T) {
	nudged := func(v float64) float64 { return v * (1 - 0x1p-52) }
	for op := range strings.FieldsSeq("Exp Log Log1p Sqrt Rsqrt Reciprocal Sin Cos Tanh Sigmoid Softmax Pow Mean") {
		declared := spec.Description{Ops: []string{op}, DTypes: []spec.DType{spec.Float64, spec.Int32}}
		if catches(t, Lookup("execution.arithmetic"), declared, nudged) {
			t.Errorf("%s fails for its last bit", op)
		}
	}
}
