package bundled

import (
	"fmt"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/spec"
)

// A companion is a second program, installed with an adapter, that serves some of
// its capabilities.
type companion struct {
	Adapter
	capabilities []spec.Capability
}

var tensorflowTape = &companion{onTensorFlow("tensorflow_tape", "tape", ""), []spec.Capability{spec.Excluding, spec.Taping}}

// hasCompanion is false where the pinned packages would answer for the user's own build.
func (a Adapter) hasCompanion() bool {
	return a.companion != nil && (a.ownBuild() == "" || a.companion.ownBuild() != "")
}

// Companion returns the installed adapter's second program, or the zero value.
func (a Adapter) Companion() (adapters.Companion, error) {
	if !a.hasCompanion() {
		return adapters.Companion{}, nil
	}
	if at, err := a.companion.layout(); err == nil && !a.companion.isInstalled(at) {
		return adapters.Companion{}, fmt.Errorf("a part of the %s adapter is not installed; run `conform adapter install %[1]s`", a.Name)
	}
	argv, err := a.companion.Command()
	return adapters.Companion{Argv: argv, Capabilities: a.companion.capabilities}, err
}
