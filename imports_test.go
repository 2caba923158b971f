package conform_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tfconform/conform/"

// The leaves import only spec, so anything may import them.
var leaves = []string{
	"internal/arith", "internal/declared", "internal/load", "internal/procgroup", "internal/retry", "internal/shell",
	"internal/slab", "internal/subgraph", "internal/uniform",
}

// mayReach lists, for each folder, all of this module that it may depend on
// besides itself, directly or not. Folders without a row may reach anything.
var mayReach = map[string][]string{
	"spec":               {},
	"internal/arith":     {"spec"},
	"internal/declared":  {"spec"},
	"internal/load":      {"spec"},
	"internal/procgroup": {},
	"internal/retry":     {"spec"},
	"internal/shell":     {},
	"internal/slab":      {},
	"internal/subgraph":  {"spec"},
	"internal/uniform":   {},
	"internal/reducer":   {},
	"impl":               append([]string{"spec"}, leaves...),
	"generators":         append([]string{"spec"}, leaves...),
	"corpus":             append([]string{"spec"}, leaves...),
	"adapters":           append([]string{"spec"}, leaves...),
	"oracles":            append([]string{"spec", "generators", "corpus"}, leaves...),
	"internal/listing":   append([]string{"spec", "corpus"}, leaves...),
	"internal/title":     append([]string{"spec", "generators", "corpus", "oracles"}, leaves...),
	"oracles/property":   append([]string{"spec", "generators", "corpus", "oracles/internal"}, leaves...),
	"internal/runner":    append([]string{"spec", "generators", "corpus", "oracles", "internal/reducer", "internal/title"}, leaves...),
	"internal/known":     append([]string{"spec", "generators", "corpus", "oracles", "internal/runner", "internal/reducer", "internal/title"}, leaves...),
	"suites":             append([]string{"spec", "generators", "corpus", "oracles", "internal/known", "internal/runner", "internal/reducer", "internal/title"}, leaves...),
}

// confined lists libraries and the only folders that may depend on them.
var confined = map[string][]string{
	"pgregory.net/rapid":     {"internal/uniform", "generators", "oracles", "suites", "internal/known", "internal/runner", "internal/title", "internal/check", "internal/selftest", "internal/report", "internal/reproducer", "internal/campaign", "internal/cmd", "cmd"},
	"github.com/onsi":        {"suites/ginkgosuite"},
	"google.golang.org/grpc": {"impl/distributed", "impl/complete", "internal/implementations", "internal/cmd", "cmd"},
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
		if !slices.Contains(packages, folder) {
			t.Errorf("there is a rule for %s, but no such package", folder)
		}
	}
}

func TestImportRulesCatchViolations(t *testing.T) {
	for _, edge := range [][2]string{
		{"oracles/internal/model", module + "impl/graph"},
		{"oracles/property", module + "oracles/lowering"},
		{"suites", module + "impl"},
		{"spec/ops", module + "internal/arith"},
		{"impl/executor", "pgregory.net/rapid"},
		{"impl/funcruntime", "google.golang.org/grpc/status"},
		{"suites", "github.com/onsi/ginkgo/v2"},
	} {
		if len(violations(edge[0], edge[1:])) == 0 {
			t.Errorf("%s may depend on %s", edge[0], edge[1])
		}
	}
}
