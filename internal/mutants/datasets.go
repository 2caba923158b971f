package mutants

var datasetFaults = []Mutant{
	{
		Name:     "stateful-function-short-circuited",
		KilledBy: []string{"dataset.short-circuit-is-sound", "dataset.constants-are-sound", "dataset.short-circuit-equals-call"},
		File:     "impl/dataset/shortcircuit.go",
		Old:      "err != nil || !isInert(body, schedule)", New: "err != nil || schedule == nil",
	},
	{
		Name: "identity-hides-short-circuit", KilledBy: []string{"dataset.forwarding-is-recognised", "dataset.constants-are-recognised"},
		File: "impl/dataset/shortcircuit.go",
		Old:  `for n.Op() == "Identity" {`, New: "for false {",
	},
	{
		Name: "first-use-moves", KilledBy: []string{"dataset.moves-are-last-uses", "dataset.short-circuit-equals-call"},
		File: "impl/dataset/shortcircuit.go",
		Old:  "for i := len(indices) - 1; i >= 0; i-- {", New: "for i := range indices {",
	},
	{
		Name: "broken-function-has-no-short-circuit", KilledBy: []string{"dataset.analysis-refuses-broken-functions"},
		File: "impl/datasets.go",
		Old:  "return nil, err\n\t}\n\tindices, err :=", New: "return &protocol.Indices{}, nil\n\t}\n\tindices, err :=",
	},
	{
		Name: "reference-dtype-matches", KilledBy: []string{"dataset.types-must-match"},
		File: "impl/dataset/verify.go",
		Old:  "got != want {", New: "spec.BaseDType(got) != want {",
	},
	{
		Name: "received-size-must-be-known", KilledBy: []string{"dataset.shapes-must-be-compatible"},
		File: "impl/dataset/verify.go",
		Old:  " || b.GetSize() < 0", New: "",
	},
	{
		Name: "captured-inputs-come-first", KilledBy: []string{"dataset.element-makes-iterator", "dataset.pipelines-match-lists"},
		File: "impl/dataset/function.go",
		Old:  "append(slices.Clip(element), f.captured...)", New: "slices.Concat(f.captured, element)",
	},
	{
		Name: "range-loses-partial-step", KilledBy: []string{"dataset.sources-match-lists"},
		File: "impl/dataset/sources.go",
		Old:  "uint64(stop-start-1)/uint64(stride) + 1", New: "uint64(stop-start) / uint64(stride)",
	},
	{
		Name: "ended-iterator-keeps-its-turn", KilledBy: []string{"dataset.pipelines-match-lists"},
		File: "impl/dataset/functional.go",
		Old:  "r.open--\n\t\t\tr.endTurn()", New: "r.open--\n\t\t\tr.given = 0",
	},
	{
		Name: "batch-ends-at-error", KilledBy: []string{"dataset.errors-match-lists"},
		File: "impl/dataset/structural.go",
		Old:  "if isEnd(err) && len(columns[0]) > 0", New: "if err != nil && len(columns[0]) > 0",
	},
	{
		Name: "captured-index-reads-the-element", KilledBy: []string{"dataset.pipelines-match-lists"},
		File: "impl/dataset/function.go",
		Old:  "case source.Index >= len(element):", New: "case false:",
	},
}
