package arith

import (
	"slices"
	"strings"
)

var approximate = strings.Fields("Cos Exp Log Log1p Mean Pow Reciprocal Rsqrt Sigmoid Sin Softmax Sqrt Tanh")

// IsApproximate reports whether right implementations of op may miss even a result
// that a float holds exactly. Neither the model nor conform check then asks for every bit.
func IsApproximate(op string) bool { return slices.Contains(approximate, op) }

// FunctionEpsilons is the relative error, in units of spec.Epsilon, that a library's exp, sin
// or the like may have.
const FunctionEpsilons = 4
