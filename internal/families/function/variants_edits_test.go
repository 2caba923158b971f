package function

import (
	"slices"
	"testing"

	"github.com/tfconform/conform/spec/pb"
)

func TestAnEditFindsItsPlaceOrDeclinesAfterAnyOther(t *testing.T) {
	rows := slices.Concat(keepingEdits, openEdits, changingEdits)
	for _, first := range rows {
		for _, second := range rows {
			t.Run(first.what+", then "+second.what, func(t *testing.T) {
				f := &pb.FunctionDef{
					Signature: &pb.OpDef{Name: "f", OutputArg: []*pb.OpDef_ArgDef{{Name: "r0"}}},
					NodeDef:   []*pb.NodeDef{{Name: "n", Op: "Const"}},
					Ret:       map[string]string{"r0": "n:output:0"},
				}
				first.apply(f, 1)
				before := f.String()
				if !second.apply(f, 1) && f.String() != before {
					t.Error("the second edit declines, but changes the function")
				}
			})
		}
	}
}
