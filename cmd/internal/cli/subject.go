package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/implementations"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec/limits"
)

// A Subject holds the flags that choose the implementation under test.
type Subject struct {
	Name, Command string
	Timeout       time.Duration
	Against       string // empty for the commands that have no use for it

	limitFlags []string // the words that set limits, as Open found them
}

// AddTo adds the flags, with this default for the timeout.
func (f *Subject) AddTo(cmd *cobra.Command, timeout time.Duration) {
	flags := cmd.Flags()
	flags.StringVar(&f.Name, "impl", implementations.Reference, "`name` of the implementation: "+strings.Join(implementations.Names(), ", "))
	flags.StringVar(&f.Command, "adapter", "", "shell `command` of an adapter to test instead")
	flags.DurationVar(&f.Timeout, "timeout", timeout, "deadline of one request; a hang must repeat under twice this")
	cmd.MarkFlagsMutuallyExclusive("impl", "adapter")
}

// AddAgainstTo adds the flag for a second implementation.
func (f *Subject) AddAgainstTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Against, "against", implementations.Reference, "`name` of the second implementation in properties across two")
}

// Check returns an error for bad usage.
func (f *Subject) Check(cmd *cobra.Command) error {
	switch {
	case f.Timeout <= 0:
		return errors.New("--timeout must be positive")
	case cmd.Flags().Changed("adapter") && strings.TrimSpace(f.Command) == "":
		return errors.New("--adapter is empty; give it a command")
	case slices.Contains(implementations.Names(), f.Command):
		return fmt.Errorf("--adapter takes a shell command; for the bundled %s, give --impl %[1]s", f.Command)
	}
	if f.Command == "" {
		if err := implementations.Check(f.Name); err != nil {
			return err
		}
	}
	return implementations.Check(cmp.Or(f.Against, implementations.Reference))
}

// Options returns those of an adapter.
func (f *Subject) Options(log io.Writer) adapters.Options {
	return adapters.Options{Timeout: f.Timeout, Log: log}
}

// Open starts the subject, and returns the function that ends it.
func (f *Subject) Open(cmd *cobra.Command) (*property.Subject, func(), error) {
	if err := f.Check(cmd); err != nil {
		return nil, nil, err
	}
	f.limitFlags = nil
	for _, limit := range limits.All {
		if cmd.Flags().Changed(limit.Name) {
			f.limitFlags = append(f.limitFlags, "--"+limit.Name, strconv.Itoa(limit.Get()))
		}
	}
	subject, release, err := f.OpenOne(cmd, f.Name, f.Command)
	if err != nil || f.Against == "" {
		return subject, release, err
	}
	against, releaseAgainst, err := f.OpenOne(cmd, f.Against, "")
	if err != nil {
		release()
		return nil, nil, err
	}
	subject.Against = against
	return subject, func() { release(); releaseAgainst() }, nil
}

// OpenOne starts an implementation, by name or by command, under the subject's limits.
func (f *Subject) OpenOne(cmd *cobra.Command, name, command string) (*property.Subject, func(), error) {
	implementation, release, err := implementations.Open(cmd.Context(), name, command, f.Options(cmd.ErrOrStderr()))
	if err != nil {
		return nil, nil, MachineFault(err)
	}
	subject := property.NewSubject(implementation, f.Timeout)
	if err := oracles.CheckLacks(subject.Description); err != nil {
		release()
		return nil, nil, MachineFault(err)
	}
	return subject, release, nil
}

// ReplayCommandFor returns the command line that replays a case on the subject.
func (f *Subject) ReplayCommandFor(dir string) string {
	words := []string{"conform", "replay"}
	if f.Command != "" {
		words = append(words, "--adapter", shell.Quote(f.Command))
	} else if f.Name != implementations.Reference {
		words = append(words, "--impl", f.Name)
	}
	if f.Against != "" && f.Against != implementations.Reference {
		words = append(words, "--against", f.Against)
	}
	if f.Timeout != limits.DefaultTimeout {
		words = append(words, "--timeout", f.Timeout.String())
	}
	words = append(words, f.limitFlags...)
	return strings.Join(append(words, shell.Path(dir)), " ")
}

// Origin says how the findings of a run on the subject are repeated, from any folder.
func (f *Subject) Origin() report.Origin {
	anywhere := *f
	if f.Command != "" {
		anywhere.Command = fromHere(f.Command)
	}
	origin := report.Origin{Replay: strings.TrimSuffix(anywhere.ReplayCommandFor("CASE"), " CASE")}
	if f.Command == "" && f.Name != implementations.Reference {
		origin.Bundled = f.Name
	}
	return origin
}

// fromHere makes an adapter's command go to the current folder first, since it may name
// files from there. On a machine without that folder the command is still tried.
func fromHere(command string) string {
	dir, err := os.Getwd()
	if err != nil || runtime.GOOS == "windows" { // whose shell has another syntax
		return command
	}
	word := shell.Quote(dir)
	// Reports get published, and the home folder would give the user's name away.
	home, _ := os.UserHomeDir()
	if rest, err := filepath.Rel(home, dir); err == nil && filepath.IsLocal(rest) {
		word = "~/" + shell.Quote(rest)
	}
	return "cd " + word + "; " + command
}
