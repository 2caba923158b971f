package mutants

var functionFaults = []Mutant{
	{
		Name: "hash-depends-on-node-order", KilledBy: []string{"function.hash-follows-equality"},
		File: "impl/function/equal.go",
		Old:  "sum += xxh3.Hash(encoded)", New: "sum = 31*sum + xxh3.Hash(encoded)",
	},
	{
		Name: "key-abbreviates-long-values", KilledBy: []string{"function.canonical-key-distinguishes"},
		File: "impl/function/key.go",
		Old:  "appendAttr(nil, value))", New: "append(appendAttr(nil, value), make([]byte, 64)...)[:64])",
	},
}
