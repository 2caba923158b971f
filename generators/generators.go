// Package generators draws the cases that properties check: programs, free-form
// Switch/Merge graphs, and pairs of functions and of instantiations.
//
// A case is plain data with a Smaller method, which lists simpler cases for a
// reducer to try. Each is strictly simpler, so reduction ends.
package generators

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"

	"pgregory.net/rapid"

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

// mixes reports whether the Mix has a row of a table.
func (s Settings) mixes(table, row int) bool {
	return s.Mix == 0 || rand.NewPCG(s.Mix, uint64(table<<16+row)).Uint64()%2 == 0
}

// dice makes uniform choices from rapid's stream. rapid's own integers lean
// towards their bounds, which would starve the middle rows of every table.
type dice struct{ t *rapid.T }

var coin = rapid.Bool()

// below returns a number in [0, n).
func (d dice) below(n int) int {
	for {
		v := 0
		for range bits.Len(uint(n - 1)) {
			if v <<= 1; coin.Draw(d.t, "") {
				v |= 1
			}
		}
		if v < n {
			return v
		}
	}
}

func (d dice) between(low, high int) int { return low + d.below(high-low+1) }

// oneIn is true once in n times. It is false on a stream of zeros, which thus
// gives the plainest case.
func (d dice) oneIn(n int) bool { return d.below(n) == n-1 }

func pick[E any](d dice, from ...E) E { return from[d.below(len(from))] }

// Evenly draws from each generator equally often, which rapid.OneOf does not.
func Evenly[V any](generators []*rapid.Generator[V]) *rapid.Generator[V] {
	if len(generators) == 1 {
		return generators[0]
	}
	return rapid.Custom(func(t *rapid.T) V { return pick(dice{t}, generators...).Draw(t, "case") })
}

// without returns a copy of list that lacks element i.
func without[E any](list []E, i int) []E { return append(list[:i:i], list[i+1:]...) }

// with returns a copy of list whose element i is v.
func with[E any](list []E, i int, v E) []E { return append(append(list[:i:i], v), list[i+1:]...) }
