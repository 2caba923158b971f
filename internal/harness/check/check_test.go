package check

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

// A variant is the reference, after edits to what it executes or has lowered.
type variant struct {
	impl.Reference
	executes, lowered func(*pb.NodeDef) *pb.NodeDef
	flagsNothing      bool
	failsOnIf         bool
	hashesOrder       bool
}

func (variant) Describe() spec.Description { return spec.Description{Name: "variant"} }

func (v variant) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	if v.executes != nil {
		run.Graph = editNodes(run.Graph, v.executes)
	}
	return v.Reference.Execute(ctx, run)
}

func (v variant) Lower(ctx context.Context, g *pb.GraphDef, opts spec.LowerOptions) (*pb.GraphDef, error) {
	if v.failsOnIf && slices.ContainsFunc(g.Node, func(n *pb.NodeDef) bool { return n.Op == "If" && n.Attr["_XlaMustCompile"] == nil }) {
		return nil, spec.Errorf(spec.Internal, "an If")
	}
	g, err := v.Reference.Lower(ctx, g, opts)
	if err == nil && v.lowered != nil {
		g = editNodes(g, v.lowered)
	}
	return g, err
}

func (v variant) MayMismatch(ctx context.Context, g *pb.GraphDef) ([]string, error) {
	if v.flagsNothing {
		return nil, nil
	}
	return v.Reference.MayMismatch(ctx, g)
}

func (v variant) HashFunction(ctx context.Context, f *pb.FunctionDef) (uint64, error) {
	if v.hashesOrder && len(f.NodeDef) > 0 {
		return uint64(len(f.NodeDef[0].Name)), nil
	}
	return v.Reference.HashFunction(ctx, f)
}

// on edits a copy of the nodes that have this op.
func on(op string, edit func(*pb.NodeDef)) func(*pb.NodeDef) *pb.NodeDef {
	return func(n *pb.NodeDef) *pb.NodeDef {
		if n.Op == op {
			n = proto.CloneOf(n)
			edit(n)
		}
		return n
	}
}

func swapInputs(n *pb.NodeDef) { n.Input[0], n.Input[1] = n.Input[1], n.Input[0] }

func checked(t *testing.T, implementation any, g *pb.GraphDef) *Result {
	t.Helper()
	return Graph(t.Context(), property.NewSubject(implementation, time.Minute), g, Options{Cases: DefaultCases, Seed: 1, RunTimeout: 2 * time.Second})
}

// chain adds step to the tensor from, count times, in nodes named by prefix.
func chain(prefix, from, step, port string, count int) string {
	text := ""
	for i := 1; i <= count; i++ {
		text += fmt.Sprintf("%s%d = AddV2 %s %s\n", prefix, i, from, step)
		from = fmt.Sprintf("%s%d%s", prefix, i, port)
	}
	return text
}

// model has, among 500 nodes, one Sub in a function and one Maximum behind ops that cannot run.
var model = graphtext.Parse("x = Placeholder\nk = Placeholder\np = Placeholder dtype=bool\n" + chain("a", "x", "k", "", 150) + `
	odd = PopulationCount a150
	wide = Cast odd SrcT=uint8 DstT=int32
	most = Maximum wide k
	y = If p most k Tcond=bool Tin=[int32,int32] Tout=[int32] then_branch=f else_branch=g
	s = Switch x p
	mismatch = AddV2 s:1 k
	` + chain("b", "y", "k", "", 150) + "def g a:int32 b:int32 -> r:int32=a\ndef f a:int32 b:int32 -> r:int32=d100:z:0\n" +
	chain("c", "a", "b", ":z:0", 100) + "sub = Sub c100:z:0 b\n" + chain("d", "sub:z:0", "b", ":z:0", 100))

func TestADifferenceIsReducedToItsCause(t *testing.T) {
	for name, test := range map[string]struct {
		variant
		property, op string
		mostNodes    int
	}{
		"an op in a function": {variant{executes: on("Sub", swapInputs)}, matchesModel, "Sub", 3},
		"an op behind one without a kernel": {
			variant{executes: on("Maximum", func(n *pb.NodeDef) { n.Op = "Minimum" })}, matchesModel, "Maximum", 3,
		},
		"the branches of an If": {variant{executes: on("If", func(n *pb.NodeDef) {
			n.Attr["then_branch"], n.Attr["else_branch"] = n.Attr["else_branch"], n.Attr["then_branch"]
		})}, matchesModel, "If", 5},
		"an op of lowered graphs": {variant{executes: on("ToBool", func(n *pb.NodeDef) { n.Op = "LogicalNot" })}, runsLowered, "ToBool", 16},
		"a lowered value":         {variant{lowered: on("Sub", swapInputs)}, preservesResults, "Sub", 3},
		"a lowered edge":          {variant{lowered: on("Merge", func(n *pb.NodeDef) { n.Input[0] = "gone" })}, wellFormed, "If", 4},
		"an error in lowering":    {variant{failsOnIf: true}, preservesResults, "If", 4},
		"deadness":                {variant{flagsNothing: true}, conservative, "Switch", 4},
		"a hash":                  {variant{hashesOrder: true}, "function.hash-follows-equality", "Sub", 201},
	} {
		t.Run(name, func(t *testing.T) {
			r := checked(t, test.variant, model)
			finding := r.tally(test.property).Finding
			if r.Verdict != runner.Fail || finding == nil {
				t.Fatalf("the verdict is %s: %s", r.Verdict, r.Message)
			}
			if shown := fmt.Sprint(finding.Case.Graph, finding.Case.Messages); finding.Nodes > test.mostNodes || !strings.Contains(shown, `"`+test.op+`"`) {
				t.Errorf("the finding has %d nodes, want %d with the op %s:\n%s", finding.Nodes, test.mostNodes, test.op, finding.Show())
			}
			dir := t.TempDir() + "/case"
			if err := corpus.Write(dir, finding.Case); err != nil {
				t.Fatal(err)
			}
			saved, err := corpus.Read(dir)
			if err == nil {
				err = oracles.CanReplay(saved)
			}
			if err != nil {
				t.Fatal(err)
			}
			for implementation, want := range map[any]property.Status{&test.variant: property.Failed, impl.Reference{}: property.Passed} {
				if o, _ := oracles.Replay(t.Context(), property.NewSubject(implementation, 0), saved, nil); o.Status != want {
					t.Errorf("replayed on %T: %+v", implementation, o)
				}
			}
		})
	}
}

func gaps(r *Result) string { return fmt.Sprint(r.NotChecked) }

// Each variant is right too, where the graph leaves a result open.
func TestWhatIsOpenRaisesNoAlarm(t *testing.T) {
	const floats = "x = Placeholder dtype=float32\nsum = AddV2 x x T=float32\n"
	const variable = "x = Placeholder\nv = VarHandleOp shared_name=v\nset = AssignVariableOp v x\nold = ReadVariableOp v\ny = AddV2 old x ^set"
	for name, test := range map[string]struct {
		text     string
		executes func(*pb.NodeDef) *pb.NodeDef
	}{
		"two live inputs of a Merge": {"x = Placeholder\none = Const value=1\nn = AddV2 x one\nm = Merge x n\nother = Neg x", on("Merge", swapInputs)},
		"an unordered write": {variable, on("AssignVariableOp", func(n *pb.NodeDef) {
			if n.Name == "set" {
				n.Input = append(n.Input, "^old")
			}
		})},
		"rounding before a step": {
			floats + "e = Exp x T=float32\nback = Log e T=float32\nsame = Equal back x T=float32\nstep = Floor back T=float32",
			on("Log", func(n *pb.NodeDef) { n.Op, n.Input[0] = "Identity", "x" }),
		},
		"the larger of NaN and a number": {
			floats + "zero = Sub x x T=float32\nnan = RealDiv zero zero T=float32\ny = Maximum nan x T=float32",
			on("RealDiv", func(n *pb.NodeDef) { n.Op = "DivNoNan" }),
		},
	} {
		g := graphtext.Parse(test.text)
		for _, n := range g.Node {
			if n.Op == "VarHandleOp" {
				n.Attr["shape"] = pb.ShapeAttr(pb.NewShape())
			}
		}
		if r := checked(t, variant{executes: test.executes}, g); r.Verdict != Partial || r.Executed == 0 {
			t.Errorf("%s: %s after %d nodes: %s; gaps: %s", name, r.Verdict, r.Executed, r.Message, gaps(r))
		}
	}
}

// These have datasets, gradients, lists that nothing reads, variables, or a loop that may not end.
var partialCases = regexp.MustCompile(`/(data_.*|symgrad_.*|grad_while|grad_cond_in_while|list_scan|` +
	`v1_variable_in_loop|variable_in_cond|while_with_cond)$`)

func TestTheCorpusPassesAndRuns(t *testing.T) {
	for _, c := range corpus.BuiltIn() {
		if !strings.Contains(c.Name, "traced") {
			continue
		}
		r := checked(t, variant{}, c.Graph)
		want := runner.Pass
		if partialCases.MatchString(c.Name) {
			want = Partial
		}
		if r.Verdict != want || r.Executed == 0 {
			t.Errorf("%s: %s after %d nodes: %s; gaps: %s", c.Name, r.Verdict, r.Executed, r.Message, gaps(r))
		}
	}
}

func TestFileOpsAreNeverSent(t *testing.T) {
	g := graphtext.Parse(`
		name = Placeholder dtype=string
		text = ReadFile name
		twice = Add text text T=string
		call = f twice
		def f a:string -> r:string=joined:z:0 ^write
		joined = Add a a T=string
		write = WriteFile a joined:z:0
		def uncalled a:string -> r:string=read:contents:0
		read = ReadFile a`)
	var sent []string
	r := checked(t, variant{executes: func(n *pb.NodeDef) *pb.NodeDef { sent = append(sent, n.Op); return n }}, g)
	if slices.Contains(sent, "ReadFile") || slices.Contains(sent, "WriteFile") || !slices.Contains(sent, "Add") {
		t.Errorf("these ops were executed: %v", sent)
	}
	for _, want := range []string{`execution of "text"`, `execution of "call": WriteFile is never executed`} {
		if r.Verdict != Partial || !strings.Contains(gaps(r), want) {
			t.Errorf("the verdict is %s, and the gaps lack %q: %s", r.Verdict, want, gaps(r))
		}
	}
}

func TestInvalidOrPartial(t *testing.T) {
	const call = "x = Placeholder\ny = f x\n"
	for _, test := range []struct {
		text    string
		verdict runner.Verdict
		says    string
	}{
		{"y = Neg x", Invalid, `node "y": input "x" names nothing`},
		{call, Invalid, `node "y": "f" is neither`},
		{call + "def f a:int32 -> r:int32=n:y:0\nn = Neg b", Invalid, `node "y": function "f": node "n": input "b"`},
		{"def f a:int32 -> r:bool=a", Invalid, `function "f": result "r" is bool`},
		{"x = Placeholder\ny = Custom nothing", Invalid, `input "nothing" names nothing`},
		{"x = Placeholder\ny = NoOp\ny = Custom", Invalid, "the name is used twice"},
		{"x = Placeholder\ny = Custom\nz = Sub y", Invalid, `node "z": too few inputs`},
		{"y = Custom", Invalid, `"Custom" is neither`},
		{"x = Placeholder\nn = Neg x\ny = Custom n\nz = Neg y", Partial, `anything of "y": op Custom is unknown`},
		{call + "def f a:int32 -> r:int32=n:y:0\nn = Custom a", Partial, `lowering of "y": "Custom" is neither`},
		{"x = Placeholder\ndef unused a:int32 -> r:bool=a", Partial, `of "unused": result "r" is bool`},
		{"x = Placeholder\ne = Enter x frame_name=l\ny = AddV2 e x", Partial, `deadness and execution of "y": it runs in loop`},
	} {
		if r := checked(t, impl.Reference{}, graphtext.Parse(test.text)); r.Verdict != test.verdict || !strings.Contains(r.Message+gaps(r), test.says) {
			t.Errorf("%s\ngives %s: %s%s\nwant %s: %s", test.text, r.Verdict, r.Message, gaps(r), test.verdict, test.says)
		}
	}
}

func TestAFunctionThatNothingCallsIsRun(t *testing.T) {
	g := graphtext.Parse("def f a:int32 b:int32 -> r:int32=n:z:0\nn = Sub a b")
	if r := checked(t, variant{executes: on("Sub", swapInputs)}, g); r.Verdict != runner.Fail {
		t.Errorf("the verdict is %s; gaps: %s", r.Verdict, gaps(r))
	}
}

func TestInputsFitTheirBudget(t *testing.T) {
	var in inputs
	for range 12 {
		in.value("x", spec.Bool, pb.NewShape(math.MaxInt64, -1, 1<<40), false)
	}
	if in.spent > mostInAll+100 || in.spent < mostInOne {
		t.Errorf("%d elements were generated", in.spent)
	}
}

// FuzzGraph checks that the reference is never found to differ from itself, whatever the graph.
func FuzzGraph(f *testing.F) {
	for _, c := range corpus.BuiltIn() {
		if wire, err := proto.Marshal(c.Graph); err == nil && len(wire) < 1500 {
			f.Add(wire)
		}
	}
	defer limits.Elements.Set(limits.Elements.Get()) //nolint:errcheck // it is in range
	_ = limits.Elements.Set(1 << 12)
	f.Fuzz(func(t *testing.T, wire []byte) {
		def := &pb.GraphDef{}
		if limits.Unmarshal(wire, def, limits.Nodes) != nil {
			return
		}
		r := Graph(t.Context(), property.NewSubject(impl.Reference{}, time.Minute), def, Options{Cases: 2, RunTimeout: 10 * time.Millisecond})
		if r.Verdict == runner.Fail {
			t.Fatalf("%s\n%v", r.Message, def)
		}
	})
}
