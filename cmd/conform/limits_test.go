package main

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/spec/limits"
)

func TestALimitOutOfRangeIsBadUsage(t *testing.T) {
	for _, command := range []string{"run", "fuzz", "replay", "check", "lower", "deadness", "show", "serve", "worker"} {
		for _, limit := range limits.All {
			for _, value := range []string{"0", "-1", "9223372036854775807", "99999999999999999999", "many"} {
				mustContain(t, conform(t, cli.BadInput, command, "--"+limit.Name+"="+value).stderr, "must be from 1 to")
			}
		}
	}
}

func TestALowLimitIsNeitherAFindingNorAPass(t *testing.T) {
	for flag, property := range map[string]string{
		"--max-nodes=1":         "runtime.run-gives-results",
		"--max-inlined-nodes=1": "runtime.run-gives-results",
		"--max-call-depth=1":    "runtime.run-gives-results",
		"--max-functions=1":     "library.holds-functions",
		"--max-attr-depth=1":    "function.instantiation-specialises",
		"--max-elements=10":     "gradient.op-matches-dual-numbers",
	} {
		for _, command := range [][]string{{"run"}, {"fuzz", "--for=1m", "--seed=1"}} {
			out := filepath.Join(t.TempDir(), "out")
			args := slices.Concat(command, []string{flag, "--only", property, "--cases=20", "--jobs=1", "--out", out})
			var stdout, stderr bytes.Buffer
			status := execute(t.Context(), args, &stdout, &stderr)
			name, _, _ := strings.Cut(flag, "=")
			if status != cli.BadInput || !strings.Contains(stderr.String(), "("+name+")") {
				t.Errorf("%v: status %d\n%s%s", args, status, &stdout, &stderr)
			}
			if findings, _ := filepath.Glob(filepath.Join(out, "findings", "*")); len(findings) > 0 {
				t.Errorf("%v: there are findings: %v", args, findings)
			}
		}
	}
}

// Under this timeout, the test would not end if a Recv waited for a Send that the limit has refused.
func TestALowLimitLeavesNoScriptWaiting(t *testing.T) {
	printed := conform(t, cli.BadInput, "run", "--only=runtime.rendezvous-delivers", "--max-nodes=1", "--timeout=1h",
		"--cases=30", "--jobs=1", "--out", t.TempDir())
	mustContain(t, printed.stdout, "inconclusive", "(--max-nodes)")
}

func TestALowLimitFailsNoSelfTest(t *testing.T) {
	printed := conform(t, cli.BadInput, "adapter", "test", "reference", "--max-nodes=1", "--json")
	if mustContain(t, printed.stdout, `"inconclusive"`); strings.Contains(printed.stdout, `"fail"`) {
		t.Errorf("the adapter is blamed:\n%s", printed.stdout)
	}
}
