package function

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/families/internal/gentest"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

var anySubject steering.Settings

func genericWeight(g Generic) int {
	stepWeight := func(s genericStep) int { return gentest.Count(s.after != 0, s.controlReturn) }
	parts := len(g.args) + gentest.Sum(g.steps, stepWeight) + gentest.Sum(g.results, func(n int) int { return n })
	return parts + gentest.Count(g.defaulted != 0, g.reversed, g.partitioned)
}

func instantiate(call *protocol.Instantiate) error {
	_, err := impl.Reference{}.Instantiate(context.Background(), call.Library, call.Function)
	return err
}

func TestGenericsAreWellFormedAndReduce(t *testing.T) {
	check := func(g Generic) error {
		call, specialised := g.Runs()
		_, ofCall := graph.Import(call.Graph)
		_, ofSpecialised := graph.Import(specialised.Graph)
		return errors.Join(instantiate(g.Instantiation()), ofCall, ofSpecialised)
	}
	gentest.Draws(t, Generics(anySubject), check)
	gentest.Reduces(t, Generics(anySubject), genericWeight, check)
}

func TestGenericsKeepToDeclaredDTypes(t *testing.T) {
	subject := spec.Description{DTypes: []spec.DType{spec.Float32, spec.Int32}}
	gentest.Draws(t, Generics(steering.Settings{Subject: subject}), func(g Generic) error {
		_, specialised := g.Runs()
		return gentest.KeepsTo(subject, specialised.Graph)
	})
}

func TestMalformationsAreRefusedAndReduce(t *testing.T) {
	check := func(m Malformed) error {
		refusal, hasPlace := m.Refusal()
		if hasPlace && refusal.Call.Graph == nil && instantiate(refusal.Instantiation) == nil {
			return fmt.Errorf("a function with %s instantiates", refusal.Defect)
		}
		return nil
	}
	gentest.Draws(t, Malformations(anySubject), check)
	gentest.Reduces(t, Malformations(anySubject), func(m Malformed) int { return genericWeight(m.sound) }, check)
}

func TestVariantsDifferAsNamedAndReduce(t *testing.T) {
	weight := func(v Variants) int { return len(v.edits) + genericWeight(v.base) }
	for wantEqual, variants := range map[bool]*rapid.Generator[Variants]{
		true: Same(anySubject), false: Different(anySubject),
	} {
		check := func(v Variants) error {
			pair, changes := v.Pair()
			equal, err := impl.Reference{}.FunctionsEqual(t.Context(), pair[0], pair[1])
			if len(changes) > 0 && equal != wantEqual {
				return fmt.Errorf("after %q, equality is %v", changes, equal)
			}
			return err
		}
		gentest.Draws(t, variants, check)
		gentest.Reduces(t, variants, weight, check)
	}
}

func TestInstantiationPairsDifferAndReduce(t *testing.T) {
	weight := func(p InstantiationPair) int { return proto.Size(p.Sides[0]) + proto.Size(p.Sides[1]) }
	check := func(p InstantiationPair) error {
		if Identical(p.Sides[0], p.Sides[1]) {
			return fmt.Errorf("the sides should differ in %s", p.Difference)
		}
		return nil
	}
	gentest.Draws(t, InstantiationPairs(anySubject), check)
	gentest.Reduces(t, InstantiationPairs(anySubject), weight, check)
}

func TestOnlyFlawedSketchesAreRefused(t *testing.T) {
	weight := func(s Sketch) int { return len(s.attrs) + len(s.args) + len(s.results) + len(s.nodes) }
	check := func(s Sketch) error {
		brief, _ := s.Forms()
		if _, err := (impl.Reference{}).DefineFunction(t.Context(), brief); (err != nil) != (s.Flaw() != "") {
			return errors.Join(fmt.Errorf("the flaw is %q", s.Flaw()), err)
		}
		return nil
	}
	for _, sketches := range []*rapid.Generator[Sketch]{Sketches(anySubject), FlawedSketches(anySubject)} {
		gentest.Draws(t, sketches, check)
		gentest.Reduces(t, sketches, weight, check)
	}
}

func TestLibraryScriptsPlayAndReduce(t *testing.T) {
	scripts := LibraryScripts(
		protocol.LibraryScript_Call_ADD_FUNCTION,
		protocol.LibraryScript_Call_COPY_OTHER,
	)(
		anySubject,
	)
	check := func(l Loose) error {
		_, err := impl.Reference{}.DriveLibraries(t.Context(), l.Message.(*protocol.LibraryScript))
		return err
	}
	gentest.Draws(t, scripts, check)
	gentest.Reduces(t, scripts, func(l Loose) int { return proto.Size(l.Message) }, check)
}
