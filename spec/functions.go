package spec

import (
	"context"

	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// The node that stands for the gradient of a function, and its attr that names
// that function.
const (
	GradientOp = "SymbolicGradient"
	FuncAttr   = "f"
)

// A FunctionDefiner builds definitions from their brief form.
type FunctionDefiner interface {
	// DefineFunction fails with InvalidArgument for a malformed signature.
	DefineFunction(ctx context.Context, d *protocol.Definition) (*pb.FunctionDef, error)
}

// An ArgTyper works out the tensors that an argument stands for.
type ArgTyper interface {
	// ArgTypes fails with NotFound if an attr that it needs is missing.
	ArgTypes(ctx context.Context, query *protocol.ArgQuery) (*protocol.ArgTypes, error)
}

// A DebugPrinter shows functions and graphs to people.
type DebugPrinter interface {
	// DebugString may use any layout.
	DebugString(ctx context.Context, query *protocol.DebugQuery) (string, error)
}

// A FrameDriver has call frames.
type FrameDriver interface {
	// DriveFrame makes every call of the script, and logs an entry for each. A
	// refused call is an entry with a code, and no error.
	DriveFrame(ctx context.Context, script *protocol.FrameScript) (*protocol.CallLog, error)
}

// A LibraryDriver has function libraries.
type LibraryDriver interface {
	// DriveLibraries logs as DriveFrame does. It returns ErrUnsupported if the
	// script has a method that the libraries lack.
	DriveLibraries(ctx context.Context, script *protocol.LibraryScript) (*protocol.CallLog, error)
}
