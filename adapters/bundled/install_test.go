//go:build unix

package bundled

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

// The fake tools record their use in $STEPS. $BREAK names one that is to fail.
const (
	fakeConda = `echo conda >>"$STEPS"
while [ "$1" != --prefix ]; do shift; done
[ ! -e "$2" ] || exit 9
/bin/mkdir -p "$2/bin"
[ "$BREAK" != conda ] || { echo no network; exit 1; }
echo '#!/bin/sh' >"$2/bin/protoc"; /bin/chmod +x "$2/bin/protoc"`
	fakeCompiler = `case "$*" in *-Werror*) echo strict;; *" -c "*) echo compile;; *) echo link;; esac >>"$STEPS"
while [ "$1" != -o ]; do shift; done
echo built >"$2"
[ "$BREAK" != compiler ] || { echo syntax error; exit 1; }`
)

type machine struct {
	*testing.T
	path, steps string
}

// newMachine gives the test an empty cache and a PATH of fake tools, both with
// a space in their names.
func newMachine(t *testing.T) machine {
	m := machine{t, filepath.Join(t.TempDir(), "my tools"), filepath.Join(t.TempDir(), "steps")}
	m.must(os.Mkdir(m.path, 0o755))
	for name, script := range map[string]string{"mamba": fakeConda, "c++": fakeCompiler} {
		m.must(os.WriteFile(filepath.Join(m.path, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	}
	for name, value := range map[string]string{
		"CONFORM_CACHE": filepath.Join(t.TempDir(), "my cache"), "PATH": m.path, "STEPS": m.steps, "CXX": "", "CI": "",
	} {
		t.Setenv(name, value)
	}
	return m
}

func (m machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m machine) wantError(err error, text string) {
	m.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		m.Errorf("got error %v, want one with %q", err, text)
	}
}

// wantSteps checks which tools have run since it was last called.
func (m machine) wantSteps(want string) {
	m.Helper()
	record, _ := os.ReadFile(m.steps)
	if got := strings.Join(strings.Fields(string(record)), " "); got != want {
		m.Errorf("got steps %q, want %q", got, want)
	}
	m.must(os.RemoveAll(m.steps))
}

func toy(source string) Adapter {
	return Adapter{
		Name: "toy", platforms: []string{runtime.GOOS + "/" + runtime.GOARCH}, env: environment{owner: "toy", packages: []string{"toy=1"}},
		sources: fstest.MapFS{"src/main.cc": {Data: []byte(source)}}, builder: cxxBuilder{},
	}
}

func commandError(a Adapter) error {
	_, err := a.Command()
	return err
}

func TestInstallDoesOnlyWhatIsMissing(t *testing.T) {
	m, a := newMachine(t), toy("old")
	m.wantError(commandError(a), "is not installed; run `conform adapter install toy`")
	m.must(a.Install(t.Context(), nil))
	m.wantSteps("conda compile link")
	m.must(a.Install(t.Context(), nil))
	m.wantSteps("")

	a = toy("new")
	m.wantError(commandError(a), "other sources")
	t.Setenv("CI", "true")
	m.must(a.Install(t.Context(), nil))
	m.wantSteps("strict link")

	a.env.packages = []string{"toy=2"}
	m.must(a.Install(t.Context(), nil))
	m.wantSteps("conda strict link")
	argv, err := a.Command()
	m.must(err)
	if program, err := os.ReadFile(argv[0]); err != nil || string(program) != "built\n" {
		t.Errorf("the command holds %q; error %v", program, err)
	}
}

func TestOnlyWhatAChangeReachesIsCompiled(t *testing.T) {
	m, a := newMachine(t), toy("")
	sources := fstest.MapFS{}
	a.sources = sources
	for _, step := range []struct {
		edits map[string]string
		want  string
	}{
		{map[string]string{"a.cc": `#include "a.h"`, "a.h": `#include "deep.h"`, "deep.h": `#include "a.h"`, "b.cc": `#include "theirs.h"`}, "conda compile compile link"},
		{map[string]string{"b.cc": "int b;"}, "compile link"},
		{map[string]string{"deep.h": "int a;"}, "compile link"},
		{map[string]string{"unused.h": ""}, "link"},
	} {
		for name, text := range step.edits {
			sources["src/"+name] = &fstest.MapFile{Data: []byte(text)}
		}
		m.must(a.Install(t.Context(), nil))
		m.wantSteps(step.want)
	}
}

func script(name string) Adapter {
	a := toy("")
	a.Name, a.sources, a.builder = name, fstest.MapFS{"src/adapter.py": {}}, pythonBuilder{}
	return a
}

func TestAdaptersShareAnEnvironment(t *testing.T) {
	m := newMachine(t)
	var installs sync.WaitGroup
	for _, a := range []Adapter{script("one"), script("two"), toy("")} {
		installs.Go(func() {
			if err := errors.Join(a.Install(t.Context(), nil), commandError(a)); err != nil {
				t.Error(err)
			}
		})
	}
	installs.Wait()
	m.wantSteps("conda compile link")
}

func TestOwnInterpreterNeedsNoPackages(t *testing.T) {
	m, a := newMachine(t), script("one")
	interpreter := filepath.Join(m.path, "c++")
	t.Setenv("CONFORM_BUILD_ONE", interpreter)
	m.must(a.Install(t.Context(), nil))
	m.wantSteps("")
	if argv, err := a.Command(); err != nil || argv[0] != interpreter {
		t.Errorf("got the command %q, error %v", argv, err)
	}
	t.Setenv("CONFORM_BUILD_ONE", m.path)
	m.wantError(commandError(a), "CONFORM_BUILD_ONE: "+m.path+" is neither")
	t.Setenv("CONFORM_BUILD_ONE", "")
	m.wantError(commandError(a), "is not installed")
	m.must(a.Install(t.Context(), nil))
	m.wantSteps("conda")
	m.must(commandError(a))
}

func TestOwnLibrariesAreLoadedFirst(t *testing.T) {
	m, a, folder := newMachine(t), toy(""), t.TempDir()
	t.Setenv("CONFORM_BUILD_TOY", folder)
	m.must(a.Install(t.Context(), nil))
	m.wantError(commandError(a), "lacks libtensorflow_cc")
	for _, name := range tensorflowLibraries {
		m.must(os.WriteFile(filepath.Join(folder, name), nil, 0o644))
	}
	if argv, err := a.Command(); err != nil || !strings.HasPrefix(argv[1], "LD_PRELOAD="+folder) {
		t.Errorf("got the command %q, error %v", argv, err)
	}
}

func TestInstallRecoversFromAnUnfinishedOne(t *testing.T) {
	m, a := newMachine(t), toy("")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := a.Install(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	for _, failure := range [][2]string{{"conda", "no network"}, {"compiler", "syntax error"}} {
		t.Setenv("BREAK", failure[0])
		m.wantError(a.Install(t.Context(), nil), failure[1])
		m.wantError(commandError(a), "is not installed")
	}
	t.Setenv("BREAK", "")
	m.must(a.Install(t.Context(), nil))
	m.wantSteps("conda conda compile compile link")
}

func TestConcurrentInstallsBuildOnce(t *testing.T) {
	m := newMachine(t)
	var installs sync.WaitGroup
	for range 4 {
		installs.Go(func() {
			if err := toy("").Install(t.Context(), nil); err != nil {
				t.Error(err)
			}
		})
	}
	installs.Wait()
	m.wantSteps("conda compile link")
}

func TestInstallSaysWhatIsLacking(t *testing.T) {
	m, a := newMachine(t), toy("")
	compiler := filepath.Join(m.path, "clang++")
	m.must(os.Rename(filepath.Join(m.path, "c++"), compiler))
	m.wantError(a.Install(t.Context(), nil), "install a C++17 compiler")
	t.Setenv("CXX", "missing++")
	m.wantError(a.Install(t.Context(), nil), `CXX is "missing++"`)

	m.must(os.Remove(filepath.Join(m.path, "mamba")))
	for _, cxx := range []string{compiler, "clang++ -m64"} {
		t.Setenv("CXX", cxx)
		m.wantError(a.Install(t.Context(), nil), "micromamba")
	}
	a.platforms = []string{"plan9/arm"}
	m.wantError(a.Install(t.Context(), nil), "plan9/arm")
	m.wantSteps("")
}

func TestLookup(t *testing.T) {
	for _, want := range All() {
		if got, ok := Lookup(want.Name); !ok || got.Summary != want.Summary {
			t.Errorf("Lookup(%q) gave %q, %t", want.Name, got.Summary, ok)
		}
	}
	if _, ok := Lookup("reference"); ok {
		t.Error("the reference is not an adapter")
	}
}

func TestObjectsGoWithTheirEnvironmentWhoeverReplacesIt(t *testing.T) {
	m, owner, guest := newMachine(t), toy(""), script("guest")
	m.must(owner.Install(t.Context(), nil))
	owner.env.packages, guest.env.packages = []string{"toy=2"}, []string{"toy=2"}
	m.must(guest.Install(t.Context(), nil))
	m.must(owner.Install(t.Context(), nil))
	m.wantSteps("conda compile link conda compile link")
}
