package protocol_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

func TestRepliesAreHeldToTheLimits(t *testing.T) {
	twoDeep := pb.Attrs{"a": pb.FuncAttr(&pb.NameAttrList{Attr: pb.Attrs{"b": pb.FuncAttr(&pb.NameAttrList{})}})}
	reply := &protocol.Response{Result: &protocol.Response_Lowered{Lowered: &pb.GraphDef{
		Node:    append(make([]*pb.NodeDef, 15_000), &pb.NodeDef{Attr: twoDeep, Name: string(bytes.Repeat([]byte("n"), 1<<20))}),
		Library: &pb.FunctionDefLibrary{Function: make([]*pb.FunctionDef, 2)},
	}}}
	for _, framing := range framings {
		wire := frame(t, framing, reply)
		for _, limit := range []*limits.Limit{limits.FileMiB, limits.InlinedNodes, limits.Functions, limits.AttrDepth, limits.MemoryMiB} {
			before := limit.Get()
			for most, want := range map[int]error{1: protocol.ErrTooLarge, before: nil} {
				_ = limit.Set(most)
				if err := protocol.NewReader(bytes.NewReader(wire)).Read(framing, &protocol.Response{}); !errors.Is(err, want) {
					t.Errorf("%s with %s=%d: got %v, want %v", framing, limit.Name, most, err, want)
				}
			}
			_ = limit.Set(before)
		}
	}
}
