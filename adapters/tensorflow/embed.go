// Package tensorflow embeds the C++ sources of the adapter for TensorFlow.
// Package bundled builds them.
package tensorflow

import "embed"

// Sources holds the folder src.
//
//go:embed src
var Sources embed.FS
