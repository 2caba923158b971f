package mutants

var opFaults = []Mutant{
	{
		Name: "several-outputs-rotated", KilledBy: []string{"execution.arithmetic"},
		File: "impl/kernels/arithmetic.go",
		Old:  "copy(out, results)", New: "for i := range results { out[i] = results[(i+1)%len(results)] }",
	},
	{
		Name: "binary-operands-swapped", KilledBy: []string{"execution.arithmetic"},
		File: "impl/executor/machine.go",
		Old:  "in.kernel.Binary(a.tensor, b.tensor)", New: "in.kernel.Binary(b.tensor, a.tensor)",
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
