package pb_test

import (
	"fmt"

	"github.com/tfconform/conform/spec/pb"
)

func Example() {
	node := &pb.NodeDef{Name: "x", Op: "Placeholder", Attr: pb.Attrs{
		"dtype": pb.TypeAttr(pb.DataType_DT_FLOAT),
		"shape": pb.ShapeAttr(pb.NewShape(-1, 3)),
	}}
	fmt.Println(node.Attr["dtype"].GetType(), node.Attr["shape"].GetShape().Dim[1].Size)
	// Output: DT_FLOAT 3
}
