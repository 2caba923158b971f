//go:build unix

package main

import (
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfconform/conform/cmd/internal/cli"
)

func TestEveryReplayCommandWorksWhereItSays(t *testing.T) {
	home, bin := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "conform"), []byte("#!/bin/sh\n"+self("conform", `"$@"`)), 0o755))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("HOME", home)
	replayCommand := regexp.MustCompile(`conform replay [^<\n]*`)
	mustShowFault := func(dir, text string) {
		t.Helper()
		shell := exec.Command("/bin/sh", "-c", replayCommand.FindString(html.UnescapeString(text)))
		shell.Dir = dir
		if output, _ := shell.CombinedOutput(); shell.ProcessState.ExitCode() != cli.Violation {
			t.Errorf("in %s, %q gives %v: %s", dir, shell.Args[2], shell.ProcessState, output)
		}
	}
	for _, parent := range []string{home, t.TempDir()} {
		project := filepath.Join(parent, "it's $mine")
		must(t, os.Mkdir(project, 0o777))
		t.Chdir(project)
		must(t, os.WriteFile("adapter", []byte("#!/bin/sh\n"+self("planted")), 0o755))
		run := conform(t, cli.Violation, "run", "--adapter=./adapter", "--profile=base", "--only=execution.arithmetic",
			"--cases=100", "--out=my run")
		mustShowFault(".", run.stdout)

		t.Chdir(t.TempDir())
		merge := conform(t, cli.Violation, "report", filepath.Join(project, "my run"), "--out=-merged")
		mustShowFault(".", merge.stdout)
		for _, out := range []string{filepath.Join(project, "my run"), "-merged"} {
			for name, text := range filesOf(t, out) {
				if filepath.Base(name) == "issue.md" || name == "index.html" || name == "junit.xml" {
					mustShowFault(filepath.Join(out, filepath.Dir(name)), text)
				}
				if strings.Contains(text, home) {
					t.Errorf("%s names the home folder", name)
				}
			}
		}
	}
}
