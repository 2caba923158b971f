package feature

import (
	"slices"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
)

func has(t *testing.T, c *corpus.Case, entry string) bool {
	t.Helper()
	if _, err := Lookup(entry); err != nil {
		t.Fatalf("%s: %v", entry, err)
	}
	return slices.Contains(slices.Collect(Lacked(spec.Description{Lacks: []string{entry}}, c)), entry)
}

func TestAQuirkLeavesOutWhatItSpellsAndNoMore(t *testing.T) {
	feeds := map[string]spec.Tensor{"minus:0": spec.Scalar[int32](-1), "pair:0": spec.Vector[int32](1, 2)}
	for _, test := range []struct {
		entry, graph string
		want         bool
	}{
		{"Cast:Truncate=true", "y = Cast pair Truncate=true", true},
		{"Cast:Truncate=true", "y = Cast pair", false},
		{"Cast:Truncate=false", "y = Cast pair", true},
		{"Pack:axis=-1", "y = Pack pair axis=-1", true},
		{"*:data_format=NCHW", "y = BiasAdd pair pair data_format=NCHW", true},
		{"BiasAdd.value:rank<3,data_format=NCHW", "y = BiasAdd pair pair\nz = BiasAdd y pair data_format=NCHW", false},
		{"ConcatV2.axis:computed", "y = ConcatV2 pair pair minus", true},
		{"ConcatV2.axis:computed", "c = Const value=0\ny = ConcatV2 pair pair c", false},
		{"*.axis:negative", "y = ConcatV2 pair pair minus", true},
		{"*.axis:negative", "y = ConcatV2 minus minus pair", false},
		{"*:rank>0", "y = Neg pair", true},
		{"*:rank>1", "y = Neg pair", false},
		{"Neg:size=2", "y = Neg pair", true},
		{"Neg:size<2", "y = Neg pair\nz = Abs minus", false},
		{"Sub:broadcast", "y = Sub pair minus", true},
		{"Sub:broadcast", "y = Sub pair pair", false},
		{"Sub:broadcast", "n = Neg minus\ny = Sub pair n", true},
		{"Sub:broadcast", "y = Mul pair minus", false},
	} {
		c := &corpus.Case{Run: spec.Run{Graph: graphtext.Parse(test.graph), Feeds: feeds}}
		if got := has(t, c, test.entry); got != test.want {
			t.Errorf("%s is %t of:\n%s", test.entry, got, test.graph)
		}
		c.Error = spec.InvalidArgument
		if has(t, c, test.entry) != test.want || has(t, c, test.entry+",valid") {
			t.Errorf("%s: only valid may keep a case that must fail", test.entry)
		}
	}
}

func TestAMisspeltEntryIsAnError(t *testing.T) {
	for _, entry := range []string{
		"", ":", "recursions", "Slice", "Slice:", "Slise:rank=0", "Slice.inptu:rank=0", "*.axsi:computed",
		"Slice:rank=x", "Slice:rank>=1", "Slice:rank>99999999999999999999", "Slice:computed,", "Sub:flaot32",
		"Cast:Truncate=yes", "Cast:truncate=true", "Cast:SrcT=bool", "Pack:axis=01", "BiasAdd:data_format=nchw",
	} {
		if _, err := Lookup(entry); err == nil {
			t.Errorf("%q is accepted", entry)
		}
	}
}

func TestEachRowHasANameOfItsOwnAndAMeaning(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range All {
		if _, err := Lookup(f.PartOf); seen[f.Name] || f.Meaning == "" || f.PartOf != "" && err != nil {
			t.Errorf("%s is named twice, has no meaning, or is part of nothing", f.Name)
		}
		seen[f.Name] = true
	}
	if len(counted) > 64 {
		t.Errorf("a Set cannot hold %d features", len(counted))
	}
}
