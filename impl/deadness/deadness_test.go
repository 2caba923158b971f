package deadness_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/impl/deadness"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
)

func analyze(text string) (*graph.Graph, *deadness.Analysis) {
	g, err := graph.Import(graphtext.Parse(text))
	if err != nil {
		panic(err)
	}
	analysis, err := deadness.Analyze(context.Background(), g)
	if err != nil {
		panic(err)
	}
	return g, analysis
}

func ExampleAnalysis_Print() {
	g, analysis := analyze(`
		x = Placeholder
		p = Placeholder dtype=bool
		s = Switch x p
		ways = _SwitchN s:1 x num_outs=2
		m = Merge s:0 ways:0
		y = Sub m ways:1`)
	if err := analysis.Print(os.Stdout); err != nil {
		panic(err)
	}
	y, _ := g.Find("y")
	fmt.Println(analysis.Explain(y))
	// Output:
	// x: true
	// p: true
	// ^s: true
	// s:0: !p
	// s:1: p
	// ^ways: p
	// ways:0: p & x == 0
	// ways:1: p & x != 0
	// m:0: !p | x == 0
	// m:1: !p | x == 0
	// y: false
	// m:0 is live and ways:1 is dead when x = 0
}

func TestAskingAboutAMergeIsAnError(t *testing.T) {
	g, analysis := analyze("x = Placeholder\nm = Merge x x")
	m, _ := g.Find("m")
	if _, err := analysis.MayMismatch(m); spec.CodeOf(err) != spec.InvalidArgument {
		t.Errorf("got %v", err)
	}
}

func TestAnExitIsAsLiveAsItsLoop(t *testing.T) {
	_, analysis := analyze(`
		x = Placeholder
		p = Placeholder dtype=bool
		s = Switch x p
		enter = Enter s:1 frame_name=loop
		limit = Enter s:1 frame_name=loop is_constant=true
		merge = Merge enter next
		less = Less merge limit
		cond = LoopCond less
		sides = Switch merge cond
		step = AddV2 sides:1 limit
		next = NextIteration step
		exit = Exit sides:0
		same = AddV2 exit s:1
		other = AddV2 exit x`)
	// In the last iteration the constant Enter is live and the body is not.
	if got, want := analysis.Mismatching(), []string{"step", "other"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDeepDiamondsGetTheExactAnswer(t *testing.T) {
	const depth = 10_000
	var text strings.Builder
	text.WriteString("x = Placeholder\n")
	value := "x"
	for i := range depth {
		fmt.Fprintf(&text, "p%d = Placeholder dtype=bool\ns%[1]d = Switch %s p%[1]d\na%[1]d = Neg s%[1]d:%[3]d\n", i, value, i%2)
		value = fmt.Sprintf("s%d:%d", i, 1-i%2)
	}
	for i := depth - 1; i >= 0; i-- {
		fmt.Fprintf(&text, "m%d = Merge %s a%[1]d\n", i, value)
		value = fmt.Sprintf("m%d", i)
	}
	_, analysis := analyze(text.String() + "out = AddV2 m0 x")
	// Every Switch but the first has a live predicate beside data that may be dead.
	if got := analysis.Mismatching(); len(got) != depth-1 || slices.Contains(got, "out") {
		t.Errorf("%d nodes are flagged, the last %s", len(got), got[len(got)-1])
	}
}

// The diagram of a1&b1 | a2&b2 | ... is exponential if all a come before all b.
func TestPastItsBudgetTheAnalysisSaysMayMismatch(t *testing.T) {
	const pairs = 40
	var as, bs, sums strings.Builder
	forward, backward := "none", "none"
	for i := range pairs {
		fmt.Fprintf(&as, "a%d = Placeholder dtype=bool\nsa%[1]d = Switch x a%[1]d\n", i)
		fmt.Fprintf(&bs, "b%d = Placeholder dtype=bool\nsb%[1]d = Switch sa%[1]d:1 b%[1]d\n", i)
		fmt.Fprintf(&sums, "f%d = Merge %s sb%[1]d:1\nr%[1]d = Merge %[3]s sb%[4]d:1\n", i, forward, backward, pairs-1-i)
		forward, backward = fmt.Sprintf("f%d", i), fmt.Sprintf("r%d", i)
	}
	_, analysis := analyze("x = Placeholder\nno = Const value=false\nnever = Switch x no\nnone = Identity never:1\n" +
		as.String() + bs.String() + sums.String() + fmt.Sprintf("same = Sub %s %s\nitself = Sub %[1]s %[1]s\ndiffers = Sub %[1]s x", forward, backward))
	got := analysis.Mismatching()
	if !slices.Contains(got, "differs") || !slices.Contains(got, "same") || slices.Contains(got, "itself") {
		t.Errorf("got %v", got)
	}
}

func TestTwoToBoolsOfOneTensorAgree(t *testing.T) {
	_, analysis := analyze(`
		x = Placeholder
		copy = Identity x
		p = ToBool x
		q = ToBool copy
		s = Switch x p
		t = Switch x q
		same = Sub s t
		differs = Sub s t:1`)
	if got := analysis.Mismatching(); !slices.Equal(got, []string{"differs"}) {
		t.Errorf("got %v", got)
	}
}

func TestAWideSwitchIsExactInAnyOrder(t *testing.T) {
	const ways = 5000
	var ports strings.Builder
	for i := range ways {
		fmt.Fprintf(&ports, " s:%d", i*1237%ways)
	}
	_, analysis := analyze(fmt.Sprintf("x = Placeholder\ns = _SwitchN x x num_outs=%d\nm = Merge%s\nout = Sub m x", ways, &ports))
	if got := analysis.Mismatching(); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestOneIndexOrConstantIsOneCondition(t *testing.T) {
	_, analysis := analyze(`
		x = Placeholder
		first = _SwitchN x x num_outs=3
		second = _SwitchN x x num_outs=3
		alike = Sub first:1 second:1
		unlike = Sub first:1 second:2
		yes = Const value=true
		s = Switch x yes
		taken = Sub s:1 x
		untaken = Sub s:0 x`)
	if got := analysis.Mismatching(); !slices.Equal(got, []string{"unlike", "untaken"}) {
		t.Errorf("flagged %q", got)
	}
}

func TestPrintedDisjunctionsKeepTheirParentheses(t *testing.T) {
	_, analysis := analyze(`
		x = Placeholder
		p = Placeholder dtype=bool
		q = Placeholder dtype=bool
		r = Placeholder dtype=bool
		sp = Switch x p
		sq = Switch x q
		either = Merge sp:1 sq:1
		neither = Merge sp:0 sq:0
		a = Switch either r
		b = Switch neither r
		choice = Merge a:1 b:0`)
	var text strings.Builder
	if err := analysis.Print(&text); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"a:1: (p | q) & r\n", "choice:0: (p | q) & r | (!p | !q) & !r\n"} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("%q is not in\n%s", want, &text)
		}
	}
}

func TestAnalysisStopsWithItsContext(t *testing.T) {
	g, _ := analyze("x = Placeholder")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := deadness.Analyze(ctx, g); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
