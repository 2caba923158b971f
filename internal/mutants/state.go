package mutants

const (
	referenceKernels = "impl/kernels/references.go"
	referenceReads   = "impl/executor/references.go"
)

// stateFaults are in variables and containers, and in how the runtime shares state and libraries.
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
		Old:  "case !c.node.TakesUninitialized():",
		New:  `case !c.node.TakesUninitialized() && c.node.Op() != "RefEnter":`,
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
	{
		Name: "assign-add-computes-unlocked", KilledBy: []string{"runtime.callers-may-race"},
		File: "impl/kernels/variables.go", Import: "runtime",
		Old: "v.value, err = combine.Binary(v.value, in[0])",
		New: "sum, err := combine.Binary(v.value, in[0])\n" + unlocked("v") + "v.value = sum",
	},
	{
		Name: "scatter-writes-back-stale-copy", KilledBy: []string{"runtime.callers-may-race"},
		File: "impl/kernels/variables.go", Import: "runtime",
		Old: "v.value = result", New: unlocked("v") + "v.value = result",
	},
	{
		Name: "use-locking-is-ignored", KilledBy: []string{"runtime.callers-may-race"},
		File: referenceKernels, Import: "runtime",
		Old: "r.value, out[0] = changed,", New: unlocked("r") + "r.value, out[0] = changed,",
	},
	{
		Name: "counter-steps-unlocked", KilledBy: []string{"runtime.callers-may-race"},
		File: "impl/kernels/counter.go", Import: "runtime",
		Old: "v.value = spec.Scalar(count + 1)", New: unlocked("v") + "v.value = spec.Scalar(count + 1)",
	},
	{
		Name: "third-argument-is-the-first", KilledBy: []string{"runtime.run-gives-results"},
		File: "impl/funcruntime/run.go",
		Old:  "results, err := in.function.Call(",
		New: `if len(args) > 2 && args[2].DType() == args[0].DType() {
				args[2] = args[0]
			}
			results, err := in.function.Call(`,
	},
	{
		Name: "overlay-loop-bodies-come-from-base", KilledBy: []string{"runtime.overlay-replaces-library"},
		File: runtimeInstantiate, Import: "google.golang.org/protobuf/proto",
		Old: "var custom kernels.Factory",
		New: `if library != r.Library() {
				overlay, bodies := proto.CloneOf(library.Proto()), map[string]bool{}
				for _, def := range overlay.Function {
					for _, n := range def.NodeDef {
						bodies[n.Attr["body"].GetFunc().GetName()] = true
					}
				}
				for i, def := range overlay.Function {
					for _, twin := range r.Library().Proto().Function {
						if name := def.Signature.Name; bodies[name] && twin.Signature.Name == name {
							overlay.Function[i] = twin
						}
					}
				}
				library, _ = function.NewLibrary(overlay)
			}
			var custom kernels.Factory`,
	},
}

// unlocked lets other threads at a variable. The gap is wide, so that a finding replays.
func unlocked(variable string) string {
	return variable + ".Unlock()\nfor range 20 { runtime.Gosched() }\n" + variable + ".Lock()\n"
}
