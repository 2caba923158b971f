// Package uniform makes uniform choices from rapid's stream. rapid's own integers lean
// towards their bounds, which would starve the middle rows of every table.
package uniform

import (
	"math/bits"

	"pgregory.net/rapid"
)

var coin = rapid.Bool()

// Below returns a number in [0, n).
func Below(t *rapid.T, n int) int {
	for {
		v := 0
		for range bits.Len(uint(n - 1)) {
			if v <<= 1; coin.Draw(t, "") {
				v |= 1
			}
		}
		if v < n {
			return v
		}
	}
}

// Evenly draws from each generator equally often, which rapid.OneOf does not.
func Evenly[V any](generators []*rapid.Generator[V]) *rapid.Generator[V] {
	if len(generators) == 1 {
		return generators[0]
	}
	return rapid.Custom(func(t *rapid.T) V { return generators[Below(t, len(generators))].Draw(t, "case") })
}
