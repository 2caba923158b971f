package bundled

// What a program needs in order to use an adapter's packages without the adapter.

import (
	"encoding/json"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/shell"
)

// Sources returns the adapter's files, which are in the folder src.
func (a Adapter) Sources() fs.FS { return a.sources }

// Prefix returns the folder in which the adapter's pinned packages are installed:
// a conda environment, or one that holds node_modules.
func (a Adapter) Prefix() (string, error) {
	at, err := a.layout()
	if err == nil && len(a.env.packages) > 0 && a.env.isAt(at) {
		return at.env, nil
	}
	_, err = a.Command()
	if len(a.env.packages) == 0 {
		return at.program, err
	}
	return at.env, err
}

// Setup returns the shell command that installs the same packages in $PREFIX.
func (a Adapter) Setup() string {
	words, pins := []string{`micromamba create -y -p "$PREFIX" -c conda-forge`}, a.env.packages
	if text, err := fs.ReadFile(a.sources, "src/package.json"); err == nil {
		var manifest struct{ Dependencies map[string]string }
		_ = json.Unmarshal(text, &manifest) // it is embedded, and npm reads it too
		words, pins = []string{`npm install --prefix "$PREFIX"`}, nil
		for _, name := range slices.Sorted(maps.Keys(manifest.Dependencies)) {
			pins = append(pins, name+"@"+manifest.Dependencies[name])
		}
	}
	for _, pin := range pins {
		words = append(words, shell.Quote(pin))
	}
	return strings.Join(words, " ")
}
