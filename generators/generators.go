// Package generators draws the cases that properties check. The packages below it
// hold one family of cases each.
//
// A case is plain data with a Smaller method, which lists simpler cases for a
// reducer to try. Each is strictly simpler, so reduction ends.
package generators

import (
	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/internal/families/steering"
)

// Settings steer the generators. The zero value allows everything, and the field
// Subject, a [github.com/tfconform/conform/spec.Description], restricts cases to what it declares.
type Settings = steering.Settings

// Programs draws well-typed programs of arithmetic, assertions, lists and nested
// conditionals, loops and calls.
func Programs(settings Settings) *rapid.Generator[program.Program] { return program.Any(settings) }
