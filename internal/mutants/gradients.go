package mutants

var gradientFaults = []Mutant{
	{
		Name: "no-gradient-reads-as-unregistered", KilledBy: []string{"gradient.registry-keeps-answers"},
		File: "impl/gradient/registry.go",
		Old:  "r.added.Load(op); isAdded {", New: "r.added.Load(op); isAdded && create.(Creator) != nil {",
	},
	{
		Name: "reduction-gradient-mistakes-negative-axis", KilledBy: []string{"gradient.op-matches-dual-numbers"},
		File: "impl/gradient/rules_reductions.go",
		Old:  `b.op("FloorMod", b.cast(axes, spec.Int32), rank)`, New: `b.op("Abs", b.cast(axes, spec.Int32))`,
	},
	{
		Name: "no-gradient-op-is-not-found", KilledBy: []string{"gradient.follows-registry"},
		File: "impl/gradient/symbolic.go",
		Old:  `spec.InvalidArgument, "the op is registered`, New: `spec.NotFound, "the op is registered`,
	},
	{
		Name: "bool-gradients-summed", KilledBy: []string{"gradient.function-matches-dual-numbers"},
		File: "impl/gradient/symbolic.go",
		Old:  " && gradient.dtype != spec.Bool", New: "",
	},
	{
		Name: "last-contribution-wins", KilledBy: []string{"gradient.function-matches-dual-numbers"},
		File: "impl/gradient/symbolic.go",
		Old:  "append(s.contributions[at], gradient)", New: "[]tensor{gradient}",
	},
	{
		Name: "unreached-argument-gets-no-gradient", KilledBy: []string{"gradient.function-matches-dual-numbers"},
		File: "impl/gradient/symbolic.go",
		Old:  "s.result(s.total(", New: "if s.contributions[body.Index(arg)] == nil { continue }\ns.result(s.total(",
	},
	{
		Name: "built-in-gradient-beats-the-library", KilledBy: []string{"gradient.library-gradient-wins"},
		File: "impl/gradient/symbolic.go",
		Old:  "flow.DirectCall, named(s.body.Library, ref) != nil:", New: "flow.DirectCall:",
	},
	{
		Name: "fused-gradient-is-constant-in-its-output", KilledBy: []string{"gradient.second-order", "gradient.registered-function-differentiates"},
		File: "impl/gradient/rules_elementwise.go",
		Old:  `b.op(n.op+"Grad", n.out[0], n.dy[0])`, New: `b.op(n.op+"Grad", b.op("StopGradient", n.out[0]), n.dy[0])`,
	},
	{
		Name: "lowering-drops-named-gradients", KilledBy: []string{"gradient.survives-lowering"},
		File: "impl/lowering/lowering.go",
		Old:  "Library: def.GetLibrary()", New: "Library: &pb.FunctionDefLibrary{Function: def.GetLibrary().GetFunction()}",
	},
	{
		Name: "runtime-instantiates-the-forward-function", KilledBy: []string{"gradient.runtime-instantiates"},
		File: "impl/funcruntime/instantiate.go",
		Old:  "return executor.PrepareFunction(library, f, custom)", New: "return executor.PrepareFunction(library, cmp.Or(f.GetAttr()[spec.FuncAttr].GetFunc(), f), custom)",
	},
	{
		Name: "tape-gives-no-gradient-to-later-inputs", KilledBy: []string{"gradient.tape-matches-dual-numbers"},
		File: "impl/gradient/tape.go",
		Old:  "if dx != none {", New: "if dx != none && i == 0 {",
	},
	{
		Name: "tape-assumes-that-an-input-is-read", KilledBy: []string{"gradient.tape-matches-dual-numbers"},
		File: "impl/gradients.go",
		Old:  `appendKept(nil, "input", entry.Inputs, backward.Inputs)`, New: `appendKept(nil, "input", entry.Inputs[:1+backward.Inputs[len(backward.Inputs)-1]], backward.Inputs)`,
	},

	{
		Name: "pow-output-listed-as-unused", KilledBy: []string{"exclusions.withholding-changes-nothing", "exclusions.poison-changes-nothing"},
		File: "impl/gradient/tape.go",
		Old:  "\treturn table\n", New: `table["Pow"] = spec.Exclusions{Outputs: spec.AllUnused()}; return table` + "\n",
	},
	{
		Name: "some-unused-listed-as-all", KilledBy: []string{"exclusions.withholding-changes-nothing", "exclusions.poison-changes-nothing"},
		File: "impl/gradient/tape.go",
		Old:  "if len(read) == 0 {", New: "if len(read) < len(args) {",
	},
	{
		Name: "unused-indices-counted-from-one", KilledBy: []string{"exclusions.indices-fit-signature"},
		File: "impl/gradient/tape.go",
		Old:  "append(unused, i)", New: "append(unused, i+1)",
	},
	{
		Name: "unknown-op-has-no-gradient", KilledBy: []string{"exclusions.unknown-op-uses-everything"},
		File: "impl/gradient/tape.go",
		Old:  "{ return exclusions()[op].Inputs }", New: "{ if rules[op] == nil { return spec.AllUnused() }; return exclusions()[op].Inputs }",
	},
	{
		Name: "relu-output-listed-in-place-of-its-input", KilledBy: []string{"exclusions.withholding-changes-nothing"},
		File: "impl/gradient/tape.go",
		Old:  "\treturn table\n", New: `table["Relu"] = spec.Exclusions{Outputs: spec.AllUnused()}; return table` + "\n",
	},
}
