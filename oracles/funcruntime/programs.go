package funcruntime

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/funcruntime"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/runtimemodel"
	"github.com/tfconform/conform/spec"
)

// librariesCase leaves out the programs that a trace cannot answer.
func librariesCase(libraries funcruntime.Libraries) (*corpus.Case, bool) {
	var mains []funcruntime.Main
	var results [][]spec.Tensor
	for _, p := range libraries.Programs {
		c, isDecided := answers.FunctionalCase(p)
		if !isDecided || !givesExactValues(c) || hasVariable(c) {
			continue
		}
		dtypes := make([]spec.DType, len(c.Want))
		for i, value := range c.Want {
			dtypes[i] = value.DType()
		}
		if main, ok := funcruntime.MainOf(c.Run, dtypes); ok {
			mains, results = append(mains, main), append(results, c.Want)
		}
	}
	if len(mains) == 0 {
		return nil, false
	}
	script := libraries.Script(mains)
	return &corpus.Case{Messages: []proto.Message{script, runtimemodel.AnswerLibraries(script, results)}}, true
}

func givesExactValues(c *corpus.Case) bool {
	rounds := slices.ContainsFunc(c.Bounds, func(bound spec.Bound) bool { return bound != nil })
	return c.Error == spec.OK && !rounds && !slices.ContainsFunc(c.Want, spec.Tensor.IsDead)
}

// hasVariable reports state that one run of a script would leave to the next.
func hasVariable(c *corpus.Case) bool {
	for n := range subgraph.EveryNode(c.Graph) {
		if n.GetOp() == "VarHandleOp" {
			return true
		}
	}
	return false
}
