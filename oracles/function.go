package oracles

import (
	"context"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators/function"
	"github.com/tfconform/conform/internal/load"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

var functionProperties = slices.Concat([]*Property{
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

var equalityIsEquivalence = &Property{
	ID:      "function.equality-is-equivalence",
	Claim:   "Equality is reflexive, symmetric and transitive.",
	Clauses: []string{"function.4"},
	Needs:   []spec.Capability{spec.Equality},
	Drafts:  drafts(function.Chains, func(v function.Variants) (*corpus.Case, bool) { return functionsCase(v.Chain()) }),
	Fits:    func(c *corpus.Case) bool { return len(corpus.MessagesOf[*pb.FunctionDef](c)) > 0 },
	Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		functions := corpus.MessagesOf[*pb.FunctionDef](c)
		equals := make([]string, len(functions)) // the letters of those that each one equals
		for i, a := range functions {
			for k, b := range functions {
				if i == k {
					b = proto.CloneOf(b)
				}
				if equal, err := s.equal(ctx, a, b); err != nil {
					return FailedWith("equality", err)
				} else if equal {
					equals[i] += string(rune('a' + k))
				}
			}
		}
		// In an equivalence each is in its own class, and all in a class agree on it.
		for i, class := range equals {
			if !strings.ContainsRune(class, rune('a'+i)) || strings.ContainsFunc(class, func(k rune) bool { return equals[k-'a'] != class }) {
				o := Wrongf("equality is no equivalence", "equality is no equivalence on functions%s: in turn from a, they equal %q", differingIn(c), equals)
				o.Detail = diffMessages(functions[0], functions[len(functions)-1])
				return o
			}
		}
		return Outcome{}
	},
}

var equalitySeesEveryField = &Property{
	ID:      "function.equality-sees-every-field",
	Claim:   "Functions that differ in any one field are not equal.",
	Clauses: []string{"function.5"},
	Needs:   []spec.Capability{spec.Equality},
	Drafts:  drafts(function.Different, pairCase),
	Fits:    holds[*pb.FunctionDef](2),
	Check:   equalityGives(false, "are called equal"),
}

var equalityIgnoresPresentation = &Property{
	ID:      "function.equality-ignores-presentation",
	Claim:   "Functions that differ only in order or in the encoding of tensors are equal.",
	Clauses: []string{"function.6", "function.7"},
	Needs:   []spec.Capability{spec.Equality},
	Drafts:  drafts(function.Same, pairCase),
	Fits:    holds[*pb.FunctionDef](2),
	Check:   equalityGives(true, "are called different"),
}

func equalityGives(want bool, otherwise string) func(context.Context, *Subject, *corpus.Case) Outcome {
	return func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		functions := corpus.MessagesOf[*pb.FunctionDef](c)
		for first := range 2 {
			equal, err := s.equal(ctx, functions[first], functions[1-first])
			if err != nil {
				return FailedWith("equality", err)
			}
			if equal != want {
				o := Wrongf("functions "+otherwise, "two functions%s %s", differingIn(c), otherwise)
				o.Detail = diffMessages(functions[0], functions[1])
				return o
			}
		}
		return Outcome{}
	}
}

var hashFollowsEquality = &Property{
	ID:      "function.hash-follows-equality",
	Claim:   "Functions that the implementation calls equal have one hash.",
	Clauses: []string{"function.1"},
	Needs:   []spec.Capability{spec.Equality, spec.Hashing},
	Drafts:  drafts(function.Similar, pairCase),
	Fits:    holds[*pb.FunctionDef](2),
	Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		functions := corpus.MessagesOf[*pb.FunctionDef](c)
		equal, err := s.equal(ctx, functions[0], functions[1])
		if err != nil {
			return FailedWith("equality", err)
		}
		if !equal {
			return Outcome{Status: Vacuous, Summary: "the functions are not equal"}
		}
		var hashes [2]uint64
		for i, f := range functions {
			if hashes[i], err = s.hash(ctx, f); err != nil {
				return FailedWith("hashing", err)
			}
		}
		if hashes[0] == hashes[1] {
			return Outcome{}
		}
		o := Wrongf("hashes differ", "two functions%s are equal but have different hashes", differingIn(c))
		o.Detail = diffMessages(functions[0], functions[1])
		return o
	},
}

var canonicalKeyDistinguishes = &Property{
	ID:      "function.canonical-key-distinguishes",
	Claim:   "Different instantiations have different canonical keys.",
	Clauses: []string{"function.2", "function.3"},
	Needs:   []spec.Capability{spec.CanonicalKeys},
	Drafts: drafts(function.InstantiationPairs, func(pair function.InstantiationPair) (*corpus.Case, bool) {
		return &corpus.Case{Cause: pair.Difference, Messages: []proto.Message{pair.Sides[0], pair.Sides[1]}}, true
	}),
	Fits: holds[*protocol.Instantiation](2),
	Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		sides := corpus.MessagesOf[*protocol.Instantiation](c)
		a, b := sides[0], sides[1]
		if function.Identical(a, b) {
			return Outcome{Status: Vacuous, Summary: "the instantiations are the same"}
		}
		var keys [3]string
		for i, inst := range []*protocol.Instantiation{a, b, proto.CloneOf(a)} {
			var err error
			if keys[i], err = s.key(ctx, spec.Instantiation{
				Function: inst.Function, Target: inst.Target, StateHandle: inst.StateHandle, Overlay: inst.Overlay,
			}); err != nil {
				return FailedWith("canonicalizing", err)
			}
		}
		switch keys[0] {
		case keys[1]:
			o := Wrongf("keys collide", "two instantiations%s share the key %.200q", differingIn(c), keys[0])
			o.Detail = diffMessages(a, b)
			return o
		case keys[2]:
			return Outcome{}
		}
		o := Wrongf("key is unstable", "one instantiation has two keys")
		o.Detail = cmp.Diff(keys[0], keys[2])
		return o
	},
}

func differingIn(c *corpus.Case) string {
	if c.Cause == "" {
		return ""
	}
	return " that differ in " + c.Cause
}

// diffMessages compares text, because the order of nodes and the sign of zero matter.
func diffMessages(a, b proto.Message) string {
	lines := func(m proto.Message) []string {
		text, _ := load.Format(m) // as much as can be shown
		return strings.Split(strings.ReplaceAll(strings.TrimSpace(string(text)), `"`, "'"), "\n")
	}
	if diff := cmp.Diff(lines(a), lines(b)); diff != "" {
		return "(-a +b)\n" + diff
	}
	return ""
}

func diffWanted(want, got proto.Message) string {
	return strings.Replace(diffMessages(want, got), "(-a +b)", "(-want +got)", 1)
}
