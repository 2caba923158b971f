package function

import (
	"iter"
	"slices"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec/pb"
)

// Variants are a function and edits that turn it into others.
type Variants struct {
	base  Generic
	edits []edit
}

// An edit makes one difference. It is applied to both functions of a pair, as the
// one before the edit may need a place in which to differ. It reports whether it
// found one.
type edit struct {
	what    string
	ofValue bool
	apply   func(f *pb.FunctionDef, edited bool) bool
}

func variants(draw func(drawer) []edit) *rapid.Generator[Variants] {
	return rapid.Custom(func(t *rapid.T) Variants {
		d := newDrawer(t)
		return Variants{d.generic(genericDTypes, 4), draw(d)}
	})
}

// Same draws edits that equality must overlook.
func Same(steering.Settings) *rapid.Generator[Variants] {
	return variants(func(d drawer) []edit { return d.several(drawer.keepingEdit) })
}

// Different draws one edit that equality must see.
func Different(steering.Settings) *rapid.Generator[Variants] {
	return variants(func(d drawer) []edit { return []edit{d.changingEdit()} })
}

// Similar draws edits of every sort; most leave the function the same.
func Similar(steering.Settings) *rapid.Generator[Variants] {
	return variants(func(d drawer) []edit {
		if d.OneIn(4) {
			return []edit{dice.Pick(d.Dice, drawer.openEdit, drawer.openEdit, drawer.openEdit, drawer.changingEdit)(d)}
		}
		return d.several(drawer.keepingEdit)
	})
}

// Chains draws two edits of any sort.
func Chains(steering.Settings) *rapid.Generator[Variants] {
	return variants(func(d drawer) []edit {
		return lists.Times(2, func() edit {
			return dice.Pick(d.Dice, drawer.keepingEdit, drawer.openEdit, drawer.openEdit, drawer.changingEdit)(d)
		})
	})
}

func (d drawer) several(draw func(drawer) edit) []edit {
	return lists.Times(dice.Pick(d.Dice, 1, 1, 2, 3), func() edit { return draw(d) })
}

// Pair returns the function before and after all edits, and describes those that
// found a place.
func (v Variants) Pair() (functions []*pb.FunctionDef, changes []string) {
	return v.after(0, len(v.edits))
}

// Chain is Pair with the function after the first edit in between.
func (v Variants) Chain() (functions []*pb.FunctionDef, changes []string) {
	return v.after(slices.Compact([]int{0, 1, len(v.edits)})...)
}

func (v Variants) after(counts ...int) (functions []*pb.FunctionDef, changes []string) {
	base := v.base.Instantiation().Library.Function[0]
	for _, count := range counts {
		f := proto.CloneOf(base)
		// Values go in first, while their places are the same in every variant.
		for _, ofValue := range []bool{true, false} {
			for i, e := range v.edits {
				if e.ofValue == ofValue && e.apply(f, i < count) && i < count {
					changes = append(changes, e.what)
				}
			}
		}
		functions = append(functions, f)
	}
	slices.Sort(changes)
	return functions, slices.Compact(changes)
}

// Smaller lists variants with fewer edits or a smaller function.
func (v Variants) Smaller() iter.Seq[Variants] {
	var smaller []Variants
	for i := 0; len(v.edits) > 1 && i < len(v.edits); i++ {
		smaller = append(smaller, Variants{v.base, lists.Without(v.edits, i)})
	}
	return slices.Values(slices.AppendSeq(smaller, lists.MapSeq(v.base.Smaller(), func(g Generic) Variants { return Variants{g, v.edits} })))
}
