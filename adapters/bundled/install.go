package bundled

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Command returns the arguments that run the installed adapter.
func (a Adapter) Command() ([]string, error) {
	at, err := a.layout()
	switch {
	case err != nil:
		return nil, err
	case a.isInstalled(at):
		argv, err := a.builder.command(at, a.ownBuild())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", a.buildVariable(), err)
		}
		return argv, nil
	}
	state := "is not installed"
	if others, _ := os.ReadDir(at.bin); len(others) > 0 && !exists(at.program) {
		state = "was built from other sources than this version's"
	}
	return nil, fmt.Errorf("the %s adapter %s; run `conform adapter install %[1]s`", a.Name, state)
}

// Install does whatever is still needed for Command to succeed, and reports its
// steps to log, which may be nil. It may be interrupted, and run by several
// processes at once.
func (a Adapter) Install(ctx context.Context, log io.Writer) error {
	if err := a.install(ctx, cmp.Or(log, io.Discard)); err != nil {
		return fmt.Errorf("installing the %s adapter: %w", a.Name, err)
	}
	if a.hasCompanion() {
		return a.companion.Install(ctx, log)
	}
	return nil
}

func (a Adapter) install(ctx context.Context, log io.Writer) error {
	if platform := runtime.GOOS + "/" + runtime.GOARCH; !slices.Contains(a.platforms, platform) {
		return fmt.Errorf("it is not available for %s; use a machine or container with %s", platform, strings.Join(a.platforms, " or "))
	}
	at, err := a.layout()
	if err != nil {
		return err
	}
	// An installed adapter needs no lock, so its cache may be read-only.
	if !a.isInstalled(at) {
		if err := whileLocked(ctx, at.lock, log, func() error { return a.installMissingParts(ctx, at, log) }); err != nil {
			return err
		}
	}
	fmt.Fprintf(log, "The %s adapter is up to date: %s\n", a.Name, at.program)
	return nil
}

func (a Adapter) isInstalled(at layout) bool { return !a.lacksEnv(at) && exists(at.program) }

func whileLocked(ctx context.Context, path string, log io.Writer, work func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lock := flock.New(path)
	locked, err := lock.TryLock()
	if err == nil && !locked {
		fmt.Fprintf(log, "Waiting for another installation in %s\n", filepath.Dir(path))
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return err
	}
	return errors.Join(work(), lock.Unlock())
}

func (a Adapter) installMissingParts(ctx context.Context, at layout, log io.Writer) error {
	if a.isInstalled(at) {
		return nil
	}
	// Before the download, which is long.
	if err := a.builder.check(); err != nil {
		return err
	}
	if a.lacksEnv(at) {
		if err := a.env.create(ctx, at, log); err != nil {
			return err
		}
	}
	if exists(at.program) { // built for the user's own build
		return nil
	}
	fmt.Fprintf(log, "Building the %s adapter\n", a.Name)
	return a.buildProgram(ctx, at)
}

// buildProgram builds aside and then renames, so a program in bin is always
// whole. Those of other sources stay, for other versions that share the cache.
func (a Adapter) buildProgram(ctx context.Context, at layout) (err error) {
	dir := at.build
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(at.bin, 0o755)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.CopyFS(dir, a.sources); err != nil {
		return err
	}
	program, err := a.builder.build(ctx, at)
	if err != nil {
		return err
	}
	return os.Rename(program, at.program)
}
