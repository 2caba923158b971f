package answers

import (
	"errors"
	"testing"

	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
)

func TestALoopThatDoublesATensorIsTooLongBeforeItIsTooLarge(t *testing.T) {
	g := graphtext.Parse(`x = Placeholder
		y = While x T=[int32] cond=always body=double
		def always a:int32 -> r:bool=yes:output:0
		yes = Const value=true
		def double a:int32 -> r:int32=twice:output:0
		axis = Const value=0
		twice = ConcatV2 a a axis:output:0 N=2`)
	run := spec.Run{Graph: g, Feeds: map[string]spec.Tensor{"x:0": spec.Vector[int32](1)}, Fetches: []string{"y:0"}}
	if _, err := RunModel(run, model.Options{MostFirings: FlowFirings}); !errors.Is(err, model.ErrTooLong) {
		t.Errorf("got %v", err)
	}
}
