package mutants

var functionFaults = []Mutant{
	{
		Name: "hash-depends-on-node-order", KilledBy: []string{"function.hash-follows-equality"},
		File: "impl/function/equal.go",
		Old:  "sum += xxh3.Hash(e.one)", New: "sum = 31*sum + xxh3.Hash(e.one)",
	},
	{
		Name: "key-abbreviates-long-values", KilledBy: []string{"function.canonical-key-distinguishes"},
		File: "impl/function/key.go",
		Old:  "appendAttr(nil, value))", New: "append(appendAttr(nil, value), make([]byte, 64)...)[:64])",
	},
	{
		Name: "equality-matches-a-node-twice", KilledBy: []string{"function.equality-is-equivalence"},
		File: "impl/function/equal.go",
		Old:  "if len(nodesA) != len(nodesB) ||", New: "if nodesA = nodesA[:min(len(nodesA), len(nodesB))]; len(nodesA) != len(nodesB) ||",
	},
	{
		Name: "equality-skips-the-device", KilledBy: []string{"function.equality-sees-every-field"},
		File: "impl/function/canonical.go",
		Old:  "n.GetDevice())", New: `"")`,
	},
	{
		Name: "equality-merges-the-zeros", KilledBy: []string{"function.equality-sees-every-field"},
		File: "impl/function/canonical.go",
		Old:  "math.Float32bits(v))", New: "math.Float32bits(max(v, 0)+min(v, 0)))",
	},
	{
		Name: "equality-counts-unset-attrs", KilledBy: []string{"function.equality-ignores-presentation"},
		File: "impl/function/canonical.go",
		Old:  "value.GetValue() != nil ||", New: "value != nil ||",
	},
	{
		Name: "equality-compares-encodings", KilledBy: []string{"function.equality-ignores-presentation"},
		File: "impl/function/tensor.go",
		Old:  "if !ok { //", New: "if !ok || len(t.TensorContent) > 0 { //",
	},
	{
		Name: "key-omits-the-overlay", KilledBy: []string{"function.canonical-key-distinguishes"},
		File: "impl/function/key.go",
		Old:  "inst.Overlay, 10)", New: "1, 10)",
	},
	{
		Name: "length-gets-no-minimum", KilledBy: []string{"function.helpers-build-definitions"},
		File: "impl/function/signature.go",
		Old:  "attr != nil && !attr.HasMinimum", New: `attr != nil && !attr.HasMinimum && attr.Type != "int"`,
	},
	{
		Name: "aliases-restart-at-each-output", KilledBy: []string{"function.helpers-build-definitions"},
		File: "impl/function/define.go",
		Old:  "aliases = aliases[count:]", New: "aliases = aliases[0:]",
	},
	{
		Name: "parser-ignores-the-rest", KilledBy: []string{"function.helpers-refuse-bad-signatures"},
		File: "impl/function/scanner.go",
		Old:  `s.failAt(s.at, "expected the end")`, New: "s.at = len(s.text)",
	},
	{
		Name: "debug-text-drops-control-inputs", KilledBy: []string{"function.debug-text-names-parts"},
		File: "impl/function/debug.go",
		Old:  `if controls != "" {`, New: `if controls != "" && data != "" {`,
	},
	{
		Name: "debug-text-aborts-on-annotated-arg", KilledBy: []string{"function.debug-text-names-parts"},
		File: "impl/function/debug.go",
		Old:  "args = append(args, n)", New: "args = append(args, []*pb.NodeDef{2: n}[len(n.Attr)])",
	},
	{
		Name: "fixed-type-needs-its-attr", KilledBy: []string{"function.arg-types-follow-attrs"},
		File: "impl/function/dtypes.go",
		Old:  "; resolved.Type == 0 {", New: "; resolved.Type >= 0 {",
	},
	{
		Name: "placeholders-stay-in-lists", KilledBy: []string{"function.instantiation-specialises", "function.call-runs-as-specialised"},
		File: "impl/function/substitute.go",
		Old:  "len(v.List.GetFunc()) == 0", New: "len(v.List.GetFunc()) != 1",
	},
	{
		Name: "outputs-all-start-at-port-zero", KilledBy: []string{"function.instantiation-specialises", "function.call-runs-as-specialised"},
		File: "impl/graph/instantiate.go",
		Old:  "\t\tfirst += count\n", New: "\t\tfirst += 0\n",
	},
	{
		Name: "empty-body-ignores-ret", KilledBy: []string{"function.instantiation-specialises"},
		File: "impl/graph/instantiate.go",
		Old:  "if err := b.resolveResults(f.Def.GetRet()); err != nil {", New: "if len(f.Def.GetNodeDef()) == 0 {\nreturn nil\n}\nif err := b.resolveResults(f.Def.GetRet()); err != nil {",
	},
	{
		Name: "list-input-needs-one-string", KilledBy: []string{"function.instantiation-specialises"},
		File: "impl/graph/build.go",
		Old:  "if count > len(rest) {", New: "if count != len(rest) {",
	},
	{
		Name: "control-input-needs-no-outputs", KilledBy: []string{"function.instantiation-specialises"},
		File: "impl/graph/instantiate.go",
		Old:  "if id, ok := b.names.Find(name); ok {",
		New:  "if id, ok := b.names.Find(name); ok && len(b.Node(id).OutputTypes()) == 0 {",
	},
	{
		Name: "return-type-is-not-checked", KilledBy: []string{"function.instantiation-refuses-malformed"},
		File: "impl/graph/instantiate.go",
		Old:  "got != spec.BaseDType(want) {", New: "got == 0 {",
	},
	{
		Name: "key-truncates-tensors", KilledBy: []string{"function.calls-keep-attrs-apart"},
		File: "impl/function/tensor.go",
		Old:  "return appendText(b, raw), true", New: "return appendText(b, raw[:min(len(raw), 3*width)]), true",
	},
	{
		Name: "default-types-filled-in-too-late", KilledBy: []string{"function.instantiation-specialises"},
		File: "impl/graph/build.go",
		Old:  "DefaultValue; value == nil {", New: "DefaultValue; value == nil || g.isBody && attr.Kind == ops.Type {",
	},
	{
		Name: "equality-sees-order-of-attr-declarations", KilledBy: []string{"function.equality-ignores-presentation"},
		File: "impl/function/canonical.go",
		Old:  "appendUnordered(b, s.GetAttr(),", New: "appendEach(b, s.GetAttr(),",
	},
}
