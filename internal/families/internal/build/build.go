// Package build has the parts of graphs and functions that several families write.
package build

import (
	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// AddBoolArg gives the function a tensor of a dtype that nothing in it takes.
func AddBoolArg(f *pb.FunctionDef) string {
	f.Signature.InputArg = append(f.Signature.InputArg, &pb.OpDef_ArgDef{Name: "flag", Type: spec.Bool})
	return "flag"
}

// ReplaceInput changes one of the data inputs of n, and reports whether it has any.
func ReplaceInput(n *pb.NodeDef, choice int, change func(string) string) bool {
	data := len(subgraph.DataInputs(n))
	if data > 0 {
		n.Input[choice%data] = change(n.Input[choice%data])
	}
	return data > 0
}

// WithAttr sets an attr in attrs, which may be nil.
func WithAttr(attrs pb.Attrs, name string, value *pb.AttrValue) pb.Attrs {
	if attrs == nil {
		attrs = pb.Attrs{}
	}
	attrs[name] = value
	return attrs
}

// GraphVersion is the GraphDef version that TensorFlow 2.19 writes.
const GraphVersion = 2129

// Int64Attr is shared, and must not be changed.
var Int64Attr = pb.TypeAttr(spec.Int64)

// TransferDevices differ as in a partitioned graph: only then does TensorFlow
// expect that a Recv may be dead.
var TransferDevices = payload.ScriptDevices(&protocol.RuntimeScript{Devices: 2})

// ControlOf returns the control input that waits on the node of a tensor.
func ControlOf(tensor string) string {
	node, _, _ := subgraph.SplitBodyInput(tensor)
	return "^" + node
}

// FuncNamed returns the attr that names a function.
func FuncNamed(function string) *pb.AttrValue { return pb.FuncAttr(&pb.NameAttrList{Name: function}) }

// TransferAttrs returns the attrs that a _Send and its _Recv share.
func TransferAttrs(key, receiver string) pb.Attrs {
	return pb.Attrs{
		"send_device": pb.StringAttr(TransferDevices[0]), "recv_device": pb.StringAttr(receiver),
		"tensor_name": pb.StringAttr(key), "send_device_incarnation": pb.IntAttr(1),
	}
}
