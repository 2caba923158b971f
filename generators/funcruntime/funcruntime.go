// Package funcruntime draws scripts of calls on a function runtime.
package funcruntime

import "github.com/tfconform/conform/internal/families/funcruntime"

// A Focus says what the scripts of its method Scripts consist of.
type Focus = funcruntime.Focus

// An Action is a kind of call.
type Action = funcruntime.Action

// The actions in the life of a handle.
const (
	Instantiating = funcruntime.Instantiating
	Running       = funcruntime.Running
	Releasing     = funcruntime.Releasing
)
