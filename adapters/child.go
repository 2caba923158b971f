package adapters

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/tfconform/conform/internal/core/procgroup"
	"github.com/tfconform/conform/spec"
)

// gracePeriod is how long a child may take to exit at the end of its input, and
// how long its pipes are read after it has died.
const gracePeriod = time.Second

// A child is a running program, together with whatever it starts.
type child struct {
	stdin, stdout *os.File
	stderr        tail

	// life ends when the program exits or is to be killed; the first cause stays.
	life context.Context
	kill context.CancelCauseFunc
	// reaped is closed once the program is gone and stderr is complete.
	reaped chan struct{}
}

func startChild(argv []string, memoryLimit int64) (*child, error) {
	if _, err := exec.LookPath(argv[0]); err != nil {
		return nil, err
	}
	// The pipes are not exec.Cmd's, whose Wait would close them while they still
	// hold output, or wait for a grandchild to let go of them.
	theirStdin, stdin, errIn := os.Pipe()
	stdout, theirStdout, errOut := os.Pipe()
	stderr, theirStderr, errErr := os.Pipe()
	defer closeAll(theirStdin, theirStdout, theirStderr)

	cmd := limitedCommand(argv, memoryLimit)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirStdin, theirStdout, theirStderr
	var killGroup func()
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		killGroup, err = procgroup.Start(cmd, memoryLimit)
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, err
	}
	c := &child{stdin: stdin, stdout: stdout, reaped: make(chan struct{})}
	c.life, c.kill = context.WithCancelCause(context.Background())
	go c.reap(cmd, killGroup, stderr)
	return c, nil
}

// reap waits for the child's life to end, and then leaves nothing of it behind.
func (c *child) reap(cmd *exec.Cmd, killGroup func(), stderr *os.File) {
	defer close(c.reaped)
	var watchers sync.WaitGroup
	watchers.Go(func() { _, _ = io.Copy(&c.stderr, stderr) })
	watchers.Go(func() {
		_ = cmd.Wait() // ProcessState says the same, also for status 0.
		c.kill(fmt.Errorf("%w: %s", spec.ErrCrash, strings.TrimSuffix(cmd.ProcessState.String(), " (core dumped)")))
	})

	<-c.life.Done()
	killGroup()
	_ = cmd.Process.Kill() // It may have left the group.
	closeAll(c.stdin)

	// The pipes now end by themselves, unless a descendant has left the group.
	// What the child wrote before it died is still to be read, so they stay open
	// for a while.
	time.AfterFunc(gracePeriod, func() { closeAll(c.stdout, stderr) })
	if !errors.Is(c.cause(), spec.ErrCrash) {
		closeAll(c.stdout)
	}
	watchers.Wait()
	closeAll(stderr)
}

func (c *child) running() bool { return c.life.Err() == nil }

// cause says why the child is not running.
func (c *child) cause() error { return context.Cause(c.life) }

func (c *child) killAndWait(cause error) {
	c.kill(cause)
	<-c.reaped
}

// shutDown lets the child exit by itself if it does so soon.
func (c *child) shutDown() {
	closeAll(c.stdin)
	defer time.AfterFunc(gracePeriod, func() { c.kill(errClosed) }).Stop()
	<-c.reaped
	closeAll(c.stdout)
}

// withStderr appends the end of a reaped child's standard error to err.
func (c *child) withStderr(err error) error {
	if text := c.stderr.String(); text != "" {
		return fmt.Errorf("%w\n%s", err, text)
	}
	return err
}

// closeAll closes ends of pipes, which may be nil or closed already.
func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
