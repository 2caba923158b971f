package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tfconform/conform/internal/harness/campaign"
)

// A meter shows progress on standard error: live on a terminal, and elsewhere as a
// line now and then. One that cannot be drawn is no reason to stop, so its errors are
// dropped.
type meter struct {
	bar      *progressbar.ProgressBar // nil without a terminal
	log      io.Writer
	loggedAt time.Time
}

func newMeter(cmd *cobra.Command) *meter {
	m := &meter{log: cmd.ErrOrStderr(), loggedAt: time.Now()}
	if file, ok := m.log.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		m.bar = progressbar.NewOptions(-1,
			progressbar.OptionSetWriter(file), progressbar.OptionSetDescription("checking"),
			progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionSetItsString("cases"),
			progressbar.OptionSpinnerType(14), progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionThrottle(100*time.Millisecond))
	}
	return m
}

func (m *meter) tick() {
	if m.bar != nil {
		_ = m.bar.Add(1)
	}
}

func (m *meter) show(status campaign.Status) {
	if m.bar != nil {
		m.bar.Describe(fmt.Sprintf("%d found, %d feature pairs", status.Causes, status.Pairs))
	} else if time.Since(m.loggedAt) > 30*time.Second {
		m.loggedAt = time.Now()
		fmt.Fprintln(m.log, status)
	}
}

func (m *meter) clear() {
	if m.bar != nil {
		_ = m.bar.Clear()
	}
}
