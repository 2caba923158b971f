// Package dice makes the choices of every generator.
package dice

import (
	"math/rand/v2"
	"slices"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/core/uniform"
)

// Dice make uniform choices.
type Dice struct {
	t      *rapid.T
	random *rand.Rand // if set, it is read in the place of t
}

// New returns dice that read t.
func New(t *rapid.T) Dice { return Dice{t: t} }

// Seeded returns dice that always make the same choices.
func Seeded(seed uint64) Dice { return Dice{random: rand.New(rand.NewPCG(seed, 0))} }

// Fork returns dice that take only their seed from d. They are many times as fast, which large tensors need.
func (d Dice) Fork() Dice { return Seeded(uint64(d.Below(1 << 30))) }

// Below returns a number in [0, n).
func (d Dice) Below(n int) int {
	if d.random != nil {
		return d.random.IntN(n)
	}
	return uniform.Below(d.t, n)
}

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
