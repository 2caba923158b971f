package bundled

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tfconform/conform/internal/core/procgroup"
)

// firstOnPath returns the path of the first of these programs that exists.
func firstOnPath(names ...string) (string, bool) {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, true
		}
	}
	return "", false
}

// run runs the concatenation of args in dir. Output is shown only on failure. Nothing
// that the tool starts outlives it, or this process, to write into a later installation.
func run(ctx context.Context, dir string, args ...[]string) error {
	argv := slices.Concat(args...)
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	cmd.WaitDelay = time.Second // the tool's own children may hold its output open
	kill, err := procgroup.Start(cmd, 0)
	if err == nil {
		defer kill()
		defer context.AfterFunc(ctx, kill)()
		err = cmd.Wait()
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return fmt.Errorf("%s: %w\n%s", strings.Join(argv, " "), err, bytes.TrimSpace(output.Bytes()))
	}
	return nil
}
