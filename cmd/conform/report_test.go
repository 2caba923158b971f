package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
)

// countsOf is what must not depend on how a search was cut up.
func countsOf(t *testing.T, r report.Report) string {
	t.Helper()
	var results []runner.Result
	for _, p := range r.Properties {
		result := *p
		result.Streams, result.Findings, result.TriageChecks = nil, nil, 0
		for _, f := range p.Findings {
			result.Findings = append(result.Findings, &triage.Finding{Source: f.Source, Causes: f.Causes})
		}
		// A search draws around its own findings, so its cases then differ.
		if len(p.Findings) > 0 {
			result.Discarded, result.Coverage = 0, nil
		}
		results = append(results, result)
	}
	return asJSON(t, results)
}

func TestShardsMergeToOneRun(t *testing.T) {
	args := []string{"run", "--only=execution.matches-model,deadness.conservative", "--cases=500", "--adapter", self("lies")}
	whole, shards := t.TempDir(), []string{t.TempDir(), t.TempDir(), t.TempDir()}
	want := countsOf(t, search(t, cli.Violation, whole, args...))
	for i, shard := range []string{"1/3", "2/3", "3/3"} {
		search(t, cli.Violation, shards[i], append(args, "--shard", shard)...)
	}
	part := t.TempDir()
	if r := search(t, cli.Violation, part, "report", shards[0], shards[2]); len(r.Notes) != 1 || r.Notes[0] != "seed 1 lacks 1 shard: 2/3" {
		t.Errorf("the notes are %q", r.Notes)
	}
	for name, dirs := range map[string][]string{
		"the shards": shards, "a shard twice": append(shards, shards[1]), "a run and its shard": {shards[0], whole}, "a merge and the rest": {part, shards[1], shards[0]},
	} {
		out := t.TempDir()
		r := search(t, cli.Violation, out, append([]string{"report"}, dirs...)...)
		if diff := cmp.Diff(want, countsOf(t, r)); diff != "" {
			t.Errorf("(-one run +%s)\n%s", name, diff)
		}
		conform(t, cli.Violation, "replay", "--adapter", self("lies"), filepath.Join(out, r.Properties[0].Findings[0].Path))
	}
	if got := countsOf(t, search(t, cli.Violation, whole, "report", whole)); got != want {
		t.Errorf("in its own folder the run becomes %s", got)
	}
}

func TestSeedsAddUpAndTheCorpusCountsOnce(t *testing.T) {
	a, b := t.TempDir(), t.TempDir()
	one := search(t, cli.Holds, a, "run", "--only=execution.matches-model", "--cases=10").Properties[0]
	search(t, cli.Holds, b, "run", "--only=execution.matches-model", "--cases=20", "--seed=2")
	if got := search(t, cli.Holds, t.TempDir(), "report", a, b).Properties[0]; got.Cases != one.Cases+20 || got.Generated != 30 || one.Cases == 10 {
		t.Errorf("%d cases and 20 more make %d, %d generated", one.Cases, got.Cases, got.Generated)
	}
}

func TestACampaignKeepsItsShard(t *testing.T) {
	out, args := t.TempDir(), []string{"fuzz", "--for=1h", "--only=deadness.conservative", "--cases=9"}
	if r := search(t, cli.Holds, out, append(args, "--shard=2/2")...); r.Shard.String() != "2/2" || r.Properties[0].Cases != 4 || r.Seed != runner.DefaultSeed {
		t.Errorf("shard %v of seed %d has %d cases", r.Shard, r.Seed, r.Properties[0].Cases)
	}
	mustContain(t, readFile(t, out, "index.html")+readFile(t, out, "junit.xml"), "shard 2/2", `tests="1" failures="0"`, "Feature coverage")
	mustContain(t, conform(t, cli.BadInput, append(args, "--out", out, "--shard=1/2")...).stderr, "holds shard 2/2")
	mustContain(t, conform(t, cli.BadInput, append(args, "--out", out)...).stderr, "holds shard 2/2")
	mustContain(t, conform(t, cli.BadInput, "run", "--shard=3/2").stderr, "a shard is I/N")
	mustContain(t, conform(t, cli.BadInput, "report", out, "--out", out).stderr, "holds a campaign")
}

// writeReport makes a folder of results, with an empty folder findings/a.
func writeReport(t *testing.T, name, properties string) string {
	t.Helper()
	dir := writeFiles(t, "report.json", `{"format": 1, "implementation": {"name": "`+name+`"}, "properties": [`+properties+`]}`)
	for _, finding := range []string{"a", "aa", "c"} {
		if err := os.MkdirAll(filepath.Join(dir, "findings", finding), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func passing(id string) string {
	return `{"id": "` + id + `", "verdict": "pass", "cases": 9, "generated": 9}`
}

func failing(id, path string, signatures ...string) string {
	for i, signature := range signatures {
		signatures[i] = `{"source": "generated", "summary": "` + signature + `", "signature": "` + signature + `", "case": "` + path + `"}`
		path += "a"
	}
	return `{"id": "` + id + `", "verdict": "fail", "cases": 9, "generated": 9, "findings": [` + strings.Join(signatures, ",") + `]}`
}

func TestSeveralImplementationsGiveAMatrix(t *testing.T) {
	good, bad, out := writeReport(t, "../a|b", passing("x.one")+","+passing("x.two")), writeReport(t, "bad", failing("x.one", "findings/a", "p", "q")), t.TempDir()
	s := conform(t, cli.Violation, "report", good, bad, "--out", out, "--json")
	m := decode[report.Matrix](t, s.stdout)
	if len(m.Columns) != 2 || m.Columns[0].Folder != "implementations/a-b" || m.Rows[0].Cells[1].Findings != 2 || m.Rows[1].Cells[1] != nil || readFile(t, out, "report.json") != s.stdout {
		t.Errorf("got %s", s.stdout)
	}
	mustContain(t, s.stderr, "fail (2)", "not run")
	mustContain(t, readFile(t, out, "matrix.md"), "| Property | ../a\\|b | bad |\n|---|---|---|\n| x.one | pass | **fail (2)** |\n| x.two | pass | not run |\n")
	mustContain(t, readFile(t, out, "junit.xml"), `tests="3" failures="1"`, "implementations/bad/findings/a")
	if again := conform(t, cli.Violation, "report", out, "--out", t.TempDir(), "--json"); again.stdout != s.stdout {
		t.Errorf("read again, the matrix is %s", again.stdout)
	}
}

func TestABaseline(t *testing.T) {
	const path = "findings/a"
	old := writeReport(t, "x", strings.Join([]string{
		failing("x.a", path, "stays", "goes"), passing("x.b"), failing("x.c", path, "hidden"), passing("x.d"), failing("x.e", path, "rare"), failing("x.f", path, "unsought"),
	}, ","))
	now := writeReport(t, "x", strings.Join([]string{
		failing("x.a", path, "stays"), failing("x.b", "findings/c", "comes"), `{"id": "x.c", "verdict": "unsupported", "reason": "no"}`,
		`{"id": "x.e", "verdict": "pass", "cases": 1, "generated": 1}`, `{"id": "x.f", "verdict": "pass", "cases": 1}`,
	}, ","))
	out := t.TempDir()
	s := conform(t, cli.Violation, "report", now, "--baseline", old, "--out", out)
	mustContain(t, s.stdout, `New: 1
    - x, x.b: comes
Fixed: 2
    - x, x.a: goes
    - x, x.e: rare (not seen in 1 generated case, but the baseline had 9)
No longer checked: 4
    - x, x.c: the property is unsupported: no
    - x, x.c: hidden (the property is unsupported: no)
    - x, x.d: the property was not run
    - x, x.f: unsought (no case was generated)
`)
	mustContain(t, readFile(t, out, "report.json"), `"no_longer_checked"`, "hidden")
	mustContain(t, conform(t, cli.BadInput, "report", now, "--baseline", writeReport(t, "y", ""), "--out", out).stderr, `has results of "y", but none of "x"`)
}

func TestBadReportsAreRefused(t *testing.T) {
	file := func(content string) string { return writeFiles(t, "report.json", content) }
	linked := func(name string) string {
		dir := writeReport(t, "x", failing("x.a", "findings/"+name[:1], "s"))
		if err := os.Symlink(writeFiles(t, "secret", ""), filepath.Join(dir, "findings", name)); err != nil {
			t.Skip(err)
		}
		return dir
	}
	for says, dir := range map[string]string{
		"no such folder of results":    "missing",
		"report.json: no such file":    t.TempDir(),
		"it is not JSON":               file(`{"format": 1, `),
		"cannot be a JSON array":       file(`[]`),
		`it has no "format"`:           file(`{"stats": {}}`),
		"format 2 is not":              file(`{"format": 2, "properties": 3}`),
		"names no implementation":      file(`{"format": 1}`),
		`".." is not a folder under`:   file(`{"format": 1, "implementations": [{"folder": ".."}]}`),
		"has no id":                    writeReport(t, "x", "null"),
		"listed twice":                 writeReport(t, "x", passing("x.a")+","+passing("x.a")),
		`the verdict "fine"`:           writeReport(t, "x", `{"id": "x.a", "verdict": "fine"}`),
		"a count is negative":          writeReport(t, "x", `{"id": "x.a", "verdict": "pass", "cases": -1}`),
		`"findings/../.." of a findin`: writeReport(t, "x", failing("x.a", "findings/../..", "s")),
		`"/tmp" of a finding`:          writeReport(t, "x", failing("x.a", "/tmp", "s")),
		"findings/gone: no such file":  writeReport(t, "x", failing("x.a", "findings/gone", "s")),
		"findings/b: path escapes":     linked("b"),
		"a/link is not a plain file":   linked("a/link"),
	} {
		out := filepath.Join(t.TempDir(), "out")
		mustContain(t, conform(t, cli.BadInput, "report", dir, "--out", out).stderr, says, dir)
		if _, err := os.Stat(out); err == nil {
			t.Errorf("%s: something was written", says)
		}
	}
	conform(t, cli.NotChecked, "report", writeReport(t, "x", ""), "--out", t.TempDir())
}

func hasCertificate(t *testing.T, dir string) bool {
	t.Helper()
	certificates, _ := filepath.Glob(filepath.Join(dir, "certificate.*"))
	_, noBadge := os.Stat(filepath.Join(dir, "badge.svg"))
	if (len(certificates) == 2) != (noBadge == nil) || len(certificates) == 1 {
		t.Errorf("the folder has %q, and the badge: %v", certificates, noBadge)
	}
	return noBadge == nil
}

func TestACertificateIsReproducedAndWithdrawn(t *testing.T) {
	t.Chdir(t.TempDir())
	mustContain(t, conform(t, cli.Holds, "run", "--profile=deadness", "--seed=5", "--out=first").stdout, "Certified for the profile deadness")
	issued := readFile(t, "first", "certificate.json")
	c := decode[report.Certificate](t, issued)
	conform(t, cli.Holds, strings.Fields(c.Commands[0])[1:]...)
	_, again, _ := strings.Cut(c.Commands[0], "--out=")
	if c.Cases < 2000 || c.Seeds[0] != 5 || readFile(t, again, "certificate.json") != issued {
		t.Errorf("%s does not give %s again", c.Commands, issued)
	}
	var badge struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal([]byte(readFile(t, "first", "badge.svg")), &badge); err != nil || strings.Join(badge.Texts, ": ") != "conform deadness: passes 100%" {
		t.Errorf("the badge says %q, %v", badge.Texts, err)
	}
	for _, next := range []struct {
		status int
		args   []string
	}{
		{cli.Holds, []string{"run", "--profile=deadness", "--cases=5"}},
		{cli.NotChecked, []string{"run", "--adapter=exit 1"}},
		{cli.Holds, []string{"report", writeReport(t, "x", passing("x.a")), writeReport(t, "y", passing("x.a"))}},
		{cli.Holds, []string{"fuzz", "--profile=deadness", "--cases=5", "--for=1h"}},
	} {
		out := t.TempDir()
		if conform(t, cli.Holds, "report", "first", "--out", out); !hasCertificate(t, out) {
			t.Fatal("a merge loses the certificate")
		}
		if conform(t, next.status, append(next.args, "--out", out)...); hasCertificate(t, out) {
			t.Errorf("the certificate outlasts %q", next.args)
		}
	}
}

func TestKnownFaultsAreOnTheCertificate(t *testing.T) {
	t.Chdir(t.TempDir())
	args := []string{"run", "--profile=functional", "--adapter", self("lies"), "--known=known.json"}
	conform(t, cli.Violation, append(args, "--out=unaccepted", "--write-known")...)
	conform(t, cli.Holds, append(args, "--out=1", "--shard=1/2")...)
	conform(t, cli.Holds, append(args, "--out=2", "--shard=2/2")...)
	if conform(t, cli.Holds, "report", "1", "2", "--out=merged"); hasCertificate(t, "unaccepted") || hasCertificate(t, "1") || !hasCertificate(t, "merged") {
		t.Fatal("only the merged shards should have a certificate")
	}
	c := decode[report.Certificate](t, readFile(t, "merged", "certificate.json"))
	if accepted := strings.Count(readFile(t, "known.json"), `"reason"`); len(c.KnownFaults) != accepted || c.KnownFaults[0].Reason == "" || len(c.Commands) != 3 {
		t.Errorf("%d faults are accepted, and the certificate is %s", accepted, asJSON(t, c))
	}
	mustContain(t, readFile(t, "merged", "badge.svg"), "known fault")
	mustContain(t, readFile(t, "merged", "junit.xml"), `failures="0"`, `<skipped message="known`)
	mustContain(t, conform(t, cli.Violation, "report", "merged", "unaccepted", "--out=mixed").stdout, "(wrong, generated", "- known")

	conform(t, cli.Holds, "run", "--profile=functional", "--cases=1", "--known=known.json", "--out=mended")
	conform(t, cli.Holds, "report", "mended", "--out=merged")
	mustContain(t, readFile(t, "merged", "index.html"), "no longer fails")
}

func TestKinShareAFindingAcrossShards(t *testing.T) {
	one := writeReport(t, "x", failing("execution.matches-model", "findings/a", "s"))
	other := writeReport(t, "x", failing("execution.ignores-schedule", "findings/b", "s"))
	if err := os.Mkdir(filepath.Join(other, "findings", "b"), 0o777); err != nil {
		t.Fatal(err)
	}
	r := search(t, cli.Violation, t.TempDir(), "report", other, one, "--baseline", one)
	if faults := report.Faults(r.Properties); len(faults) != 1 || len(faults[0].Properties) != 2 || len(r.Changes.New) != 0 {
		t.Errorf("got %s", asJSON(t, r))
	}
}

func TestACertificateOfSeveralRunsIsReproduced(t *testing.T) {
	t.Chdir(t.TempDir())
	conform(t, cli.Holds, "run", "--profile=deadness", "--only=deadness.conservative", "--out=1")
	conform(t, cli.Holds, "run", "--profile=deadness", "--only=deadness.survives-*", "--out=2")
	conform(t, cli.Holds, "report", "1", "2", "--out=first")
	commands := decode[report.Certificate](t, readFile(t, "first", "certificate.json")).Commands
	for _, command := range commands[:2] {
		conform(t, cli.Holds, strings.Fields(strings.ReplaceAll(command, "'", ""))[1:]...)
	}
	results, _ := filepath.Glob("results/*")
	if conform(t, cli.Holds, append([]string{"report", "--out=merged"}, results...)...); !hasCertificate(t, "merged") {
		t.Errorf("%q earn no certificate", commands)
	}
}

func TestOneOfTheMostShardsNamesTheRest(t *testing.T) {
	mustContain(t, conform(t, cli.Holds, "run", "--cases=0", "--only=deadness.*,execution.matches-model", "--shard=1/65535").stdout, "lacks 65,534 shards: 2/65535")
}
