package generators

import (
	"iter"
	"slices"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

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

func variants(draw func(dice) []edit) *rapid.Generator[Variants] {
	return rapid.Custom(func(t *rapid.T) Variants {
		d := dice{t}
		return Variants{d.generic(genericDTypes, 4), draw(d)}
	})
}

// SameFunctions draws edits that equality must overlook.
func SameFunctions(Settings) *rapid.Generator[Variants] {
	return variants(func(d dice) []edit { return d.several(dice.keepingEdit) })
}

// DifferentFunctions draws one edit that equality must see.
func DifferentFunctions(Settings) *rapid.Generator[Variants] {
	return variants(func(d dice) []edit { return []edit{d.changingEdit()} })
}

// SimilarFunctions draws edits of every sort; most leave the function the same.
func SimilarFunctions(Settings) *rapid.Generator[Variants] {
	return variants(func(d dice) []edit {
		if d.oneIn(4) {
			return []edit{pick(d, dice.openEdit, dice.openEdit, dice.openEdit, dice.changingEdit)(d)}
		}
		return d.several(dice.keepingEdit)
	})
}

// FunctionChains draws two edits of any sort.
func FunctionChains(Settings) *rapid.Generator[Variants] {
	return variants(func(d dice) []edit {
		return times(2, func() edit { return pick(d, dice.keepingEdit, dice.openEdit, dice.openEdit, dice.changingEdit)(d) })
	})
}

func (d dice) several(draw func(dice) edit) []edit {
	return times(pick(d, 1, 1, 2, 3), func() edit { return draw(d) })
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
		smaller = append(smaller, Variants{v.base, without(v.edits, i)})
	}
	return slices.Values(slices.AppendSeq(smaller, mapSeq(v.base.Smaller(), func(g Generic) Variants { return Variants{g, v.edits} })))
}

func withAttr(attrs pb.Attrs, name string, value *pb.AttrValue) pb.Attrs {
	if attrs == nil {
		attrs = pb.Attrs{}
	}
	attrs[name] = value
	return attrs
}
