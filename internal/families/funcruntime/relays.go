package funcruntime

import (
	"iter"
	"slices"
	"strconv"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A Relay passes RelayStart along a chain of hops through a rendezvous. Each hop
// receives, adds one and sends. The hops are spread over concurrent runs, and
// listed in any order, so no order of execution can be fixed beforehand.
type Relay struct {
	Hops []Hop
	// FromScript and ToScript make the script the first sender and the last
	// receiver, in place of an argument and a result.
	FromScript, ToScript bool
	// Private puts all hops in one run with create_rendezvous. With Decoy that run
	// is also given the script's rendezvous, which holds RelayDecoy under a key of the relay.
	Private, Decoy bool
	// The first hop may fail, or send a dead tensor, which then goes to the script.
	Fails, Dies bool
}

// A Hop is one link of a Relay.
type Hop struct {
	Run    int
	Rank   int  // orders the hops of one function
	Nested bool // in a function of its own
	Looped bool // that function is called in a loop that makes one trip
}

// The values that go into a Relay.
const (
	RelayStart int64 = 10
	RelayDecoy int64 = -99
)

// Relays draws relays over the script's rendezvous.
func Relays(steering.Settings) *rapid.Generator[Relay] {
	return rapid.Custom(func(t *rapid.T) Relay {
		d := dice.New(t)
		r := Relay{Hops: drawHops(d, 3), FromScript: d.OneIn(4), ToScript: d.OneIn(2)}
		if r.Fails = d.OneIn(8); r.ToScript && !r.Fails {
			r.Dies = d.OneIn(4)
		}
		return r
	})
}

// PrivateRelays draws relays within one run that has create_rendezvous.
func PrivateRelays(steering.Settings) *rapid.Generator[Relay] {
	return rapid.Custom(func(t *rapid.T) Relay {
		d := dice.New(t)
		return Relay{Hops: drawHops(d, 1), Private: true, Decoy: d.OneIn(2)}
	})
}

func drawHops(d dice.Dice, runs int) []Hop {
	hops := make([]Hop, d.Between(2, 5))
	for i := range hops {
		hops[i] = Hop{Run: d.Below(runs), Rank: d.Below(8), Nested: d.OneIn(3)}
		hops[i].Looped = hops[i].Nested && d.OneIn(3)
	}
	return hops
}

// Smaller drops a hop, or takes one out of its function.
func (r Relay) Smaller() iter.Seq[Relay] {
	return func(yield func(Relay) bool) {
		for i, hop := range r.Hops {
			smaller := r
			if smaller.Hops = lists.Without(r.Hops, i); len(smaller.Hops) > 0 && !yield(smaller) {
				return
			}
			if smaller.Hops = lists.With(r.Hops, i, Hop{Run: hop.Run, Rank: hop.Rank}); hop.Nested && !yield(smaller) {
				return
			}
		}
	}
}

// Runs lists the numbers of the runs, in the order in which the script starts them.
// The label of a run's handle is one more than its number.
func (r Relay) Runs() (runs []int) {
	for _, hop := range r.Hops {
		runs = append(runs, hop.Run)
	}
	slices.Sort(runs)
	return slices.Compact(runs)
}

func relayKey(hop int) string { return "k" + strconv.Itoa(hop) }

// Script instantiates and starts each run, and then does the script's own part.
// A run that does not end the relay returns its argument.
func (r Relay) Script() *protocol.RuntimeScript {
	script := &protocol.RuntimeScript{Devices: uint32(len(build.TransferDevices)), Library: &pb.FunctionDefLibrary{}}
	transfer := func(wanted bool, hop int, value *pb.TensorProto) {
		if call := (&protocol.RuntimeCall_Transfer{TensorName: relayKey(hop), Value: value}); wanted {
			script.Calls = append(script.Calls, &protocol.RuntimeCall{Call: &protocol.RuntimeCall_Transfer_{Transfer: call}})
		}
	}
	start := spec.Scalar(RelayStart).Proto()
	transfer(r.Decoy, 1, spec.Scalar(RelayDecoy).Proto())
	for _, run := range r.Runs() {
		label := uint32(run + 1)
		script.Calls = append(script.Calls,
			&protocol.RuntimeCall{Call: &protocol.RuntimeCall_Instantiate_{Instantiate: &protocol.RuntimeCall_Instantiate{
				Label: label, Function: &pb.NameAttrList{Name: r.addFunctions(script.Library, run)},
			}}},
			&protocol.RuntimeCall{Call: &protocol.RuntimeCall_Run_{Run: &protocol.RuntimeCall_Run{
				Label: label, Args: []*pb.TensorProto{start}, Rendezvous: !r.Private || r.Decoy, CreateRendezvous: r.Private, Background: !r.Private,
			}}})
	}
	transfer(r.FromScript, 0, start)
	transfer(r.ToScript, len(r.Hops), nil)
	transfer(r.Decoy, 1, nil)
	return script
}

func (r Relay) addFunctions(library *pb.FunctionDefLibrary, run int) (name string) {
	var own []int
	for i, hop := range r.Hops {
		if hop.Run == run {
			own = append(own, i)
		}
	}
	slices.SortStableFunc(own, func(a, b int) int { return r.Hops[a].Rank - r.Hops[b].Rank })
	b, y := newScalarBody("Relay"+strconv.Itoa(run)).stateful(), "x"
	for _, i := range own {
		var result string
		if r.Hops[i].Nested {
			inner := newScalarBody("Hop" + strconv.Itoa(i)).stateful()
			library.Function = append(library.Function, inner.returning(r.addHop(inner, i)))
			call := func(x string) string { return b.node("call_"+relayKey(i), inner.def.Signature.Name, nil, x) }
			if r.Hops[i].Looped {
				result = b.once(relayKey(i), call)
			} else {
				result = call("x")
			}
		} else {
			result = r.addHop(b, i)
		}
		if i == len(r.Hops)-1 {
			y = result
		}
	}
	library.Function = append(library.Function, b.returning(y))
	return b.def.Signature.Name
}

// addHop returns the relay's result if the hop gives it, and else the argument.
func (r Relay) addHop(b scalarBody, i int) string {
	value := "x"
	if i > 0 || r.FromScript {
		value = b.transfer("_Recv", relayKey(i))
	}
	switch {
	case i == 0 && r.Dies:
		value = b.node("switch", "Switch", nil, value, b.isNatural(value))
	case i == 0 && r.Fails:
		value = b.node("checked", "Identity", nil, value, b.assert(b.isNatural(b.node("negated", "Neg", nil, value))))
	}
	value = b.node("sum_"+relayKey(i), "AddV2", nil, value, b.constant("one_"+relayKey(i), 1))
	if i == len(r.Hops)-1 && !r.ToScript {
		return value
	}
	b.transfer("_Send", relayKey(i+1), value)
	return "x"
}
