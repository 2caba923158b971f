package mutants

const (
	referenceKernels = "impl/kernels/references.go"
	referenceReads   = "impl/executor/references.go"
)

// stateFaults are in variables and containers, and in how the runtime shares them.
var stateFaults = []Mutant{
	{
		Name: "reference-variables-ignore-container", KilledBy: []string{"execution.containers"},
		File: referenceKernels,
		Old:  `referenceName{string(n.Attr("container").GetS()), name}`, New: `referenceName{"", name}`,
	},
	{
		Name: "first-assign-takes-any-shape", KilledBy: []string{"execution.containers"},
		File: referenceKernels,
		Old:  "if keepsShape {", New: "if keepsShape && !r.value.IsDead() {",
	},
	{
		Name: "ref-enter-takes-uninitialised-variable", KilledBy: []string{"execution.containers"},
		File: referenceReads,
		Old:  "case !c.node.TakesUninitialized():", New: `case !c.node.TakesUninitialized() && c.node.Op() != "RefEnter":`,
	},
	{
		Name: "ref-next-iteration-carries-value", KilledBy: []string{"execution.containers"},
		File: referenceReads,
		Old:  "case !c.node.TakesReference(input):",
		New:  `case !c.node.TakesReference(input) || c.node.Op() == "RefNextIteration":`,
	},
}
