package mutants

import "fmt"

// These are where the executor applies an op of one or two operands. The model shares the kernels themselves.
const (
	unaryCall  = "in.kernel.Unary(a.tensor)"
	binaryCall = "in.kernel.Binary(a.tensor, b.tensor)"
)

const swappedCall = "in.kernel.Binary(b.tensor, a.tensor)"

// changingFloats is unaryCall with each finite element v of a result of one type replaced by an expression.
func changingFloats(goType, expression string) string {
	return fmt.Sprintf(`func() (spec.Tensor, error) {
		out, err := %[1]s
		values, isFloat := out.Elements().([]%[2]s)
		if !isFloat {
			return out, err
		}
		values = append([]%[2]s{}, values...)
		for i, v := range values {
			if -1e30 < v && v < 1e30 {
				values[i] = %[3]s
			}
		}
		return spec.NewTensor(out.Shape(), values), err
	}()`, unaryCall, goType, expression)
}

var opFaults = []Mutant{
	{
		Name: "several-outputs-rotated", KilledBy: []string{"execution.arithmetic"},
		File: "impl/kernels/arithmetic.go",
		Old:  "copy(out, results)", New: "for i := range results { out[i] = results[(i+1)%len(results)] }",
	},
	{
		Name: "binary-operands-swapped", KilledBy: []string{"execution.arithmetic"},
		File: "impl/executor/machine.go",
		Old:  binaryCall, New: swappedCall,
	},
	{
		Name: "float64-in-single-precision", KilledBy: []string{"execution.arithmetic"},
		File: "impl/executor/machine.go",
		Old:  unaryCall, New: changingFloats("float64", "float64(float32(v))"),
	},
	{
		Name: "float32-in-half-precision", KilledBy: []string{"execution.arithmetic"},
		File: "impl/executor/machine.go", Import: "math",
		Old: unaryCall, New: changingFloats("float32", "math.Float32frombits(math.Float32bits(v) &^ (1<<13 - 1))"),
	},
	{
		Name: "small-results-flushed", KilledBy: []string{"execution.arithmetic"},
		File: "impl/executor/machine.go",
		Old:  unaryCall, New: changingFloats("float64", "map[bool]float64{false: v}[-1e-6 < v && v < 1e-6]"),
	},
	{
		Name: "results-slightly-off", KilledBy: []string{"execution.arithmetic", "gradient.op-matches-dual-numbers"},
		File: "impl/executor/machine.go",
		Old:  unaryCall, New: changingFloats("float32", "v * (1 - 9e-6)"),
	},
	{
		Name: "pop-leaves-item-behind", KilledBy: []string{"execution.containers"},
		File: "impl/kernels/listops.go",
		Old:  "l.items = l.items.with(l.length, spec.Dead)", New: "",
	},
	{
		Name: "list-changed-in-place", KilledBy: []string{"execution.containers"},
		File: "impl/kernels/items.go",
		Old:  "*changed = *t", New: "changed = t",
	},
	{
		Name: "gradient-array-overwrites", KilledBy: []string{"execution.containers"},
		File: "impl/kernels/array.go",
		Old:  "case !c.value.IsDead() && value.Size() > 0:", New: "case false:",
	},
	{
		Name: "stack-pops-oldest", KilledBy: []string{"execution.containers"},
		File: "impl/kernels/stacks.go",
		Old:  "out[0] = s.items[last]", New: "out[0] = s.items[0]",
	},
}
