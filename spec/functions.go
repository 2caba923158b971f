package spec

// The node that stands for the gradient of a function, and its attr that names
// that function.
const (
	GradientOp = "SymbolicGradient"
	FuncAttr   = "f"
)
