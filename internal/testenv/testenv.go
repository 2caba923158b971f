// Package testenv finds what some tests need from outside the repository. Where
// it is missing a test is skipped, except under CI, where a skip would hide that
// nothing was checked.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tfconform/conform/adapters/bundled"
)

// Adapter returns the command of an installed bundled adapter.
func Adapter(t testing.TB, name string) []string {
	t.Helper()
	adapter, ok := bundled.Lookup(name)
	if !ok {
		t.Fatalf("there is no bundled adapter %q", name)
	}
	argv, err := adapter.Command()
	require(t, err)
	return argv
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	require(t, err)
	return path
}

// Shared returns the absolute path of a file or folder under shared, the folder
// of test data beside the module's root.
func Shared(t testing.TB, path ...string) string {
	t.Helper()
	shared := filepath.Join(moduleRoot(t), "..", "shared")
	_, err := os.Stat(shared)
	require(t, err)
	return filepath.Join(shared, filepath.Join(path...))
}

func moduleRoot(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the working directory is not inside a module")
	return ""
}

func require(t testing.TB, missing error) {
	t.Helper()
	switch {
	case missing == nil:
	case os.Getenv("CI") != "":
		t.Fatalf("CI is set, so this test may not be skipped: %v", missing)
	default:
		t.Skip(missing)
	}
}
