package wrong

import (
	"slices"

	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func isUnknown(dim *pb.TensorShapeProto_Dim) bool { return dim.GetSize() < 0 }

// LoopKeepsEntryShape fills in the unknown dimensions of a While's output_shapes from its inputs, from rank 2 on.
func LoopKeepsEntryShape(n *node) {
	if n.class != flow.While {
		return
	}
	for i, shape := range n.attrs["output_shapes"].GetList().GetShape() {
		if i < len(n.in) && len(shape.GetDim()) > 1 && slices.ContainsFunc(shape.GetDim(), isUnknown) {
			value{n, i}.intercept(func(c *call) spec.Tensor { return refit(c.in[0], c.in[1].Shape()) }, n.in[i])
		}
	}
}

// UnknownDimensionNeverStretches compiles a broadcast as if a Placeholder's unknown dimension could not be 1.
func UnknownDimensionNeverStretches(n *node) {
	if !n.broadcasts() {
		return
	}
	declared := [][]*pb.TensorShapeProto_Dim{n.operand(0).declaredDims(), n.operand(1).declaredDims()}
	if !slices.ContainsFunc(slices.Concat(declared...), isUnknown) {
		return
	}
	n.onResults(func(c *call) {
		for i, operand := range c.in {
			stretched := c.out[0].Shape()[max(0, rank(c.out[0])-rank(operand)):]
			for axis := range min(len(declared[i]), len(stretched)) {
				if isUnknown(declared[i][axis]) && operand.Shape()[axis] != stretched[axis] {
					c.err = spec.Errorf(spec.InvalidArgument, "shapes %v and %v differ", operand.Shape(), stretched)
				}
			}
		}
	})
}

func (v value) declaredDims() []*pb.TensorShapeProto_Dim {
	if !v.isFed || v.original.Op() != "Placeholder" {
		return nil
	}
	return v.original.Attr("shape").GetShape().GetDim()
}
