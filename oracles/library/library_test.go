package library

import (
	"errors"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

func TestAnEmptyGradientMayClashAfterPassingThroughAnotherLibrary(t *testing.T) {
	withGradient := func(l model.Library, gradient string) model.Library {
		added := &pb.FunctionDefLibrary{Gradient: []*pb.GradientDef{{FunctionName: "f", GradientFunc: gradient}}}
		call := &protocol.LibraryScript_Call{Method: protocol.LibraryScript_Call_ADD_LIBRARY, Libraries: []*pb.FunctionDefLibrary{added}}
		return l.Perform(call, l)[0].Library
	}
	empty, addOther := model.NewLibrary(nil), &protocol.LibraryScript_Call{Method: protocol.LibraryScript_Call_ADD_OTHER}
	second := empty.Perform(addOther, withGradient(empty, ""))[0].Library
	var codes []string
	for _, effect := range withGradient(empty, "h").Perform(addOther, second) {
		codes = append(codes, effect.Entry.Code)
	}
	if want := []string{"", "INVALID_ARGUMENT"}; !slices.Equal(codes, want) {
		t.Errorf("the model allows the codes %q, want %q", codes, want)
	}
}

func TestTooManyConcurrentLibrariesAreRefused(t *testing.T) {
	call := &protocol.LibraryScript_Call{Method: protocol.LibraryScript_Call_ADD_CONCURRENTLY, Libraries: slices.Repeat([]*pb.FunctionDefLibrary{{}}, 7)}
	c := &corpus.Case{Messages: []proto.Message{&protocol.LibraryScript{Calls: []*protocol.LibraryScript_Call{call}}}}
	if o := checkLibraries(t.Context(), property.NewSubject(impl.Reference{}, 0), c); !errors.Is(o.Err, spec.ErrLimit) {
		t.Errorf("got %+v", o)
	}
}

// A reduction can take a call's function away.
func TestAddingNoFunctionIsNoFinding(t *testing.T) {
	for _, libraries := range [][]*pb.FunctionDefLibrary{nil, {{}}} {
		call := &protocol.LibraryScript_Call{Method: protocol.LibraryScript_Call_ADD_FUNCTION, Libraries: libraries}
		c := &corpus.Case{Messages: []proto.Message{&protocol.LibraryScript{Calls: []*protocol.LibraryScript_Call{call}}}}
		if o := checkLibraries(t.Context(), property.NewSubject(impl.Reference{}, 0), c); o.Status != property.Vacuous {
			t.Errorf("got %+v", o)
		}
	}
}
