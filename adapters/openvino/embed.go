// Package openvino embeds the Python sources of the adapter for OpenVINO.
// Package bundled installs them.
package openvino

import "embed"

// Sources holds the folder src.
//
//go:embed src/*.py
var Sources embed.FS
