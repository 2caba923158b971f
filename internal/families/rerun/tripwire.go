package rerun

import (
	"maps"
	"slices"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A tripwire is an op beside a program that fails a run, or lets it pass, as a feed of its own says.
// Few programs fail on some feeds and not on others.
type tripwire struct {
	op             string
	attrs          pb.Attrs
	feed           string // the name of its Placeholder
	safe, tripping spec.Tensor
	// operands has a constant for each input, or Dead for the feed.
	operands []spec.Tensor
}

var int32Type = pb.TypeAttr(spec.Int32)

var tripwires = []*tripwire{
	{
		op: "Assert", attrs: pb.Attrs{"T": pb.TypesAttr(spec.Int32)},
		feed: "trip_condition", safe: spec.Scalar(true), tripping: spec.Scalar(false),
		operands: []spec.Tensor{spec.Dead, spec.Scalar[int32](7)},
	},
	{
		op: "FloorDiv", attrs: pb.Attrs{"T": int32Type},
		feed: "trip_divisor", safe: spec.Scalar[int32](2), tripping: spec.Scalar[int32](0),
		operands: []spec.Tensor{spec.Scalar[int32](7), spec.Dead},
	},
	{
		op: "GatherV2", attrs: pb.Attrs{"Tparams": int32Type, "Tindices": int32Type, "Taxis": int32Type},
		feed: "trip_index", safe: spec.Scalar[int32](1), tripping: spec.Scalar[int32](2),
		operands: []spec.Tensor{spec.Vector[int32](7, 8), spec.Dead, spec.Scalar[int32](0)},
	},
	{
		op: "AddV2", attrs: pb.Attrs{"T": int32Type},
		feed: "trip_addend", safe: spec.Vector[int32](1, 2), tripping: spec.Vector[int32](1, 2, 3),
		operands: []spec.Tensor{spec.Vector[int32](7, 8), spec.Dead},
	},
}

func tripwiresFor(settings steering.Settings) []*tripwire {
	return slices.DeleteFunc(slices.Clone(tripwires), func(w *tripwire) bool {
		return !settings.Takes(w.op, spec.Failure) || !settings.Subject.TakesOpOn(w.op, spec.Int32) ||
			w.isTargeted() && !settings.Takes(spec.Target)
	})
}

// tripwireAt returns the tripwire whose feed is a node, or nil.
func tripwireAt(n *pb.NodeDef) *tripwire {
	if at := slices.IndexFunc(tripwires, func(w *tripwire) bool { return w.feed == n.GetName() }); at >= 0 {
		return tripwires[at]
	}
	return nil
}

func (w *tripwire) isTargeted() bool { return w.op == "Assert" }

// addTo returns a run that also needs the tripwire, and passes it.
func (w *tripwire) addTo(run spec.Run) spec.Run {
	trip, nodes := &pb.NodeDef{Name: "trip", Op: w.op, Attr: w.attrs}, slices.Clone(run.Graph.Node)
	for i, operand := range w.operands {
		source := &pb.NodeDef{Name: w.feed, Op: "Placeholder", Attr: pb.Attrs{
			"dtype": pb.TypeAttr(w.safe.DType()), "shape": pb.ShapeAttr(pb.NewShape(w.safe.Shape()...)),
		}}
		if !operand.IsDead() {
			source = &pb.NodeDef{Name: "trip_" + string(rune('a'+i)), Op: "Const", Attr: pb.Attrs{
				"dtype": pb.TypeAttr(operand.DType()), "value": pb.TensorAttr(operand.Proto()),
			}}
		}
		nodes, trip.Input = append(nodes, source), append(trip.Input, source.Name)
	}
	run.Graph = subgraph.WithNodes(run.Graph, append(nodes, trip))
	run.Feeds = maps.Clone(run.Feeds)
	run.Feeds[w.feed+":0"] = w.safe
	if w.isTargeted() {
		run.Targets = append(slices.Clip(run.Targets), trip.Name)
	} else {
		run.Fetches = append(slices.Clip(run.Fetches), trip.Name+":0")
	}
	return run
}
