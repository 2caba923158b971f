package bundled

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

func (a Adapter) pins() string { return strings.Join(a.packages, "\n") + "\n" }

func (a Adapter) hasEnv(at layout) bool {
	pins, err := os.ReadFile(at.pins)
	return err == nil && string(pins) == a.pins()
}

// createEnv works in place, because a conda environment cannot be moved.
func (a Adapter) createEnv(ctx context.Context, at layout, log io.Writer) error {
	conda, ok := firstOnPath("micromamba", "mamba", "conda")
	if !ok {
		return errors.New("none of micromamba, mamba and conda is on PATH; install one of them (micromamba is a single file: https://mamba.readthedocs.io)")
	}
	// The marker goes first, in case the removal is interrupted.
	for _, stale := range []string{at.pins, at.bin, at.env} {
		if err := os.RemoveAll(stale); err != nil {
			return err
		}
	}
	fmt.Fprintf(log, "Installing %s from conda-forge in %s\n", strings.Join(a.packages, " and "), at.env)
	create := []string{conda, "create", "--yes", "--quiet", "--prefix", at.env, "--override-channels", "--channel", "conda-forge"}
	if err := run(ctx, at.root, create, a.packages); err != nil {
		return err
	}
	return os.WriteFile(at.pins, []byte(a.pins()), 0o644)
}
