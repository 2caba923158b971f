package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/internal/harness/campaign"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/spec/pb"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filesOf returns the content of each file under dir, locks aside.
func filesOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && entry.Name() != ".lock" {
			files[name] = readFile(t, dir, name)
		}
		return err
	}))
	return files
}

// plant writes files of the user's own, and returns the check that they are unchanged.
func plant(t *testing.T, dir string, names ...string) (mustBeIntact func()) {
	t.Helper()
	const content = `{"format": 1, "title": "mine"}`
	for _, name := range names {
		must(t, load.WriteFiles(dir, map[string][]byte{name: []byte(content)}))
	}
	return func() {
		t.Helper()
		for _, name := range names {
			if got := readFile(t, dir, name); got != content {
				t.Errorf("%s has become %.100q", name, got)
			}
		}
	}
}

var (
	shortRun  = []string{"run", "--only=deadness.conservative", "--cases=3"}
	shortFuzz = []string{"fuzz", "--only=deadness.conservative", "--cases=3", "--for=1m"}
)

func into(out string, args []string) []string { return append(slices.Clone(args), "--out", out) }

func TestAForeignFileOfOneOfOurNamesIsRefused(t *testing.T) {
	inStored(t)
	const reports, certificates = "report.json index.html junit.xml ", "certificate.json certificate.md badge.svg "
	for names, args := range map[string][]string{
		reports + certificates:                shortRun,
		reports + "campaign.json status.json": shortFuzz,
		reports + certificates + "matrix.md":  {"report", "certified"},

		"implementations implementations/planted implementations/planted/index.html": {
			"report", "certified", "campaign",
		},
	} {
		for name := range strings.FieldsSeq(names) {
			for _, beside := range []string{t.TempDir(), "certified"} {
				out := t.TempDir()
				must(t, os.CopyFS(out, os.DirFS(beside)))
				plant(t, out, name)
				before := filesOf(t, out)
				s := conform(t, cli.BadInput, into(out, args)...)
				mustContain(t, s.stderr, filepath.Join(out, name))
				if s.stdout != "" || !maps.Equal(before, filesOf(t, out)) {
					t.Errorf("%q has done work in a folder with a foreign %s", args, name)
				}
			}
		}
	}
	defer plant(t, defaultOut, "index.html")()
	conform(t, cli.BadInput, shortRun...)
}

func TestLinksInAFolderAreNotWrittenThrough(t *testing.T) {
	inStored(t)
	conform(t, cli.Violation, "report", "certified", "campaign", "--out=matrix")
	before := filesOf(t, "matrix")
	for _, name := range []string{"report.json", "implementations", "implementations/reference"} {
		out := t.TempDir()
		target, err := filepath.Abs(filepath.Join("matrix", name))
		must(t, err)
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(out, name)), 0o777))
		if err := os.Symlink(target, filepath.Join(out, name)); err != nil {
			t.Skip(err)
		}
		conform(t, cli.BadInput, "report", "campaign", "certified", "--out", out)
		if name != "report.json" {
			conform(t, cli.Holds, into(out, shortRun)...)
		}
	}
	if !maps.Equal(before, filesOf(t, "matrix")) {
		t.Error("the folder that the links lead to has changed")
	}
}

func TestUnrelatedFilesShareAFolderAndOnlyOurDraftsGo(t *testing.T) {
	inStored(t)
	defer plant(t, "out", "run.log", "known.json", "status.json", "matrix.md", ".index.html-2", ".report.json-backup",
		"findings/.my-notes", "findings/mine/case.json", "implementations/mine/certificate.json")()
	draft := load.DraftOf("out/report.json")
	plant(t, ".", draft)
	conform(t, cli.Holds, into("out", shortRun)...)
	conform(t, cli.Holds, into("out", shortRun)...)
	if _, err := os.Stat(draft); err == nil {
		t.Error("a draft is left")
	}
}

func TestNotesAndEditsInAFindingOutlastItsReturn(t *testing.T) {
	inStored(t)
	run := onPlanted("run", "--cases=100")
	conform(t, cli.Violation, into("first", run)...)
	for out, args := range map[string][]string{"again": run, "merged": {"report", "first"}} {
		folderOf := func() string {
			r := search(t, cli.Violation, out, slices.Clone(args)...)
			return filepath.Join(out, r.Properties[0].Findings[0].Path)
		}
		folder := folderOf()
		defer plant(t, folder, "notes.txt", "tries/1.txt")()
		if next := folderOf(); next != folder {
			t.Errorf("notes turn %s into %s", folder, next)
		}
		defer plant(t, folder, "issue.md", "case.json")()
		if next := folderOf(); next != folder+"-2" || folderOf() != next {
			t.Errorf("edits turn %s into %s", folder, next)
		}
		conform(t, cli.Violation, "replay", "--adapter", self("planted"), folder+"-2")
	}
}

func TestCheckLeavesTheUsersFilesAlone(t *testing.T) {
	g := graphtext.Parse("x = Placeholder\ny = MatMul x x")
	g.Node[0].Attr["shape"] = pb.ShapeAttr(pb.NewShape(2, 2))
	out := t.TempDir()
	defer plant(t, out, "index.html", "report.json")()
	args := []string{"check", "--adapter", self("lies"), "--out", out, saveGraph(t, g)}
	conform(t, cli.Violation, args...)
	folders, _ := filepath.Glob(filepath.Join(out, "findings", "*"))
	defer plant(t, folders[0], "case.json", "notes.txt")()
	conform(t, cli.Violation, args...)
	conform(t, cli.Violation, "replay", "--adapter", self("lies"), folders[0]+"-2")
}

func TestAMergeKeepsTheResultsThatItReads(t *testing.T) {
	inStored(t)
	conform(t, cli.Violation, "report", "certified", "campaign", "--out=matrix")
	before := filesOf(t, "matrix")
	conform(t, cli.BadInput, "report", "matrix", "--out=matrix/implementations/planted")
	conform(t, cli.BadInput, "report", "campaign", "--out", "campaign/"+storedFinding+"/merged")
	conform(t, cli.Violation, "report", "matrix", "--out=matrix")
	if diff := cmp.Diff(before, filesOf(t, "matrix")); diff != "" {
		t.Errorf("(-before +merged into itself)\n%s", diff)
	}
	conform(t, cli.Holds, "report", "matrix/implementations/reference", "--out=matrix")
	mustHoldAll(t, "matrix/implementations/reference/report.json", "certified/report.json")
}

func TestNoEarlierResultOutlastsALaterCommand(t *testing.T) {
	inStored(t)
	const ofARun = "index.html junit.xml report.json"
	for _, later := range []struct {
		status int
		args   []string
		leaves string
	}{
		{cli.Holds, shortRun, ""}, // without --out
		{cli.Holds, into(defaultOut, shortRun), ofARun},
		{cli.Holds, into(defaultOut, shortFuzz), "campaign.json " + ofARun + " status.json"},
		{cli.NotChecked, into(defaultOut, []string{"run", "--adapter=exit 1"}), ""},
		{cli.NotChecked, into(defaultOut, []string{"fuzz", "--for=1m", "--adapter=exit 1"}), ""},
		{cli.Violation, into(defaultOut, []string{"report", "campaign"}), "index.html junit.xml matrix.md report.json"},
	} {
		must(t, os.RemoveAll(defaultOut))
		conform(t, cli.Violation, "report", "certified", "campaign", "--out", defaultOut)
		conform(t, later.status, later.args...)
		left := slices.DeleteFunc(slices.Sorted(maps.Keys(filesOf(t, defaultOut))), func(name string) bool {
			return strings.Contains(name, "findings/")
		})
		if got := strings.Join(left, " "); got != later.leaves {
			t.Errorf("%q leaves %q", later.args, got)
		}
		conform(t, cli.Holds, "replay", filepath.Join(defaultOut, "implementations/planted", storedFinding))
	}
}

func TestARefusedCommandLeavesTheResults(t *testing.T) {
	inStored(t)
	before := filesOf(t, ".")
	conform(t, cli.BadInput, "run", "--impl=nothing", "--out=certified")
	conform(t, cli.BadInput, "run", "--out=campaign")
	conform(t, cli.BadInput, into("campaign", shortFuzz)...)
	if diff := cmp.Diff(before, filesOf(t, ".")); diff != "" {
		t.Errorf("(-before +after)\n%s", diff)
	}
}

func TestACampaignWhoseAdapterDoesNotStartKeepsItsStateAndClaimsNoPass(t *testing.T) {
	out := t.TempDir()
	conform(t, cli.Holds, into(out, shortFuzz)...)
	state := readFile(t, out, "campaign.json")
	conform(t, cli.NotChecked, append(into(out, shortFuzz), "--adapter=exit 1")...)
	if files := filesOf(t, out); files["campaign.json"] != state || files["junit.xml"]+files["index.html"] != "" {
		t.Errorf("the folder holds %q", slices.Sorted(maps.Keys(files)))
	}
	conform(t, cli.NotChecked, "report", out, "--out", t.TempDir())
	conform(t, cli.Holds, into(out, shortFuzz)...)
}

// A spy takes a command's output, and is called at each write.
type spy func()

func (look spy) Write(p []byte) (int, error) {
	look()
	return len(p), nil
}

func TestARunThatIsKilledLeavesNothingGreen(t *testing.T) {
	inStored(t)
	var moments []map[string]string // each is what a kill would leave
	look := spy(func() { moments = append(moments, filesOf(t, "certified")) })
	execute(t.Context(), []string{"run", "--profile=base", "--cases=3", "--out=certified"}, look, look)
	if len(moments[0]) > 0 {
		t.Errorf("at the start the folder holds %q", slices.Sorted(maps.Keys(moments[0])))
	}
	mustBeUnfinished(t, moments[1])
}

func mustBeUnfinished(t *testing.T, files map[string]string) {
	t.Helper()
	if r := decode[report.Report](t, files["report.json"]); r.Verdict() != runner.Inconclusive {
		t.Errorf("the verdict is %q", r.Verdict())
	}
	mustContain(t, files["junit.xml"], "<error ")
	mustContain(t, files["index.html"], `class="verdict unfinished"`)
}

func TestACampaignThatIsKilledLeavesNothingGreen(t *testing.T) {
	out := t.TempDir()
	conform(t, cli.Holds, into(out, shortFuzz)...)
	process := exec.CommandContext(t.Context(), os.Args[0], append(into(out, shortFuzz), "--cases=0", "--jobs=1")...)
	process.Env = append(os.Environ(), roleVariable+"=conform")
	must(t, process.Start())
	for !decode[campaign.Status](t, readFile(t, out, "status.json")).Running {
		time.Sleep(10 * time.Millisecond)
	}
	must(t, process.Process.Kill())
	_ = process.Wait() // it was killed
	mustBeUnfinished(t, filesOf(t, out))
}
