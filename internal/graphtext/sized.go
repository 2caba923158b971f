package graphtext

// Inputs of any size, for benchmarks.

import (
	"fmt"
	"strings"

	"github.com/tfconform/conform/spec/pb"
)

// Negations returns a function that negates a float32 so many times.
func Negations(name string, nodes int) *pb.FunctionDef {
	var text strings.Builder
	fmt.Fprintf(&text, "def %s x:float32 -> y:float32=n%d:y:0\nn1 = Neg x T=float32\n", name, nodes)
	for i := 1; i < nodes; i++ {
		fmt.Fprintf(&text, "n%d = Neg n%d:y:0 T=float32\n", i+1, i)
	}
	return Parse(text.String()).Library.Function[0]
}

// Library returns so many Negations of ten nodes, which are named from f0 on.
func Library(functions int) *pb.FunctionDefLibrary {
	library := &pb.FunctionDefLibrary{}
	for i := range functions {
		library.Function = append(library.Function, Negations(fmt.Sprint("f", i), 10))
	}
	return library
}
