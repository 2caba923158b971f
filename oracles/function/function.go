package function

import (
	"context"
	"strings"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/internal/families/function"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// Properties lists the properties of this package, in the order of reports.
var Properties = judge.Component(fail.Functions, []*property.Property{
	equalityIsEquivalence, equalitySeesEveryField, equalityIgnoresPresentation, hashFollowsEquality, canonicalKeyDistinguishes,
}, definitionProperties, instantiationProperties)

func functionsCase(functions []*pb.FunctionDef, changes []string) (*corpus.Case, bool) {
	c := &corpus.Case{Cause: strings.Join(changes, " and ")}
	for _, f := range functions {
		c.Messages = append(c.Messages, f)
	}
	return c, len(changes) > 0
}

func pairCase(v function.Variants) (*corpus.Case, bool) { return functionsCase(v.Pair()) }

var equalityIsEquivalence = &property.Property{
	ID:      "function.equality-is-equivalence",
	Claim:   "Equality is reflexive, symmetric and transitive.",
	Clauses: []string{"function.4"},
	Needs:   []spec.Capability{spec.Equality},
	Drafts: property.Drafts(function.Chains, func(v function.Variants) (*corpus.Case, bool) {
		return functionsCase(v.Chain())
	}),
	Fits: func(c *corpus.Case) bool { return len(corpus.MessagesOf[*pb.FunctionDef](c)) > 0 },
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		functions := corpus.MessagesOf[*pb.FunctionDef](c)
		equals := make([]string, len(functions)) // the letters of those that each one equals
		for i, a := range functions {
			for k, b := range functions {
				if i == k {
					b = proto.CloneOf(b)
				}
				if equal, err := askEqual(ctx, s, a, b); err != nil {
					return property.FailedWith("equality", err)
				} else if equal {
					equals[i] += string(rune('a' + k))
				}
			}
		}
		// In an equivalence each is in its own class, and all in a class agree on it.
		for i, class := range equals {
			if !strings.ContainsRune(class, rune('a'+i)) ||
				strings.ContainsFunc(class, func(k rune) bool { return equals[k-'a'] != class }) {
				o := property.Wrongf("equality is no equivalence",
					"equality is no equivalence on functions%s: in turn from a, they equal %q", differingIn(c), equals)
				o.Detail = judge.DiffMessages(functions[0], functions[len(functions)-1])
				return o
			}
		}
		return property.Outcome{}
	},

	Reproducer: repro.ComparesAll,
}

var equalitySeesEveryField = &property.Property{
	ID:      "function.equality-sees-every-field",
	Claim:   "Functions that differ in any one field are not equal.",
	Clauses: []string{"function.5"},
	Needs:   []spec.Capability{spec.Equality},
	Drafts:  property.Drafts(function.Different, pairCase),
	Fits:    judge.Holds[*pb.FunctionDef](2),
	Check:   equalityGives(false, "are called equal"),

	Reproducer: repro.ComparesUnequal,
}

var equalityIgnoresPresentation = &property.Property{
	ID:      "function.equality-ignores-presentation",
	Claim:   "Functions that differ only in order or in the encoding of tensors are equal.",
	Clauses: []string{"function.6", "function.7"},
	Needs:   []spec.Capability{spec.Equality},
	Drafts:  property.Drafts(function.Same, pairCase),
	Fits:    judge.Holds[*pb.FunctionDef](2),
	Check:   equalityGives(true, "are called different"),

	Reproducer: repro.ComparesEqual,
}

func equalityGives(
	want bool, otherwise string,
) func(context.Context, *property.Subject, *corpus.Case) property.Outcome {
	return func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		functions := corpus.MessagesOf[*pb.FunctionDef](c)
		for first := range 2 {
			equal, err := askEqual(ctx, s, functions[first], functions[1-first])
			if err != nil {
				return property.FailedWith("equality", err)
			}
			if equal != want {
				o := property.Wrongf(fail.Symptom("functions "+otherwise),
					"two functions%s %s", differingIn(c), otherwise)
				o.Detail = judge.DiffMessages(functions[0], functions[1])
				return o
			}
		}
		return property.Outcome{}
	}
}

var hashFollowsEquality = &property.Property{
	ID:      "function.hash-follows-equality",
	Claim:   "Functions that the implementation calls equal have one hash.",
	Clauses: []string{"function.1"},
	Needs:   []spec.Capability{spec.Equality, spec.Hashing},
	Drafts:  property.Drafts(function.Similar, pairCase),
	Fits:    judge.Holds[*pb.FunctionDef](2),
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		functions := corpus.MessagesOf[*pb.FunctionDef](c)
		equal, err := askEqual(ctx, s, functions[0], functions[1])
		if err != nil {
			return property.FailedWith("equality", err)
		}
		if !equal {
			return property.Outcome{Status: property.Vacuous, Summary: "the functions are not equal"}
		}
		var hashes [2]uint64
		for i, f := range functions {
			if hashes[i], err = askHash(ctx, s, f); err != nil {
				return property.FailedWith("hashing", err)
			}
		}
		if hashes[0] == hashes[1] {
			return property.Outcome{}
		}
		o := property.Wrongf("hashes differ", "two functions%s are equal but have different hashes", differingIn(c))
		o.Detail = judge.DiffMessages(functions[0], functions[1])
		return o
	},

	Reproducer: repro.ComparesHashes,
}

var canonicalKeyDistinguishes = &property.Property{
	ID:      "function.canonical-key-distinguishes",
	Claim:   "Different instantiations have different canonical keys.",
	Clauses: []string{"function.2", "function.3"},
	Needs:   []spec.Capability{spec.CanonicalKeys},
	Drafts: property.Drafts(function.InstantiationPairs, func(pair function.InstantiationPair) (*corpus.Case, bool) {
		return &corpus.Case{Cause: pair.Difference, Messages: []proto.Message{pair.Sides[0], pair.Sides[1]}}, true
	}),
	Fits: judge.Holds[*protocol.Instantiation](2),
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		sides := corpus.MessagesOf[*protocol.Instantiation](c)
		a, b := sides[0], sides[1]
		if function.Identical(a, b) {
			return property.Outcome{Status: property.Vacuous, Summary: "the instantiations are the same"}
		}
		var keys [3]string
		for i, inst := range []*protocol.Instantiation{a, b, proto.CloneOf(a)} {
			var err error
			if keys[i], err = askKey(ctx, s, spec.Instantiation{
				Function: inst.Function, Target: inst.Target, StateHandle: inst.StateHandle, Overlay: inst.Overlay,
			}); err != nil {
				return property.FailedWith("canonicalizing", err)
			}
		}
		switch keys[0] {
		case keys[1]:
			o := property.Wrongf("keys collide", "two instantiations%s share the key %.200q", differingIn(c), keys[0])
			o.Detail = judge.DiffMessages(a, b)
			return o
		case keys[2]:
			return property.Outcome{}
		}
		o := property.Wrongf("key is unstable", "one instantiation has two keys")
		o.Detail = cmp.Diff(keys[0], keys[2])
		return o
	},

	Reproducer: repro.ComparesKeys,
}

func differingIn(c *corpus.Case) string {
	if c.Cause == "" {
		return ""
	}
	return " that differ in " + c.Cause
}

func askEqual(ctx context.Context, s *property.Subject, a, b *pb.FunctionDef) (bool, error) {
	return property.Ask(ctx, s, spec.Equality, func(ctx context.Context, c spec.FunctionComparer) (bool, error) {
		return c.FunctionsEqual(ctx, a, b)
	})
}

func askHash(ctx context.Context, s *property.Subject, f *pb.FunctionDef) (uint64, error) {
	return property.Ask(ctx, s, spec.Hashing, func(ctx context.Context, h spec.FunctionHasher) (uint64, error) {
		return h.HashFunction(ctx, f)
	})
}

func askKey(ctx context.Context, s *property.Subject, inst spec.Instantiation) (string, error) {
	return property.Ask(ctx, s, spec.CanonicalKeys, func(ctx context.Context, c spec.Canonicalizer) (string, error) {
		return c.CanonicalKey(ctx, inst)
	})
}
