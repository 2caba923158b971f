package conform_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tfconform/conform/"

// The ground floor imports only spec, so anything may import it.
const groundFloor = "internal/core"

// families is where the generators are written.
const families = "internal/families"

// forSuites is all that a user's tests link by way of package suites.
var forSuites = []string{
	groundFloor, "spec", families, "generators", "corpus", "oracles",
	"internal/harness/known", "internal/harness/runner", "internal/harness/reducer", "internal/harness/title",
	"internal/harness/triage",
}

// mayReach lists, for each folder, all of this module that it may depend on
// besides itself, directly or not. Folders without a row may reach anything.
var mayReach = map[string][]string{
	groundFloor:                {"spec"},
	"spec":                     {},
	"internal/harness/reducer": {},
	"impl":                     {groundFloor, "spec"},
	families:                   {groundFloor, "spec"},
	"generators":               {groundFloor, "spec", families},
	"corpus":                   {groundFloor, "spec"},
	"adapters":                 {groundFloor, "spec"},
	"oracles":                  {groundFloor, "spec", families, "generators", "corpus"},
	"internal/harness/listing": {groundFloor, "spec", "corpus"},
	"internal/harness/title":   {groundFloor, "spec", families, "generators", "corpus", "oracles"},
	"oracles/property":         {groundFloor, "spec", families, "generators", "corpus", "oracles/internal"},
	"internal/harness/runner":  forSuites,
	"internal/harness/known":   forSuites,
	"suites":                   forSuites,
}

// confined lists libraries and the only folders that may depend on them.
var confined = map[string][]string{
	"pgregory.net/rapid": {
		"internal/core/uniform", families, "generators", "oracles", "suites", "internal/harness", "internal/cmd", "cmd",
	},
	"github.com/onsi":        {"suites/ginkgosuite"},
	"google.golang.org/grpc": {"impl/distributed", "impl/complete", "internal/harness/implementations", "internal/cmd", "cmd"},
	"github.com/spf13/cobra": {"cmd"},
}

func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") })
}

// forTests starts adapters for the tests of oracles. Any other importer would reach those too, and break its rule.
const forTests = "oracles/internal/oracletest"

func violations(pkg string, dependencies []string) (found []string) {
	if pkg == forTests {
		return nil
	}
	for _, dependency := range dependencies {
		ours, isOurs := strings.CutPrefix(dependency, module)
		for folder, allowed := range mayReach {
			if isOurs && within(pkg, folder) && !within(ours, folder) && !within(ours, allowed...) {
				found = append(found, dependency)
			}
		}
		for library, folders := range confined {
			if within(dependency, library) && !within(pkg, folders...) {
				found = append(found, dependency)
			}
		}
	}
	return found
}

func TestImportRules(t *testing.T) {
	output, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{len .CgoFiles}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	var packages []string
	for line := range strings.Lines(string(output)) {
		fields := strings.Fields(line)
		pkg := strings.TrimPrefix(fields[0], module)
		packages = append(packages, pkg)
		if fields[1] != "0" {
			t.Errorf("%s uses cgo", pkg)
		}
		if found := violations(pkg, fields[2:]); len(found) > 0 {
			t.Errorf("%s must not depend on %v", pkg, found)
		}
	}
	for folder := range mayReach {
		if !slices.ContainsFunc(packages, func(pkg string) bool { return within(pkg, folder) }) {
			t.Errorf("there is a rule for %s, but no such package", folder)
		}
	}
}

func TestImportRulesCatchViolations(t *testing.T) {
	for _, edge := range [][2]string{
		{"oracles/internal/model", module + "impl/graph"},
		{"oracles/property", module + "oracles/lowering"},
		{"suites", module + "impl"},
		{"spec/ops", module + "internal/core/arith"},
		{"impl/executor", "pgregory.net/rapid"},
		{"impl/funcruntime", "google.golang.org/grpc/status"},
		{"suites", "github.com/onsi/ginkgo/v2"},
	} {
		if len(violations(edge[0], edge[1:])) == 0 {
			t.Errorf("%s may depend on %s", edge[0], edge[1])
		}
	}
}
