package function

import (
	"context"
	"errors"
	"runtime"
	"testing"

	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

type exiting struct{}

func (exiting) HashFunction(context.Context, *pb.FunctionDef) (uint64, error) {
	runtime.Goexit()
	return 0, nil
}

func TestEndingTheGoroutineIsACrash(t *testing.T) {
	if _, err := askHash(t.Context(), property.NewSubject(exiting{}, 0), nil); !errors.Is(err, spec.ErrCrash) {
		t.Errorf("got %v", err)
	}
}
