package ginkgosuite_test

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/onsi/ginkgo/v2"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/suites"
	"github.com/tfconform/conform/suites/ginkgosuite"
)

// dirVariable adds specs that fail on purpose, and says where they save.
const dirVariable = "CONFORM_TEST_DIR"

type oneKey struct{}

func (oneKey) CanonicalKey(context.Context, spec.Instantiation) (string, error) { return "key", nil }

func TestSpecs(t *testing.T) {
	if dir := os.Getenv(dirVariable); dir != "" {
		ginkgosuite.Describe("one key (for all)", oneKey{}, suites.Options{Cases: 3, Dir: dir, Only: []string{"function.canonical-*", "deadness.conservative"}})
	} else {
		ginkgosuite.Describe("the reference", impl.Reference{}, suites.Options{Cases: 20})
	}
	ginkgo.RunSpecs(t, "conform")
}

func TestAFailingSpecSaysHowToRepeatIt(t *testing.T) {
	dir := t.TempDir()
	run := func(args ...string) string {
		command := exec.Command(os.Args[0], append(args, "-test.run=^TestSpecs$", "-ginkgo.no-color")...)
		command.Env = append(os.Environ(), dirVariable+"="+dir)
		output, err := command.CombinedOutput()
		if err == nil || !strings.Contains(string(output), "0 Passed | 1 Failed | 0 Pending | 1 Skipped") {
			t.Fatalf("got %v:\n%s", err, output)
		}
		return string(output)
	}
	output := run()
	focus := regexp.MustCompile(`go test -ginkgo.focus '(.*)'`).FindStringSubmatch(output)
	if focus == nil || !strings.Contains(output, "Saved as "+dir) {
		t.Fatalf("got:\n%s", output)
	}
	run("-ginkgo.focus", focus[1])
}
