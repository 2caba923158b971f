package check

// What TensorFlow refuses although the reference's import takes it.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// consumerVersion is the graph version of TensorFlow 2.19.1.
const consumerVersion = 2129

func refusalf(format string, args ...any) error {
	return spec.Errorf(spec.InvalidArgument, format, args...)
}

func checkRefusals(def *pb.GraphDef) error {
	if err := checkVersions(def.GetVersions()); err != nil {
		return err
	}
	names := make(map[string]bool, len(def.GetNode()))
	for _, n := range def.GetNode() {
		names[n.GetName()] = true
	}
	for _, n := range def.GetNode() {
		err := cmp.Or(
			checkName(n.GetName()), checkColocation(n, names),
			checkRemoved(n.GetOp(), def.GetVersions().GetProducer()), checkAttrs(n))
		if err != nil {
			return spec.AtNode(n.GetName(), err)
		}
	}
	for _, f := range def.GetLibrary().GetFunction() {
		for _, n := range f.GetNodeDef() {
			if err := checkAttrs(n); err != nil {
				return fmt.Errorf("function %q: %w", f.GetSignature().GetName(), spec.AtNode(n.Name, err))
			}
		}
	}
	return nil
}

func checkVersions(versions *pb.VersionDef) error {
	switch {
	case versions.GetProducer() < 0:
		return refusalf("its producer version is negative")
	case versions.GetMinConsumer() > consumerVersion:
		return refusalf("its min_consumer version is %d, and TensorFlow 2.19 has %d",
			versions.MinConsumer, consumerVersion)
	case slices.Contains(versions.GetBadConsumers(), consumerVersion):
		return refusalf("its bad_consumers list TensorFlow 2.19")
	}
	return nil
}

var namePartStart = regexp.MustCompile(`^[A-Za-z0-9.]`)

// checkName leaves the other characters, and an empty name, to the reference's import.
func checkName(name string) error {
	for part := range strings.SplitSeq(name, ">") {
		if name != "" && !namePartStart.MatchString(part) {
			return refusalf(`TensorFlow needs a letter, a digit or a dot at the start of a name and after each ">"`)
		}
	}
	return nil
}

func checkColocation(n *pb.NodeDef, names map[string]bool) error {
	for _, group := range n.GetAttr()["_class"].GetList().GetS() {
		other, isNode := strings.CutPrefix(string(group), "loc:@")
		if isNode && !names[other] {
			return refusalf("_class places it with node %q, which the graph lacks", other)
		}
	}
	return nil
}

func checkRemoved(op string, producer int32) error {
	signature := ops.Lookup(op)
	if signature == nil {
		return nil
	}
	if removal := signature.Def.GetDeprecation(); removal != nil && producer >= removal.GetVersion() {
		return refusalf("op %s was removed in graph version %d, and the graph has %d",
			op, removal.GetVersion(), producer)
	}
	return nil
}

func checkAttrs(n *pb.NodeDef) error {
	switch n.GetOp() {
	case "Const":
		return checkConst(n.Attr["dtype"].GetType(), n.Attr["value"].GetTensor())
	case "Placeholder", "PlaceholderWithDefault":
		shape := dimensions(n.Attr["shape"].GetShape())
		if slices.ContainsFunc(shape, func(size int) bool { return size < -1 }) {
			return refusalf("its shape has a size below -1")
		}
		return checkRank(shape)
	}
	return nil
}

func checkRank(shape []int) error {
	if len(shape) > mostDimensions {
		return refusalf("its shape has %d dimensions, and TensorFlow takes at most %d", len(shape), mostDimensions)
	}
	return nil
}

// elementBytes has the dtypes of a fixed size that a spec.Tensor cannot hold.
var elementBytes = map[spec.DType]int{
	pb.DataType_DT_HALF: 2, pb.DataType_DT_BFLOAT16: 2,
	pb.DataType_DT_COMPLEX64: 8, pb.DataType_DT_COMPLEX128: 16,
	pb.DataType_DT_QINT8: 1, pb.DataType_DT_QINT16: 2, pb.DataType_DT_QINT32: 4,
	pb.DataType_DT_QUINT8: 1, pb.DataType_DT_QUINT16: 2,
	pb.DataType_DT_FLOAT8_E5M2: 1, pb.DataType_DT_FLOAT8_E4M3FN: 1,
}

// checkConst decodes only raw content: listed values fit any shape, and may stand for
// far more memory than the file has.
func checkConst(dtype spec.DType, t *pb.TensorProto) error {
	shape := dimensions(t.GetTensorShape())
	count, err := spec.CountElements(shape)
	if err = cmp.Or(err, checkRank(shape)); err != nil || t == nil {
		return err
	}
	if dtype != pb.DataType_DT_INVALID && dtype != t.Dtype { // else it is a function's attr
		return refusalf("its dtype is %s, but its value is %s", spec.DTypeName(dtype), spec.DTypeName(t.Dtype))
	}
	if len(t.TensorContent) == 0 || count == 0 {
		return nil
	}
	if size := elementBytes[t.Dtype]; size > 0 && size*count != len(t.TensorContent) {
		return refusalf("%d bytes of tensor_content do not make a %s tensor of shape %v",
			len(t.TensorContent), spec.DTypeName(t.Dtype), shape)
	}
	if _, err := spec.TensorFromProto(t); !errors.Is(err, spec.ErrUnsupported) {
		return err
	}
	return nil
}

func checkOutputShapes(g *graph.Graph) error {
	for id := range graph.ID(g.Len()) {
		n := g.Node(id)
		declared := n.Def().GetAttr()["_output_shapes"].GetList()
		if declared != nil && len(declared.Shape) < len(n.OutputTypes()) {
			return n.Errorf(spec.InvalidArgument, "it has %d outputs, but _output_shapes has shapes for %d",
				len(n.OutputTypes()), len(declared.Shape))
		}
	}
	return nil
}
