package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/campaign"
	"github.com/tfconform/conform/internal/harness/implementations"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

// roleVariable makes the test binary act as the command, or as a faulty adapter.
const roleVariable = "CONFORM_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "":
		os.Exit(m.Run())
	case "command":
		main()
	default:
		if adapters.Serve(context.Background(), misreading{}, os.Stdin, os.Stdout, protocol.Protobuf) != nil {
			os.Exit(1)
		}
	}
}

var adapter = roleVariable + "=adapter exec " + shell.Quote(os.Args[0])

type misreading struct{ impl.Reference }

func (m misreading) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	for _, n := range run.Graph.Node {
		n.Op = cmp.Or(map[string]string{"Mul": "AddV2", "Abs": "Neg", "LogicalOr": "LogicalAnd"}[n.Op], n.Op)
	}
	return m.Reference.Execute(ctx, run)
}

func startServer(t *testing.T) (address string) {
	program := testenv.Program(t, "temporal")
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address = probe.Addr().String()
	if err := probe.Close(); err != nil {
		t.Fatal(err)
	}
	_, port, _ := strings.Cut(address, ":")
	server := exec.Command(program, "server", "start-dev", "--ip=127.0.0.1", "--port="+port, "--headless", "--log-level=never",
		"--dynamic-config-value=frontend.enableServerVersionCheck=false")
	awaitLine(t, startProcess(t, server), "Server:")
	return address
}

// startProcess returns the lines of a process, which lives no longer than the test.
func startProcess(t *testing.T, process *exec.Cmd) *bufio.Scanner {
	output, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = process.Process.Kill() // it may be dead already
		_ = process.Wait()
	})
	return bufio.NewScanner(output)
}

func awaitLine(t *testing.T, lines *bufio.Scanner, part string) {
	for lines.Scan() {
		if strings.Contains(lines.Text(), part) {
			return
		}
	}
	t.Errorf("a process ended without printing %q", part)
}

func startWorker(t *testing.T, address string) (*exec.Cmd, *bufio.Scanner) {
	process := exec.Command(os.Args[0], "work", "--server", address, "--adapter", adapter, "--jobs=1", "--timeout=1m")
	process.Env, process.Stderr = append(os.Environ(), roleVariable+"=command"), os.Stderr
	return process, startProcess(t, process)
}

const seed, budget = 7, 400

func start(t *testing.T, address, only, out string, args ...string) {
	var output bytes.Buffer
	args = append([]string{"start", "--server", address, "--out", out, "--for=10m", "--only", only, "--batch=50ms", "--silence=3s", fmt.Sprint("--seed=", seed)}, args...)
	if status := execute(t.Context(), args, &output, os.Stderr); status != cli.Violation {
		t.Fatalf("the starter ends with %d:\n%s", status, &output)
	}
}

// alone runs the campaign in this process, as conform fuzz does.
func alone(t *testing.T, only string, shard runner.Shard) string {
	cmd := &cobra.Command{}
	cmd.SetContext(t.Context())
	choice := cli.Subject{Command: adapter, Timeout: time.Minute, Against: implementations.Reference}
	subject, release, err := choice.Open(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	folder, err := campaign.OpenFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close() //nolint:errcheck // only a lock
	plan := campaign.Plan{Options: runner.Options{Seed: seed, Shard: shard, Jobs: 2}, Subject: subject, Profile: oracles.Full, Cases: budget}
	plan.Properties, _ = oracles.Select(only)
	plan.Sources, _ = campaign.Sources(nil, io.Discard)
	if _, err := campaign.Fuzz(t.Context(), plan, time.Hour, folder, nil, campaign.Observer{Say: func(string) {}, Progress: func(campaign.Status) {}}); err != nil {
		t.Fatal(err)
	}
	return folder.Dir
}

// results returns a folder's results without their times, and checks its findings' folders.
func results(t *testing.T, dir string) []*runner.Result {
	r, err := report.Read(dir, report.FileName)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range r.Properties {
		p.Seconds = 0
		for _, f := range p.Findings {
			if _, err := corpus.Read(filepath.Join(dir, f.Path)); err != nil {
				t.Error(err)
			}
			f.Detail = "" // its spaces vary with the program
		}
	}
	return r.Properties
}

// takeFindings leaves only the counts. Each chain reduces its own failures, while the properties
// of one process share that work, so the same faults may have other examples.
func takeFindings(results []*runner.Result) (findings []*triage.Finding) {
	for _, p := range results {
		findings = append(findings, p.Findings...)
		p.Findings, p.TriageChecks = nil, 0
	}
	return findings
}

func jsonLines(t *testing.T, results []*runner.Result) []string {
	text, err := json.MarshalIndent(results, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(text), "\n")
}

func mustAgree(t *testing.T, got, want []*runner.Result) {
	gotLines, wantLines := jsonLines(t, got), jsonLines(t, want)
	for i, line := range wantLines {
		if i >= len(gotLines) || gotLines[i] != line {
			t.Fatalf("line %d of the results is\n%s\nbut from one process\n%s", i, strings.Join(gotLines[max(0, i-20):min(len(gotLines), i+1)], "\n"), line)
		}
	}
}

func TestTwoWorkersOfWhichOneDiesFindWhatOneProcessFinds(t *testing.T) {
	address := startServer(t)
	doomed, doomedLines := startWorker(t, address)
	startWorker(t, address)
	var killing sync.WaitGroup
	killing.Go(func() {
		awaitLine(t, doomedLines, "batch of")
		awaitLine(t, doomedLines, "batch of")
		if err := doomed.Process.Kill(); err != nil {
			t.Error(err)
		}
	})
	out := t.TempDir()
	const several, one = "execution.*", "execution.matches-model"
	start(t, address, several, out, fmt.Sprint("--cases=", budget))
	_ = doomed.Process.Kill() // if it never got two batches, awaitLine says so
	killing.Wait()
	got, want := results(t, out), results(t, alone(t, several, runner.Shard{}))
	found := takeFindings(got)
	for _, f := range takeFindings(want) {
		if !slices.ContainsFunc(found, f.IsSameFault) {
			t.Errorf("only one process finds this: %s", f.Headline())
		}
	}
	mustAgree(t, got, want)

	sharded := t.TempDir()
	start(t, address, one, sharded, fmt.Sprint("--cases=", budget), "--shards=2")
	mustAgree(t, results(t, filepath.Join(sharded, "shard-2of2")), results(t, alone(t, one, runner.Shards(2)[1])))
	start(t, address, one, sharded, fmt.Sprint("--cases=", budget+10), "--shards=2")
	if merged, err := report.Read(sharded, report.FileName); err != nil || merged.Properties[0].Cases != budget+10 {
		t.Errorf("the merged report of the resumed shards: %v", err)
	}
}

func TestWithoutAServerItSaysHowToStartOne(t *testing.T) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || probe.Close() != nil {
		t.Fatal(err)
	}
	var output bytes.Buffer
	status := execute(t.Context(), []string{"work", "--server", probe.Addr().String()}, &output, &output)
	if status != cli.NotChecked || !strings.Contains(output.String(), "start-dev") {
		t.Errorf("it ends with %d: %s", status, &output)
	}
}

func TestAWorkerOfAnotherVersionTakesNoBatch(t *testing.T) {
	s := &searcher{subject: property.NewSubject(impl.Reference{}, 0), log: io.Discard}
	job := Job{Implementation: report.Implementation{Name: s.subject.Name, Version: s.subject.Version}, Harness: "0.0.1", Silence: time.Hour}
	if _, err := s.Search(t.Context(), Chain{Job: job, Property: "deadness.conservative"}); err == nil || !strings.Contains(err.Error(), "0.0.1") {
		t.Errorf("got %v", err)
	}
}

func TestShardsAreNotMergedOverACampaign(t *testing.T) {
	out := t.TempDir()
	if err := os.WriteFile(filepath.Join(out, "campaign.json"), []byte(`{"format": 1, "implementation": {"name": "x"}}`), 0o666); err != nil {
		t.Fatal(err)
	}
	c := &collector{}
	defer c.each((*campaign.Folder).Close) //nolint:errcheck // only locks
	err := c.take(out, 2)
	if err == nil || !strings.Contains(err.Error(), "holds a campaign") {
		t.Errorf("got %v", err)
	}
}
