// Package tape embeds the Python sources of the part of the adapter for TensorFlow
// that serves the gradient exclusions, which TensorFlow's C++ libraries lack.
// Package bundled installs them.
package tape

import "embed"

// Sources holds the folder src.
//
//go:embed src/*.py
var Sources embed.FS
