// Package dice makes the choices of every generator.
package dice

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/core/uniform"
)

// Dice make uniform choices.
type Dice struct{ t *rapid.T }

// New returns dice that read t.
func New(t *rapid.T) Dice { return Dice{t} }

// Below returns a number in [0, n).
func (d Dice) Below(n int) int { return uniform.Below(d.t, n) }

// Between returns a number in [low, high].
func (d Dice) Between(low, high int) int { return low + d.Below(high-low+1) }

// OneIn is true once in n times. It is false on a stream of zeros, which thus
// gives the plainest case.
func (d Dice) OneIn(n int) bool { return d.Below(n) == n-1 }

// Pick returns one of from.
func Pick[E any](d Dice, from ...E) E { return from[d.Below(len(from))] }

// Permutation returns the numbers below count, in any order.
func (d Dice) Permutation(count int) (order []int) {
	for i := range count {
		order = slices.Insert(order, d.Below(i+1), i)
	}
	return order
}
