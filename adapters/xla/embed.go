// Package xla embeds the Python sources of the adapter for XLA.
// Package bundled installs them.
package xla

import "embed"

// Sources holds the folder src.
//
//go:embed src/*.py
var Sources embed.FS
