// Package protocol holds the messages that the harness and an adapter exchange,
// and their framing.
//
// The adapter speaks first, with a [Hello] as one line of JSON. From then on the
// harness sends one [Request] at a time and the adapter answers each with a
// [Response], both in the [Framing] that the Hello names.
package protocol

// Version is what Hello.Protocol must be.
const Version = 1
