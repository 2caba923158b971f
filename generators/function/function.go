// Package function draws FunctionDefs.
package function

import (
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/families/function"
)

// Different draws a function with one edit that equality must see.
func Different(settings generators.Settings) *rapid.Generator[function.Variants] {
	return function.Different(settings)
}

// Identical reports whether two messages are the same to the bit. For proto.Equal, 0 and -0 are one.
func Identical(a, b proto.Message) bool { return function.Identical(a, b) }
