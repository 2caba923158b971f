package optable

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec/ops"
)

func TestRowsAgreeWithKernelsAndSignatures(t *testing.T) {
	var names []string
	for _, row := range Rows {
		names = append(names, row.Name)
	}
	if slices.Sort(names); !slices.Equal(names, arith.Ops()) {
		t.Fatalf("there are rows for\n%v, and kernels for\n%v", names, arith.Ops())
	}
	for _, row := range Rows {
		_, computed := arith.DTypes(row.Name)
		for _, dtype := range row.DTypes {
			if !slices.Contains(computed, dtype) {
				t.Errorf("%s has no kernel for %v", row.Name, dtype)
			}
		}
		outputs := ops.Lookup(row.Name).Outputs
		if row.Has(MultiOutput) != (len(outputs) != 1 || outputs[0].NumberAttr != ops.None) {
			t.Errorf("the row of %s is wrong about its outputs", row.Name)
		}
		if row.Kin != "" && row.Kin != row.Name && !slices.Contains(Similar(row.Name), row.Kin) {
			t.Errorf("%s cannot be mistaken for %s", row.Name, row.Kin)
		}
	}
}

func TestSimilar(t *testing.T) {
	for op, want := range map[string]string{
		"Less": "LessEqual Greater GreaterEqual", "IsNan": "IsInf IsFinite", "All": "Any", "Select": "SelectV2",
		"Cast": "", "While": "", "NoSuchOp": "",
	} {
		if got := strings.Join(Similar(op), " "); got != want {
			t.Errorf("%s is like %q, want %q", op, got, want)
		}
	}
}
