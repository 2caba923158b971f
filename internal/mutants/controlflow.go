package mutants

var executionFaults = []Mutant{
	{
		Name: "merge-waits-after-dead-enter", KilledBy: []string{"execution.matches-model"},
		File: "impl/executor/flow.go",
		Old:  "enteredDead = true", New: "enteredDead = false",
	},
	{
		Name: "merge-drops-input-that-precedes-its-control", KilledBy: []string{"execution.matches-model"},
		File: "impl/executor/flow.go",
		Old:  "case live:", New: "case live:\nif len(operands) > data && operands[data] > input {\ncontinue\n}",
	},
	{
		Name: "index-out-of-range-takes-first-branch", KilledBy: []string{"execution.matches-model"},
		File: "impl/executor/flow.go",
		Old:  "return count - 1, nil", New: "return 0, nil",
	},
	{
		Name: "nodes-taken-to-be-in-order", KilledBy: []string{"execution.ignores-schedule"},
		File: "impl/graph/order.go",
		Old:  "if g.isInOrder() {", New: "if true {",
	},
	{
		Name: "feed-cuts-control-edges-too", KilledBy: []string{"execution.feeds-any-tensor"},
		File: "impl/executor/compile.go",
		Old:  `n.Op() == "Placeholder"`, New: `n.Op() != ""`,
	},
	{
		Name: "every-placeholder-must-be-fed", KilledBy: []string{"execution.ignores-unneeded-nodes"},
		File: "impl/executor/executor.go",
		Old:  "fetched := len(roots)", New: `fetched := len(roots)
			for _, id := range g.Order() {
				if g.Node(id).Op() == "Placeholder" && !cut[g.Index(graph.Endpoint{Node: id})] { roots = append(roots, id) }
			}`,
	},
	{
		Name: "feed-dtype-is-not-checked", KilledBy: []string{"execution.refuses-malformed-runs"},
		File: "impl/executor/executor.go",
		Old:  "feed.DType() != p.feedTypes[i] {", New: "feed.IsDead() {",
	},
	{
		Name: "identityn-forwards-only-its-first-input", KilledBy: []string{"execution.runs-lowered-graphs", "lowering.runs-elsewhere"},
		File: "impl/executor/ops.go",
		Old:  "opIdentityN,", New: "opIdentity,",
	},
	{
		Name: "dead-exit-kills-control-trigger", KilledBy: []string{"execution.matches-model"},
		File: "impl/executor/machine.go",
		Old:  "case opControlTrigger:",
		New: `case opControlTrigger:
			if edges := r.g.Node(in.node).Edges(); arrived == dead && r.g.Node(edges[len(edges)-1].Node).Op() == "Exit" {
				out.state = slots[r.operands[in.first+in.count-1]].state
				break
			}`,
	},
}

var loweringFaults = []Mutant{
	{
		Name: "frame-names-shared-between-call-sites", KilledBy: []string{"lowering.preserves-results"},
		File: "impl/lowering/inline.go",
		Old:  `pb.StringAttr(in.rename(string(attrs["frame_name"].GetS())))`, New: `pb.StringAttr(string(attrs["frame_name"].GetS()))`,
	},
	{
		Name: "branches-and-bodies-lose-their-attrs", KilledBy: []string{"lowering.preserves-results"},
		File: "impl/lowering/plan.go",
		Old:  "t, err := p.planFunction(ref)", New: "if !isCall(n) {\nref = &pb.NameAttrList{Name: ref.GetName()}\n}\nt, err := p.planFunction(ref)",
	},
	{
		Name: "next-iteration-does-not-wait-for-effects", KilledBy: []string{"lowering.keeps-effects"},
		File: "impl/lowering/inline.go",
		Old:  "results := len(inputs)", New: "results := len(inputs)\nif results > 0 && strings.HasSuffix(in.at.name, \"body\") {\nreturn inputs\n}",
	},
	{
		Name: "call-without-results-leaves-its-frame", KilledBy: []string{"lowering.output-is-well-formed"},
		File: "impl/lowering/inline.go",
		Old:  "if results == 0 {", New: "if results == 0 && len(inputs) > 0 {",
	},
	{
		Name: "nested-nodes-not-lowered", KilledBy: []string{"lowering.preserves-results"},
		File: "impl/lowering/inline.go",
		Old:  "case s != nil:", New: "case s != nil && n.Class() != flow.Case:",
	},
	{
		Name: "outermost-calls-lowered-one-level-a-time", KilledBy: []string{"lowering.is-idempotent"},
		File: "impl/lowering/inline.go",
		Old:  "case s != nil:", New: "case s != nil && n.Class() != flow.DirectCall:",
	},
	{
		Name: "inputless-body-nodes-not-gated", KilledBy: []string{"lowering.output-is-well-formed", "lowering.preserves-results"},
		File: "impl/lowering/inline.go",
		Old:  "if len(inputs) == 0 {", New: "if false {",
	},
	{
		Name: "call-ignores-dead-control-input", KilledBy: []string{"lowering.keeps-deadness"},
		File: "impl/lowering/inline.go",
		Old:  "f.body.ArgTypes, inputs)", New: "f.body.ArgTypes, inputs[:min(len(inputs), max(1, len(f.body.ArgTypes)))])",
	},
	{
		Name: "results-do-not-wait-for-effects", KilledBy: []string{"lowering.keeps-effects"},
		File: "impl/lowering/plan.go",
		Old:  "if t.schedule.FrameOf(id) == 0 {", New: "if t.schedule.FrameOf(id) == 0 && len(t.body.Results) == 0 {",
	},
	{
		Name: "recursion-refused", KilledBy: []string{"lowering.ends-on-recursion"},
		File: "impl/lowering/plan.go",
		Old:  "	if recursive {\n", New: "	if recursive {\n		return nil, spec.Errorf(spec.InvalidArgument, \"recursion\")\n",
	},
	{
		Name: "branches-without-results-lose-their-name", KilledBy: []string{"lowering.keeps-names"},
		File: "impl/lowering/control.go",
		Old:  "w.gather(p.name, p.device, outTypes, merges)", New: `w.gather(p.name+map[int]string{0: "_done"}[len(outTypes)], p.device, outTypes, merges)`,
	},
	{
		Name: "made-up-name-may-be-taken", KilledBy: []string{"lowering.avoids-taken-names"},
		File: "impl/lowering/lowering.go",
		Old:  "strings.Contains(n.Name(), marker) || ", New: "",
	},
	{
		Name: "recv-holds-up-its-send", KilledBy: []string{"execution.sends-reach-receivers"}, Hangs: true,
		File: "impl/executor/transfer.go",
		Old:  "isRecv(n.Op()) || n.Class().IsFunctional()", New: "n.Class().IsFunctional()",
	},
	{
		Name: "empty-tpu-attr-taken-for-a-veto", KilledBy: []string{"lowering.obeys-marks"},
		File: "impl/lowering/plan.go",
		Old:  `len(n.Attr("_tpu_replicate").GetS()) > 0`, New: `n.Attr("_tpu_replicate") != nil`,
	},
	{
		Name: "predicate-taken-from-output-zero", KilledBy: []string{"lowering.preserves-results"},
		File: "impl/lowering/control.go",
		Old:  `selectorType = s.node.Attr("Tcond").GetType()`,
		New: `selectorType = s.node.Attr("Tcond").GetType()
			if s.node.Inputs()[0].Port > 0 {
				inputs = slices.Clone(inputs)
				inputs[0], _ = spec.SplitTensorName(inputs[0])
			}`,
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
	{
		Name: "two-way-switchn-taken-for-switch", KilledBy: []string{"deadness.conservative"},
		File: "impl/deadness/deadness.go",
		Old:  "case flow.SwitchN:", New: "case flow.SwitchN:\nif len(n.OutputTypes()) == 2 {\nreturn n.Errorf(spec.InvalidArgument, \"the predicate is no bool\")\n}",
	},
	{
		Name: "two-back-edges-abort", KilledBy: []string{"deadness.survives-ill-formed-graphs"},
		File: "impl/deadness/deadness.go",
		Old:  `return n.Errorf(spec.InvalidArgument, "the Merge has %d back edges; it may have one", backEdges)`, New: `panic("two back edges")`,
	},
	{
		Name: "loops-taken-to-make-the-same-trips", KilledBy: []string{"deadness.conservative"},
		File: "impl/deadness/loops.go", Import: "slices",
		Old: "open := a.bothIn(frame.Parent, canDie, a.unknownIn(frame.Parent))",
		// Exits of two loops that can live and die alike share the unknown that says which they do.
		New: `key := hardProduct{^frame.Parent, canLive, canDie}
			if a.tooHard == nil {
				a.tooHard = map[hardProduct]formula{}
			}
			if f, ok := a.tooHard[key]; !ok || slices.Contains(frame.Exits, a.conditions[a.top(f)].source.Node) {
				a.tooHard[key] = a.unknownIn(frame.Parent)
			}
			open := a.bothIn(frame.Parent, canDie, a.tooHard[key])`,
	},
}
