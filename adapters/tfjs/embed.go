// Package tfjs embeds the JavaScript sources of the adapter for TensorFlow.js.
// Package bundled installs them.
package tfjs

import "embed"

// Sources holds the folder src.
//
//go:embed src/*.mjs src/*.json
var Sources embed.FS
