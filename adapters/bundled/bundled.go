// Package bundled installs the adapters whose sources ship inside this module.
//
// Each is built against a conda environment of its own, in the folder that
// $CONFORM_CACHE names, or else in conform under the user's cache.
package bundled

import (
	"context"
	"io/fs"
	"slices"

	"github.com/tfconform/conform/adapters/tensorflow"
)

// An Adapter is one that this module can install.
type Adapter struct {
	Name    string
	Summary string

	platforms []string // as GOOS/GOARCH
	packages  []string // of conda-forge
	sources   fs.FS
	builder   builder
}

// A builder makes a program of an adapter's sources.
type builder interface {
	// check fails if a tool that the environment does not provide is missing.
	check() error
	// build leaves the program in dir, which holds the sources, and returns its
	// path. Both from dir and from where the program is installed, the conda
	// environment is ../env.
	build(ctx context.Context, dir string) (program string, err error)
	// settings is all that shapes the program besides sources and packages.
	settings() string
}

var table = []Adapter{{
	Name:      "tensorflow",
	Summary:   "TensorFlow 2.19.1 on the CPU, with Grappler off",
	platforms: []string{"linux/amd64"},
	// Build 55 of this version fails at random with "No attr named".
	packages: []string{"tensorflow=2.19.1=cpu_py312*_54", "libtensorflow_cc=2.19.1=cpu_hb92d953_54"},
	sources:  tensorflow.Sources,
	builder:  tensorflowCXX,
}}

// All returns the bundled adapters.
func All() []Adapter { return slices.Clone(table) }

// Lookup returns the bundled adapter of this name.
func Lookup(name string) (Adapter, bool) {
	i := slices.IndexFunc(table, func(a Adapter) bool { return a.Name == name })
	if i < 0 {
		return Adapter{}, false
	}
	return table[i], true
}
