package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfconform/conform/internal/campaign"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
)

func TestACampaignOfAnotherHarnessIsNotResumedUnchecked(t *testing.T) {
	out := t.TempDir()
	state := `{"format": 1, "implementation": {"name": "mine"}, "harness": "0.0.1", "seed": 1, "profile": "full", "properties": []}`
	if err := os.WriteFile(filepath.Join(out, "campaign.json"), []byte(state), 0o666); err != nil {
		t.Fatal(err)
	}
	var c collector
	defer c.close() //nolint:errcheck // only locks
	plan := campaign.Plan{Profile: oracles.Full, Subject: &oracles.Subject{Description: spec.Description{Name: "mine"}}}
	observer := campaign.Observer{Progress: func(campaign.Status) {}}
	if err := c.open(out, &plan, 1, false, About{}, observer); err == nil || !strings.Contains(err.Error(), `conform "0.0.1"`) {
		t.Errorf("got %v", err)
	}
}
