package judge

import (
	"errors"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

func TestOnlyTheWantedCodeIsARefusal(t *testing.T) {
	refused := &corpus.Case{Error: spec.InvalidArgument}
	for _, err := range []error{spec.Errorf(spec.Internal, "a check failed"), errors.New("no code")} {
		if o := Compare("the run", refused, nil, err); o.Status != property.Failed {
			t.Errorf("%v passes for INVALID_ARGUMENT", err)
		}
	}
	if o := Compare("the run", &corpus.Case{}, nil, spec.Errorf(spec.OK, "an error")); o.Status != property.Failed {
		t.Error("an error with the code OK passes for success")
	}
}
