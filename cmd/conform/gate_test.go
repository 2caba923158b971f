package main

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// misreadsOnInt32 is misreads for one dtype.
func misreadsOnInt32(op, as string, then twist) twist {
	return func(ctx context.Context, run spec.Run, request int) ([]spec.Tensor, error) {
		for _, n := range nodesOf(run) {
			if n.GetOp() == op && n.GetAttr()["T"].GetType() == spec.Int32 {
				n.Op = as
			}
		}
		return then(ctx, run, request)
	}
}

func misreadsInFunctions(op, as string, then twist) twist {
	return func(ctx context.Context, run spec.Run, request int) ([]spec.Tensor, error) {
		for _, n := range nodesOf(spec.Run{Graph: &pb.GraphDef{Library: run.Graph.GetLibrary()}}) {
			if n.GetOp() == op {
				n.Op = as
			}
		}
		return then(ctx, run, request)
	}
}

func swapsBranches(ctx context.Context, run spec.Run, request int) ([]spec.Tensor, error) {
	for _, n := range nodesOf(run) {
		if attrs := n.GetAttr(); attrs["then_branch"] != nil {
			attrs["then_branch"], attrs["else_branch"] = attrs["else_branch"], attrs["then_branch"]
		}
	}
	return honest(ctx, run, request)
}

var chance = rand.New(rand.NewPCG(1, 2))

func oneInThree(spec.Run, int) bool { return chance.IntN(3) == 0 }

func nineteenInTwenty(spec.Run, int) bool { return chance.IntN(20) != 0 }

func either(a, b twist) twist {
	return func(ctx context.Context, run spec.Run, request int) ([]spec.Tensor, error) {
		if chance.IntN(2) == 0 {
			return a(ctx, run, request)
		}
		return b(ctx, run, request)
	}
}

func hasNode(run spec.Run, op string) bool {
	return slices.ContainsFunc(nodesOf(run), func(n *pb.NodeDef) bool { return n.Op == op })
}

var lastHadSub bool

func followsSub(run spec.Run, _ int) (follows bool) {
	follows, lastHadSub = lastHadSub, hasNode(run, "Sub")
	return follows
}

func hasOnlyScalars(run spec.Run, _ int) bool {
	for _, feed := range run.Feeds {
		if !feed.IsScalar() {
			return false
		}
	}
	return !slices.ContainsFunc(nodesOf(run), func(n *pb.NodeDef) bool {
		return len(n.GetAttr()["value"].GetTensor().GetTensorShape().GetDim()) > 0
	})
}

// builds are the versions of one runtime.
var builds = map[string]twist{
	"int-maximum":           misreadsOnInt32("Maximum", "Minimum", honest),
	"every-maximum":         misreads("Maximum", "Minimum"),
	"int-maximum-otherwise": misreadsOnInt32("Maximum", "Mul", honest),
	"int-maximum-and-abs":   misreadsOnInt32("Maximum", "Minimum", misreads("Abs", "Neg")),
	"neg-in-functions":      misreadsInFunctions("Neg", "Square", honest),
	"neg-and-every-if":      misreadsInFunctions("Neg", "Square", swapsBranches),
	"mul-by-chance":         when(oneInThree, misreads("Mul", "AddV2")),
	"mul-by-chance-and-abs": misreadsOnInt32("Abs", "Neg", when(oneInThree, misreads("Mul", "AddV2"))),
	"mul-and-abs-by-chance": when(oneInThree, either(misreads("Mul", "AddV2"), misreads("Abs", "Neg"))),
	"mul-mostly":            when(nineteenInTwenty, misreads("Mul", "AddV2")),
	"mul-after-sub":         when(followsSub, misreads("Mul", "AddV2")),
	"scalar-abs":            when(hasOnlyScalars, misreads("Abs", "Neg")),
	"every-abs":             misreads("Abs", "Neg"),
	"refuses-tile": when(func(run spec.Run, _ int) bool { return hasNode(run, "Tile") },
		func(context.Context, spec.Run, int) ([]spec.Tensor, error) { return nil, spec.Unsupportedf("no Tile") }),
}

func gated(t *testing.T, status int, command, build string, more ...string) report.Report {
	t.Helper()
	args := []string{command, "--profile=base", "--cases=300", "--adapter", self(build)}
	if command == "fuzz" {
		args = append(args, "--for=5m")
	}
	return search(t, status, t.TempDir(), append(args, more...)...)
}

func accepted(t *testing.T, build string) (flag string) {
	t.Helper()
	flag = "--known=" + filepath.Join(t.TempDir(), "known.json")
	gated(t, red, "run", build, flag, "--write-known")
	return flag
}

func newFindings(r report.Report) []report.Fault {
	return slices.DeleteFunc(report.Faults(r.Properties), func(f report.Fault) bool { return f.Known != "" })
}

func TestAnAcceptedFaultHidesNoneThatResemblesIt(t *testing.T) {
	for old, worse := range map[string]string{"int-maximum": "every-maximum", "neg-in-functions": "neg-and-every-if"} {
		t.Run(worse, func(t *testing.T) {
			known := accepted(t, old)
			if total := report.Sum(gated(t, green, "run", old, known).Properties...); total.Excused == 0 || total.ByCause > 0 {
				t.Errorf("at the recorded seed, %d of %d are excused by cause", total.ByCause, total.Excused)
			}
			if total := report.Sum(gated(t, green, "run", old, known, "--seed=2").Properties...); total.ByCause == 0 {
				t.Error("on another seed, nothing is said to be excused by cause")
			}
			for _, run := range [][]string{{"run", "--seed=1"}, {"run", "--seed=2"}, {"fuzz", "--seed=1"}} {
				found := newFindings(gated(t, red, run[0], worse, known, run[1]))
				if !slices.ContainsFunc(found, func(f report.Fault) bool { return f.IsRegression }) && run[1] == "--seed=1" && run[0] == "run" {
					t.Errorf("%q calls none of %d findings a regression", run, len(found))
				}
			}
			gated(t, red, "run", worse, known, "--write-known")
			gated(t, green, "run", worse, known)
		})
	}
}

func TestARecordExcusesNothingWithoutItsFault(t *testing.T) {
	known := accepted(t, "int-maximum")
	path := known[len("--known="):]
	emptied := regexp.MustCompile(`(?s)"faults": \[.*?\n \]`).ReplaceAllString(readFile(t, path), `"faults": []`)
	if err := os.WriteFile(path, []byte(emptied), 0o666); err != nil {
		t.Fatal(err)
	}
	mustContain(t, emptied, `"records"`)
	if total := report.Sum(gated(t, red, "run", "int-maximum", known).Properties...); total.Excused > 0 {
		t.Errorf("%d failures are excused", total.Excused)
	}
}

func TestThePreviousBuildJudgesWhatIsOld(t *testing.T) {
	since := "--since=" + self("int-maximum")
	for _, command := range []string{"run", "fuzz"} {
		if r := gated(t, green, command, "int-maximum", since, "--seed=1"); r.Verdict() != runner.Known {
			t.Errorf("%s of the same build is %s", command, r.Verdict())
		}
		gated(t, green, command, "sound", since, "--seed=1")
		gated(t, red, command, "every-maximum", since, "--seed=1")
	}
	gated(t, red, "run", "int-maximum-otherwise", since)
	conform(t, unchecked, "run", "--since=false")

	// Each reduced case still passes on the previous build.
	out := t.TempDir()
	conform(t, red, "run", "--profile=base", "--cases=300", "--adapter", self("int-maximum-and-abs"), since, "--out", out)
	conform(t, green, "replay", "--adapter", self("int-maximum"), out)
}

func TestACampaignDoesNotOutliveThePreviousBuildsExcuses(t *testing.T) {
	args := []string{"fuzz", "--profile=base", "--cases=200", "--seed=1", "--for=5m", "--adapter", self("int-maximum"), "--out", t.TempDir()}
	conform(t, green, append(slices.Clip(args), "--since", self("int-maximum"))...)
	conform(t, red, append(slices.Clip(args), "--since", self("mul-mostly"))...) // of the same name and version
	conform(t, green, append(slices.Clip(args), "--since", self("int-maximum"))...)
	conform(t, red, args...)
}

func TestACampaignStaysRedUntilItsRegressionIsReverted(t *testing.T) {
	const only = "--only=execution.arithmetic"
	known, out := "--known="+filepath.Join(t.TempDir(), "known.json"), t.TempDir()
	gated(t, red, "run", "scalar-abs", only, "--cases=1000", known, "--write-known")
	for _, step := range []struct {
		build  string
		status int
	}{{"every-abs", red}, {"every-abs", red}, {"scalar-abs", green}} {
		conform(t, step.status, "fuzz", "--profile=base", only, "--cases=1000", "--seed=1", "--for=5m", known,
			"--adapter", self(step.build), "--out", out)
	}
}

func TestTheBaselineListsARegressionAtAnAcceptedSite(t *testing.T) {
	known, before, after := accepted(t, "int-maximum"), t.TempDir(), t.TempDir()
	args := []string{"run", "--profile=base", "--cases=300", known, "--adapter"}
	search(t, green, before, append(slices.Clip(args), self("int-maximum"))...)
	search(t, red, after, append(slices.Clip(args), self("every-maximum"))...)
	if merged := search(t, red, t.TempDir(), "report", after, "--baseline", before); len(merged.Changes.New) == 0 {
		t.Error("nothing is new")
	}
}

func TestDeclaringMoreDoesNotOpenTheGate(t *testing.T) {
	known := accepted(t, "int-maximum-of-few-dtypes")
	gated(t, green, "run", "int-maximum", known)
	gated(t, red, "run", "every-maximum", known)
}

func TestRefusingWhatUsedToPassIsNotGreen(t *testing.T) {
	const only = "--only=execution.matches-model"
	known := "--known=" + filepath.Join(t.TempDir(), "known.json")
	args := []string{"run", only, "--cases=300", "--adapter"}
	search(t, green, t.TempDir(), append(slices.Clip(args), self("refuses-tile"))...)
	search(t, red, t.TempDir(), append(slices.Clip(args), self("int-maximum"), known, "--write-known")...)
	for _, gate := range []string{known, "--since=" + self("int-maximum")} {
		r := search(t, unchecked, t.TempDir(), append(slices.Clip(args), self("refuses-tile"), gate)...)
		mustContain(t, r.Properties[0].Reason, "used to pass")
	}
}

func TestAnUnsteadyFaultIsOldToItsOwnBuild(t *testing.T) {
	const only = "--only=execution.matches-model"
	for _, build := range []string{"mul-by-chance", "mul-mostly", "mul-after-sub"} {
		t.Run(build, func(t *testing.T) {
			gated(t, green, "run", build, only, "--jobs=1", "--since="+self(build))
			gated(t, red, "run", build, only, "--jobs=1", "--since="+self("sound"))
			known := "--known=" + filepath.Join(t.TempDir(), "known.json")
			gated(t, red, "run", build, only, "--jobs=1", known, "--write-known")
			gated(t, green, "run", build, only, "--jobs=1", known)
		})
	}
}

func TestThePreviousBuildEarnsNoCertificate(t *testing.T) {
	r := gated(t, green, "run", "scalar-abs", "--cases=1000", "--since="+self("scalar-abs"))
	if r.Certification.Issued || len(r.Certification.Withheld) != 1 {
		t.Errorf("got %+v", r.Certification)
	}
}

func TestARandomFaultIsIntermittentAndExcusesNoSteadyOne(t *testing.T) {
	known := "--known=" + filepath.Join(t.TempDir(), "known.json")
	found := newFindings(gated(t, red, "run", "mul-by-chance", known, "--write-known", "--jobs=1"))
	for _, f := range found {
		if f.Rate < 0.2 || f.Rate > 0.5 {
			t.Errorf("a fault of one run in three has the rate %v: %s", f.Rate, f.Summary)
		}
	}
	if len(found) > 2 {
		t.Errorf("it gives %d findings", len(found))
	}
	gated(t, green, "run", "mul-by-chance", known, "--jobs=1")
	gated(t, red, "run", "mul-by-chance-and-abs", known, "--jobs=1")
	gated(t, red, "run", "mul-and-abs-by-chance", known, "--jobs=1")
}
