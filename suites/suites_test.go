package suites_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/suites"
)

func TestReference(t *testing.T) {
	suites.Test(t, impl.Reference{}, suites.Options{Cases: 50, Against: impl.Reference{}})
}

func FuzzReference(f *testing.F) {
	suites.Fuzz(f, impl.Reference{}, suites.Options{Against: impl.Reference{}})
}

// An executorFunc is an executor and nothing else.
type executorFunc func(context.Context, spec.Run) ([]spec.Tensor, error)

func (f executorFunc) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	return f(ctx, run)
}

// onSub runs the reference, and then fault if the graph has a Sub of its own.
func onSub(fault func(got []spec.Tensor)) executorFunc {
	return func(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
		got, err := impl.Reference{}.Execute(ctx, run)
		if len(got) > 0 && slices.ContainsFunc(run.Graph.Node, func(n *pb.NodeDef) bool { return n.Op == "Sub" }) {
			fault(got)
		}
		return got, err
	}
}

var lying = onSub(func(got []spec.Tensor) { got[0] = spec.Scalar("wrong") })

const matchesModel = "execution.matches-model"

// These fail on purpose, when the tests below run them in a process of their own.
const dirVariable = "CONFORM_TEST_DIR"

func failingOptions(tb testing.TB) suites.Options {
	if os.Getenv(dirVariable) == "" {
		tb.Skip("another test runs this one")
	}
	return suites.Options{Cases: 100, Dir: os.Getenv(dirVariable), Only: []string{matchesModel, "deadness.conservative"}}
}

func TestFailing(t *testing.T) { suites.Test(t, lying, failingOptions(t)) }

func FuzzFailing(f *testing.F) { suites.Fuzz(f, lying, failingOptions(f)) }

func runFailing(t *testing.T, dir, pattern string) string {
	command := exec.Command(os.Args[0], "-test.v", "-test.run", pattern)
	command.Env = append(os.Environ(), dirVariable+"="+dir)
	output, err := command.CombinedOutput()
	if err == nil {
		t.Fatalf("%s passes:\n%s", pattern, output)
	}
	return string(output)
}

func TestAFailureIsShownSavedAndRepeatable(t *testing.T) {
	for _, name := range []string{"TestFailing", "FuzzFailing"} {
		dir := t.TempDir()
		output := runFailing(t, dir, "^"+name+"$")
		for _, part := range []string{`op:"Sub"`, "(-want +got)", "Saved as " + filepath.Join(dir, "conform", matchesModel)} {
			if !strings.Contains(output, part) {
				t.Errorf("%q is missing from:\n%s", part, output)
			}
		}
		saved, err := corpus.ReadAll(dir)
		slices.SortFunc(saved, func(a, b *corpus.Case) int { return a.Nodes() - b.Nodes() })
		if err != nil || len(saved) == 0 || saved[0].Nodes() > 3 {
			t.Fatalf("%s saved %v, %v", name, saved, err)
		}
		repeat := regexp.MustCompile(`go test -run '(.*)'`).FindStringSubmatch(output)
		if repeat == nil {
			t.Fatalf("no command in:\n%s", output)
		}
		again := runFailing(t, dir, repeat[1])
		if name == "TestFailing" && (!strings.Contains(output, "SKIP: TestFailing/deadness") || strings.Contains(again, "deadness") ||
			!regexp.MustCompile("Saved cases that fail in this way: .*"+regexp.QuoteMeta(saved[0].Name)).MatchString(again)) {
			t.Errorf("first:\n%s\nthen:\n%s", output, again)
		}
	}
}

func runOne(t *testing.T, implementation any, opts suites.Options) error {
	opts.Dir = t.TempDir()
	checks, err := suites.Checks(implementation, opts)
	if err != nil {
		t.Fatal(err)
	}
	return checks[0].Run(t.Context())
}

func TestPanicsAndHangsAreFindings(t *testing.T) {
	for says, fault := range map[string]func([]spec.Tensor){
		"crashed: panic: oops": func([]spec.Tensor) { panic("oops") },
		"timed out":            func([]spec.Tensor) { <-t.Context().Done() },
	} {
		err := runOne(t, onSub(fault), suites.Options{Cases: 50, Only: []string{matchesModel}, Timeout: 50 * time.Millisecond})
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestDecliningEverythingIsNoPass(t *testing.T) {
	declines := executorFunc(func(context.Context, spec.Run) ([]spec.Tensor, error) { return nil, spec.ErrUnsupported })
	err := runOne(t, declines, suites.Options{Cases: 20, Only: []string{matchesModel}})
	if err == nil || errors.Is(err, spec.ErrUnsupported) || !strings.Contains(err.Error(), "only 0 of the") {
		t.Errorf("got %v, want a failure, which is no skip", err)
	}
	if _, err := suites.Checks(struct{}{}, suites.Options{}); err == nil {
		t.Error("a value without any interface can be checked")
	}
}

// narrow declares a few ops, and fails on any other.
type narrow struct{}

var narrowOps = []string{"AddV2", "Neg", "Less", "If", "StatelessIf"}

func (narrow) Describe() spec.Description {
	return spec.Description{Ops: narrowOps, DTypes: []spec.DType{spec.Float32, spec.Bool}}
}

func (narrow) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	for _, n := range run.Graph.Node {
		if n.Op != "Const" && n.Op != "Placeholder" && !slices.Contains(narrowOps, n.Op) {
			return nil, spec.Errorf(spec.NotFound, "op %s", n.Op)
		}
	}
	return impl.Reference{}.Execute(ctx, run)
}

func TestDeclaredOpsSteerTheGenerators(t *testing.T) {
	if err := runOne(t, narrow{}, suites.Options{Cases: 200, Only: []string{matchesModel}}); err != nil {
		t.Error(err)
	}
}

// idle declares that it lowers one op, which is no control flow, and lowers nothing.
type idle struct{ op string }

func (i idle) Describe() spec.Description { return spec.Description{Lowers: []string{i.op}} }

func (idle) Lower(_ context.Context, g *pb.GraphDef, _ spec.LowerOptions) (*pb.GraphDef, error) {
	return g, nil
}

func TestLoweringNothingIsNoPass(t *testing.T) {
	for _, id := range []string{"lowering.preserves-results", "lowering.obeys-marks", "lowering.keeps-names"} {
		if err := runOne(t, idle{"NoOp"}, suites.Options{Cases: 1, Only: []string{id}}); err == nil || !strings.Contains(err.Error(), "inconclusive") {
			t.Errorf("%s: got %v", id, err)
		}
	}
}

func TestAMisspeltOpIsRefused(t *testing.T) {
	if _, err := suites.Checks(idle{"if"}, suites.Options{}); err == nil || !strings.Contains(err.Error(), `"if", which is not an op`) {
		t.Errorf("got %v", err)
	}
}
