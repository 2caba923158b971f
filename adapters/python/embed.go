// Package python embeds what the bundled adapters in Python share. Package
// bundled installs it beside each one's own sources.
package python

import "embed"

// Sources holds the folder src.
//
//go:embed src/*.py
var Sources embed.FS
