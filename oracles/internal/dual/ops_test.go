package dual

import (
	"math"
	"testing"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/families/gradient"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/spec"
)

func TestKernelsGiveTheValuesOfTheFormulas(t *testing.T) {
	float64Only := spec.Description{DTypes: []spec.DType{spec.Float64, spec.Int32, spec.Bool}}
	calls, compared := op.Smooth(generators.Settings{Subject: float64Only}), map[string]int{}
	for seed := range 5000 {
		call := calls.Example(seed)
		if row := optable.Of(call.Op); !row.HasGradient() || row.Family == optable.Moving {
			continue
		}
		p := gradient.PointOf(call)
		want, err := applyOp(p.F, each(len(p.Args), func(i int) value { return constants(p.Args[i]) }))
		if err != nil {
			continue // an invalid call
		}
		got, err := compute(p.F, want[0].dtype, p.Args...)
		if err != nil {
			t.Fatalf("%s%v: %v", call.Op, p.Args, err)
		}
		for i, v := range got[0].Floats() {
			formula := want[0].elements[i].value
			if math.IsNaN(formula.mid) { // near a kink or a pole
				continue
			}
			compared[call.Op]++
			if bound := formula.epsilons * spec.Epsilon(want[0].dtype); !(math.Abs(v-formula.mid) <= bound) {
				t.Fatalf("element %d of %s%v is %v, want %v", i, call.Op, p.Args, v, formula.mid)
			}
		}
	}
	for _, row := range optable.Rows {
		if row.HasGradient() && row.Family != optable.Moving && compared[row.Name] == 0 {
			t.Errorf("no value of %s is compared", row.Name)
		}
	}
}
