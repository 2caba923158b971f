// Package tflite embeds the Python sources of the adapter for TensorFlow Lite.
// Package bundled installs them.
package tflite

import "embed"

// Sources holds the folder src.
//
//go:embed src/*.py
var Sources embed.FS
