package oracles_test

import (
	"context"
	"fmt"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
)

// blind gives every instantiation one key.
type blind struct{}

func (blind) CanonicalKey(context.Context, spec.Instantiation) (string, error) { return "", nil }

// Package suites does this for every property, and reduces what fails.
func ExampleProperty() {
	property := oracles.Lookup("function.canonical-key-distinguishes")
	drafts := property.Drafts(generators.Settings{})
	for _, implementation := range []any{impl.Reference{}, blind{}} {
		subject, fails := oracles.NewSubject(implementation, limits.DefaultTimeout), false
		for seed := range 20 {
			if c, ok := drafts.Example(seed).Case(); ok {
				fails = fails || property.Check(context.Background(), subject, c).Status == oracles.Failed
			}
		}
		fmt.Printf("%T fails: %v\n", implementation, fails)
	}
	// Output:
	// impl.Reference fails: false
	// oracles_test.blind fails: true
}
