// Package spec says what an implementation is and what it must do: one small
// interface per component, the tensors and errors that cross them, and the
// numbered clauses that properties check.
//
// An implementation is any value that satisfies one or more of the interfaces.
// What it lacks is reported as unsupported, never as passed or failed.
//
// Messages passed to an implementation are read-only, and a result may share
// parts with them. Every method may be called from several goroutines at once.
package spec

//go:generate go run ../internal/cmd/protogen -root ..

// Version is the version of this module: its clauses, harness and reference.
const Version = "0.1.0"
