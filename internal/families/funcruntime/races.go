package funcruntime

// Threads that update one table. Each round takes a ticket from a counter, and scatters only into the row
// of that number, since TensorFlow lets two scatters into one row of a resource variable overlap.

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A Race zeroes a counter and a table with a row for each round, races, and reads the sum of each row.
// A round gives its ticket.
type Race struct {
	Threads, Rounds int
	Width           int // of the table
	Updates         []Update

	byReference bool // the variables are those of TensorFlow 1
	isHeld      bool // the script holds the racing handle, so the threads share kernels
}

// An Update combines an amount with the round's row, or with the whole table.
type Update struct {
	Reach   Reach
	Combine Combination
	Amount  int64
}

// A Reach says what an update changes, and is the first part of its op's name.
type Reach string

// The reaches.
const (
	WholeTable Reach = "Assign"
	ownRow     Reach = "Scatter"
	ownSlice   Reach = "ScatterNd"
)

// A Combination says how an update changes an element, and is the second part of its op's name.
type Combination string

// The combinations.
const (
	Adding      Combination = "Add"
	Subtracting Combination = "Sub"
	Replacing   Combination = "Update"
	Raising     Combination = "Max"
	Lowering    Combination = "Min"
)

// The updates within each list leave the same table, however the rounds interleave.
var (
	sums = []Update{
		{Reach: WholeTable, Combine: Adding}, {Reach: WholeTable, Combine: Subtracting},
		{Reach: ownRow, Combine: Adding}, {Reach: ownRow, Combine: Subtracting},
		{Reach: ownSlice, Combine: Adding}, {Reach: ownSlice, Combine: Subtracting},
	}
	scatters = append([]Update{
		{Reach: ownRow, Combine: Replacing}, {Reach: ownSlice, Combine: Replacing},
		{Reach: ownRow, Combine: Raising}, {Reach: ownRow, Combine: Lowering},
	}, sums[2:]...)
)

// What every race needs besides its updates.
var (
	ResourceRaceOps  = strings.Fields("VarHandleOp AssignVariableOp ReadVariableOp ResourceCountUpTo Fill Reshape Sum")
	ReferenceRaceOps = strings.Fields("VariableV2 Assign CountUpTo Fill Reshape Sum")
)

// ResourceRaces draws races on resource variables.
func ResourceRaces(settings steering.Settings) *rapid.Generator[Race] { return races(settings, false) }

// ReferenceRaces draws races on reference variables, whose updates have use_locking.
func ReferenceRaces(settings steering.Settings) *rapid.Generator[Race] { return races(settings, true) }

func races(settings steering.Settings, byReference bool) *rapid.Generator[Race] {
	return rapid.Custom(func(t *rapid.T) Race {
		d := dice.New(t)
		r := Race{
			Threads: d.Between(2, 4), Rounds: d.Between(2, 6), Width: dice.Pick(d, 1, 3, 64, 512),
			byReference: byReference, isHeld: d.OneIn(2),
		}
		commuting := dice.Pick(d, sums, scatters)
		for range d.Between(1, 4) {
			u := dice.Pick(d, commuting...)
			if u.Amount = int64(d.Between(1, 9) * dice.Pick(d, 1, -1)); settings.Takes(r.opOf(u)) {
				r.Updates = append(r.Updates, u)
			}
		}
		return r
	})
}

func (r Race) opOf(u Update) string {
	op := string(u.Reach) + string(u.Combine)
	switch {
	case r.byReference:
		return op
	case u.Reach == WholeTable:
		return op + "VariableOp"
	}
	return "Resource" + op
}

// Smaller drops an update. Fewer rounds or a narrower table would only make a fault rarer.
func (r Race) Smaller() iter.Seq[Race] {
	return func(yield func(Race) bool) {
		for i := range r.Updates {
			fewer := r
			if fewer.Updates = lists.Without(r.Updates, i); !yield(fewer) {
				return
			}
		}
	}
}

// Script returns the calls, whose last run is the one that reads the table.
func (r Race) Script() *protocol.RuntimeScript {
	functions := scalarBodies{"Reset": r.reset, "Turn": r.round, "Totals": r.totals}.build()
	script := &protocol.RuntimeScript{Devices: 1, Library: libraryFor(functions, []string{"Reset", "Turn", "Totals"})}
	instantiation := func(label uint32, name string) *protocol.RuntimeCall_Instantiate {
		return &protocol.RuntimeCall_Instantiate{Label: label, Function: &pb.NameAttrList{Name: name}}
	}
	runOf := func(label uint32) *protocol.RuntimeCall_Run {
		return &protocol.RuntimeCall_Run{Label: label, Args: []*pb.TensorProto{spec.Scalar[int64](0).Proto()}}
	}
	script.Calls = append(script.Calls, instantiateCall(instantiation(1, "Reset")), runCall(runOf(1)))
	if r.isHeld {
		script.Calls = append(script.Calls, instantiateCall(instantiation(2, "Turn")))
	}
	race := &protocol.RuntimeCall_Race{
		Instantiate: instantiation(0, "Turn"), Run: runOf(0), Threads: uint32(r.Threads), Rounds: uint32(r.Rounds),
	}
	script.Calls = append(script.Calls, &protocol.RuntimeCall{Call: &protocol.RuntimeCall_Race_{Race: race}})
	script.Calls = append(script.Calls, instantiateCall(instantiation(3, "Totals")), runCall(runOf(3)))
	return script
}

func instantiateCall(inst *protocol.RuntimeCall_Instantiate) *protocol.RuntimeCall {
	return &protocol.RuntimeCall{Call: &protocol.RuntimeCall_Instantiate_{Instantiate: inst}}
}

func runCall(run *protocol.RuntimeCall_Run) *protocol.RuntimeCall {
	return &protocol.RuntimeCall{Call: &protocol.RuntimeCall_Run_{Run: run}}
}

func (r Race) shape() []int { return []int{r.Threads * r.Rounds, r.Width} }

func (r Race) variable(b scalarBody, name string, shape ...int) string {
	op := "VarHandleOp"
	if r.byReference {
		op = "VariableV2"
	}
	return b.stateful().node(name, op, pb.Attrs{
		"dtype": build.Int64Attr, "shape": pb.ShapeAttr(pb.NewShape(shape...)), "shared_name": pb.StringAttr(name),
	})
}

func (r Race) reset(b scalarBody) string {
	op, attrs := "AssignVariableOp", pb.Attrs{"dtype": build.Int64Attr}
	if r.byReference {
		op, attrs = "Assign", nil
	}
	counter := b.node("reset_counter", op, attrs, r.variable(b, "counter"), b.constant("first", 0))
	table := b.node("reset_table", op, attrs, r.variable(b, "table", r.shape()...), b.filled("zeros", 0, r.shape()...))
	return b.node("done", "Identity", nil, "x", build.ControlOf(counter), build.ControlOf(table))
}

func (r Race) round(b scalarBody) string {
	op := "ResourceCountUpTo"
	if r.byReference {
		op = "CountUpTo"
	}
	ticket := b.node("ticket", op, pb.Attrs{"limit": pb.IntAttr(r.Threads * r.Rounds)}, r.variable(b, "counter"))
	table, last := r.variable(b, "table", r.shape()...), ticket
	for i, u := range r.Updates {
		name := "update" + strconv.Itoa(i)
		inputs := slices.Concat([]string{table}, r.operands(b, name, u, ticket), []string{build.ControlOf(last)})
		last = b.node(name, r.opOf(u), r.attrsOf(u), inputs...)
	}
	return b.node("done", "Identity", nil, ticket, build.ControlOf(last))
}

func (r Race) operands(b scalarBody, name string, u Update, ticket string) []string {
	if u.Reach == WholeTable {
		return []string{b.filled(name+"_amounts", u.Amount, r.shape()...)}
	}
	indexShape := []int{1}
	if u.Reach == ownSlice {
		indexShape = []int{1, 1}
	}
	row := b.node(name+"_row", "Reshape", nil, ticket, b.sizes(name+"_row_shape", indexShape...))
	return []string{row, b.filled(name+"_amounts", u.Amount, 1, r.Width)}
}

func (r Race) attrsOf(u Update) pb.Attrs {
	attrs := pb.Attrs{}
	if u.Reach != WholeTable {
		attrs["Tindices"] = build.Int64Attr
	}
	if r.byReference || u.Reach == ownSlice {
		attrs["use_locking"] = pb.BoolAttr(true)
	} else {
		attrs["dtype"] = build.Int64Attr
	}
	return attrs
}

func (r Race) totals(b scalarBody) string {
	table := r.variable(b, "table", r.shape()...)
	if !r.byReference {
		table = b.node("read", "ReadVariableOp", pb.Attrs{"dtype": build.Int64Attr}, table)
	}
	return b.node("sums", "Sum", nil, table, b.sizes("axis", 1))
}

func (b scalarBody) sizes(name string, sizes ...int) string {
	value := spec.Vector(lists.Map(sizes, func(size int) int32 { return int32(size) })...)
	return b.node(name, "Const", pb.Attrs{"dtype": pb.TypeAttr(spec.Int32), "value": pb.TensorAttr(value.Proto())})
}

func (b scalarBody) filled(name string, value int64, shape ...int) string {
	return b.node(name, "Fill", nil, b.sizes(name+"_shape", shape...), b.constant(name+"_value", value))
}
