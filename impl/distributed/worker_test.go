package distributed

import (
	"context"
	"testing"

	"github.com/tfconform/conform/impl/distributed/internal/workerpb"
	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/spec/pb"
)

func TestAWorkerKeepsNothingForACallerThatHasLeft(t *testing.T) {
	for _, hasLeft := range []bool{false, true} {
		process, err := funcruntime.NewProcess(funcruntime.Config{Devices: []string{"a"}})
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		if hasLeft {
			cancel()
		}
		library := &pb.FunctionDefLibrary{Function: []*pb.FunctionDef{{Signature: &pb.OpDef{Name: "F"}}}}
		request := &workerpb.InstantiateRequest{Library: library, Function: &pb.NameAttrList{Name: "F"}, Device: "a"}
		err = (&Worker{process: process}).instantiate(ctx, request, &workerpb.Reply{})
		if isKept := process.Runtime("a").Body(0) != nil; err != nil || isKept == hasLeft {
			t.Errorf("the caller has left: %t; the instantiation is kept: %t; error %v", hasLeft, isKept, err)
		}
		cancel()
	}
}
