package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

const storedFinding = "findings/execution.arithmetic-919d3ad593"

// planted is the adapter that testdata/stored was made with.
type planted struct{}

func (planted) Describe() spec.Description { return spec.Description{Name: "planted", Version: "1"} }

func (planted) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	for _, n := range run.Graph.Node {
		if n.Op == "Maximum" {
			n.Op = "Minimum"
		}
	}
	return impl.Reference{}.Execute(ctx, run)
}

func servePlanted() {
	if adapters.Serve(context.Background(), planted{}, os.Stdin, os.Stdout, protocol.Protobuf) != nil {
		os.Exit(1)
	}
}

// inStored moves the test into a copy of testdata/stored.
func inStored(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/stored")))
	t.Chdir(dir)
}

// onPlanted completes a command line like those that made testdata/stored.
func onPlanted(args ...string) []string {
	return append(args, "--adapter", self("planted"), "--profile=base", "--only=execution.arithmetic", "--jobs=1")
}

// mustHoldAll checks that a JSON file has every value of a stored one. It may have more keys.
func mustHoldAll(t *testing.T, file, stored string) {
	t.Helper()
	want := withSortedProperties(t, stored)
	if diff := cmp.Diff(want, narrowed(withSortedProperties(t, file), want)); diff != "" {
		t.Errorf("(-%s +%s)\n%s", stored, file, diff)
	}
}

// withSortedProperties reads a JSON file. Its properties and clauses come in the order of the run, which may change.
func withSortedProperties(t *testing.T, file string) any {
	t.Helper()
	idOf := func(p any) string {
		if result, ok := p.(map[string]any); ok {
			p = result["id"]
		}
		return fmt.Sprint(p)
	}
	document := decode[map[string]any](t, readFile(t, file))
	for _, key := range []string{"properties", "clauses"} {
		list, _ := document[key].([]any)
		slices.SortFunc(list, func(a, b any) int { return strings.Compare(idOf(a), idOf(b)) })
	}
	return document
}

// narrowed removes from got the keys that want lacks, at any depth.
func narrowed(got, want any) any {
	switch got := got.(type) {
	case map[string]any:
		wanted, _ := want.(map[string]any)
		for key, value := range got {
			if part, isWanted := wanted[key]; isWanted {
				got[key] = narrowed(value, part)
			} else {
				delete(got, key)
			}
		}
	case []any:
		wanted, _ := want.([]any)
		for i := range min(len(got), len(wanted)) {
			got[i] = narrowed(got[i], wanted[i])
		}
	}
	return got
}

func TestAStoredCaseReplays(t *testing.T) {
	inStored(t)
	conform(t, cli.Holds, "replay", "case")
	printed := conform(t, cli.Violation, "replay", "--json", "--adapter", self("planted"), "case").stdout
	replayed := decode[struct{ Cases []map[string]any }](t, printed).Cases
	if len(replayed) != 1 || replayed[0]["verdict"] != "fail" || replayed[0]["kind"] != "wrong" {
		t.Errorf("got %s", printed)
	}
}

func TestAStoredRunKeepsItsCountsAndCertificate(t *testing.T) {
	inStored(t)
	conform(t, cli.Holds, "report", "certified", "--out=merged")
	mustHoldAll(t, "merged/report.json", "certified/report.json")
	mustHoldAll(t, "merged/certificate.json", "certified/certificate.json")
	conform(t, cli.Holds, "report", "certified", "--out=certified")
	mustHoldAll(t, "certified/certificate.json", "merged/certificate.json")
}

func TestAStoredCampaignIsMergedWhole(t *testing.T) {
	inStored(t)
	conform(t, cli.Violation, "report", "campaign", "--out=merged")
	type properties struct{ Properties any }
	want := decode[properties](t, readFile(t, "campaign/report.json")).Properties
	got := decode[properties](t, readFile(t, "merged/report.json")).Properties
	if diff := cmp.Diff(want, narrowed(got, want)); diff != "" {
		t.Errorf("(-stored +merged)\n%s", diff)
	}
	if diff := cmp.Diff(filesOf(t, "campaign/findings"), filesOf(t, "merged/findings")); diff != "" {
		t.Errorf("(-stored +merged)\n%s", diff)
	}
}

func TestAStoredKnownFileStillExcusesItsFault(t *testing.T) {
	inStored(t)
	before := filesOf(t, "known")
	r := search(t, cli.Holds, "out", onPlanted("run", "--cases=200", "--known=known/known.json", "--write-known")...)
	if p := r.Properties[0]; p.Verdict != runner.Known || p.Generated != 200 || len(p.Findings) != 1 {
		t.Errorf("got %s", asJSON(t, p))
	}
	// The file gains its records, and loses nothing.
	after := filesOf(t, "known")
	for _, files := range []map[string]string{before, after} {
		files["known.json"] = asJSON(t, decode[map[string]any](t, files["known.json"])["faults"])
	}
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("(-stored +written again)\n%s", diff)
	}
	r = search(t, cli.Holds, "out", "run", "--profile=base", "--only=execution.arithmetic", "--cases=200",
		"--known=known/known.json")
	if len(r.Lapsed) != 1 || r.Lapsed[0].Verdict != runner.Pass {
		t.Errorf("on the reference, the lapses are %v", r.Lapsed)
	}
}

func TestAStoredCampaignGoesOn(t *testing.T) {
	inStored(t)
	findings := filesOf(t, "campaign/findings")
	conform(t, cli.BadInput, onPlanted("fuzz", "--for=1m", "--seed=2", "--out=campaign")...)
	// With its own budget it has nothing left to check.
	p := search(t, cli.Violation, "campaign", onPlanted("fuzz", "--for=1m", "--cases=200")...).Properties[0]
	if p.Cases != 200 || p.Discarded != 91 || len(p.Findings) != 1 || p.Findings[0].Repeats != 7 {
		t.Errorf("got %s", asJSON(t, p))
	}
	p = search(t, cli.Violation, "campaign", onPlanted("fuzz", "--for=1m", "--cases=300")...).Properties[0]
	if p.Cases != 300 || len(p.Findings) != 1 || p.Findings[0].Path != storedFinding {
		t.Errorf("got %s", asJSON(t, p))
	}
	if diff := cmp.Diff(findings, filesOf(t, "campaign/findings")); diff != "" {
		t.Errorf("(-stored +resumed)\n%s", diff)
	}
}

func TestStoredResultsServeAsABaseline(t *testing.T) {
	inStored(t)
	conform(t, cli.Violation, onPlanted("run", "--cases=200", "--out=now")...)
	changes := search(t, cli.Violation, "compared", "report", "now", "--baseline=campaign").Changes
	if len(changes.New)+len(changes.Fixed) > 0 {
		t.Errorf("the same fault gives %s", asJSON(t, changes))
	}
	conform(t, cli.Holds, "run", "--profile=base", "--only=execution.arithmetic", "--cases=5", "--out=now")
	conform(t, cli.Holds, "report", "now", "--baseline=certified", "--out=compared")
	changes = decode[report.Report](t, readFile(t, filepath.Join("compared", "report.json"))).Changes
	if len(changes.Unchecked) != 2 {
		t.Errorf("one property of three gives %s", asJSON(t, changes))
	}
}
