// Package steering holds the settings that every family of generators obeys.
package steering

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
)

// Settings steer the generators. The zero value allows everything.
type Settings struct {
	// Subject restricts cases to the ops, dtypes and features that it declares.
	Subject spec.Description
	// Mix, if not zero, picks half of the ops and forms of programs, which thus meet more often.
	Mix uint64
	// Doublings is how many times the size of programs is doubled.
	Doublings int
}

// Takes reports whether the subject declares all these ops and features. Only the
// names of features are in lower case.
func (s Settings) Takes(needs ...string) bool {
	return !slices.ContainsFunc(needs, func(need string) bool {
		if need == strings.ToLower(need) {
			return !s.Subject.Takes(need)
		}
		return !s.Subject.TakesOps(need)
	})
}

// Mixes reports whether the Mix has a row of a table.
func (s Settings) Mixes(table, row int) bool {
	return s.Mix == 0 || rand.NewPCG(s.Mix, uint64(table<<16+row)).Uint64()%2 == 0
}

// isListed reads an empty list of a Description as having every op.
func isListed(declared []string, op string) bool {
	return len(declared) == 0 || slices.Contains(declared, op)
}

// Differentiates reports whether the subject runs these ops and has them in its
// gradient registry.
func (s Settings) Differentiates(ops ...string) bool {
	return s.Subject.TakesOps(ops...) && !slices.ContainsFunc(ops, func(op string) bool { return !isListed(s.Subject.Differentiates, op) })
}

// Tapes reports whether the subject's tape runs an op.
func (s Settings) Tapes(op string) bool { return isListed(s.Subject.TapeOps, op) }
