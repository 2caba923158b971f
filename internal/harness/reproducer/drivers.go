package reproducer

import (
	"io/fs"
	"regexp"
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
		return nodeScript(f, strings.TrimSpace(string(driver)), errorPattern(adapter.Sources(), "src/adapter.mjs"))
	}
	driver, err := fs.ReadFile(adapter.Sources(), "src/driver.py")
	if err != nil {
		return nil, noScript("%s, which has no driver", f.Bundled)
	}
	return pythonRun{
		Fault: f, Driver: strings.TrimSpace(string(driver)) + "\n",
		ErrorPattern: errorPattern(adapter.Sources(), "src/adapter.py"),
		HasProtos:    strings.Contains(string(driver), "\nimport tensorflow"),
	}.script()
}

var patternDefinition = regexp.MustCompile(`(?ms)^INVALID = re\.compile\((?:\n.*?^|[^\n]*)\)$|^const SLIP =.*?;$`)

// errorPattern returns the statement that defines the pattern by which an adapter tells a check of
// operands from an internal error, so that a script does as the adapter does. There is none for an
// implementation that has status codes.
func errorPattern(sources fs.FS, file string) string {
	source, _ := fs.ReadFile(sources, file) // every bundled adapter with a driver has the file
	return string(patternDefinition.Find(source))
}
