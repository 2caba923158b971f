// Package proto embeds the protocol's definition, from which adapters in other
// languages generate their code.
package proto

import _ "embed"

// Adapter is the text of conform/adapter/adapter.proto.
//
//go:embed conform/adapter/adapter.proto
var Adapter string
