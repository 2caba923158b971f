// Package gentest has the tests that every family of generators must pass.
package gentest

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/core/declared"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

const (
	drawnSeeds   = 200
	reducedSeeds = 20
)

// Draws checks the values of the first seeds.
func Draws[V any](t *testing.T, generator *rapid.Generator[V], check func(V) error) {
	t.Helper()
	for seed := range drawnSeeds {
		if err := check(generator.Example(seed)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

// Reduces follows a random chain of simpler values from each of the first seeds to its end, and
// checks those on it. All that Smaller lists must weigh less than what it came from, so no chain is endless.
func Reduces[V interface{ Smaller() iter.Seq[V] }](
	t *testing.T, generator *rapid.Generator[V], weight func(V) int, check func(V) error,
) {
	t.Helper()
	steps := 0
	for seed := range reducedSeeds {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		for value := generator.Example(seed); ; steps++ {
			limit := weight(value)
			simpler := slices.Collect(value.Smaller())
			if weight(value) != limit {
				t.Fatalf("seed %d: Smaller changed its own value", seed)
			}
			for i, candidate := range simpler {
				if got := weight(candidate); got < 0 || got >= limit {
					t.Fatalf("seed %d: simpler value %d weighs %d, and comes from one of %d", seed, i, got, limit)
				}
			}
			if len(simpler) == 0 {
				break
			}
			value = simpler[random.IntN(len(simpler))]
			if err := check(value); err != nil {
				t.Fatalf("seed %d, once reduced: %v", seed, err)
			}
		}
	}
	if steps == 0 {
		t.Error("no value has a simpler one")
	}
}

// Count returns how many of the conditions hold.
func Count(conditions ...bool) (count int) {
	for _, holds := range conditions {
		if holds {
			count++
		}
	}
	return count
}

// Sum adds up the weights of a list, and one for each element.
func Sum[E any](list []E, weight func(E) int) int {
	sum := len(list)
	for _, element := range list {
		sum += weight(element)
	}
	return sum
}

// KeepsTo returns an error for the first node, in g or its functions, whose op or dtype is not declared.
func KeepsTo(subject spec.Description, g *pb.GraphDef) error {
	functions := subgraph.Functions(g.GetLibrary())
	for n := range subgraph.EveryNode(g) {
		isGranted := n.Op == "Const" || n.Op == "Placeholder" || functions[n.Op] != nil
		if !isGranted && !subject.TakesOps(n.Op) {
			return fmt.Errorf("node %s has the undeclared op %s", n.Name, n.Op)
		}
		if use, isMissing := declared.Missing(subject, n.Op, n.Attr, nil); isMissing {
			return fmt.Errorf("node %s is the undeclared %v", n.Name, use)
		}
	}
	return nil
}
