// Package program draws typed programs of arithmetic and control flow.
package program

import (
	"pgregory.net/rapid"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/families/program"
)

// A Program renders as a graph with Run, and lists simpler programs with Smaller.
type Program = program.Program

// Plain draws programs as front ends write them: every predicate is a bool scalar, every
// loop has a variable, all floats are finite and all shapes fixed.
func Plain(settings generators.Settings) *rapid.Generator[Program] { return program.Plain(settings) }
