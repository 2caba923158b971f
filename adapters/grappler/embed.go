// Package grappler embeds the Python sources of the adapter for Grappler.
// Package bundled installs them.
package grappler

import "embed"

// Sources holds the folder src.
//
//go:embed src/*.py
var Sources embed.FS
