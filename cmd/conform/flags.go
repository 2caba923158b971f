package main

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/internal/implementations"
	"github.com/tfconform/conform/internal/shell"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec/limits"
)

// subjectFlags choose the implementation under test.
type subjectFlags struct {
	name, command string
	timeout       time.Duration
	against       string // empty for the commands that have no use for it
}

func (f *subjectFlags) addTo(cmd *cobra.Command, timeout time.Duration) {
	flags := cmd.Flags()
	flags.StringVar(&f.name, "impl", implementations.Reference, "`name` of the implementation: "+strings.Join(implementations.Names(), ", "))
	flags.StringVar(&f.command, "adapter", "", "shell `command` of an adapter to test instead")
	flags.DurationVar(&f.timeout, "timeout", timeout, "deadline of one request; a hang must repeat under twice this")
	cmd.MarkFlagsMutuallyExclusive("impl", "adapter")
}

func (f *subjectFlags) addAgainstTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.against, "against", implementations.Reference, "`name` of the second implementation in properties across two")
}

func (f *subjectFlags) check(cmd *cobra.Command) error {
	switch {
	case f.timeout <= 0:
		return errors.New("--timeout must be positive")
	case cmd.Flags().Changed("adapter") && strings.TrimSpace(f.command) == "":
		return errors.New("--adapter is empty; give it a command")
	}
	return nil
}

func (f *subjectFlags) options(log io.Writer) adapters.Options {
	return adapters.Options{Timeout: f.timeout, MemoryLimit: int64(limits.MemoryMiB.Get()) << 20, Log: log}
}

func (f *subjectFlags) open(cmd *cobra.Command) (*oracles.Subject, func(), error) {
	if err := f.check(cmd); err != nil {
		return nil, nil, err
	}
	subject, release, err := f.openOne(cmd, f.name, f.command)
	if err != nil || f.against == "" {
		return subject, release, err
	}
	against, releaseAgainst, err := f.openOne(cmd, f.against, "")
	if err != nil {
		release()
		return nil, nil, err
	}
	subject.Against = against
	return subject, func() { release(); releaseAgainst() }, nil
}

func (f *subjectFlags) openOne(cmd *cobra.Command, name, command string) (*oracles.Subject, func(), error) {
	implementation, release, err := implementations.Open(cmd.Context(), name, command, f.options(cmd.ErrOrStderr()))
	if errors.Is(err, implementations.ErrUnknown) {
		return nil, nil, err
	}
	if err != nil {
		return nil, nil, machineFault(err)
	}
	subject := oracles.NewSubject(implementation, f.timeout)
	if err := oracles.CheckLacks(subject.Description); err != nil {
		release()
		return nil, nil, machineFault(err)
	}
	return subject, release, nil
}

// replayCommandFor returns the command line that replays a case on the subject.
func (f *subjectFlags) replayCommandFor(dir string) string {
	words := []string{"conform", "replay"}
	if f.command != "" {
		words = append(words, "--adapter", shell.Quote(f.command))
	} else if f.name != implementations.Reference {
		words = append(words, "--impl", f.name)
	}
	if f.against != implementations.Reference {
		words = append(words, "--against", f.against)
	}
	if f.timeout != oracles.DefaultTimeout {
		words = append(words, "--timeout", f.timeout.String())
	}
	if strings.HasPrefix(dir, "-") {
		words = append(words, "--")
	}
	return strings.Join(append(words, shell.Quote(dir)), " ")
}

// jsonFlag moves the text for people out of the way of a JSON document.
type jsonFlag struct{ on bool }

func (f *jsonFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.on, "json", false, "print one JSON document, and all else on standard error")
}

func (f *jsonFlag) textOutput(cmd *cobra.Command) io.Writer {
	if f.on {
		return cmd.ErrOrStderr()
	}
	return cmd.OutOrStdout()
}
