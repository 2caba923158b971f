// Package mutants holds seeded faults: small edits to the source of the reference,
// each of which some property must catch. They are applied with go build
// -overlay, so the reference has no hook for them.
package mutants

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Mutant replaces the one occurrence of Old in File by New.
type Mutant struct {
	Name     string
	KilledBy []string // ids of properties that must each catch it
	File     string   // from the module's root
	Old, New string
	Import   string // a package that New needs and File does not import
	Hangs    bool   // it shows only as a timeout, so its test takes a short one
}

// All lists every seeded fault.
var All = slices.Concat(
	functionFaults,
	libraryFaults,
	runtimeFaults,
	distributedFaults,
	gradientFaults,
	executionFaults,
	opFaults,
	loweringFaults,
	deadnessFaults,
	datasetFaults,
)

// Apply returns the edited content of the mutant's file.
func (m Mutant) Apply(root string) (string, error) {
	source, err := os.ReadFile(filepath.Join(root, m.File))
	if err != nil {
		return "", err
	}
	if count := strings.Count(string(source), m.Old); count != 1 {
		return "", fmt.Errorf("%s: %s holds the text to replace %d times, not once", m.Name, m.File, count)
	}
	edited := strings.Replace(string(source), m.Old, m.New, 1)
	if m.Import != "" {
		edited = strings.Replace(edited, "\nimport ", fmt.Sprintf("\nimport %q\nimport ", m.Import), 1)
	}
	return edited, nil
}

// Build compiles the conform command with the fault in it, and returns its path
// in the folder scratch. Both folders must be absolute.
func (m Mutant) Build(ctx context.Context, root, scratch string) (string, error) {
	source, err := m.Apply(root)
	if err != nil {
		return "", err
	}
	edited, overlay, binary := filepath.Join(scratch, "edited.go"), filepath.Join(scratch, "overlay.json"), filepath.Join(scratch, "conform.exe")
	replacements, err := json.Marshal(map[string]any{"Replace": map[string]string{filepath.Join(root, m.File): edited}})
	if err != nil {
		return "", err
	}
	for name, content := range map[string][]byte{edited: []byte(source), overlay: replacements} {
		if err := os.WriteFile(name, content, 0o666); err != nil {
			return "", err
		}
	}
	build := exec.CommandContext(ctx, "go", "build", "-overlay", overlay, "-ldflags=-s -w", "-o", binary, "./cmd/conform")
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", m.Name, err, output)
	}
	return binary, nil
}
