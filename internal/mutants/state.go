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
		Name: "assign-always-validates-shape", KilledBy: []string{"execution.containers"},
		File: referenceKernels,
		Old:  "if keepsShape {", New: "if keepsShape || true {",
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
	{
		Name: "invalid-list-call-passes-its-list-on", KilledBy: []string{"execution.containers"},
		File: "impl/executor/machine.go",
		Old:  "m.scratch[:in.data:in.data], outputs); err != nil {",
		// As if a list were updated in place for its next reader, with no look at the status.
		New: `m.scratch[:in.data:in.data], outputs); err != nil {
			isRead := false
			for i := range r.code {
				isRead = isRead || r.code[i].node > in.node && r.code[i].data > 0 && r.code[i].a == in.out
			}
			if isRead && len(types) == 1 && types[0] == spec.Variant && slots[in.a].tensor.DType() == spec.Variant {
				slots[in.out] = slots[in.a]
				return nil
			}`,
	},
}
