package dataset

import (
	"strconv"
	"strings"

	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A nodeWriter writes the nodes of a graph, or of a function if it has a definition.
type nodeWriter struct {
	nodes []*pb.NodeDef
	def   *pb.FunctionDef
}

// add returns the first output of the new node, or else what stands for it in build.ControlOf.
func (w *nodeWriter) add(op string, attrs pb.Attrs, inputs ...string) string {
	n, signature := &pb.NodeDef{Name: strings.TrimSuffix(op, "Dataset") + "_" + strconv.Itoa(len(w.nodes)), Op: op, Attr: attrs, Input: inputs}, ops.Lookup(op)
	w.nodes = append(w.nodes, n)
	if w.def == nil {
		return n.Name + ":0"
	}
	w.def.NodeDef = w.nodes
	w.def.Signature.IsStateful = w.def.Signature.IsStateful || signature.Def.IsStateful
	if len(signature.Outputs) == 0 {
		return n.Name
	}
	return n.Name + ":" + signature.Outputs[0].Name + ":0"
}

func (w *nodeWriter) constant(value spec.Tensor) string {
	return w.add("Const", pb.Attrs{"dtype": pb.TypeAttr(value.DType()), "value": pb.TensorAttr(value.Proto())})
}

func (w *nodeWriter) counter() string {
	return w.add("VarHandleOp", pb.Attrs{"dtype": build.Int64Attr, "shape": pb.ShapeAttr(pb.NewShape()), "shared_name": pb.StringAttr("calls")})
}

func (w *nodeWriter) returns(dtype spec.DType, tensor string) {
	name := "y" + strconv.Itoa(len(w.def.Ret))
	w.def.Signature.OutputArg = append(w.def.Signature.OutputArg, &pb.OpDef_ArgDef{Name: name, Type: dtype})
	w.def.Ret[name] = tensor
}

func (w *nodeWriter) returnsControl(tensor string) {
	name := "done" + strconv.Itoa(len(w.def.ControlRet))
	w.def.Signature.ControlOutput = append(w.def.Signature.ControlOutput, name)
	w.def.ControlRet[name] = build.ControlOf(tensor)[1:]
}

func newFunctionWriter(name string) nodeWriter {
	return nodeWriter{def: &pb.FunctionDef{Signature: &pb.OpDef{Name: name}, Ret: map[string]string{}, ControlRet: map[string]string{}}}
}

// nthOutput turns the first tensor of a list output into another.
func nthOutput(first string, n int) string { return first[:len(first)-1] + strconv.Itoa(n) }
