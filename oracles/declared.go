package oracles

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/declared"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles/internal/feature"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
)

// CheckOps returns an error for each declared op that is unknown, and so is never tested.
func CheckOps(d spec.Description) (err error) {
	for _, op := range slices.Concat(d.Ops, d.Lowers, d.Differentiates, d.TapeOps) {
		if op != spec.DirectCall && ops.Lookup(op) == nil {
			err = errors.Join(err, fmt.Errorf("%s declares %q, which is not an op of TensorFlow", d.Name, op))
		}
	}
	return err
}

// CheckLacks returns an error for the first entry of d.Lacks that means nothing.
func CheckLacks(d spec.Description) error {
	for _, name := range d.Lacks {
		if _, isUse := declared.Parse(name); isUse {
			continue
		}
		if _, err := feature.Lookup(name); err != nil {
			return fmt.Errorf("%s declares that it lacks %q: %w; see conform list --features", d.Name, name, err)
		}
	}
	return nil
}

// OpsOf lists the ops of a case's graph, each once and as a Description names it.
func OpsOf(c *corpus.Case) []string {
	var used []string
	for n := range subgraph.EveryNode(c.Graph) {
		if op := declared.Op(n); !slices.Contains(used, op) {
			used = append(used, op)
		}
	}
	return used
}
