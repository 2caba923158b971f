package impl_test

import (
	"errors"
	"fmt"
	"runtime"
	"testing"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

func TestLimitsHoldInTheAPI(t *testing.T) {
	const calls = "x = Const value=1\ny = f x\ndef f a:int32 -> r:int32=n:r:0\nm = g a\nn = g m:r:0\ndef g a:int32 -> r:int32=n:y:0\nn = Neg a"
	deep := graphtext.Parse("y = Const value=1")
	deep.Node[0].Attr["_a"] = pb.FuncAttr(&pb.NameAttrList{Attr: pb.Attrs{"b": pb.FuncAttr(&pb.NameAttrList{})}})
	// Each of these graphs holds sixteen tensors of 8 MiB at once.
	large := func(node string) *pb.GraphDef {
		text, sum := "x = Const value=1\n", "y = AddN"
		for i := range 16 {
			text, sum = text+fmt.Sprintf("n%d = %s\n", i, node), sum+fmt.Sprintf(" n%d", i)
		}
		g := graphtext.Parse(text + sum)
		for _, n := range g.Node {
			if n.Op == "Const" {
				n.Attr["value"].GetTensor().TensorShape = pb.NewShape(1 << 21)
			}
		}
		return g
	}
	for _, test := range []struct {
		limit          *limits.Limit
		g              *pb.GraphDef
		tooLow, enough int
		boundsLowering bool
	}{
		{limits.Nodes, graphtext.Parse(calls), 4, 5, true},
		{limits.Functions, graphtext.Parse(calls), 1, 2, true},
		{limits.InlinedNodes, graphtext.Parse(calls), 4, 20, true},
		{limits.CallDepth, graphtext.Parse(calls), 1, 2, true},
		{limits.AttrDepth, deep, 1, 2, true},
		{limits.Elements, large("Neg x"), 1<<21 - 1, 1 << 21, false},
		{limits.MemoryMiB, large("Neg x"), 32, 200, false},
		{limits.MemoryMiB, large("Const value=1"), 32, 200, false},
	} {
		before := test.limit.Get()
		for _, most := range []int{test.tooLow, test.enough} {
			_ = test.limit.Set(most)
			runtime.GC() // what earlier runs left would hide this one's growth
			_, err := impl.Reference{}.Execute(t.Context(), spec.Run{Graph: test.g, Fetches: []string{"y"}})
			errs := []error{err}
			if _, err = (impl.Reference{}).Lower(t.Context(), test.g, spec.LowerOptions{}); test.boundsLowering {
				errs = append(errs, err)
			}
			for _, err := range errs {
				isRefused := errors.Is(err, spec.ErrLimit) && spec.CodeOf(err) == spec.ResourceExhausted && test.limit.Caused(err)
				if most == test.tooLow && !isRefused || most == test.enough && err != nil {
					t.Errorf("%s=%d gives %v", test.limit.Name, most, err)
				}
			}
		}
		_ = test.limit.Set(before)
	}
}
