package gradient

import (
	"iter"
	"slices"
	"strconv"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A Registration is a query that registers gradients for made-up ops.
type Registration struct{ *protocol.RegistryQuery }

// Registrations generates queries for one of the ops that they register, or for another.
func Registrations(steering.Settings) *rapid.Generator[Registration] {
	names := []string{"MadeUp", "MadeUpV2", "Madeup", "_MadeUp"}
	return rapid.Custom(func(t *rapid.T) Registration {
		d := dice.New(t)
		query := &protocol.RegistryQuery{Op: &pb.NameAttrList{Name: dice.Pick(d, names...)}}
		for _, i := range d.Permutation(len(names))[:d.Below(len(names)+1)] {
			entry := &protocol.RegistryQuery_Entry{Op: names[i]}
			if d.OneIn(2) {
				entry.Gradient = &pb.FunctionDef{Signature: &pb.OpDef{Name: "gradient" + strconv.Itoa(d.Below(8))}}
			}
			query.Entries = append(query.Entries, entry)
		}
		return Registration{query}
	})
}

// Smaller lists queries with fewer entries.
func (r Registration) Smaller() iter.Seq[Registration] {
	var simpler []Registration
	for i := range r.Entries {
		simpler = append(simpler, Registration{&protocol.RegistryQuery{Op: r.Op, Entries: lists.Without(r.Entries, i)}})
	}
	return slices.Values(simpler)
}
