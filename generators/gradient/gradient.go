// Package gradient makes the runs that ask for the gradient of a call.
package gradient

import (
	"github.com/tfconform/conform/internal/families/gradient"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/spec"
)

// PointOf returns the point at which a call from package op is differentiated.
func PointOf(call op.Sample) gradient.Point { return gradient.PointOf(call) }

// Weights returns upstream gradients, of the dtype and shape of each of likes.
func Weights(likes []spec.Tensor) []spec.Tensor { return gradient.Weights(likes) }
