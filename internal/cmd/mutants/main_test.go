package main

import (
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/cover"

	"github.com/tfconform/conform/internal/mutants"
	"github.com/tfconform/conform/oracles"
)

func TestTheMatrixNamesAFaultsKiller(t *testing.T) {
	if testing.Short() {
		t.Skip("building a mutant takes seconds")
	}
	var output bytes.Buffer
	if _, err := (options{json: true, named: true, only: "index-out-of-range-*", seeds: 2, jobs: 1}).run(t.Context(), &output, io.Discard); err != nil {
		t.Fatal(err)
	}
	var matrix struct{ Mutants []row }
	if err := json.Unmarshal(output.Bytes(), &matrix); err != nil || len(matrix.Mutants) != 1 {
		t.Fatalf("%v: %s", err, &output)
	}
	if r := matrix.Mutants[0]; !slices.Equal(r.KilledBy, []string{"execution.matches-model"}) || r.Cases < 1 || r.Nodes < 2 || r.Nodes > 8 {
		t.Errorf("got %+v", r)
	}
}

// This is a sample of what -pairs and -wider measure.
func TestAcceptingOneFaultDoesNotHideAnother(t *testing.T) {
	if testing.Short() {
		t.Skip("building the mutants takes seconds")
	}
	for name, o := range map[string]options{
		"pairs": {pairs: 4, only: "equality-*,frame-*,*-moves,index-out-*,merge-waits-*"},
		"wider": {wider: true, only: "broadcast-add-*,scalar-less-*,equality-*,frame-*,later-*"},
	} {
		t.Run(name, func(t *testing.T) {
			o.json, o.named, o.seeds, o.draw, o.jobs = true, true, 1, 1, 2
			var output, text bytes.Buffer
			missed, err := o.run(t.Context(), &output, &text)
			if err != nil {
				t.Fatal(err)
			}
			var measured struct{ Pairs []gate }
			if err := json.Unmarshal(output.Bytes(), &measured); err != nil || len(measured.Pairs) < 4 {
				t.Fatalf("%v: %s", err, &output)
			}
			if missed || slices.ContainsFunc(measured.Pairs, func(g gate) bool { return g.Worse[1] != red }) {
				t.Errorf("got:\n%s", &text)
			}
			t.Log(&text)
		})
	}
}

func TestFindingsAreCountedAndTracedToTheirFaults(t *testing.T) {
	if testing.Short() {
		t.Skip("building the mutants takes seconds")
	}
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	o := options{named: true, findings: true, only: "frame-keeps-*,frame-overwrites-*,range-loses-*"}
	all := trials{options: o, root: root, scratch: t.TempDir()}
	sets, err := all.buildSets(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	faults := slices.Concat(sets...)
	faults[2].KilledBy = nil // so no property that could find it is run
	c, err := all.countFindings(t.Context(), t.TempDir(), faults)
	if err != nil || len(c.Titles) < 2 || !slices.Equal(c.Unseen, []string{faults[2].Name}) || !c.misses() {
		t.Errorf("got %v, %v", c, err)
	}
}

func TestOnlyPropertiesThatGetToAnEditAreRun(t *testing.T) {
	m := mutants.All[0]
	first, last, err := m.Lines("../../..")
	if err != nil {
		t.Fatal(err)
	}
	ran := func(line, count int) []*cover.Profile {
		return []*cover.Profile{{FileName: module + m.File, Blocks: []cover.ProfileBlock{{StartLine: line, EndLine: line, Count: count}}}}
	}
	// The third has no statement there, so the edit may be to a declaration.
	r := reach{profiles: [][]*cover.Profile{ran(first, 1), ran(last, 0), ran(last+1, 0)}}
	if ids, err := r.propertiesOf(m, "../../.."); err != nil || !slices.Equal(ids, []string{oracles.All[0].ID, oracles.All[2].ID}) {
		t.Errorf("got %q, %v", ids, err)
	}
}

func TestARunThatNeverBeginsKillsNothing(t *testing.T) {
	absent := mutants.Program{Path: filepath.Join(t.TempDir(), "absent"), Mutant: mutants.All[0]}
	if r, _ := (trials{options: options{seeds: 1, named: true}}).try(t.Context(), t.TempDir(), absent); !r.survives() {
		t.Errorf("got %v", r)
	}
}
