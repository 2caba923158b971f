package suites

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// Test runs each property as a subtest that is named by its id.
func Test(t *testing.T, implementation any, opts Options) {
	t.Helper()
	checks, err := Checks(implementation, opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, check := range checks {
		t.Run(check.ID, func(t *testing.T) {
			check.Logf = t.Logf
			conclude(t, check.Run(t.Context()))
		})
	}
}

func conclude(t *testing.T, err error) {
	t.Helper()
	switch {
	case errors.Is(err, spec.ErrUnsupported):
		t.Skip(err)
	case err != nil:
		levels := strings.Split(t.Name(), "/")
		for i, level := range levels {
			levels[i] = "^" + regexp.QuoteMeta(level) + "$"
		}
		t.Fatalf("%v\n\nRepeat with: go test -run %s", err, shell.Quote(strings.Join(levels, "/")))
	}
}

// Fuzz makes f a target for go test -fuzz, whose inputs steer the generators of
// all properties that apply. A failure is reduced and saved as Test does it.
func Fuzz(f *testing.F, implementation any, opts Options) {
	f.Helper()
	checks, err := Checks(implementation, opts)
	if err != nil {
		f.Fatal(err)
	}
	checks = slices.DeleteFunc(checks, func(c Check) bool { return len(c.property.Lacks(c.subject)) > 0 })
	const seedsPerProperty, seedSize = 8, 512
	random := rand.New(rand.NewPCG(checks[0].opts.Seed, 0))
	for i := range len(checks) * seedsPerProperty {
		choices := make([]byte, seedSize)
		for k := range choices {
			choices[k] = byte(random.Uint32())
		}
		f.Add(uint8(i%len(checks)), choices)
	}
	ledgers := make([]*runner.Ledger, len(checks))
	for i, check := range checks {
		ledgers[i] = check.newLedger(f.Context())
	}
	f.Fuzz(func(t *testing.T, which uint8, choices []byte) {
		at := int(which) % len(checks)
		check := checks[at]
		search := check.newSearch(ledgers[at].KnownOnly())
		var draft property.Draft
		// Drawn by way of Map, so that rapid does not log the unreduced case.
		keep := rapid.Map(search.Drafts(), func(d property.Draft) bool {
			draft = d
			return true
		})
		rapid.MakeFuzz(func(t *rapid.T) { keep.Draw(t, "case") })(t, spreadBits(choices))
		search.Try(t.Context(), draft)
		if search.Verdict == runner.Fail || search.Inconclusive > 0 || search.Crashes > 0 {
			conclude(t, check.explain(&search.Result))
		} else if search.Cases == 0 {
			t.Skip("the input gives no case that can be checked")
		}
	})
}

// spreadBits gives each bit a word of its own. rapid spends eight bytes on each
// coin that the generators toss, and the fuzzer does best on short inputs. The
// zeros at the end finish any case in the plainest way.
func spreadBits(choices []byte) []byte {
	const wordSize, spareWords = 8, 4096
	words := make([]byte, (8*len(choices)+spareWords)*wordSize)
	for bit := range 8 * len(choices) {
		words[bit*wordSize] = choices[bit/8] >> (bit % 8) & 1
	}
	return words
}
