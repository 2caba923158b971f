package judge

import (
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/spec"
)

func TestOnlyANearlyRightFloat32IsTakenForSinglePrecision(t *testing.T) {
	const third = 1.0 / 3
	c := &corpus.Case{Run: spec.Run{Fetches: []string{"y:0"}}, Want: []spec.Tensor{spec.Scalar(third)}, Exact: true}
	for got, want := range map[float64]bool{float64(float32(third)): true, third + 1e-9: false, 0.5: false} {
		o := Compare("the run", c, []spec.Tensor{spec.Scalar(got)}, nil)
		if isInSinglePrecision(c, o) != want {
			t.Errorf("%v: want %v", got, want)
		}
	}
}
