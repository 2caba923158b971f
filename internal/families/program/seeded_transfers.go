package program

import (
	"slices"
	"strconv"

	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// SendAndReceive cuts, in place, some of the edges out of top-level nodes that give one
// tensor of the dtype T, and bridges each with a _Send and a _Recv. It returns false if it
// cuts none, or if the graph has wiring, where a Recv would be in another frame or too live.
func (v Seeded) SendAndReceive(run *spec.Run) bool {
	nodes, random := run.Graph.Node, v.random(0)
	if hasWiring(run.Graph) {
		return false
	}
	for i, source := range nodes {
		dtype := source.Attr["dtype"]
		if slices.Contains(dtypeKeepers, source.Op) {
			dtype = source.Attr["T"]
		}
		if dtype == nil || random.IntN(2) == 0 {
			continue
		}
		key := strconv.Itoa(i)
		send := &pb.NodeDef{Name: "send_" + key, Op: "_Send", Input: []string{source.Name}, Attr: build.TransferAttrs(key, build.TransferDevices[0])}
		recv := &pb.NodeDef{Name: "recv_" + key, Op: "_Recv", Attr: build.TransferAttrs(key, build.TransferDevices[0])}
		send.Attr["T"], recv.Attr["tensor_type"] = dtype, dtype
		for _, reader := range nodes {
			if at := slices.Index(reader.Input, source.Name); at >= 0 {
				reader.Input[at] = recv.Name
				run.Graph.Node, run.Targets = slices.Concat([]*pb.NodeDef{recv}, run.Graph.Node, []*pb.NodeDef{send}), append(run.Targets, send.Name)
				break
			}
		}
	}
	return len(run.Graph.Node) > len(nodes)
}

var dtypeKeepers = []string{"AddV2", "Sub", "Mul", "Neg", "AddN", "Identity"}

// hasWiring reports whether a top-level node could be dead.
func hasWiring(g *pb.GraphDef) bool {
	return slices.ContainsFunc(g.Node, func(n *pb.NodeDef) bool { return n.Op == "Switch" || n.Op == "_SwitchN" })
}
