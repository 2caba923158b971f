package mutants

var libraryFaults = []Mutant{
	{
		Name: "frame-keeps-the-first-arguments", KilledBy: []string{"callframe.passes-arguments"},
		File: "impl/function/frame.go",
		Old:  "\tcopy(f.args, args)\n", New: "\tif len(args) > 0 && f.args[0].IsDead() {\n\t\tcopy(f.args, args)\n\t}\n",
	},
	{
		Name: "frame-overwrites-a-result", KilledBy: []string{"callframe.returns-results"},
		File: "impl/function/frame.go",
		Old:  "if !f.results[index].IsDead() {", New: "if f.results[index].Equal(value) {",
	},
	{
		Name: "function-shadows-a-registered-op", KilledBy: []string{"library.holds-functions"},
		File: "impl/function/library.go",
		Old:  "\treturn err == nil\n", New: "\treturn err == nil && ops.Lookup(name) != nil\n",
	},
	{
		Name: "removal-takes-the-gradient", KilledBy: []string{"library.holds-gradients"},
		File: "impl/function/library.go",
		Old:  "delete(l.functions, name)", New: "delete(l.functions, name)\n\tdelete(l.gradients, name)",
	},
	{
		Name: "gradient-removal-takes-the-function", KilledBy: []string{"library.removes-gradients"},
		File: "impl/function/library.go",
		Old:  "delete(l.gradients, name)", New: "delete(l.gradients, name)\n\tdelete(l.functions, name)",
	},
	{
		Name: "refused-library-keeps-its-functions", KilledBy: []string{"library.add-is-atomic"},
		File: "impl/function/library.go",
		Old:  "\tfor _, g := range def.Gradient {",
		New:  "\tl.functions = merged(l.functions, functions)\n\tfor _, g := range def.Gradient {",
	},
	{
		Name: "refused-function-leaves-an-entry", KilledBy: []string{"library.holds-functions"},
		File: "impl/function/library.go",
		Old:  "\tif l.isRegistered(name) {\n",
		New:  "\tif l.isRegistered(name) {\n\t\tl.functions = merged(l.functions, map[string]*Function{name: {}})\n",
	},
	{
		Name: "add-lets-go-of-the-lock", KilledBy: []string{"library.concurrent-adds-serialize"},
		File: "impl/function/library.go",
		Old:  "\tl.functions, l.gradients = merged(",
		New:  "\tl.mutex.Unlock()\n\ttime.Sleep(time.Millisecond)\n\tl.mutex.Lock()\n\tl.functions, l.gradients = merged(", Import: "time",
	},
	{
		Name: "copy-shares-the-gradients", KilledBy: []string{"library.copies-are-independent"},
		File: "impl/function/library.go",
		Old:  "maps.Clone(l.gradients)", New: "l.gradients",
	},
	{
		Name: "lookup-skips-the-default-registry", KilledBy: []string{"library.looks-up-signatures"},
		File: "impl/function/library.go",
		Old:  "l.DefaultRegistry().LookUp(name)", New: "Primitives{}.LookUp(name)",
	},
	{
		Name: "attr-comes-from-the-forward-function", KilledBy: []string{"library.reads-callee-attrs"},
		File: "impl/function/library.go",
		Old:  "cmp.Or(l.gradients[forward], forward)", New: "forward",
	},
	{
		Name: "function-shadows-a-primitive-op", KilledBy: []string{"library.holds-functions"},
		File: "impl/function/library.go",
		Old:  "return ops.Lookup(name) != nil", New: "return false",
	},
}
