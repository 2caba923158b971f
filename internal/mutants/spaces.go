package mutants

// spaceFaults each show in only a small share of the members of a space.
var spaceFaults = []Mutant{
	{
		Name: "third-frame-keeps-its-exits", KilledBy: []string{"execution.every-nest"},
		File: "impl/executor/compile.go",
		Old:  "for _, exit := range frame.Exits {", New: `for _, exit := range frame.Exits {
			if frame.Parent > 0 && c.schedule.Frames[frame.Parent].Parent > 0 { break }`,
	},
	{
		Name: "constant-first-bound-is-exclusive", KilledBy: []string{"execution.every-loop-header"},
		File: "impl/executor/ops.go", Import: "strings",
		Old: "case in.kernel.Stoppable != nil:", New: `
		case (c.node.Op() == "LessEqual" || c.node.Op() == "GreaterEqual") &&
			c.g.Node(c.node.Inputs()[0].Node).Op() == "Const" &&
			c.g.Node(c.node.Inputs()[1].Node).Class() != flow.Ordinary:
			in.op = opBinary
			in.kernel, err = arith.New(strings.TrimSuffix(c.node.Op(), "Equal"), &c.node)
		case in.kernel.Stoppable != nil:`,
	},
	{
		Name: "constant-commutes-with-non-elementwise-operand", KilledBy: []string{"execution.every-pair"},
		File: "impl/executor/compile.go", Import: "github.com/tfconform/conform/internal/core/optable",
		Old: "in.b = c.operands[in.first+1]", New: `in.b = c.operands[in.first+1]
			if optable.Of(n.Op()).Family == optable.Broadcasting && c.g.Node(edges[0].Node).Op() == "Const" &&
				optable.Of(c.g.Node(edges[1].Node).Op()).Family >= optable.Reduction { in.a, in.b = in.b, in.a }`,
	},
}
