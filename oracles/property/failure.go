package property

import (
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/spec"
)

// A Failure says how a check failed. It is all that the harness may decide by.
type Failure struct {
	Kind    fail.Kind
	Stage   fail.Stage
	Symptom fail.Symptom
	Code    spec.Code // of an error that should not have been given
	// IsMiscoded says that an error was due, but one with another code.
	IsMiscoded bool
	At         string // the fetch or node that is wrong, if one is
}
