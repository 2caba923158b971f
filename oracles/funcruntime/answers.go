package funcruntime

import "github.com/tfconform/conform/oracles/internal/runtimemodel"

// AnyFailure is the code, in the trace that a runtime must give, of a call that
// may fail as it likes.
const AnyFailure = runtimemodel.AnyFailure

// AllowedCodes lists the codes that any other code in such a trace stands for.
func AllowedCodes(wanted string) []string { return runtimemodel.AllowedCodes(wanted) }
