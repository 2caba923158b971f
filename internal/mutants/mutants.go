// Package mutants holds seeded faults: small edits to the source of the reference,
// each of which some property must catch. They are applied with go build
// -overlay, so the reference has no hook for them.
package mutants

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Mutant replaces the one occurrence of Old in File by New.
type Mutant struct {
	Name     string
	KilledBy []string // ids of properties that must each catch it
	File     string   // from the module's root
	Old, New string
	Import   string // the packages that New needs and File does not import, with spaces between
	Hangs    bool   // it shows only as a timeout, so its test takes a short one

	offset int // of Old, in a mechanical mutant, where it may occur more than once
}

// All lists every seeded fault.
var All = slices.Concat(
	functionFaults,
	libraryFaults,
	runtimeFaults,
	distributedFaults,
	gradientFaults,
	executionFaults,
	rerunFaults,
	opFaults,
	spaceFaults,
	stateFaults,
	optimizerFaults,
	loweringFaults,
	deadnessFaults,
	datasetFaults,
)

// Timeout is the deadline of a request to the mutant.
func (m Mutant) Timeout() time.Duration {
	switch {
	case m.Hangs:
		return 200 * time.Millisecond
	case m.offset > 0: // many a random edit gives an endless loop
		return 500 * time.Millisecond
	}
	return 2 * time.Second
}

// split returns the text of the mutant's file before and after Old.
func (m Mutant) split(root string) (before, after string, err error) {
	content, err := os.ReadFile(filepath.Join(root, m.File))
	source := string(content)
	if err != nil {
		return "", "", err
	}
	if m.offset > 0 {
		return source[:m.offset], source[m.offset+len(m.Old):], nil
	}
	if count := strings.Count(source, m.Old); count != 1 {
		return "", "", fmt.Errorf("%s: %s holds the text to replace %d times, not once", m.Name, m.File, count)
	}
	before, after, _ = strings.Cut(source, m.Old)
	return before, after, nil
}

// Lines returns the first and the last line that the mutant edits.
func (m Mutant) Lines(root string) (first, last int, err error) {
	before, _, err := m.split(root)
	first = 1 + strings.Count(before, "\n")
	return first, first + strings.Count(m.Old, "\n"), err
}

// Budgets lists the numbers of cases to try in turn. A fault that fails most cases would have
// hundreds of them reduced, so a search starts with the first few of its stream.
func Budgets(most int) []int { return []int{16, 200, most} }
