package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/selftest"
	"github.com/tfconform/conform/internal/testenv"
)

func TestAdapterTest(t *testing.T) {
	conform(t, cli.Holds, "adapter", "test", "--adapter", self("conform", "serve"))
	conform(t, cli.BadInput, "adapter", "test", "nonesuch")
	conform(t, cli.BadInput, "adapter", "test", "tfjs", "--adapter", "true")

	var got struct {
		Verdict string
		Checks  []selftest.Result
	}
	s := conform(t, cli.NotChecked, "adapter", "test", "--json", "--adapter", "echo hello")
	if err := json.Unmarshal([]byte(s.stdout), &got); err != nil {
		t.Fatal(err)
	}
	if got.Verdict != "fail" || len(got.Checks) != 1 || got.Checks[0].Check != "handshake" || !strings.Contains(s.stderr, "hint:") {
		t.Errorf("got %+v and\n%s", got, s.stderr)
	}
}

func TestTheGuidesAdapter(t *testing.T) {
	guide, err := os.ReadFile("../../docs/writing-an-adapter.md")
	if err != nil {
		t.Fatal(err)
	}
	_, source, _ := strings.Cut(string(guide), "```python\n")
	source, _, _ = strings.Cut(source, "```")
	if lines := strings.Count(source, "\n"); lines == 0 || lines >= 100 {
		t.Errorf("the adapter has %d lines, want under 100", lines)
	}
	file := filepath.Join(t.TempDir(), "adapter.py")
	if err := os.WriteFile(file, []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	command := shell.Quote(testenv.Program(t, "python3")) + " " + shell.Quote(file)
	conform(t, cli.Holds, "adapter", "test", "--adapter", command)
	conform(t, cli.Holds, "run", "--adapter", command, "--profile", "base", "--cases", "200", "--out", t.TempDir())
}
