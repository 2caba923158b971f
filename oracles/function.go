package oracles

import (
	"context"
	"strings"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/load"
	"github.com/tfconform/conform/spec"
)

const (
	hashID = "function.hash-follows-equality"
	keyID  = "function.canonical-key-distinguishes"
)

var hashFollowsEquality = &Property{
	ID:      hashID,
	Claim:   "Functions that the implementation calls equal have one hash.",
	Clauses: []string{"function.1"},
	Needs:   []spec.Capability{spec.Equality, spec.Hashing},
	Drafts: drafts(generators.FunctionPairs, func(pair generators.FunctionPair) (*corpus.Case, bool) {
		a, b, changes := pair.Functions()
		c := &corpus.Case{Property: hashID, Cause: strings.Join(changes, " and ")}
		c.Functions = append(c.Functions, a, b)
		return c, len(changes) > 0
	}),
	Fits: func(c *corpus.Case) bool { return len(c.Functions) == 2 },
	Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		equal, err := s.equal(ctx, c.Functions[0], c.Functions[1])
		if err != nil {
			return failedWith("equality", err)
		}
		if !equal {
			return Outcome{Status: Vacuous, Summary: "the functions are not equal"}
		}
		var hashes [2]uint64
		for i, f := range c.Functions {
			if hashes[i], err = s.hash(ctx, f); err != nil {
				return failedWith("hashing", err)
			}
		}
		if hashes[0] == hashes[1] {
			return Outcome{}
		}
		o := wrong("hashes differ", "two functions%s are equal but have different hashes", differingIn(c))
		o.Detail = diffMessages(c.Functions[0], c.Functions[1])
		return o
	},
}

var canonicalKeyDistinguishes = &Property{
	ID:      keyID,
	Claim:   "Different instantiations have different canonical keys.",
	Clauses: []string{"function.2", "function.3"},
	Needs:   []spec.Capability{spec.CanonicalKeys},
	Drafts: drafts(generators.InstantiationPairs, func(pair generators.InstantiationPair) (*corpus.Case, bool) {
		return &corpus.Case{Property: keyID, Cause: pair.Difference, Instantiations: pair.Sides[:]}, true
	}),
	Fits: func(c *corpus.Case) bool { return len(c.Instantiations) == 2 },
	Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		a, b := c.Instantiations[0], c.Instantiations[1]
		if a.Target == b.Target && a.StateHandle == b.StateHandle && generators.Identical(a.Function, b.Function) {
			return Outcome{Status: Vacuous, Summary: "the instantiations are the same"}
		}
		again := a
		again.Function = proto.CloneOf(a.Function)
		var keys [3]string
		for i, inst := range []spec.Instantiation{a, b, again} {
			var err error
			if keys[i], err = s.key(ctx, inst); err != nil {
				return failedWith("canonicalizing", err)
			}
		}
		switch keys[0] {
		case keys[1]:
			o := wrong("keys collide", "two instantiations%s share the key %.200q", differingIn(c), keys[0])
			o.Detail = diffMessages(a.Function, b.Function) +
				cmp.Diff([]string{a.Target, a.StateHandle}, []string{b.Target, b.StateHandle})
			return o
		case keys[2]:
			return Outcome{}
		}
		o := wrong("key is unstable", "one instantiation has two keys")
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
