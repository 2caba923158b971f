// Package proto embeds the protocol's definition, from which adapters in other
// languages generate their code.
package proto

import "embed"

// Adapter holds conform/adapter/adapter.proto and the files beside it, which it imports.
//
//go:embed conform/adapter/*.proto
var Adapter embed.FS
