package answers

import (
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
)

// LowerableCase answers a program that has something to lower.
func LowerableCase(p program.Program) (*corpus.Case, bool) {
	if !HasFunctions(p.Block) {
		return nil, false
	}
	return ProgramCase(p, model.Certain)
}

// HasFunctions reports whether the graph of b has a library, at far less cost than rendering it.
func HasFunctions(b program.Block) bool {
	for i := range b.Steps {
		if s := &b.Steps[i]; len(s.Blocks) > 0 && (!s.IsWired() || slices.ContainsFunc(s.Blocks, HasFunctions)) {
			return true
		}
	}
	return false
}

// PortableCase is a LowerableCase for any executor, even one that simplifies a failing op away.
func PortableCase(p program.Program) (*corpus.Case, bool) { return portable(p, LowerableCase) }

// portable keeps an error as the answer only if neither pruning nor simplifying can avoid it.
func portable(p program.Program, toCase func(program.Program) (*corpus.Case, bool)) (*corpus.Case, bool) {
	c, ok := toCase(p)
	if ok && c.Error != spec.OK {
		answer, _ := model.Evaluate(p)
		ok = answer.Failure == model.Certain && !answer.Avoidable
	}
	return c, ok
}
