package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfconform/conform/internal/harness/campaign"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

func TestACampaignOfAnotherHarnessIsNotResumedUnchecked(t *testing.T) {
	out := t.TempDir()
	state := `{"format": 1, "implementation": {"name": "mine"}, "harness": "0.0.1", "seed": 1, "profile": "full", "properties": []}`
	if err := os.WriteFile(filepath.Join(out, "campaign.json"), []byte(state), 0o666); err != nil {
		t.Fatal(err)
	}
	var c collector
	defer c.each((*campaign.Folder).Close) //nolint:errcheck // only locks
	if err := c.take(out, 1); err != nil {
		t.Fatal(err)
	}
	subject := &property.Subject{Description: spec.Description{Name: "mine"}}
	plan := campaign.Plan{Profile: oracles.Full, Subject: subject}
	observer := campaign.Observer{Progress: func(campaign.Status) {}}
	if err := c.open(&plan, false, About{}, observer); err == nil || !strings.Contains(err.Error(), `conform "0.0.1"`) {
		t.Errorf("got %v", err)
	}
}

func TestTakingAFolderSparesForeignFilesAndWithdrawsOurs(t *testing.T) {
	for _, shards := range []int{1, 2} {
		out := t.TempDir()
		if err := os.CopyFS(out, os.DirFS("../conform/testdata/stored/certified")); err != nil {
			t.Fatal(err)
		}
		take := func() error {
			var c collector
			return errors.Join(c.take(out, shards), c.each((*campaign.Folder).Close))
		}
		page := filepath.Join(out, "index.html")
		if err := take(); err != nil {
			t.Fatal(err)
		}
		if left, _ := filepath.Glob(filepath.Join(out, "?*.*")); len(left) > 0 {
			t.Errorf("with %d shards, %q are left", shards, left)
		}
		if err := os.WriteFile(page, []byte("mine"), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := take(); !errors.Is(err, campaign.ErrForeign) {
			t.Errorf("with %d shards, a foreign page gives %v", shards, err)
		}
	}
}
