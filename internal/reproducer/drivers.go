package reproducer

import (
	"io/fs"
	"strings"

	"github.com/tfconform/conform/adapters/bundled"
)

// driverScript pastes the adapter's driver, the part of it that speaks only the
// implementation's own API, in front of the case.
func driverScript(f *Fault) (*Script, error) {
	adapter, ok := bundled.Lookup(f.Bundled)
	if !ok {
		return nil, noScript("%s, which is not bundled", f.Bundled)
	}
	if driver, err := fs.ReadFile(adapter.Sources(), "src/driver.mjs"); err == nil {
		return nodeScript(f, strings.TrimSpace(string(driver)))
	}
	driver, err := fs.ReadFile(adapter.Sources(), "src/driver.py")
	if err != nil {
		return nil, noScript("%s, which has no driver", f.Bundled)
	}
	return pythonRun{Fault: f, Driver: strings.TrimSpace(string(driver)) + "\n", HasProtos: strings.Contains(string(driver), "\nimport tensorflow")}.script()
}
