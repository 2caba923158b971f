package lowering_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
)

const deadInput = "x = Const value=3\nno = Const value=false\ns = Switch x no\n"

func TestLoweredGraphsGive(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"names that clash with new ones": {`
			x = Const value=3
			y/_inputs = Neg x
			y/__/n = Neg y/_inputs
			y = f y/__/n
			def f a:int32 -> r:int32=n:y:0
			n = Neg a`, "[int32 -3]"},
		"dead for a function's dead result": {`
			x = Const value=3
			y = f x
			def f a:int32 -> r:int32=s:output_true:0
			no = Const value=false
			s = Switch a no:output:0`, "[dead]"},
		"no effect of a trigger in a dead call": {deadInput + `
			y = f s:1
			def f a:int32 -> r:int32=a ^fails
			t = ControlTrigger ^a
			no = Const value=false ^t
			fails = Assert no:output:0 no:output:0 T=[bool]`, "[dead]"},
		"a value despite a dead control return": {`
			x = Const value=3
			y = f x
			def f a:int32 -> r:int32=a ^n
			no = Const value=false
			s = Switch a no:output:0
			n = Neg s:output_true:0`, "[int32 3]"},
		"dead after a dead loop without variables": {deadInput + `
			gone = Identity s:1
			loop = While ^gone T=[] cond=stop body=nothing
			y = Identity x ^loop
			def stop -> r:bool=no:output:0
			no = Const value=false
			def nothing`, "[dead]"},
	} {
		t.Run(name, func(t *testing.T) {
			g := graphtext.Parse(test.text)
			before := proto.CloneOf(g)
			lowered, err := lowering.Lower(t.Context(), g, spec.LowerOptions{})
			if err != nil {
				t.Fatal(err)
			}
			if got, err := executor.Execute(t.Context(), spec.Run{Graph: lowered, Fetches: []string{"y"}}); err != nil || fmt.Sprint(got) != test.want {
				t.Errorf("got %v, %v; want %s", got, err, test.want)
			}
			if !proto.Equal(g, before) {
				t.Error("the input was changed")
			}
		})
	}
}

// callTree has depth functions, each of which calls the next once or twice.
func callTree(depth int, twice bool) string {
	var text strings.Builder
	text.WriteString("x = Const value=1\ny = f0 x\n")
	for i := range depth {
		fmt.Fprintf(&text, "def f%d a:int32 -> r:int32=last:r:0\n", i)
		if twice {
			fmt.Fprintf(&text, "first = f%d a\nlast = f%[1]d first:r:0\n", i+1)
		} else {
			fmt.Fprintf(&text, "last = f%d a\n", i+1)
		}
	}
	fmt.Fprintf(&text, "def f%d a:int32 -> r:int32=n:y:0\nn = Neg a", depth)
	return text.String()
}

func TestADeepChainKeepsNamesShort(t *testing.T) {
	lowered, err := lowering.Lower(t.Context(), graphtext.Parse(callTree(5000, false)), spec.LowerOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, n := range lowered.Node {
		if len(n.Name) > 200 {
			t.Fatalf("a name has %d bytes", len(n.Name))
		}
	}
	if got, err := executor.Execute(t.Context(), spec.Run{Graph: lowered, Fetches: []string{"y"}}); err != nil || fmt.Sprint(got) != "[int32 -1]" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAnExponentialTreeIsRefusedUnwritten(t *testing.T) {
	if _, err := lowering.Lower(t.Context(), graphtext.Parse(callTree(80, true)), spec.LowerOptions{}); !errors.Is(err, spec.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func TestAMisfitBranchIsRefusedByName(t *testing.T) {
	_, err := lowering.Lower(t.Context(), graphtext.Parse(`
		x = Const value=1
		y = If x x Tcond=int32 Tin=[int32] Tout=[int32] then_branch=f else_branch=g
		def f a:int32 -> r:int32=a
		def g a:int32`), spec.LowerOptions{})
	if spec.CodeOf(err) != spec.InvalidArgument || !strings.HasPrefix(err.Error(), `node "y": function "g" returns`) {
		t.Errorf("got %v", err)
	}
}

func TestEveryFunctionOnACycleStaysACall(t *testing.T) {
	g := graphtext.Parse(`
		x = Placeholder
		a = f x
		b = h x
		def f a:int32 -> r:int32=second:r:0
		first = g a
		second = h first:r:0
		def g a:int32 -> r:int32=n:r:0
		n = f a
		def h a:int32 -> r:int32=n:r:0
		n = g a`)
	if lowered, err := lowering.Lower(t.Context(), g, spec.LowerOptions{}); err != nil || !proto.Equal(lowered, g) {
		t.Errorf("got %v, %v", lowered, err)
	}
}
