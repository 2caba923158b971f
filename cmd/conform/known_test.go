package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/harness/runner"
)

func TestAKnownFileIsWrittenHonouredAndKeptCurrent(t *testing.T) {
	const id = "execution.matches-model"
	file := filepath.Join(t.TempDir(), "known.json")
	run := func(status int, args ...string) (*runner.Result, []runner.Lapse) {
		r := search(t, status, t.TempDir(), append([]string{"run", "--only", id, "--known", file}, args...)...)
		return resultOf(t, r, id), r.Lapsed
	}
	mustContain(t, conform(t, cli.BadInput, "run", "--known", file).stderr, file)

	found, _ := run(cli.Violation, "--adapter", self("lies"), "--write-known", "--cases", "3000")
	accepted, lapsed := run(cli.Holds, "--adapter", self("lies"), "--cases", "300")
	if accepted.Verdict != runner.Known || len(accepted.Findings) != len(found.Findings) || len(lapsed) > 0 {
		t.Errorf("got %s, lapsed %v", asJSON(t, accepted.Findings), lapsed)
	}
	if crashed, _ := run(cli.Violation, "--adapter", self("exits"), "--cases", "300"); crashed.Verdict != runner.Fail {
		t.Errorf("another fault gives %s", crashed.Verdict)
	}
	mended, lapsed := run(cli.Holds, "--cases", "10", "--write-known")
	if mended.Verdict != runner.Pass || len(lapsed) != len(found.Findings) || strings.Contains(readFile(t, file), id) {
		t.Errorf("got %s, lapsed %v, and the file %s", mended.Verdict, lapsed, readFile(t, file))
	}
	if left, err := os.ReadDir(filepath.Join(filepath.Dir(file), "known-cases")); len(left) != len(lapsed) {
		t.Errorf("the reproducers of mended faults are not kept: %v, %v", left, err)
	}
}

func TestAMendedFaultKeepsAReproducerOfTheUsersOwn(t *testing.T) {
	dir := writeFiles(t, "known.json", `{"faults": [{"property": "execution.matches-model", "reason": "x", "case": "mine"}]}`)
	if err := os.CopyFS(filepath.Join(dir, "mine"), os.DirFS("../../corpus/cases/faults/fed-sum-recomputed")); err != nil {
		t.Fatal(err)
	}
	s := conform(t, cli.Holds, "run", "--only=execution.matches-model", "--cases=1", "--write-known", "--known", filepath.Join(dir, "known.json"))
	mustContain(t, s.stdout, "1 fewer")
	mustContain(t, readFile(t, dir, "mine", "case.json"), "fetches")
}

func TestABadKnownFileIsRefusedByName(t *testing.T) {
	for says, text := range map[string]string{
		"newer":                                    `{"format": 3, "extra": 1}`,
		`line 2: unknown field "reasons"`:          "{\"faults\": [\n{\"reasons\": \"x\"}]}",
		"line 3: it is not JSON":                   "{\n\n,}",
		`line 1: "faults" cannot be a JSON object`: `{"faults": {}}`,
		`"nothing"`:                                `{"faults": [{"property": "nothing"}]}`,
		`needs a "reason"`:                         `{"faults": [{"property": "deadness.conservative", "case": "a"}]}`,
		"no such case folder":                      `{"faults": [{"property": "deadness.conservative", "reason": "x", "case": "a"}]}`,
	} {
		file := filepath.Join(writeFiles(t, "known.json", text), "known.json")
		mustContain(t, conform(t, cli.BadInput, "run", "--known", file).stderr, file, says)
	}
}

func TestAKnownFileIsWrittenIntoANewFolderAndReadAsEditorsSaveIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new folder", "my faults.json")
	args := []string{"run", "--only=execution.matches-model", "--cases=1", "--known", file}
	conform(t, cli.Holds, append(args, "--write-known")...)
	if err := os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(readFile(t, file), "\n", "\r\n")), 0o666); err != nil {
		t.Fatal(err)
	}
	conform(t, cli.Holds, args...)
}
