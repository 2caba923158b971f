package mutants

var executionFaults = []Mutant{
	{
		Name: "merge-waits-after-dead-enter", KilledBy: []string{"execution.matches-model"},
		File: "impl/executor/flow.go",
		Old:  "enteredDead = true", New: "enteredDead = false",
	},
	{
		Name: "index-out-of-range-takes-first-branch", KilledBy: []string{"execution.matches-model"},
		File: "impl/executor/flow.go",
		Old:  "return count - 1, nil", New: "return 0, nil",
	},
}

var loweringFaults = []Mutant{
	{
		Name: "frame-names-shared-between-call-sites", KilledBy: []string{"lowering.preserves-results"},
		File: "impl/lowering/inline.go",
		Old:  `pb.StringAttr(in.rename(string(attrs["frame_name"].GetS())))`, New: `pb.StringAttr(string(attrs["frame_name"].GetS()))`,
	},
	{
		Name: "nested-nodes-not-lowered", KilledBy: []string{"lowering.preserves-results"},
		File: "impl/lowering/inline.go",
		Old:  "case s != nil:", New: "case s != nil && n.Class() != graph.Case:",
	},
}

var deadnessFaults = []Mutant{
	{
		Name: "switch-control-output-taken-for-false-side", KilledBy: []string{"deadness.conservative"},
		File: "impl/deadness/deadness.go",
		Old:  "outputs[2] = inputs, a.both(inputs, holds.not())", New: "outputs[2] = a.both(inputs, holds.not()), a.both(inputs, holds.not())",
	},
	{
		Name: "exit-always-as-live-as-its-loop", KilledBy: []string{"deadness.conservative"},
		File: "impl/deadness/loops.go",
		Old:  "if !a.implies(canLive, canDie.not()) {", New: "if false {",
	},
}
