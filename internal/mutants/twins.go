package mutants

import "strings"

// Twins are a fault and the same fault made wider. Accepting the one must not hide the other.
type Twins struct {
	Name          string
	edit          conditionalEdit
	narrow, wider string // the conditions under which each goes wrong
}

// A conditionalEdit is one whose new text goes wrong only if WHEN holds.
type conditionalEdit struct{ killedBy, file, old, new string }

// Faults returns the narrow fault and then the wider one.
func (t Twins) Faults() []Mutant {
	fault := func(name, condition string) Mutant {
		return Mutant{
			Name: name, KilledBy: []string{t.edit.killedBy}, File: t.edit.file,
			Old: t.edit.old, New: strings.ReplaceAll(t.edit.new, "WHEN", "("+condition+")"),
		}
	}
	return []Mutant{fault(t.Name, t.narrow), fault(t.Name+"-wider", t.wider)}
}

// preceding puts a statement before one of the reference's.
func preceding(killedBy, file, statement, wrong string) conditionalEdit {
	return conditionalEdit{killedBy, file, statement, "if WHEN { " + wrong + " }\n" + statement}
}

// kernelEdit changes the executor's call of some ops' kernels. WHEN may read op, and the first operand's dtype.
func kernelEdit(killedBy, call, wrong string) conditionalEdit {
	return conditionalEdit{killedBy, "impl/executor/machine.go", call, `func() (spec.Tensor, error) {
		op, dtype := r.g.Node(in.node).Op(), a.tensor.DType()
		right, err := ` + call + `
		if _, _ = op, dtype; err == nil && WHEN { return ` + wrong + ` }
		return right, err
	}()`}
}

const (
	arithmetic    = "execution.arithmetic"
	matchesModel  = "execution.matches-model"
	lowersRightly = "lowering.preserves-results"
)

const repeatedCall = "in.kernel.Binary(right, b.tensor)"

var (
	operandsSwapped = kernelEdit(arithmetic, binaryCall, swappedCall)
	appliedTwice    = kernelEdit(arithmetic, binaryCall, repeatedCall)
	otherBranch     = preceding(matchesModel, "impl/executor/functions.go",
		"f := &callees[chosen]", "chosen = (chosen + 1) % len(callees)")
)

// AllTwins widen a fault to another dtype or op, to every shape, or to every place and branch.
var AllTwins = []Twins{
	{
		"broadcast-add-repeats", appliedTwice,
		`op == "AddV2" && a.tensor.Size() != b.tensor.Size()`, `op == "AddV2"`,
	},
	{
		// A default run has about one float32 Mul by itself, and many in programs.
		"float32-mul-repeats", kernelEdit(matchesModel, binaryCall, repeatedCall),
		`op == "Mul" && dtype == spec.Float32`, `op == "Mul" && (dtype == spec.Float32 || dtype == spec.Float64)`,
	},
	{
		"int64-sub-swapped", kernelEdit(matchesModel, binaryCall, swappedCall),
		`op == "Sub" && dtype == spec.Int64`, `op == "Sub" && dtype != spec.Int32`, // int32 counts the loops down
	},
	{"scalar-less-swapped", operandsSwapped, `op == "Less" && a.tensor.IsScalar()`, `op == "Less"`},
	{"greater-swapped", operandsSwapped, `op == "Greater"`, `op == "Greater" || op == "GreaterEqual"`},
	{
		"int64-abs-skipped", kernelEdit(arithmetic, unaryCall, "a.tensor, nil"),
		`op == "Abs" && dtype == spec.Int64`, `op == "Abs"`,
	},
	{
		"neg-skipped-in-functions", kernelEdit(matchesModel, unaryCall, "a.tensor, nil"),
		`op == "Neg" && m.depth > 1`, `op == "Neg"`,
	},
	{"nested-if-takes-other-branch", otherBranch, "in.op == opIf && m.depth > 1", "in.op == opIf"},
	{"case-skips-first-branch", otherBranch, "in.op == opCase && chosen == 0", "in.op == opCase"},
	{
		"negative-index-takes-first-branch",
		preceding(matchesModel, "impl/executor/flow.go", "return count - 1, nil", "return 0, nil"),
		"spec.Item[int32](index) < 0", "true",
	},
	{
		"wide-while-stops-after-one-trip",
		conditionalEdit{
			matchesModel, "impl/executor/functions.go", "copySlots(variables, own, body.results)",
			"copySlots(variables, own, body.results)\nif WHEN { m.depth--; return nil }",
		},
		"len(variables) > 3", "true",
	},
	{
		"wide-merge-gives-index-zero",
		preceding(matchesModel, "impl/executor/flow.go", "out[0], out[1] = *in,", "i = 0"),
		"data > 2", "true",
	},
	{
		"argless-if-lowered-backwards",
		preceding(lowersRightly, "impl/lowering/control.go", "args := make([]string, len(switches),", "side = b"),
		"len(argTypes) == 0", "true",
	},
	{
		"float32-loop-variable-lowered-as-invariant",
		conditionalEdit{
			lowersRightly, "impl/lowering/control.go", "spec.TensorName(results, i)",
			"map[bool]string{false: spec.TensorName(results, i), true: current[i]}[WHEN]",
		},
		"dtype == spec.Float32", "dtype != spec.Int32",
	},
	{
		"equality-skips-float-attrs",
		preceding("function.equality-sees-every-field", "impl/function/canonical.go",
			"switch v := value.GetValue().(type) {", "return b"),
		"ops.KindOf(value) == ops.Float", "ops.KindOf(value) == ops.Float || ops.KindOf(value) == ops.Int",
	},
	{
		"frame-takes-any-dtype-for-float32",
		preceding("callframe.passes-arguments", "impl/function/frame.go", "if value.DType() != want {", "return nil"),
		"want == spec.Float32", "true",
	},
	{
		"later-component-dtypes-unchecked",
		preceding("dataset.types-must-match", "impl/dataset/verify.go", "if got := dtypeOf(", "continue"),
		"i > 0", "true",
	},
	{
		"first-argument-never-moves",
		preceding("dataset.moves-are-last-uses", "impl/dataset/shortcircuit.go", "canMove[i], usedLater", "continue"),
		"indices[i] == 0", "true",
	},
	{
		"long-gradient-sum-drops-a-term",
		preceding("gradient.function-matches-dual-numbers", "impl/gradient/symbolic.go",
			`return s.op("AddN", terms...)`, "terms = terms[1:]"),
		"len(terms) > 2", "true",
	},
	{
		"other-device-ignores-state-handle",
		preceding("runtime.handles-are-shared", runtimeInstantiate, "key := instanceKey{", `opts.StateHandle = ""`),
		"opts.Target != r.device.Name", "true",
	},
}
