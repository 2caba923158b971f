// Package op draws calls of primitive ops.
package op

import (
	"pgregory.net/rapid"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/families/op"
)

// Stateless draws scripts of one stateless call, which may be invalid.
func Stateless(settings generators.Settings) *rapid.Generator[op.Script] {
	return op.Stateless(settings)
}

// Smooth draws calls of the ops whose gradients the subject declares.
func Smooth(settings generators.Settings) *rapid.Generator[op.Sample] { return op.Smooth(settings) }
