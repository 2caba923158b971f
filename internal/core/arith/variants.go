package arith

import "github.com/tfconform/conform/spec"

// An Addend is the content of a variant that gradients can flow through.
type Addend interface {
	ZerosLike() (spec.Tensor, error)
	// Add takes the content of another variant.
	Add(other any) (spec.Tensor, error)
}

func registerHandles() {
	registerFor(spec.Variant, "ZerosLike", "T", fixed(Kernel{Unary: ZerosLike}))
	registerFor(spec.Variant, "AddN", "T", fixed(folding(Add)))
	registerMeasures(spec.Variant)
	registerMeasures(spec.Resource)
}

// ZerosLike returns zeros of x's dtype and shape, or for a variant of its structure.
func ZerosLike(x spec.Tensor) (spec.Tensor, error) {
	if !x.IsOpaque() {
		return Zeros(x.DType(), x.Shape())
	}
	if addend, ok := x.Elements().(Addend); ok {
		return addend.ZerosLike()
	}
	return spec.Dead, spec.Errorf(spec.Internal, "the %v holds nothing that has a zero", x)
}

// Add sums two numeric tensors or variants that agree in dtype and shape.
func Add(x, y spec.Tensor) (spec.Tensor, error) {
	if x.DType() != y.DType() {
		return invalid("%v and %v differ in dtype", x, y)
	}
	if x.IsOpaque() {
		if addend, ok := x.Elements().(Addend); ok {
			return addend.Add(y.Elements())
		}
		return spec.Dead, spec.Errorf(spec.Internal, "the %v holds nothing that can be added", x)
	}
	sum := makers["AddN"].byDType[x.DType()]
	if sum == nil {
		return invalid("%s tensors cannot be added", spec.DTypeName(x.DType()))
	}
	return sum(nil).Variadic([]spec.Tensor{x, y})
}
