package executor_test

import (
	"fmt"
	"testing"

	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// assigned has a variable v, to which set gives 5 and then added 2 more.
const assigned = `
	five = Const value=5
	two = Const value=2
	v = VariableV2
	set = Assign v five
	added = AssignAdd set two
`

func TestReferencesAreReadPlainAndLowered(t *testing.T) {
	for name, test := range map[string]struct{ nodes, want string }{
		"after the control inputs": {"out = Neg v ^added", "[int32 -7]"},
		"by a fetch":               {"out = RefIdentity added", "[int32 7]"},
		"without a value":          {"w = VariableV2 \n out = RefIdentity w", "FAILED_PRECONDITION"},
		"not by a dead node": {`
			w = VariableV2
			no = Const value=false
			s = RefSwitch w no
			negated = Neg s:1
			out = Merge negated two`, "[int32 2]"},
		"by a branch": {`
			out = If two v Tcond=int32 Tin=[int32] Tout=[int32] then_branch=f else_branch=f ^added
			def f a:int32 -> r:int32=a`, "[int32 7]"},
		"by a function's result": {`
			out = f two
			def f a:int32 -> r:int32=put:output_ref:0
			own = VariableV2
			put = Assign own:ref:0 a`, "[int32 2]"},
		"after a Recv": {`
			got = RECV KEY=k
			more = AssignAdd added got
			sent = SEND two KEY=k
			merged = Merge v ^more
			out = AddV2 merged v ^sent`, "[int32 18]"},
	} {
		plain := withTransfers(assigned + test.nodes)
		declareScalars(plain)
		lowered, err := lowering.Lower(t.Context(), plain, spec.LowerOptions{})
		if err != nil {
			t.Fatal(name, err)
		}
		for form, g := range map[string]*pb.GraphDef{"plain": plain, "lowered": lowered} {
			values, err := executor.Execute(t.Context(), spec.Run{Graph: g, Fetches: []string{"out"}})
			got := fmt.Sprint(values)
			if err != nil {
				got = spec.CodeOf(err).String()
			}
			if got != test.want {
				t.Errorf("%s, %s: got %s, %v; want %s", name, form, got, err, test.want)
			}
		}
	}
}

func declareScalars(g *pb.GraphDef) {
	for n := range subgraph.EveryNode(g) {
		if n.Op == "VariableV2" {
			n.Attr["shape"] = pb.ShapeAttr(pb.NewShape())
		}
	}
}
