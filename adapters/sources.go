package adapters

import (
	"embed"
	"io/fs"
)

//go:embed */src/*.py */src/*.mjs */src/*.json */src/*.cc */src/*.h */src/driver/*.h
var sources embed.FS

// BundledSources returns a folder of this package, such as "xla", with only its src.
// Package bundled builds adapters of them.
func BundledSources(folder string) fs.FS {
	sub, _ := fs.Sub(sources, folder) // it fails only on a path that is not valid
	return sub
}
