// Command opgen writes the table of op signatures from TensorFlow's registry:
//
//	ADAPTER --list-ops | go run ./internal/cmd/opgen > spec/ops/ops.binpb
//
// ADAPTER is the path that "conform adapter list" prints for tensorflow.
package main

import (
	"errors"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec/pb"
)

func main() {
	if err := generate(os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func generate(in io.Reader, out io.Writer) error {
	wire, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	list := &pb.OpList{}
	if err := proto.Unmarshal(wire, list); err != nil {
		return err
	}
	if len(list.Op) == 0 {
		return errors.New("standard input lists no op")
	}
	slices.SortFunc(list.Op, func(a, b *pb.OpDef) int { return strings.Compare(a.Name, b.Name) })
	for _, op := range list.Op {
		dropProse(op)
	}
	if wire, err = (proto.MarshalOptions{Deterministic: true}).Marshal(list); err != nil {
		return err
	}
	_, err = out.Write(wire)
	return err
}

func dropProse(op *pb.OpDef) {
	op.Summary, op.Description = "", ""
	if op.Deprecation != nil {
		op.Deprecation.Explanation = ""
	}
	for _, arg := range slices.Concat(op.InputArg, op.OutputArg) {
		arg.Description = ""
	}
	for _, attr := range op.Attr {
		attr.Description = ""
	}
}
